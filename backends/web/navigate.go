package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/web/driver"
)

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
	documents   []string // of the most recent navigations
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
func (t *Tab) handleFrameLoading(event driver.Event) {
	switch frame := event.Source().Frame; event.(type) {
	case driver.NavigationStarted:
		t.pendingFrames[frame] = true
	case driver.Committed:
		delete(t.pendingFrames, frame)
		t.countFrameNavigation()
	case driver.AddressChanged:
		t.countFrameNavigation()
	case driver.LoadingStopped, driver.FrameDetached:
		delete(t.pendingFrames, frame)
		t.changed.Fire()
	}
}

func (t *Tab) countFrameNavigation() {
	t.frameNavigations++
	t.changed.Fire()
}

func (t *Tab) handleLoading(event driver.Event) {
	if !event.Source().IsTop() {
		return
	}
	l := &t.loading
	switch e := event.(type) {
	case driver.NavigationRequested:
		if l.pageInitiated = l.pageInitiated || e.InOwnTab; e.InOwnTab && e.URL != l.pendingURL {
			l.requestedAt = time.Now()
		}
	case driver.NavigationStarted:
		l.requestedAt, l.pendingURL = time.Time{}, e.URL
	case driver.Committed:
		*l = loadState{
			url: e.URL, unreachable: e.Unreachable, navigations: l.navigations + 1,
			documents: append(l.documents[max(0, len(l.documents)-20):], e.Document),
		}
		if e.Restored {
			l.stage = Loaded
		}
	case driver.AddressChanged:
		l.url, l.navigations, l.requestedAt, l.pageInitiated = e.URL, l.navigations+1, time.Time{}, false
	case driver.Parsed:
		l.stage = max(l.stage, Parsed)
	case driver.Loaded:
		l.stage = Loaded
	case driver.LoadingStopped:
		l.stage, l.pendingURL = Loaded, ""
	case driver.DialogClosed:
		if last := len(t.dialogs) - 1; !e.Accepted && last >= 0 && t.dialogs[last].Kind == beforeUnload {
			l.requestedAt, l.pendingURL = time.Time{}, ""
		}
	default:
		return
	}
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
	result, err := t.driver.Navigate(ctx, address)
	switch {
	case errors.Is(err, driver.ErrBadAddress):
		return 0, fault.New(fault.Scenario, "%q is not an address that a browser can open", address)
	case err != nil:
		return 0, t.loadFailure(ctx, address, err)
	case result.IsDownload:
		return 0, fault.New(fault.Failed, "%s is a download, not a page", address)
	case result.CalledOff:
		return 0, fault.New(fault.Failed, "the navigation to %s was cancelled, by the page or by a response with no content", address)
	case result.Failure != "":
		return 0, fault.Down(fault.NotLaunched, "%s could not be loaded: %s", address, result.Failure)
	}
	return t.awaitLoad(ctx, address, until, func(l *loadState) bool {
		return slices.Contains(l.documents, result.Document) || result.Document == "" && (l.navigations > moves || l.url == address)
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
		if err != nil || info.Loaded && (info.URL != driver.BlankPage || t.URL() == info.URL) {
			return err
		}
		if waitForChange(ctx, changed) != nil {
			return fault.Down(fault.NotLaunched, "%s did not finish loading in time", t.URL())
		}
	}
}

// Reload loads the page again.
func (t *Tab) Reload(ctx context.Context, until Stage) (int, error) {
	return t.startAndAwaitLoad(ctx, t.URL(), until, t.driver.Reload)
}

// NavigateHistory moves through the tab's history: back by -1, forward by 1.
func (t *Tab) NavigateHistory(ctx context.Context, steps int, until Stage) (int, error) {
	if err := t.Settle(ctx); err != nil {
		return 0, err
	}
	var status int
	address, move, err := t.driver.HistoryStep(ctx, steps)
	if err = t.translateError(ctx, err); err == nil {
		status, err = t.startAndAwaitLoad(ctx, cmp.Or(address, "the page"), until, move)
	}
	// A browser that does not say where a step leads may have gone back to the blank page of a restored state.
	if err == nil && address == "" && steps < 0 && t.URL() == driver.BlankPage {
		_, err = t.NavigateHistory(ctx, -steps, until)
		err = cmp.Or(err, driver.ErrNoHistory)
	}
	if errors.Is(err, driver.ErrNoHistory) {
		err = fault.New(fault.Failed, "the tab's history has no page in that direction")
	}
	return status, err
}

// startAndAwaitLoad calls start to reload or to step through the history, and waits for the page to load.
func (t *Tab) startAndAwaitLoad(ctx context.Context, address string, until Stage, start driver.Pending) (int, error) {
	if err := t.awaitCommit(ctx); err != nil {
		return 0, t.loadFailure(ctx, address, err)
	}
	// Navigations of all frames count, since a history step may belong to a frame. Counting is not enough by itself,
	// because the old page may rewrite its address as it unloads.
	moves := locked(t, func() int { return t.frameNavigations })
	if err := start(ctx); err != nil {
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
		t.driver.StopLoading()
		return fault.Down(fault.NotLaunched, "%s did not answer in time", l.pendingURL)
	case l.stage == Parsed:
		return fault.Down(fault.NotLaunched, `%s did not finish loading in time; to go on without its images and frames, `+
			`pass wait_until = "domcontentloaded"`, address)
	default:
		return fault.Down(fault.Hung, "%s did not finish loading in time", address)
	}
}
