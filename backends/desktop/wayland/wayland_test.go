package wayland_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/color"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"kasmstar/backends/apptest"
	"kasmstar/backends/desktop"
	"kasmstar/backends/desktop/x11"
	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

// fixture is a Wayland desktop with an app that prints the input that it receives.
type fixture struct {
	*testing.T
	ui.Display
	ctx        context.Context
	desktop    *desktop.Desktop
	app        *proc.Process
	window     ui.DesktopWindow
	outputRead int
}

// onBoth runs a test with the app as a Wayland client, and through Xwayland.
func onBoth(t *testing.T, test func(w *fixture)) {
	t.Parallel()
	for backend, protocol := range map[string]string{"wayland": "as a Wayland client", "x11": "through Xwayland"} {
		t.Run(backend, func(t *testing.T) {
			w := newFixture(t, backend)
			if w.window.Protocol != protocol || w.window.PID != w.app.PID() || w.window.Title != "Input é中" {
				t.Errorf("got %+v", w.window)
			}
			test(w)
		})
	}
}

func newFixture(t *testing.T, backend string) *fixture {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	d := apptest.StartWith(t, desktop.Options{Display: desktop.DisplayWayland, Width: 1001, Height: 700})
	app := apptest.Spawn(t, d, "env", "GDK_BACKEND="+backend, "/usr/bin/python3", "../testdata/print_input.py")
	w := &fixture{T: t, Display: d.Display, ctx: ctx, desktop: d, app: app}
	w.window = w.awaitWindow("the app", func(window ui.DesktopWindow) bool { return window.Active })
	w.window, _ = w.MoveWindow(ctx, w.window.ID, ui.Point{X: 30, Y: 60})
	return w
}

func (w *fixture) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// awaitWindow waits for a matching window. It relies on events, and does not poll.
func (w *fixture) awaitWindow(what string, matches func(ui.DesktopWindow) bool) ui.DesktopWindow {
	w.Helper()
	for {
		changed := w.WindowsChanged()
		windows, err := w.Windows(w.ctx)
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
		w.must(w.Press(w.ctx, chord))
	}
}

// newOutput returns what the app has printed since the last call. It waits for only one ping, and so tests that a ping is a barrier.
func (w *fixture) newOutput() string {
	w.Helper()
	w.must(w.Ping(w.ctx, w.window.ID))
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

func TestKeyboard(t *testing.T) {
	var text strings.Builder
	for _, span := range [][2]rune{{' ', '~'}, {'中', '中' + 100}, {'\t', '\n'}, {'😀', '😀'}, {'Ж', 'ж'}, {'ß', 'é'}} {
		for r := span[0]; r <= span[1]; r++ {
			text.WriteRune(r)
		}
	}
	onBoth(t, func(w *fixture) {
		for _, typed := range []string{text.String(), text.String(), strings.Repeat("Many keys. ", 500)} {
			w.must(w.Type(w.ctx, typed))
			if got := w.takeText(); got != typed {
				w.Errorf("the app got %q", got)
			}
			w.press("ctrl+a", "ctrl+shift+z", "alt+é", "super+F5", "F24", "ctrl+Home", "CapsLock")
			w.expectOutput("key <Primary>a", "key <Primary><Shift>Z", "key <Alt>eacute", "key <Super>F5", "key F24", "key <Primary>Home")
			w.takeText()
		}
		w.must(w.HoldKeys(w.ctx, []ui.Key{ui.Shift, "x"}))
		w.must(w.KeyUp(w.ctx, ui.Shift))
		w.must(w.Type(w.ctx, "a"))
		w.must(w.HoldKeys(w.ctx, nil))
		w.must(w.KeyDown(w.ctx, "b"))
		w.must(w.KeyUp(w.ctx, "b"))
		if got := w.takeText(); got != "xAB" {
			w.Errorf("with Caps Lock on and Shift held, the app got %q", got)
		}
	})
}

func TestPointer(t *testing.T) {
	onBoth(t, func(w *fixture) {
		at := w.padPoint()
		events := func(at ui.Point, names ...string) []string {
			if w.window.HidesPosition {
				at = ui.Point{X: at.X - w.window.Rect.X, Y: at.Y - w.window.Rect.Y}
			}
			for i := range names {
				names[i] += fmt.Sprintf(" %d %d", at.X, at.Y)
			}
			return names
		}
		for i := range 200 {
			at := ui.Point{X: at.X + i, Y: at.Y - i/4}
			w.must(w.Click(w.ctx, at, ui.Click{Button: []ui.Button{ui.Left, ui.Right}[i%2], Modifiers: []ui.Key{ui.Control}}))
			w.expectOutput(events(at, fmt.Sprint("button-press <Primary>", 1+i%2*2), fmt.Sprint("button-release <Primary>", 1+i%2*2))...)
		}
		w.must(w.Click(w.ctx, at, ui.Click{Button: ui.Middle, Count: 2}))
		w.expectOutput(events(at, "button-press 2", "button-release 2", "button-press 2", "2button-press 2", "button-release 2")...)
		w.must(w.Scroll(w.ctx, at, 0, 2))
		w.must(w.Scroll(w.ctx, at, 0, -1))
		w.expectOutput(events(at, "scroll down", "scroll down", "scroll up")...)
		to := ui.Point{X: at.X + 100, Y: at.Y - 20}
		w.must(w.Drag(w.ctx, at, func() (ui.Point, error) { return to, nil }))
		w.expectOutput(events(at, "button-press 1")[0], events(to, "button-release 1")[0])
		if err := w.Click(w.ctx, ui.Point{X: 1001, Y: at.Y}, ui.Click{}); !fault.Is(err, fault.Scenario) {
			w.Errorf("off the screen, got %v", err)
		}
	})
}

func TestWindows(t *testing.T) {
	onBoth(t, func(w *fixture) {
		own, err := w.ResizeWindow(w.ctx, w.window.ID, 500, 350)
		if w.must(err); own.Rect != (ui.Rect{X: 30, Y: 60, W: 500, H: 350}) {
			w.Errorf("got %+v", own)
		}
		topAt := func(at ui.Point) uint32 {
			top, err := w.WindowAt(w.ctx, at)
			if w.must(err); top == nil {
				return 0
			}
			return top.ID
		}
		w.must(w.Click(w.ctx, own.Rect.Center(), ui.Click{Button: ui.Left}))
		w.press("F10")
		menu := w.awaitWindow("the menu", func(window ui.DesktopWindow) bool { return window.Type == "popup_menu" })
		if corner := menu.VisibleRect(); !menu.Popup || topAt(corner.Center()) != menu.ID || topAt(ui.Point{X: 1000, Y: 5}) != 0 ||
			max(corner.X-own.Rect.Center().X, corner.Y-own.Rect.Center().Y, own.Rect.Center().X-corner.X) > 5 {
			w.Errorf("got the menu %+v", menu)
		}
		w.press("Escape", "F11")
		dialog := w.awaitWindow("the dialog", func(window ui.DesktopWindow) bool { return window.Title == "Modal" && window.Active })
		dialog, err = w.MoveWindow(w.ctx, dialog.ID, ui.Point{X: 40, Y: 70})
		if w.must(err); dialog.TransientFor != own.ID || dialog.Type != "dialog" || topAt(dialog.Rect.Center()) != dialog.ID {
			w.Errorf("got the dialog %+v", dialog)
		}
		w.must(w.CloseWindow(w.ctx, dialog.ID))
		w.must(w.Ping(w.ctx, own.ID))
		w.must(w.CloseWindow(w.ctx, own.ID))
		if status, err := w.app.Wait(w.ctx); err != nil || status.Code != 0 {
			w.Errorf("once closed: %v, %v", status, err)
		}
	})
}

func TestPicturesShowTheAppAndNoCursor(t *testing.T) {
	red := color.RGBA{R: 0xff, G: 0x20, A: 0xff}
	onBoth(t, func(w *fixture) {
		isPlain := func(picture *image.RGBA, around ui.Point) bool {
			for i := range 30 * 30 {
				if picture.RGBAAt(around.X-10+i%30, around.Y-10+i/30) != picture.RGBAAt(around.X+30, around.Y) {
					return false
				}
			}
			return true
		}
		for i, at := range []ui.Point{w.padPoint(), {X: 900, Y: 600}, w.padPoint()} {
			w.must(w.Move(w.ctx, at))
			w.must(w.Type(w.ctx, "text"))
			for isSame := false; !isSame; {
				repainted := w.Repainted()
				quick, err := w.QuickCapture(w.ctx)
				w.must(err)
				whole, err := w.Capture(w.ctx)
				w.must(err)
				picture, _ := quick()
				if isSame = slices.Equal(picture.Pix, whole.Pix) && whole.RGBAAt(w.padPoint().X+30, w.padPoint().Y) == red; !isSame {
					select {
					case <-repainted:
					case <-w.ctx.Done():
					}
				} else if !isPlain(whole, at) {
					w.Errorf("picture %d shows the cursor", i)
				}
			}
		}
	})
}

func TestClipboard(t *testing.T) {
	onBoth(t, func(w *fixture) {
		awaitText := func(want string) {
			// Xwayland passes a copy on some time after the app has made it.
			for got := "-"; got != want; {
				var err error
				got, err = w.Clipboard(w.ctx)
				w.must(err)
			}
		}
		awaitText("")
		w.must(w.Type(w.ctx, "copied é中"))
		w.press("ctrl+a", "ctrl+c")
		awaitText("copied é中")
		long := strings.Repeat("中 a line\n", 300_000)
		w.must(w.SetClipboard(w.ctx, long))
		awaitText(long)
		w.must(w.SetClipboard(w.ctx, "Zoë"))
		w.takeText()
		w.press("ctrl+v")
		for got := ""; got != "Zoë"; {
			got += w.takeText()
		}
	})
}

func TestAHungAppIsNotDisconnectedByItsInput(t *testing.T) {
	w := newFixture(t, "wayland")
	w.app.Signal(syscall.SIGSTOP)
	for i := range 10_000 {
		w.must(w.Move(w.ctx, ui.Point{X: w.padPoint().X + i%2, Y: w.padPoint().Y}))
	}
	brief, cancel := context.WithTimeout(w.ctx, 100*time.Millisecond)
	defer cancel()
	if err := w.Ping(brief, w.window.ID); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("for a stopped app, got %v", err)
	}
	w.app.Signal(syscall.SIGCONT)
	w.must(w.Type(w.ctx, "alive"))
	if got := w.takeText(); got != "alive" {
		t.Errorf("the app got %q", got)
	}
}

func TestXwaylandRefusesAClientWithoutTheCookie(t *testing.T) {
	w := newFixture(t, "x11")
	_, err := x11.Connect(w.ctx, x11.Display{Name: proc.Getenv(w.desktop.Env(), "DISPLAY"), Authority: filepath.Join(t.TempDir(), "none")})
	if !errors.Is(err, x11.ErrRefused) {
		t.Errorf("got %v", err)
	}
}

// A container that shares /tmp/.X11-unix sees its host's socket, and not the lock file.
func TestAnXSocketWithNoLockIsLeftAlone(t *testing.T) {
	d := apptest.StartWith(t, desktop.Options{Display: desktop.DisplayWayland})
	number, _ := x11.Display{Name: proc.Getenv(d.Env(), "DISPLAY")}.Number()
	d.Close()
	// Another test's desktop may take the number meanwhile, and one of the next is then the first that is free.
	var listener net.Listener
	for err := os.ErrExist; err != nil && number < 32; number++ {
		if listener, err = net.Listen("unix", x11.SocketPath(number)); err == nil {
			break
		}
	}
	if listener == nil {
		t.Fatal("no display number is free")
	}
	defer listener.Close()
	_ = os.Chown(x11.SocketPath(number), 65534, 65534) // as root, so that sway could remove it
	d = apptest.StartWith(t, desktop.Options{Display: desktop.DisplayWayland})
	if got := proc.Getenv(d.Env(), "DISPLAY"); got == fmt.Sprint(":", number) || got == "" {
		t.Errorf("Xwayland got the display %q", got)
	}
}
