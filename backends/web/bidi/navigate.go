package bidi

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/inject"
	"kasmstar/backends/web/wire"
)

// navigation is a frame's move to another document. The browser's lock guards it.
type navigation struct {
	id, url string
	// request fetches the document.
	request, contentType string
	// unfailed has all its requests that have not failed. The browser may count among them that of a navigation that it has
	// replaced, or that replaces it, and report them in any order.
	unfailed   []string
	isDownload bool
	// isEmptyError is set for an error status with no body, which the browser shows as a blank page.
	isEmptyError bool
}

type navigationEvent struct {
	inFrame
	Navigation string `json:"navigation"`
	URL        string `json:"url"`
}

func (b *firefox) handleNavigation(event wire.Message) {
	if !strings.HasPrefix(event.Method, "browsingContext.") {
		return
	}
	onFrame(b, event, "browsingContext.navigationStarted", func(f *frame, e navigationEvent) {
		if e.URL != "" && !webAddress.MatchString(e.URL) {
			return // it is for another app, and nothing reports its end
		}
		// One that begins with a beforeunload dialog has no address.
		f.pending = &navigation{id: e.Navigation, url: cmp.Or(e.URL, "the next page")}
		f.tab.context.hasLoaded = true
		b.grantPermissions(f.tab.context, e.URL)
		if f.parent == nil && f.tab.ownNavigations == 0 && !b.options.Headed {
			// Only the page can have done this, though not every document can report it.
			b.emit(driver.NavigationRequested{From: f.from(), URL: e.URL, InOwnTab: true})
		}
		b.emit(driver.NavigationStarted{From: f.from(), URL: f.pending.url})
	})
	onFrame(b, event, "browsingContext.navigationCommitted", b.commit)
	onFrame(b, event, "browsingContext.navigationFailed", func(f *frame, e navigationEvent) { b.abandon(f, e.Navigation) })
	onFrame(b, event, "browsingContext.fragmentNavigated", func(f *frame, e navigationEvent) { b.changeAddress(f, e.URL) })
	onFrame(b, event, "browsingContext.historyUpdated", func(f *frame, e navigationEvent) { b.changeAddress(f, e.URL) })
	onFrame(b, event, "browsingContext.domContentLoaded", func(f *frame, _ inFrame) { b.emit(driver.Parsed{From: f.from()}) })
	onFrame(b, event, "browsingContext.load", func(f *frame, _ inFrame) { b.emit(driver.Loaded{From: f.from()}) })
}

func (b *firefox) changeAddress(f *frame, address string) {
	f.url = address
	b.emit(driver.AddressChanged{From: f.from(), URL: address})
}

var (
	webAddress = regexp.MustCompile(`^(https?|file|data|blob|about):`)
	crashPage  = regexp.MustCompile(`^about:(tabcrashed|framecrashed|restartrequired)`)
	errorPage  = regexp.MustCompile(`^about:(neterror|certerror|blocked|httpsonlyerror)`)
)

func (b *firefox) commit(f *frame, e navigationEvent) {
	// No event reports a crash. The tab goes blank without a navigation, and shows a page about it only once it is in front.
	wentBlank := e.URL == driver.BlankPage && f.parent == nil && f.url != driver.BlankPage
	if crashPage.MatchString(e.URL) || wentBlank && e.Navigation == f.committed {
		b.emit(driver.Crashed{From: f.from()})
		return
	}
	done := f.pending
	if done == nil || done.id != e.Navigation {
		done = &navigation{id: e.Navigation}
	}
	f.documents, f.committed, f.url = f.documents+1, e.Navigation, e.URL
	f.navigatedTwice = false
	f.input.forgetDocument()
	committed := driver.Committed{
		From: f.from(), Document: e.Navigation, Request: done.request, ContentType: done.contentType, URL: e.URL,
		IsInternal: strings.HasPrefix(e.URL, "about:") && e.URL != driver.BlankPage, Unreachable: done.isEmptyError,
	}
	if errorPage.MatchString(e.URL) {
		// It has the address in its query, and no load event.
		_, query, _ := strings.Cut(e.URL, "?")
		values, _ := url.ParseQuery(query) // the other values do not matter
		committed.URL, committed.Unreachable, committed.Restored = cmp.Or(values.Get("u"), done.url), true, true
	}
	b.grantPermissions(f.tab.context, e.URL)
	b.removeChildren(f)
	b.emit(committed)
	f.endNavigation(done)
}

func (f *frame) endNavigation(done *navigation) {
	f.pending, f.ended = nil, done
	f.tab.navigated.Fire()
}

// abandon ends a navigation that will not commit.
func (b *firefox) abandon(f *frame, id string) {
	if f.pending != nil && f.pending.id == id {
		f.endNavigation(f.pending)
		b.emit(driver.LoadingStopped{From: f.from()})
	}
}

// successorTimeout is how long a document's failed request may take to be followed by an error page, or by another request.
const successorTimeout = 2 * time.Second

// failNavigation handles a document's failed request, which no event of the navigation follows.
func (b *firefox) failNavigation(f *frame, id, request string, isCalledOff bool) {
	failed := f.pending
	if failed == nil || failed.id != id {
		return
	}
	failed.unfailed = slices.DeleteFunc(failed.unfailed, func(other string) bool { return other == request })
	abandonIfAllFailed := func() {
		if f.pending == failed && len(failed.unfailed) == 0 {
			f.navigatedTwice = false
			b.abandon(f, id)
		}
	}
	if isCalledOff && !f.navigatedTwice {
		abandonIfAllFailed()
		return
	}
	time.AfterFunc(successorTimeout, func() { b.update(abandonIfAllFailed) })
}

// navigate sends a command that starts a navigation.
func (t *tab) navigate(ctx context.Context, method string, params any) (navigationEvent, error) {
	count := func(change int) {
		t.browser.mu.Lock()
		defer t.browser.mu.Unlock()
		t.ownNavigations, t.hasLoaded = t.ownNavigations+change, t.hasLoaded || !t.pausesAll
	}
	count(1)
	defer count(-1)
	t.comeToFront(ctx)
	return call[navigationEvent](ctx, t.session, method, params)
}

func (t *tab) Navigate(ctx context.Context, address string) (driver.Navigation, error) {
	granted := locked(t.browser, func() []*wire.Reply { return t.browser.grantPermissions(t.context, address) })
	if err := wire.WaitAll(ctx, granted...); err != nil {
		return driver.Navigation{}, err
	}
	started, err := t.navigate(ctx, "browsingContext.navigate", struct {
		inFrame
		URL string `json:"url"`
	}{inFrame{t.top.id}, address})
	refusal, refused := errors.AsType[*wire.Refusal](err)
	switch {
	case isRefusal(err, invalidArgument):
		return driver.Navigation{}, driver.ErrBadAddress
	case isRefusal(err, unsupported):
		return driver.Navigation{}, cannot("be sent to %s", address)
	case refused && refusal.Code == unknownError:
		reason := errorCode(strings.TrimPrefix(refusal.Message, "Error: "))
		return driver.Navigation{CalledOff: reason == bindingAborted || strings.Contains(reason, "Beforeunload"), Failure: reason}, nil
	case err != nil:
		return driver.Navigation{}, err
	}
	return t.outcomeOf(ctx, started.Navigation)
}

// outcomeOf waits for the end of a navigation, since the browser gives the same reply for a download as for a document.
func (t *tab) outcomeOf(ctx context.Context, id string) (outcome driver.Navigation, err error) {
	f := t.top
	err = t.await(ctx, func() bool {
		if f.committed == id {
			outcome.Document = id
		} else if f.ended != nil && f.ended.id == id {
			outcome.IsDownload, outcome.CalledOff = f.ended.isDownload, true
		}
		// With no outcome, it stayed within the document, or its document has been replaced already.
		return f.pending == nil || f.pending.id != id
	})
	return outcome, err
}

// Reload waits for the navigation to end, because the browser replies early if the page changes its address as it unloads.
func (t *tab) Reload(ctx context.Context) error {
	before := locked(t.browser, func() *navigation { return t.top.ended })
	// After an unknown error, the error page says what failed.
	if _, err := t.navigate(ctx, "browsingContext.reload", inFrame{t.top.id}); err != nil && !isRefusal(err, unknownError) {
		return err
	}
	return t.await(ctx, func() bool { return t.top.ended != before })
}

// await waits until done returns true. It calls done under the lock, whenever a navigation has ended.
func (t *tab) await(ctx context.Context, done func() bool) error {
	for {
		next := t.navigated.Next()
		if locked(t.browser, func() bool { return t.hasEnded }) {
			return wire.ErrGone
		}
		if locked(t.browser, done) {
			return nil
		}
		select {
		case <-next:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (t *tab) HistoryStep(_ context.Context, steps int) (string, driver.Pending, error) {
	return "", func(ctx context.Context) error { return t.traverse(ctx, steps) }, nil
}

func (t *tab) traverse(ctx context.Context, steps int) error {
	_, err := t.navigate(ctx, "browsingContext.traverseHistory", struct {
		inFrame
		Delta int `json:"delta"`
	}{inFrame{t.top.id}, steps})
	switch {
	case isRefusal(err, noSuchHistory):
		return driver.ErrNoHistory
	case isRefusal(err, "timeout"):
		return nil // the browser waits only a second for the page
	}
	return err
}

// ForgetHistory has no command.
func (t *tab) ForgetHistory(context.Context) error { return nil }

func (t *tab) StopLoading() { evaluate(t.session, target{t.top.id, inject.World}, "window.stop()") }
