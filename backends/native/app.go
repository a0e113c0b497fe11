package native

import (
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/native/atspi"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/bridge"
	"kasmstar/backends/native/program"
	"kasmstar/backends/native/record"
	"kasmstar/backends/ui"
)

const (
	// busJoinTimeout is how long after its first window a program may still join the accessibility bus.
	busJoinTimeout = 30 * time.Second
	// knownCauseTimeout replaces it for a program that is known not to join. It leaves time for another program to take over.
	knownCauseTimeout = 3 * time.Second
)

// App is a native program. It implements ui.App.
type App struct {
	*program.Program
	desktop *Desktop
	display ui.Display
	busName *ui.Pattern

	readers []*atspi.App // one for each of the app's processes on the bus
	// hasBareWindow is set while a window has no elements, so that connectReaders keeps looking
	// for peers. One process can join the bus twice, as a browser does for its GTK dialogs.
	hasBareWindow        bool
	shownAt              time.Time          // when the app was first seen to have a window
	lastLook             *look              // cleared by any input
	lastWindows          []ui.DesktopWindow // as of the latest look that was not shallow
	settled              []ui.DesktopWindow // as of the latest Settle
	isTreeLarge          bool               // set while QuickTree declines to read the app
	lastInput, lastClick inputStatus
	keysPending          bool // set until the app has handled the latest keys
	mayShowCompletions   bool // set while the latest input is a typed text that may have opened a list
	choseInputMethod     bool // set if the app was launched with variables that choose an input method
	heldKeys             []ui.Key
	lastClickPoint       ui.Point
	lastClickedRef       string             // the clicked element, if the latest input was a click on one
	scales               map[uint32]float64 // pixels per toolkit unit, by window ID
	scaledAt             map[uint32]ui.Rect // where each window was then, because each monitor may have its own scale
	lastPositions        map[tree.Ref]lastPosition
	noKeypad             bool                 // set once a look finds no keypad, so that later typing skips the check
	toggledAt            map[string]time.Time // when each toggle button was last switched on
	notations            map[tree.Ref]tree.Notation
	reached              reachedNode // the latest target of Reach
	reportsPresses       bool        // set once a control of a scene has been seen pressed
	dimming              dimming
	modalProbes          modalProbes
	offScreen            offScreenRows
	listProgress         listProgress
	matchedDialog        tree.Ref // the latest dialog inside a window in which a locator matched
}

func newApp(d *Desktop, p *program.Program, busName *ui.Pattern) *App {
	return &App{
		Program: p, desktop: d, display: d.base.Display, busName: busName, scaledAt: map[uint32]ui.Rect{},
		scales: map[uint32]float64{}, lastPositions: map[tree.Ref]lastPosition{}, toggledAt: map[string]time.Time{},
		notations: map[tree.Ref]tree.Notation{},
	}
}

// Abilities implements ui.App.
func (a *App) Abilities() ui.Abilities {
	abilities := ui.Abilities{Elements: a, Program: a, Display: a.display, Actions: func(context.Context) ui.Actions { return a }}
	abilities.ClosedMenuItem, abilities.Snapshots, abilities.Backtrace = a.closedMenuItem, a, a.Backtrace
	abilities.FillValue, abilities.CheckBoxOf, abilities.InputMethod = a.fillValue, a.checkBoxOf, a.inputMethod
	abilities.Focus, abilities.HoldKeys, abilities.Subtree = a.focus, a.holdKeys, a.subtree
	abilities.Outline = a.outline
	if a.display.Watcher() != nil {
		abilities.Recorder = record.New(a)
	}
	return abilities
}

// Mechanisms names the backends that read the app and send it input.
func (a *App) Mechanisms() ui.Mechanisms { return ui.Mechanisms{Read: "atspi", Input: "xtest"} }

// Capture takes a screenshot of the whole screen.
func (a *App) Capture(ctx context.Context) (*image.RGBA, error) { return a.display.Capture(ctx) }

// Changed returns a channel that is closed when the elements may next have changed.
func (a *App) Changed() <-chan struct{} { return a.desktop.Changed() }

// Repainted returns a channel that is closed when the pixels may next have changed.
func (a *App) Repainted() <-chan struct{} { return a.display.Repainted() }

// Release ends a launched app, or detaches from an attached one.
func (a *App) Release(ctx context.Context) error {
	// With a listener registered, the app would send an event for each widget that it destroys.
	if a.desktop.bus != nil {
		a.desktop.bus.StopListening()
	}
	for _, reader := range a.readers {
		reader.Close()
	}
	a.readers = nil
	return a.Program.Release(ctx)
}

// AwaitWindow waits until the app shows a new window and responds.
func (a *App) AwaitWindow(ctx context.Context) (ui.DesktopWindow, error) {
	window, err := a.Program.AwaitWindow(ctx)
	if err != nil {
		return window, err
	}
	a.shownAt = time.Now()
	if err := a.display.Ping(ctx, window.ID); err != nil {
		return window, err
	}
	return window, a.awaitRegistration(ctx, window)
}

// awaitRegistration waits for a program that has connected to the bus to register
// there. GTK 4 does that only after it has shown its window.
func (a *App) awaitRegistration(ctx context.Context, window ui.DesktopWindow) error {
	const timeout, pollInterval = 5 * time.Second, 50 * time.Millisecond
	for deadline := time.Now().Add(timeout); a.desktop.bus != nil && time.Now().Before(deadline); {
		changed := a.desktop.Changed()
		err := a.connectReaders(ctx, []ui.DesktopWindow{window})
		if err != nil || len(a.readers) > 0 || !a.desktop.bus.Connected(ctx, window.PID) {
			return err
		}
		select {
		case <-changed:
		case <-time.After(pollInterval):
		case <-ctx.Done():
		}
	}
	return nil
}

func (a *App) currentAmong(all []ui.DesktopWindow) *ui.DesktopWindow {
	return currentWindow(a.FilterWindows(all))
}

// currentWindow returns the window that has the keyboard focus, or else the topmost.
func currentWindow(windows []ui.DesktopWindow) *ui.DesktopWindow {
	var best *ui.DesktopWindow
	for i := range windows {
		if w := &windows[i]; !w.Popup && (best == nil || w.Active || w.Mapped && !best.Mapped) {
			best = w
		}
	}
	return best
}

// Windows lists the app's windows, the current one first.
func (a *App) Windows(ctx context.Context) ([]ui.Window, error) {
	windows, err := a.settledWindows(ctx)
	var list []ui.Window
	first := currentWindow(windows)
	for _, w := range windows {
		w.Rect = w.VisibleRect()
		switch {
		case w.Popup:
		case w.ID == first.ID:
			list = slices.Insert(list, 0, w.Window)
		default:
			list = append(list, w.Window)
		}
	}
	return list, err
}

// Popups returns the boxes of the app's open menus and lists, topmost first.
func (a *App) Popups(ctx context.Context) ([]ui.Rect, error) {
	windows, err := a.Program.Windows(ctx)
	var boxes []ui.Rect
	for _, w := range windows {
		if w.Popup {
			boxes = append(boxes, w.VisibleRect())
		}
	}
	return boxes, err
}

// connectReaders opens a reader for each of the app's processes on the bus. It does
// nothing if every window already has a reader and elements.
func (a *App) connectReaders(ctx context.Context, windows []ui.DesktopWindow) error {
	lacksReader := func(w ui.DesktopWindow) bool {
		return !slices.ContainsFunc(a.readers, func(reader *atspi.App) bool { return reader.PID == w.PID })
	}
	if a.desktop.bus == nil || len(a.readers) > 0 && !a.hasBareWindow && !slices.ContainsFunc(windows, lacksReader) {
		return nil
	}
	peers, err := a.desktop.bus.Peers(ctx)
	names := make([]string, len(peers))
	if a.busName != nil {
		peers, names, err = a.desktop.namedPeers(ctx)
	}
	if err != nil {
		return err
	}
	for i, peer := range peers {
		ours := a.Owns(peer.PID) || a.busName != nil && matchesAppName(*a.busName, names[i]) ||
			slices.ContainsFunc(windows, func(w ui.DesktopWindow) bool { return w.PID == peer.PID })
		if !ours || slices.ContainsFunc(a.readers, func(reader *atspi.App) bool { return reader.Peer == peer }) {
			continue
		}
		switch reader, err := a.desktop.bus.Open(ctx, peer); {
		case err == nil:
			a.readers = append(a.readers, reader)
		case !errors.Is(err, atspi.ErrGone):
			return err
		}
	}
	return nil
}

// translateBusError turns atspi.ErrGone into an obstacle, and drops the dead readers.
// If the cause is that the app died, Ended is closed by the time it returns.
func (a *App) translateBusError(ctx context.Context, err error) error {
	if !errors.Is(err, atspi.ErrGone) {
		return err
	}
	if err := a.desktop.Check(ctx); err != nil {
		return err
	}
	a.lastLook = nil
	a.readers = slices.DeleteFunc(a.readers, func(reader *atspi.App) bool {
		gone := errors.Is(reader.Ping(ctx), atspi.ErrGone)
		if gone {
			reader.Close()
		}
		return gone
	})
	if !a.HasEnded(ctx) {
		a.shownAt = time.Time{}
		a.desktop.changed.Fire()
	}
	return ui.Obstructed("%s has left the accessibility bus", a.Name())
}

// noElementsError explains why the app publishes no elements. That never counts as an element being absent.
func (a *App) noElementsError(l *look) error {
	const instead = "use by.window, by.point, by.image, by.ocr or the keyboard"
	window := currentWindow(l.windows)
	switch {
	case a.desktop.busErr != nil:
		return fault.New(fault.Environment, "elements cannot be found: %w; %s", a.desktop.busErr, instead)
	case window == nil:
		return ui.Obstructed("%s has no window", a.Name())
	}
	cause, advice := bridge.Explain(window.PID), instead
	if cause.Text != "" {
		advice = cause.Text + "; without elements, " + instead
	}
	absent := fault.New(fault.Scenario,
		"%s publishes no elements on the accessibility bus, so none can be found or shown to be absent; %s", a.Name(), advice)
	waited := min(time.Since(a.shownAt), time.Since(a.lastInput.handledAt))
	if time.Since(a.shownAt) >= busJoinTimeout || cause.Lasting && window.Type != "splash" && waited >= knownCauseTimeout {
		return absent
	}
	return &ui.Obstacle{Reason: a.Name() + " publishes no elements on the accessibility bus", Final: absent}
}
