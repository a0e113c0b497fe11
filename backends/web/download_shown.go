package web

// A browser shows some files itself, such as a PDF or a picture. While a download is awaited, it is made to save them.

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"kasmstar/backends/web/driver"
)

// awaitedDownload is the state of a call of Download. The browser's lock guards it.
type awaitedDownload struct {
	tab *Tab
	// earlierTabs counts the browser's tabs before the click.
	earlierTabs int
	// linked holds the frames in which a link has been followed.
	linked map[driver.FrameID]bool
	// shown lists the tabs that have shown a file since the click, and have not been asked to save it.
	shown []*Tab
	// loaded is the address of the last document that a tab has loaded since the click.
	loaded string
}

// covers reports whether a tab is the one that was clicked in, or one that has opened since.
func (a *awaitedDownload) covers(t *Tab) bool {
	return a != nil && (t == a.tab || t.player == a.tab.player && slices.Index(t.browser.tabs, t) >= a.earlierTabs)
}

func (t *Tab) handleShownFiles(event driver.Event) {
	awaited := t.browser.awaited
	if !awaited.covers(t) {
		return
	}
	switch e := event.(type) {
	case driver.NavigationRequested:
		awaited.linked[e.Frame] = e.ByLink
	case driver.Committed:
		if !e.IsTop() {
			return
		}
		awaited.loaded = t.loading.url
		latest := t.browser.trafficOf(t.player).latest(e.Request)
		if latest != nil && latest.status >= http.StatusBadRequest {
			awaited.loaded += fmt.Sprintf(", with status %d", latest.status)
		} else if !isPageType(e.ContentType) {
			awaited.shown = append(awaited.shown, t)
			t.browser.changed.Fire()
		}
	}
}

// isPageType reports whether a content type is that of a web page, which may go on to start the download, or may be an error.
func isPageType(contentType string) bool {
	return contentType == "" || strings.Contains(strings.ToLower(contentType), "html")
}

// saveHeaders returns the headers that make the browser save a document, or nil if it is not the awaited file. What a script or
// a form loads into a frame is left alone, since pages use hidden frames for other work. The caller holds the lock.
func (t *Tab) saveHeaders(from driver.From, status int, headers http.Header) http.Header {
	if t == nil || !t.browser.awaited.covers(t) || status/100 != http.StatusOK/100 ||
		!from.IsTop() && !t.browser.awaited.linked[from.Frame] {
		return nil
	}
	kind, parameters, _ := strings.Cut(headers.Get("Content-Disposition"), ";")
	if isPageType(headers.Get("Content-Type")) || strings.EqualFold(strings.TrimSpace(kind), "attachment") {
		return nil
	}
	if strings.Contains(kind, "=") { // some servers send a file name alone
		parameters = kind + ";" + parameters
	}
	headers.Set("Content-Disposition", "attachment;"+parameters)
	return headers
}

// saveShownFile saves the document of a tab. It is for a file that no response of the network held, such as a blob.
func (t *Tab) saveShownFile(ctx context.Context) error {
	d, err := t.topDocument(ctx)
	if err != nil {
		return err
	}
	return callScriptNoResult(ctx, d, "saveDocument")
}
