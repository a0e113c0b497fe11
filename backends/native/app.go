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
	"kasmstar/backends/native/program"
	"kasmstar/backends/native/record"
	"kasmstar/backends/ui"
)

// joiningTime is how long after its first window a program may still join the bus.
const joiningTime = 30 * time.Second

// App is a native program. It implements ui.App.
type App struct {
	*program.Program
	desk    *Desktop
	display ui.Display
	busName *ui.Pattern

	readers []*atspi.App // one for each of its processes on the bus
	// sawBare is set while a window has no elements. One process can join the bus
	// twice, as a browser does for its GTK dialogs.
	sawBare        bool
	shownAt        time.Time          // when it was first seen to have a window
	last           *look              // the latest look, until any input
	windowsSeen    []ui.DesktopWindow // by the latest look
	input, clicked receipt
	clickedAt      ui.Point
	clickedLast    string // the element that the latest input was a click on
	scales         map[uint32]float64
	lastPositions  map[tree.Ref]lastPosition
	noKeypad       bool                 // set once that has been seen, to spare later typing the look
	toggled        map[string]time.Time // when each toggle button was last switched on
}

func newApp(d *Desktop, p *program.Program, busName *ui.Pattern) *App {
	return &App{
		Program: p, desk: d, display: d.base.Display, busName: busName,
		scales: map[uint32]float64{}, lastPositions: map[tree.Ref]lastPosition{}, toggled: map[string]time.Time{},
	}
}

// Abilities implements ui.App.
func (a *App) Abilities() ui.Abilities {
	abilities := ui.Abilities{Elements: a, Program: a, Display: a.display, Actions: func(context.Context) ui.Actions { return a }}
	if a.display.Watcher() != nil {
		abilities.Recorder = record.New(a)
	}
	return abilities
}

// Mechanisms names what reads the app and what sends it input.
func (a *App) Mechanisms() ui.Mechanisms { return ui.Mechanisms{Read: "atspi", Input: "xtest"} }

// Capture photographs the whole screen.
func (a *App) Capture(ctx context.Context) (*image.RGBA, error) { return a.display.Capture(ctx) }

// Changed returns a channel that is closed when the elements may next have changed.
func (a *App) Changed() <-chan struct{} { return a.desk.Changed() }

// Repainted returns a channel that is closed when the pixels may next have changed.
func (a *App) Repainted() <-chan struct{} { return a.display.Repainted() }

// Release ends an app that was launched, and lets go of one that was attached to.
func (a *App) Release(ctx context.Context) error {
	// With a listener, an app would announce each widget that it takes down.
	if a.desk.bus != nil {
		a.desk.bus.StopListening()
	}
	for _, reader := range a.readers {
		reader.Close()
	}
	a.readers = nil
	return a.Program.Release(ctx)
}

// AwaitWindow waits for a new window, and for the app to be answering.
func (a *App) AwaitWindow(ctx context.Context) (ui.Window, error) {
	window, err := a.Program.AwaitWindow(ctx)
	if err != nil {
		return ui.Window{}, err
	}
	a.shownAt = time.Now()
	if err := a.display.Ping(ctx, window.ID); err != nil {
		return window.Window, err
	}
	return window.Window, a.awaitRegistration(ctx, window)
}

// awaitRegistration waits for a program that has connected to the bus to announce
// itself there, which GTK 4 does only after it has shown its window.
func (a *App) awaitRegistration(ctx context.Context, window ui.DesktopWindow) error {
	const patience, poll = 5 * time.Second, 50 * time.Millisecond
	for deadline := time.Now().Add(patience); a.desk.bus != nil && time.Now().Before(deadline); {
		changed := a.desk.Changed()
		if err := a.connect(ctx, []ui.DesktopWindow{window}); err != nil || len(a.readers) > 0 || !a.desk.bus.Connected(ctx, window.PID) {
			return err
		}
		select {
		case <-changed:
		case <-time.After(poll):
		case <-ctx.Done():
		}
	}
	return nil
}

// Settle returns once the app has handled all input sent so far.
func (a *App) Settle(ctx context.Context) error {
	_, err := a.settledWindows(ctx)
	return err
}

// settledWindows is Settle, and lists the windows that the app then has.
func (a *App) settledWindows(ctx context.Context) ([]ui.DesktopWindow, error) {
	windows, answered, err := a.display.PingChosen(ctx, func(all []ui.DesktopWindow) *ui.DesktopWindow { return current(a.Among(all)) })
	if windows = a.Among(windows); err == nil && current(windows) == nil && len(a.readers) > 0 {
		if err = a.readers[0].Ping(ctx); errors.Is(err, atspi.ErrGone) {
			err = nil
		}
	}
	if err != nil {
		return nil, err
	}
	a.input.read()
	a.clicked.read()
	if !answered {
		a.Gone(ctx) // a window dies a moment before its process
		return a.Program.Windows(ctx)
	}
	return windows, nil
}

// sent notes that the app has been given input.
func (a *App) sent() { a.last, a.input, a.clickedLast = nil, receipt{pending: true}, "" }

// receipt says when the app was first seen to have read some input.
type receipt struct {
	pending bool
	at      time.Time
}

func (r *receipt) read() {
	if r.pending {
		*r = receipt{at: time.Now()}
	}
}

// current returns the window that has the keyboard, else the topmost.
func current(windows []ui.DesktopWindow) *ui.DesktopWindow {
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
	first := current(windows)
	for _, w := range windows {
		w.Rect = w.Visible()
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
			boxes = append(boxes, w.Visible())
		}
	}
	return boxes, err
}

// connect opens the app's processes on the bus, if a window belongs to one that
// is not open yet.
func (a *App) connect(ctx context.Context, windows []ui.DesktopWindow) error {
	unread := func(w ui.DesktopWindow) bool {
		return !slices.ContainsFunc(a.readers, func(reader *atspi.App) bool { return reader.PID == w.PID })
	}
	if a.desk.bus == nil || len(a.readers) > 0 && !a.sawBare && !slices.ContainsFunc(windows, unread) {
		return nil
	}
	peers, err := a.desk.bus.Peers(ctx)
	names := make([]string, len(peers))
	if a.busName != nil {
		peers, names, err = a.desk.namedPeers(ctx)
	}
	if err != nil {
		return err
	}
	for i, peer := range peers {
		ours := a.Owns(peer.PID) || a.busName != nil && callsItself(*a.busName, names[i]) ||
			slices.ContainsFunc(windows, func(w ui.DesktopWindow) bool { return w.PID == peer.PID })
		if !ours || slices.ContainsFunc(a.readers, func(reader *atspi.App) bool { return reader.Peer == peer }) {
			continue
		}
		switch reader, err := a.desk.bus.Open(ctx, peer); {
		case err == nil:
			a.readers = append(a.readers, reader)
		case !errors.Is(err, atspi.ErrGone):
			return err
		}
	}
	return nil
}

// explain turns a process's leaving the bus into an obstacle. If that is the
// app's death, Ended is closed by the time it returns.
func (a *App) explain(ctx context.Context, err error) error {
	if !errors.Is(err, atspi.ErrGone) {
		return err
	}
	if err := a.desk.Check(ctx); err != nil {
		return err
	}
	a.last = nil
	a.readers = slices.DeleteFunc(a.readers, func(reader *atspi.App) bool {
		gone := errors.Is(reader.Ping(ctx), atspi.ErrGone)
		if gone {
			reader.Close()
		}
		return gone
	})
	if !a.Gone(ctx) {
		a.shownAt = time.Time{}
		a.desk.changed.Fire()
	}
	return ui.Obstructed("%s has left the accessibility bus", a.Name())
}

// unreadable says why an app shows no elements, which is never their absence.
func (a *App) unreadable(l *look) error {
	const instead = "use by.window, by.point, by.image, by.ocr or the keyboard"
	absent := fault.New(fault.Scenario, "%s publishes no elements on the accessibility bus, so none can be found or shown to be absent; %s", a.Name(), instead)
	switch {
	case a.desk.noBus != nil:
		return fault.New(fault.Environment, "elements cannot be found: %w; %s", a.desk.noBus, instead)
	case current(l.windows) == nil:
		return ui.Obstructed("%s has no window", a.Name())
	case time.Since(a.shownAt) < joiningTime:
		return &ui.Obstacle{Reason: a.Name() + " publishes no elements on the accessibility bus", Final: absent}
	}
	return absent
}
