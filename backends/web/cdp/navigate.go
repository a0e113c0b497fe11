package cdp

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"kasmstar/backends/fault"
	"kasmstar/backends/web/cdp/wire"
)

const blankPage = "about:blank"

// emptyErrorReply is the browser's error for an HTTP error status with no body. The browser then shows its own error page.
const emptyErrorReply = "net::ERR_HTTP_RESPONSE_CODE_FAILURE"

// Stage is how far a document has loaded.
type Stage int

// The stages, in order.
const (
	Committed Stage = iota // its first bytes have arrived
	Parsed                 // DOMContentLoaded
	Loaded                 // load
)

// navigationStartTimeout is how long a navigation that a page requested is expected to start. Some never do, such as
// that of a mailto: link, and no event reports it.
const navigationStartTimeout = 500 * time.Millisecond

// loadState tracks the navigations of a tab's top document.
type loadState struct {
	url         string
	unreachable bool
	stage       Stage
	// navigations counts navigations, including those within a document.
	navigations int
	loaders     []cdp.LoaderID // of the most recent navigations
	// requestedAt is when the page requested a navigation. It is zero once the browser starts that navigation.
	requestedAt time.Time
	// pageInitiated is set when the page requested the next navigation, and not the browser.
	pageInitiated bool
	// pendingURL is the address that is being fetched.
	pendingURL string
}

func (l *loadState) inProgress() bool {
	return l.pendingURL != "" || time.Since(l.requestedAt) < navigationStartTimeout
}

// handleFrameLoading tracks the navigations of every frame, including the top one.
func (t *Tab) handleFrameLoading(event wire.Event) {
	wire.On(event, page.FrameStartedNavigating, func(e page.EventFrameStartedNavigating) {
		if replacesDocument(e) {
			t.pendingFrames[e.FrameID] = true
		}
	})
	wire.On(event, page.FrameNavigated, func(e page.EventFrameNavigated) {
		delete(t.pendingFrames, e.Frame.ID)
		t.countFrameNavigation()
	})
	wire.On(event, page.NavigatedWithinDocument, func(page.EventNavigatedWithinDocument) { t.countFrameNavigation() })
	wire.On(event, page.FrameStoppedLoading, func(e page.EventFrameStoppedLoading) { delete(t.pendingFrames, e.FrameID) })
	// This event also fires when a frame moves to another process.
	wire.On(event, page.FrameDetached, func(e page.EventFrameDetached) { delete(t.pendingFrames, e.FrameID) })
}

func (t *Tab) countFrameNavigation() {
	t.frameNavigations++
	t.changed.Fire()
}

func replacesDocument(e page.EventFrameStartedNavigating) bool {
	return e.NavigationType != page.FrameStartedNavigatingNavigationTypeSameDocument &&
		e.NavigationType != page.FrameStartedNavigatingNavigationTypeHistorySameDocument
}

func (t *Tab) handleLoading(event wire.Event) {
	if event.Session != t.session.ID || !strings.HasPrefix(event.Method, "Page.") {
		return
	}
	l, main := &t.loading, t.session.frame
	wire.On(event, page.FrameRequestedNavigation, func(e page.EventFrameRequestedNavigation) {
		if e.FrameID == main && e.Disposition == page.ClientNavigationDispositionCurrentTab {
			if l.pageInitiated = true; e.URL != l.pendingURL {
				l.requestedAt = time.Now()
			}
		}
	})
	wire.On(event, page.FrameStartedNavigating, func(e page.EventFrameStartedNavigating) {
		if e.FrameID == main && replacesDocument(e) {
			l.requestedAt, l.pendingURL = time.Time{}, e.URL
		}
	})
	wire.On(event, page.FrameNavigated, func(e page.EventFrameNavigated) {
		if frame := e.Frame; frame.ID == main {
			*l = loadState{
				url: cmp.Or(frame.UnreachableURL, frame.URL+frame.URLFragment), unreachable: frame.UnreachableURL != "",
				navigations: l.navigations + 1, loaders: append(l.loaders[max(0, len(l.loaders)-20):], frame.LoaderID),
			}
			if e.Type == page.NavigationTypeBackForwardCacheRestore {
				l.stage = Loaded
			}
		}
	})
	wire.On(event, page.NavigatedWithinDocument, func(e page.EventNavigatedWithinDocument) {
		if e.FrameID == main {
			l.url, l.navigations, l.requestedAt, l.pageInitiated = e.URL, l.navigations+1, time.Time{}, false
		}
	})
	wire.On(event, page.DomContentEventFired, func(page.EventDomContentEventFired) { l.stage = max(l.stage, Parsed) })
	wire.On(event, page.LoadEventFired, func(page.EventLoadEventFired) { l.stage = Loaded })
	// This also ends a navigation that became a download, got no content or was refused.
	wire.On(event, page.FrameStoppedLoading, func(e page.EventFrameStoppedLoading) {
		if e.FrameID == main {
			l.stage, l.pendingURL = Loaded, ""
		}
	})
	wire.On(event, page.JavascriptDialogClosed, func(e page.EventJavascriptDialogClosed) {
		if last := len(t.dialogs) - 1; !e.Result && last >= 0 && t.dialogs[last].Kind == string(page.DialogTypeBeforeunload) {
			l.requestedAt, l.pendingURL = time.Time{}, ""
		}
	})
	t.changed.Fire()
	t.browser.changed.Fire()
}

// awaitCommit waits until no navigation is about to replace the document.
func (t *Tab) awaitCommit(ctx context.Context) error {
	for {
		changed := t.changed.Next()
		if locked(t, func() bool { return t.hasEnded || !t.loading.inProgress() }) {
			return nil
		}
		if err := waitForChange(ctx, changed); err != nil {
			return err
		}
	}
}

// Navigate goes to an address, which may be relative to the current one, and
// returns the HTTP status, or 0 if there is none.
func (t *Tab) Navigate(ctx context.Context, address string, until Stage) (int, error) {
	address, err := AbsoluteURL(t.URL(), address)
	if err != nil {
		return 0, err
	}
	moves := locked(t, func() int { return t.loading.navigations })
	result, err := wire.Call(ctx, t.session.Session, page.Navigate, page.NavigateParams{URL: address})
	refusal, refused := errors.AsType[*wire.Refusal](err)
	switch {
	case refused && strings.Contains(refusal.Message, "invalid URL"):
		return 0, fault.New(fault.Scenario, "%q is not an address that a browser can open", address)
	case err != nil:
		return 0, t.loadFailure(ctx, address, err)
	case result.IsDownload:
		return 0, fault.New(fault.Failed, "%s is a download, not a page", address)
	case result.ErrorText == "net::ERR_ABORTED":
		return 0, fault.New(fault.Failed, "the navigation to %s was called off, by the page or by a reply with no content", address)
	case result.ErrorText != "" && result.ErrorText != emptyErrorReply:
		return 0, fault.Down(fault.NotLaunched, "%s could not be loaded: %s", address, result.ErrorText)
	}
	return t.awaitLoad(ctx, address, until, func(l *loadState) bool {
		return slices.Contains(l.loaders, result.LoaderID) || result.LoaderID == "" && (l.navigations > moves || l.url == address)
	})
}

// AbsoluteURL resolves an address against the current one, if it is not whole.
func AbsoluteURL(current, address string) (string, error) {
	scheme, rest, _ := strings.Cut(address, ":")
	port, _, _ := strings.Cut(rest, "/")
	if port != "" && strings.Trim(port, "0123456789") == "" && !strings.ContainsAny(scheme, "/?#") {
		return "http://" + address, nil // localhost:8080
	}
	if strings.Contains(address, ":") && !strings.ContainsAny(scheme, "/?#") {
		return address, nil
	}
	if base, err := url.Parse(current); err == nil && base.Opaque == "" && base.Scheme != "" {
		if resolved, err := base.Parse(address); err == nil {
			return resolved.String(), nil
		}
	}
	return "", fault.New(fault.Scenario,
		"%q is not a whole address: begin it with http://, https:// or file://, or set web.base_url", address)
}

// AwaitFirstPage waits until a tab that a program has just opened has left its blank page and loaded.
func (t *Tab) AwaitFirstPage(ctx context.Context) error {
	for {
		changed := t.changed.Next()
		info, err := t.info(ctx)
		if err != nil || info.Loaded && (info.URL != blankPage || t.URL() == info.URL) {
			return err
		}
		if waitForChange(ctx, changed) != nil {
			return fault.Down(fault.NotLaunched, "%s did not finish loading in time", t.URL())
		}
	}
}

// Reload loads the page again.
func (t *Tab) Reload(ctx context.Context, until Stage) (int, error) {
	return t.startAndAwaitLoad(ctx, t.URL(), until, func() *wire.Reply {
		return wire.Send(t.session.Session, page.Reload, page.ReloadParams{})
	})
}

// NavigateHistory moves through the tab's history: back by -1, forward by 1.
func (t *Tab) NavigateHistory(ctx context.Context, steps int, until Stage) (int, error) {
	if err := t.Settle(ctx); err != nil {
		return 0, err
	}
	history, err := wire.Call(ctx, t.session.Session, page.GetNavigationHistory, cdp.Empty{})
	if err != nil {
		return 0, t.translateError(ctx, err)
	}
	at := int(history.CurrentIndex) + steps
	// The blank page that a tab opens on is no part of the scenario's history.
	if at < 0 || at >= len(history.Entries) || at == 0 && history.Entries[0].URL == blankPage {
		return 0, fault.New(fault.Failed, "the tab's history has no page in that direction")
	}
	entry := history.Entries[at]
	return t.startAndAwaitLoad(ctx, entry.URL, until, func() *wire.Reply {
		return wire.Send(t.session.Session, page.NavigateToHistoryEntry, page.NavigateToHistoryEntryParams{EntryID: entry.ID})
	})
}

// startAndAwaitLoad calls start to reload or to step through the history, and waits for the page to load.
func (t *Tab) startAndAwaitLoad(ctx context.Context, address string, until Stage, start func() *wire.Reply) (int, error) {
	if err := t.awaitCommit(ctx); err != nil {
		return 0, t.loadFailure(ctx, address, err)
	}
	// Navigations of all frames count, since a history step may belong to a frame. Counting is not enough by itself,
	// because the old page may rewrite its address as it unloads.
	moves := locked(t, func() int { return t.frameNavigations })
	if err := start().Wait(ctx, nil); err != nil {
		return 0, t.loadFailure(ctx, address, err)
	}
	return t.awaitLoad(ctx, address, until, func(l *loadState) bool { return t.frameNavigations > moves && l.pendingURL == "" })
}

func (t *Tab) awaitLoad(ctx context.Context, address string, until Stage, arrived func(*loadState) bool) (int, error) {
	var unreachable bool
	err := t.await(ctx, func() bool {
		unreachable = t.loading.unreachable
		return arrived(&t.loading) && t.loading.stage >= until
	})
	if err != nil {
		return 0, t.loadFailure(ctx, address, err)
	}
	info, err := t.info(ctx)
	if unreachable && info.Status < http.StatusBadRequest {
		return 0, fault.Down(fault.NotLaunched, "%s could not be loaded", t.URL())
	}
	return info.Status, t.loadFailure(ctx, address, err)
}

func (t *Tab) loadFailure(ctx context.Context, address string, err error) error {
	if err == nil || !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return t.translateError(ctx, err)
	}
	l := locked(t, func() loadState { return t.loading })
	switch {
	case l.pendingURL != "":
		// Until loading is stopped, the browser also blocks the screenshot of the failure.
		wire.Send(t.session.Session, page.StopLoading, cdp.Empty{})
		return fault.Down(fault.NotLaunched, "%s did not answer in time", l.pendingURL)
	case l.stage == Parsed:
		return fault.Down(fault.NotLaunched, `%s did not finish loading in time; to go on without its images and frames, `+
			`pass wait_until = "domcontentloaded"`, address)
	default:
		return fault.Down(fault.Hung, "%s did not finish loading in time", address)
	}
}
