package x11_test

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"kasmstar/backends/apptest"
	"kasmstar/backends/desktop"
	"kasmstar/backends/desktop/x11"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

// fixture is a desktop with an app that prints the input that it receives.
type fixture struct {
	*testing.T
	ctx        context.Context
	desktop    *desktop.Desktop
	x          *x11.Conn
	app        *proc.Process
	window     ui.DesktopWindow
	outputRead int
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	d := apptest.Start(t)
	app := apptest.Spawn(t, d, "/usr/bin/python3", "../testdata/print_input.py")
	w := &fixture{T: t, ctx: ctx, desktop: d, x: d.Display.(*x11.Conn), app: app}
	w.window = w.awaitWindow("the app", func(window ui.DesktopWindow) bool { return window.Active })
	return w
}

func (w *fixture) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *fixture) run(argv ...string) string {
	w.Helper()
	return apptest.Run(w.T, w.desktop, argv...)
}

func (w *fixture) connect() *x11.Conn {
	w.Helper()
	x, err := x11.Connect(w.ctx, w.x.Display())
	w.must(err)
	w.Cleanup(x.Close)
	return x
}

// awaitWindow waits for a matching window. It relies on events, and does not poll.
func (w *fixture) awaitWindow(what string, matches func(ui.DesktopWindow) bool) ui.DesktopWindow {
	w.Helper()
	for {
		changed := w.x.WindowsChanged()
		windows, err := w.x.Windows(w.ctx)
		if err != nil {
			w.Fatalf("waiting for %s: %v\n%s", what, err, w.app.Stderr())
		}
		if i := slices.IndexFunc(windows, matches); i >= 0 {
			return windows[i]
		}
		select {
		case <-changed:
		case <-w.ctx.Done():
		}
	}
}

func (w *fixture) press(chords ...string) {
	w.Helper()
	for _, text := range chords {
		chord, err := ui.ParseChord(text)
		w.must(err)
		w.must(w.x.Press(w.ctx, chord))
	}
}

// newOutput returns what the app has printed since the last call. It waits for only one
// ping, and so tests that a ping is a barrier.
func (w *fixture) newOutput() string {
	w.Helper()
	w.must(w.x.Ping(w.ctx, w.window.ID))
	all := w.app.Stdout()
	output := all[w.outputRead:]
	w.outputRead = len(all)
	return strings.TrimSpace(output)
}

func (w *fixture) expectOutput(want ...string) {
	w.Helper()
	if got := w.newOutput(); got != strings.Join(want, "\n") {
		w.Errorf("the app got:\n%s\nwant:\n%s", got, strings.Join(want, "\n"))
	}
}

// takeText empties the app's text box and returns what it held.
func (w *fixture) takeText() (text string) {
	w.Helper()
	w.press("F12")
	_, quoted, _ := strings.Cut(w.newOutput(), "text ")
	w.must(json.Unmarshal([]byte(quoted), &text))
	return text
}

func (w *fixture) padPoint() ui.Point { return w.window.Rect.PointAt(&ui.Point{X: 50, Y: -50}) }
