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

// witness is a desktop with an app that says what input reached it.
type witness struct {
	*testing.T
	ctx     context.Context
	desktop *desktop.Desktop
	x       *x11.Conn
	app     *proc.Process
	window  ui.DesktopWindow
	heard   int
}

func newWitness(t *testing.T) *witness {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	d := apptest.Start(t)
	w := &witness{T: t, ctx: ctx, desktop: d, x: d.Display.(*x11.Conn), app: apptest.Spawn(t, d, "/usr/bin/python3", "testdata/witness.py")}
	w.window = w.await("the witness", func(window ui.DesktopWindow) bool { return window.Active })
	return w
}

func (w *witness) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *witness) run(argv ...string) string {
	w.Helper()
	return apptest.Run(w.T, w.desktop, argv...)
}

func (w *witness) connect() *x11.Conn {
	w.Helper()
	x, err := x11.Connect(w.ctx, w.x.Display())
	w.must(err)
	w.Cleanup(x.Close)
	return x
}

// await waits for a window, by events alone.
func (w *witness) await(what string, matches func(ui.DesktopWindow) bool) ui.DesktopWindow {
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

func (w *witness) press(chords ...string) {
	w.Helper()
	for _, text := range chords {
		chord, err := ui.ParseChord(text)
		w.must(err)
		w.must(w.x.Press(w.ctx, chord))
	}
}

// news returns what the app has said since it was last asked. It does not wait
// beyond one ping, and so tests that a ping is a barrier.
func (w *witness) news() string {
	w.Helper()
	w.must(w.x.Ping(w.ctx, w.window.ID))
	all := w.app.Stdout()
	news := all[w.heard:]
	w.heard = len(all)
	return strings.TrimSpace(news)
}

func (w *witness) hears(want ...string) {
	w.Helper()
	if got := w.news(); got != strings.Join(want, "\n") {
		w.Errorf("the app got:\n%s\nwant:\n%s", got, strings.Join(want, "\n"))
	}
}

// text empties the app's text box and returns what it held.
func (w *witness) text() (text string) {
	w.Helper()
	w.press("F12")
	_, quoted, _ := strings.Cut(w.news(), "text ")
	w.must(json.Unmarshal([]byte(quoted), &text))
	return text
}

func (w *witness) pad() ui.Point { return w.window.Rect.Aim(&ui.Point{X: 50, Y: -50}) }
