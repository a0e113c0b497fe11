package web

import (
	"context"
	"errors"
	"slices"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

// Tab is a page being driven.
type Tab struct {
	browser *Browser
	driver  driver.Tab
	id      driver.FrameID
	player  string
	opener  *Tab
	ended   chan struct{}
	changed ui.Signal
	// documentChanged fires for the changes that the injected script reports.
	documentChanged ui.Signal
	// recentReaches holds the latest calls of Reach, since a drag must reach its two ends again.
	recentReaches [4]reachRecord
	// pointer is where the mouse was last sent.
	pointer *ui.Point
	// pointerFrames is what framesAt last gave for the pointer, in a browser that needs it.
	pointerFrames []inputFrame
	// scriptedDrag is that of the last drag, or nil.
	scriptedDrag *scriptedDrag
	// heldKeys are the keys that stay down between actions.
	heldKeys []ui.Key
	// marks counts the documents' marks, and marking holds those that the page may not have answered.
	marks    int
	marking  []driver.Call
	lastMark pageMark

	// The browser's lock guards the rest.
	owned    bool // opened by the scenario, and so closed at its end
	closing  bool
	hasEnded bool
	exit     ui.Exit
	loading  loadState
	// pendingFrames holds the frames that are waiting for their next document.
	pendingFrames map[driver.FrameID]bool
	// frameNavigations counts the navigations of all frames.
	frameNavigations int
	dialogs          []ui.PageDialog
	console          []consoleEntry
	requests         []ui.Request
	troubles         []trouble
	chooser          *driver.ChooserOpened
	// choosesFiles is set during ChooseFiles. missedFileDialog is set if a file dialog should have shown at another time.
	choosesFiles, missedFileDialog bool
	// layout is what the top document last said of its size and its scrolling.
	layout string
	// inputMissed is set when a guard has blocked input.
	inputMissed bool
	// origins lists those of the documents that it has loaded.
	origins []string
	// copies holds the marked documents that it has left.
	copies []documentCopy
	// visitsStorage is set while it loads empty pages of its own, to reach the storage of their origins.
	visitsStorage bool
}

var _ ui.App = (*Tab)(nil)

// handle runs under the browser's lock.
func (t *Tab) handle(event driver.Event) {
	switch e := event.(type) {
	case driver.Told:
		t.inputMissed = t.inputMissed || e.Text == "missed"
		t.keepCopy(e.Text)
		t.documentChanged.Fire()
		t.changed.Fire()
	case driver.DocumentsChanged:
		t.changed.Fire()
	case driver.TabClosed:
		t.end(ui.Exit{Normal: t.closing || t.opener != nil})
	case driver.Crashed:
		if e.IsTop() {
			t.end(ui.Exit{Crash: "the renderer crashed"})
		} else {
			// The rest of the page would keep passing checks with the frame missing.
			t.end(ui.Exit{Crash: "the renderer of a frame crashed"})
		}
	case driver.ChooserOpened:
		t.chooser = &e
		b := t.browser
		t.missedFileDialog = !t.choosesFiles && b.options.Headed && b.recording == nil && b.driver.Gaps().FileDialog
		t.changed.Fire()
	}
	t.handleRecording(event)
	t.handleLoading(event)
	t.handleFrameLoading(event)
	t.handleConsole(event)
	t.handleNetwork(event)
	if !t.visitsStorage {
		t.browser.logTraffic(t.player, event)
		t.noteOrigin(event)
	}
	t.handleShownFiles(event)
	t.applyRules(event)
}

// end marks the tab as ended, and fails its pending commands. The caller holds the browser's lock.
func (t *Tab) end(exit ui.Exit) {
	if t.hasEnded {
		return
	}
	t.hasEnded, t.exit = true, exit
	close(t.ended)
	t.driver.End()
	t.changed.Fire()
	t.browser.changed.Fire()
}

// locked calls access under the browser's lock.
func locked[T any](t *Tab, access func() T) T {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	return access()
}

// await waits until done returns true, or fails if the tab ends first. It calls done under the browser's lock.
func (t *Tab) await(ctx context.Context, done func() bool) error {
	var gone bool
	err := t.browser.await(ctx, &t.changed, func() bool {
		ok := done()
		gone = !ok && t.hasEnded
		return ok || gone
	})
	if gone {
		return wire.ErrGone
	}
	return err
}

// pollInterval limits a wait for an event that may never come.
const pollInterval = 100 * time.Millisecond

// waitForChange waits until changed is closed, for at most pollInterval. It returns the context's error.
func waitForChange(ctx context.Context, changed <-chan struct{}) error {
	select {
	case <-changed:
	case <-time.After(pollInterval):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// translateError turns the error of a command into one that a ui.App may return.
func (t *Tab) translateError(ctx context.Context, err error) error {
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
	case t.hasEnded:
		return fault.Down(fault.Exited, "the tab has closed")
	case errors.Is(err, context.DeadlineExceeded) && t.loading.pendingURL != "":
		// The browser blocks commands until the server responds, so the page is not hung.
		return ui.Obstructed("waiting for %s to answer", t.loading.pendingURL)
	case refused || errors.Is(err, wire.ErrGone):
		return errDocumentGone
	}
	return err
}

// errDocumentGone is the error of a command whose document was replaced while it ran.
var errDocumentGone = ui.Obstructed("the page is being replaced")

// Browser returns the browser that the tab is in.
func (t *Tab) Browser() *Browser { return t.browser }

// ID returns the TabInfo.ID of the tab.
func (t *Tab) ID() string { return string(t.id) }

// Player returns the player that the tab belongs to.
func (t *Tab) Player() string { return t.player }

// Opener returns the tab that opened a pop-up, or nil.
func (t *Tab) Opener() *Tab { return t.opener }

// Name implements ui.App.
func (t *Tab) Name() string { return "browser" }

// PID implements ui.App.
func (t *Tab) PID() int { return t.browser.PID() }

// Abilities implements ui.App. A tab alone is headless; package headed adds a display.
func (t *Tab) Abilities() ui.Abilities {
	return ui.Abilities{
		Elements: t, Page: t, Recorder: t, Clipboard: t, Canvas: t.Canvas, CapturesAppOnly: true,
		Focus: t.focus, HoldKeys: t.holdKeys, Subtree: t.subtree, Snapshots: t, Screencast: t.screencast(),
		FillValue: t.FillValue, FollowList: t.FollowList, UseIdleTime: t.browser.openSpareTab,
		DragNote: t.dragNote, Mark: t.Mark,
	}
}

// Protocol implements ui.Page.
func (t *Tab) Protocol() string { return t.browser.Protocol() }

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

// Repainted implements ui.App. A canvas or a video repaints without an event, so only polling sees it.
func (t *Tab) Repainted() <-chan struct{} { return t.changed.Next() }

// Raise brings the tab to the front of its window.
func (t *Tab) Raise(ctx context.Context) error { return t.translateError(ctx, t.driver.Raise(ctx)) }

// closeRetryInterval is a little longer than the browser lets a page take to unload.
const closeRetryInterval = 750 * time.Millisecond

// Close closes the tab, without running its beforeunload handlers.
func (t *Tab) Close(ctx context.Context) error {
	t.requestCopies(ctx)
	locked(t, func() bool { t.closing = true; return true })
	// The browser drops the request if a navigation replaces the document that was to unload.
	for {
		// The browser refuses the command only if the tab has already closed.
		err := t.browser.driver.CloseTab(t.id).Wait(ctx, nil)
		if err != nil && ctx.Err() != nil {
			return err
		}
		select {
		case <-t.ended:
			return nil
		case <-time.After(closeRetryInterval):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Release implements ui.App. It leaves the tabs of a started browser open, since they end with the browser.
func (t *Tab) Release(ctx context.Context) error {
	if t.browser.process != nil || !locked(t, func() bool { return t.owned }) {
		return nil
	}
	return t.Close(ctx)
}
