package cdp

import (
	"context"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/inject"
	"kasmstar/backends/web/wire"
)

// tab implements driver.Tab.
type tab struct {
	browser    *chromium
	context    driver.ContextID
	session    *tabSession
	prepared   *wire.Reply
	screencast screencast

	// The browser's lock guards the rest.
	worlds                              map[driver.FrameID]*world
	hasEnded, pausesAll, awaitsDownload bool
}

// tabSession is the DevTools session of a tab, or of one of its cross-site frames.
type tabSession struct {
	*wire.Session
	tab     *tab
	frame   driver.FrameID
	scripts pageScripts
}

func newTab(b *chromium, session *tabSession, in driver.ContextID) *tab {
	session.tab = &tab{
		browser: b, context: in, session: session, screencast: screencast{session: session.Session},
		worlds: map[driver.FrameID]*world{}, awaitsDownload: b.contexts[in].awaitsDownload,
	}
	return session.tab
}

func (s *tabSession) from() driver.From { return s.tab.from(cdp.FrameID(s.frame)) }

func (t *tab) from(frame cdp.FrameID) driver.From {
	return driver.From{Context: t.context, Tab: t.session.frame, Frame: driver.FrameID(frame)}
}

// handle runs under the browser's lock.
func (s *tabSession) handle(event wire.Message) {
	t, b := s.tab, s.tab.browser
	on(event, runtime.BindingCalled, func(e runtime.EventBindingCalled) {
		if e.Name != inject.Binding {
			return
		}
		told := driver.Told{From: s.from(), Text: e.Payload}
		for frame, w := range t.worlds {
			if w.session == s && w.number == e.ExecutionContextID {
				told.Frame = frame
			}
		}
		b.emit(told)
	})
	on(event, inspector.TargetCrashed, func(inspector.EventTargetCrashed) { b.emit(driver.Crashed{From: s.from()}) })
	on(event, page.JavascriptDialogOpening, func(e page.EventJavascriptDialogOpening) {
		answer := func(accept bool, text string) {
			send(s.Session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: accept, PromptText: text})
		}
		b.emit(driver.DialogOpened{From: s.from(), Kind: string(e.Type), Message: e.Message, Default: e.DefaultPrompt, Answer: answer})
	})
	on(event, page.JavascriptDialogClosed, func(e page.EventJavascriptDialogClosed) {
		b.emit(driver.DialogClosed{From: s.from(), Accepted: e.Result, Text: e.UserInput})
	})
	on(event, frameEvent, t.screencast.receive)
	s.handleChooser(event)
	s.handleWorlds(event)
	s.scripts.handle(event)
	s.handleLoading(event)
	b.handleConsole(s.from(), event)
	b.handleNetwork(s.Session, s.from(), event)
	b.handleInterception(s.Session, s.from(), event)
}

// sessions lists those of the tab and its frames. The caller holds the browser's lock.
func (t *tab) sessions() (own []*tabSession) {
	for _, session := range t.browser.sessions {
		if session.tab == t {
			own = append(own, session)
		}
	}
	return own
}

func sendToEachSession[P, R any](t *tab, command cdp.Command[P, R], params P) driver.Pending {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	var replies []*wire.Reply
	for _, s := range t.sessions() {
		replies = append(replies, send(s.Session, command, params))
	}
	return driver.Each(replies...)
}

func (t *tab) Ready(ctx context.Context) error { return t.prepared.Wait(ctx, nil) }
func (t *tab) Screencast() ui.Screencast       { return &t.screencast }

func (t *tab) End() {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	t.hasEnded = true
	t.session.End()
	for _, session := range t.sessions() {
		session.End()
	}
}

func (t *tab) HasRemoteFrames() bool {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	return slices.ContainsFunc(t.sessions(), func(s *tabSession) bool { return s != t.session })
}

func (t *tab) Raise(ctx context.Context) error {
	_, err := call(ctx, t.browser.root, target.ActivateTarget, target.ActivateTargetParams{TargetID: target.ID(t.session.frame)})
	return err
}

func (t *tab) Screenshot(ctx context.Context, quality int) ([]byte, error) {
	params := page.CaptureScreenshotParams{OptimizeForSpeed: new(true)}
	if quality > 0 {
		params = page.CaptureScreenshotParams{Format: page.CaptureScreenshotFormatJpeg, Quality: new(int64(quality))}
	}
	shot, err := call(ctx, t.session.Session, page.CaptureScreenshot, params)
	return shot.Data, err
}

func (t *tab) Call(ctx context.Context, method string, params wire.JSON) (result wire.JSON, err error) {
	err = t.session.Send(method, params).Wait(ctx, &result)
	return result, err
}
