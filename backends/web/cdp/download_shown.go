package cdp

// A browser shows some files itself, such as a PDF or a picture. While a download is awaited, it is made to save them.

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/page"

	"kasmstar/backends/web/cdp/wire"
)

// awaitedDownload is the state of a call of Download. The browser's lock guards it.
type awaitedDownload struct {
	tab *Tab
	// earlierTabs counts the browser's tabs before the click.
	earlierTabs int
	// linked holds the frames in which a link has been followed.
	linked map[cdp.FrameID]bool
	// shown lists the tabs that have shown a file since the click, and have not been asked to save it.
	shown []*Tab
	// loaded is the address of the last document that a tab has loaded since the click.
	loaded string
}

// covers reports whether a tab is the one that was clicked in, or one that has opened since.
func (a *awaitedDownload) covers(t *Tab) bool {
	return a != nil && (t == a.tab || t.player == a.tab.player && slices.Index(t.browser.tabs, t) >= a.earlierTabs)
}

func (t *Tab) handleShownFiles(event wire.Event) {
	awaited := t.browser.awaited
	if !awaited.covers(t) {
		return
	}
	wire.On(event, page.FrameRequestedNavigation, func(e page.EventFrameRequestedNavigation) {
		awaited.linked[e.FrameID] = e.Reason == page.ClientNavigationReasonAnchorClick
	})
	wire.On(event, page.FrameNavigated, func(e page.EventFrameNavigated) {
		if e.Frame.ID != t.session.frame {
			return
		}
		awaited.loaded = t.loading.url
		latest := t.browser.trafficOf(t.player).latest(string(e.Frame.LoaderID))
		if latest != nil && latest.status >= http.StatusBadRequest {
			awaited.loaded += fmt.Sprintf(", with status %d", latest.status)
		} else if !isPageType(e.Frame.MimeType) {
			awaited.shown = append(awaited.shown, t)
			t.browser.changed.Fire()
		}
	})
}

// isPageType reports whether a content type is that of a web page, which may go on to start the download, or may be an error.
func isPageType(contentType string) bool {
	return contentType == "" || strings.Contains(strings.ToLower(contentType), "html")
}

// saveHeaders returns the headers that make the browser save a response, or nil if it is not the awaited file. What a script or
// a form loads into a frame is left alone, since pages use hidden frames for other work. The caller holds the lock.
func (t *Tab) saveHeaders(paused fetch.EventRequestPaused, status int, entries []*fetch.HeaderEntry) []*fetch.HeaderEntry {
	if t == nil || !t.browser.awaited.covers(t) || paused.ResourceType != "Document" || status/100 != http.StatusOK/100 ||
		paused.FrameID != t.session.frame && !t.browser.awaited.linked[paused.FrameID] {
		return nil
	}
	headers := http.Header{}
	for _, entry := range entries {
		headers.Add(entry.Name, entry.Value)
	}
	kind, parameters, _ := strings.Cut(headers.Get("Content-Disposition"), ";")
	if isPageType(headers.Get("Content-Type")) || strings.EqualFold(strings.TrimSpace(kind), "attachment") {
		return nil
	}
	if strings.Contains(kind, "=") { // some servers send a file name alone
		parameters = kind + ";" + parameters
	}
	headers.Set("Content-Disposition", "attachment;"+parameters)
	return headerEntries(headers)
}

// continueResponse lets a paused response through, as a download if it is the awaited file.
func (t *Tab) continueResponse(session *wire.Session, paused fetch.EventRequestPaused) {
	headers := t.saveHeaders(paused, int(paused.ResponseStatusCode), paused.ResponseHeaders)
	if headers == nil {
		wire.Send(session, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: paused.RequestID})
		return
	}
	wire.Send(session, fetch.ContinueResponse, fetch.ContinueResponseParams{
		RequestID: paused.RequestID, ResponseCode: paused.ResponseStatusCode, ResponsePhrase: "OK", ResponseHeaders: headers,
	})
}

// saveShownFile saves the document of a tab. It is for a file that no response of the network held, such as a blob.
func (t *Tab) saveShownFile(ctx context.Context) error {
	d, err := t.topDocument(ctx)
	if err != nil {
		return err
	}
	return callScriptNoResult(ctx, d, "saveDocument")
}
