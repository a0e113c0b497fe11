package cdp

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/cdp/wire"
	"kasmstar/backends/web/inject"
)

// Tab is a page being driven.
type Tab struct {
	browser  *Browser
	id       target.ID
	session  *tabSession
	player   string
	opener   *Tab
	prepared *wire.Reply
	ended    chan struct{}
	changed  ui.Signal
	// aims holds the latest reaches, since a drag must reach its two ends again.
	aims [4]aim
	// pointer is where the mouse was last sent.
	pointer *ui.Point

	// The browser's lock guards the rest.
	ours    bool // opened by the scenario, and so closed at its end
	closing bool
	over    bool
	exit    ui.Exit
	worlds  map[cdp.FrameID]world
	loading loading
	// awaited holds the frames that are waiting for their next document.
	awaited map[cdp.FrameID]bool
	// frameMoves counts the navigations of all frames.
	frameMoves int
	dialogs    []ui.PageDialog
	console    []consoleEntry
	chooser    *fileChooser
	// missed is set when a guard has swallowed input.
	missed  bool
	unasked unasked
}

var _ ui.App = (*Tab)(nil)

func newTab(b *Browser, session *tabSession, info *target.Info) *Tab {
	session.tab = &Tab{
		browser: b, id: info.TargetID, session: session, player: b.playerOf(info.BrowserContextID),
		ended: make(chan struct{}), worlds: map[cdp.FrameID]world{}, awaited: map[cdp.FrameID]bool{}, loading: loading{url: info.URL},
	}
	return session.tab
}

// handle runs under the browser's lock.
func (t *Tab) handle(from *tabSession, event wire.Event) {
	wire.On(event, runtime.BindingCalled, func(e runtime.EventBindingCalled) {
		if e.Name == inject.Binding {
			t.missed = t.missed || e.Payload == "missed"
			t.unasked.hear(e.Payload)
			t.changed.Fire()
		}
	})
	wire.On(event, inspector.TargetCrashed, func(inspector.EventTargetCrashed) {
		if from == t.session {
			t.end(ui.Exit{Crash: "the renderer crashed"})
		} else {
			// What is left of the page would go on passing checks, around a hole.
			t.end(ui.Exit{Crash: "the renderer of a frame crashed"})
		}
	})
	wire.On(event, page.FileChooserOpened, func(e page.EventFileChooserOpened) {
		t.chooser = &fileChooser{session: from, node: e.BackendNodeID, multiple: e.Mode == page.FileChooserOpenedModeSelectMultiple}
		t.changed.Fire()
	})
	t.handleRecording(from, event)
	t.handleWorlds(from, event)
	t.handleLoading(event)
	t.handleFrameLoading(event)
	t.handleConsole(event)
	t.applyRules(from, event)
}

// end needs the lock.
func (t *Tab) end(exit ui.Exit) {
	if t.over {
		return
	}
	t.over, t.exit = true, exit
	close(t.ended)
	t.session.End()
	for _, session := range t.browser.sessions {
		if session.tab == t {
			session.End()
		}
	}
	t.changed.Fire()
	t.browser.changed.Fire()
}

// locked reads or changes what events change.
func locked[T any](t *Tab, access func() T) T {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	return access()
}

// await returns once done, which is called under the lock, holds.
func (t *Tab) await(ctx context.Context, done func() bool) error {
	var gone bool
	err := t.browser.await(ctx, &t.changed, func() bool {
		ok := done()
		gone = !ok && t.over
		return ok || gone
	})
	if gone {
		return wire.ErrGone
	}
	return err
}

// explain turns the error of a command into one that a ui.App may return.
func (t *Tab) explain(ctx context.Context, err error) error {
	_, refused := errors.AsType[*wire.Refusal](err)
	if err == nil || !refused && !errors.Is(err, wire.ErrGone) && ctx.Err() == nil {
		return err
	}
	if !t.browser.Connected() {
		<-t.ended
	}
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	switch {
	case t.exit.Crash != "":
		return fault.Down(fault.Crashed, "%s", t.exit.Crash)
	case t.over:
		return fault.Down(fault.Exited, "the tab has closed")
	case errors.Is(err, context.DeadlineExceeded) && t.loading.towards != "":
		// The browser holds commands back until the server answers. That is no hang.
		return ui.Obstructed("waiting for %s to answer", t.loading.towards)
	case refused || errors.Is(err, wire.ErrGone):
		return errDocumentGone
	}
	return err
}

// errDocumentGone is what a command gets when its document was replaced under it.
var errDocumentGone = ui.Obstructed("the page is being replaced")

// Browser returns the browser that the tab is in.
func (t *Tab) Browser() *Browser { return t.browser }

// ID returns the TabInfo.ID of the tab.
func (t *Tab) ID() string { return string(t.id) }

// Player returns whose tab it is.
func (t *Tab) Player() string { return t.player }

// Opener returns the tab that opened a pop-up, or nil.
func (t *Tab) Opener() *Tab { return t.opener }

// Name implements ui.App.
func (t *Tab) Name() string { return "browser" }

// PID implements ui.App.
func (t *Tab) PID() int { return t.browser.PID() }

// Abilities implements ui.App. A tab alone is headless; package headed adds a display.
func (t *Tab) Abilities() ui.Abilities {
	return ui.Abilities{Elements: t, Page: t, Recorder: t, Clipboard: t, OwnPicture: true}
}

// Protocol implements ui.Page.
func (t *Tab) Protocol() string { return "cdp" }

// Mechanisms implements ui.App.
func (t *Tab) Mechanisms() ui.Mechanisms {
	return ui.Mechanisms{Read: t.Protocol(), Input: t.Protocol()}
}

// Ended implements ui.App.
func (t *Tab) Ended() <-chan struct{} { return t.ended }

// Exit implements ui.App.
func (t *Tab) Exit() ui.Exit { return locked(t, func() ui.Exit { return t.exit }) }

// URL implements ui.Page.
func (t *Tab) URL() string { return locked(t, func() string { return t.loading.url }) }

// Dialogs implements ui.Page.
func (t *Tab) Dialogs() []ui.PageDialog {
	return locked(t, func() []ui.PageDialog { return slices.Clone(t.dialogs) })
}

// Changed implements ui.App.
func (t *Tab) Changed() <-chan struct{} { return t.changed.Next() }

// Repainted implements ui.App. A canvas or a video repaints unannounced, and is left to the poll.
func (t *Tab) Repainted() <-chan struct{} { return t.changed.Next() }

// Raise brings the tab to the front of its window.
func (t *Tab) Raise(ctx context.Context) error {
	_, err := wire.Call(ctx, t.browser.root, target.ActivateTarget, target.ActivateTargetParams{TargetID: t.id})
	return t.explain(ctx, err)
}

// unloadTime is a little longer than the browser lets a page take to unload.
const unloadTime = 750 * time.Millisecond

// Close closes the tab, without asking its beforeunload handlers.
func (t *Tab) Close(ctx context.Context) error {
	locked(t, func() bool { t.closing = true; return true })
	// The browser forgets the request if a navigation replaces the document that was to unload.
	for {
		// It is refused only when the tab has gone already.
		if _, err := wire.Call(ctx, t.browser.root, target.CloseTarget, target.CloseTargetParams{TargetID: t.id}); err != nil && ctx.Err() != nil {
			return err
		}
		select {
		case <-t.ended:
			return nil
		case <-time.After(unloadTime):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Release implements ui.App. A browser that was started here takes its tabs with it.
func (t *Tab) Release(ctx context.Context) error {
	if t.browser.process != nil || !locked(t, func() bool { return t.ours }) {
		return nil
	}
	return t.Close(ctx)
}
