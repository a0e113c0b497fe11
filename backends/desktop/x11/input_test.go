package x11_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"kasmstar/backends/apptest"
	"kasmstar/backends/desktop/x11"
	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

func runesFrom(first, last rune) string {
	var text strings.Builder
	for r := first; r <= last; r++ {
		text.WriteRune(r)
	}
	return text.String()
}

// anyText has more characters that are missing from every layout than there are spare keys.
var anyText = runesFrom(' ', '~') + "\n\tGrüße ÉéÇç€ ЖжЁё Ωω שלום 😀 e\u0301 " + runesFrom('中', '中'+40)

func TestTypingOnAnyLayout(t *testing.T) {
	w := newFixture(t)
	for _, layout := range []string{"us", "de", "fr", "ru", "us -variant intl", "us,ru -option grp:sclk_toggle"} {
		w.run(append([]string{"setxkbmap", "-variant", "", "-layout"}, strings.Fields(layout)...)...)
		if strings.Contains(layout, ",") {
			w.run("xdotool", "key", "78") // Scroll Lock, which now changes the group
		}
		before := w.run("xmodmap", "-pke")
		for _, capsLock := range []string{"off", "on"} {
			w.must(w.x.Type(w.ctx, anyText))
			if got := w.takeText(); got != anyText {
				t.Errorf("on %s with Caps Lock %s, the app got %q", layout, capsLock, got)
			}
			w.press("ctrl+a", "ctrl+shift+z", "alt+é", "super+F5", "F24", "ctrl+Home")
			w.expectOutput("key <Primary>a", "key <Primary><Shift>Z", "key <Alt>eacute", "key <Super>F5", "key F24", "key <Primary>Home")
			w.takeText()
			if state := strings.Join(strings.Fields(w.run("xset", "q")), " "); !strings.Contains(state, "Caps Lock: "+capsLock) {
				t.Errorf("on %s, Caps Lock is no longer %s", layout, capsLock)
			}
			w.press("CapsLock")
		}
		if w.run("xmodmap", "-pke") != before {
			t.Errorf("the keymap of %s is not as it was", layout)
		}
	}
	for _, text := range []string{"a\x00", "a\xff"} {
		if err := w.x.Type(w.ctx, text); !fault.Is(err, fault.Scenario) || w.takeText() != "" {
			t.Errorf("typing %q: got %v", text, err)
		}
	}
}

func TestTypingIntoAnAppWithoutPing(t *testing.T) {
	w := newFixture(t)
	file, line := filepath.Join(t.TempDir(), "typed"), "é@ "+runesFrom('中', '中'+60)+"\n"
	xterm := apptest.Spawn(t, w.desktop, "xterm", "-u8", "-T", "Terminal", "-e", "sh", "-c", `head -n 1 >"$0"`, file)
	w.awaitWindow("the terminal", func(window ui.DesktopWindow) bool { return window.Title == "Terminal" && window.Active })
	w.must(w.x.Type(w.ctx, line))
	_, err := xterm.Wait(w.ctx)
	w.must(err)
	if got, _ := os.ReadFile(file); string(got) != line {
		t.Errorf("the terminal got %q", got)
	}
}

func TestPointer(t *testing.T) {
	w := newFixture(t)
	at := w.padPoint()
	events := func(names ...string) []string {
		for i := range names {
			names[i] += fmt.Sprintf(" %d %d", at.X, at.Y)
		}
		return names
	}
	for i := range 100 {
		button := []ui.Button{ui.Left, ui.Right}[i%2]
		w.must(w.x.Click(w.ctx, at, ui.Click{Button: button, Modifiers: []ui.Key{ui.Control}}))
		w.expectOutput(events(fmt.Sprint("button-press <Primary>", 1+i%2*2), fmt.Sprint("button-release <Primary>", 1+i%2*2))...)
	}
	if w.x.DoubleClickTimeLeft(ui.Point{X: at.X + 30, Y: at.Y}) != 0 {
		t.Error("a click elsewhere is said to make a double click")
	}
	w.must(w.x.Click(w.ctx, at, ui.Click{Button: ui.Middle, Count: 2}))
	w.expectOutput(events("button-press 2", "button-release 2", "button-press 2", "2button-press 2", "button-release 2")...)
	w.must(w.x.Scroll(w.ctx, at, -1, 2))
	w.expectOutput(events("scroll left", "scroll down", "scroll down")...)

	to := ui.Point{X: at.X + 100, Y: at.Y - 20}
	w.must(w.x.Drag(w.ctx, at, func() (ui.Point, error) { return to, nil }))
	w.expectOutput(events("button-press 1")[0], fmt.Sprintf("button-release 1 %d %d", to.X, to.Y))
	gone := errors.New("the target has gone")
	time.Sleep(w.x.DoubleClickTimeLeft(at))
	err := w.x.Drag(w.ctx, to, func() (ui.Point, error) { return at, gone })
	if !errors.Is(err, gone) || !strings.Contains(w.newOutput(), "button-release") {
		t.Errorf("a drag that fails must let go; got %v", err)
	}

	if err := w.x.Click(w.ctx, ui.Point{X: at.X + 1<<16, Y: at.Y}, ui.Click{}); !fault.Is(err, fault.Scenario) {
		t.Errorf("off the screen, got %v", err)
	}
	w.expectOutput()
}

func TestPointerWithItsButtonsSwapped(t *testing.T) {
	w := newFixture(t)
	at := w.padPoint()
	place := fmt.Sprintf(" %d %d", at.X, at.Y)
	w.run("xmodmap", "-e", "pointer = 3 2 1 5 4")
	w.must(w.x.Settle(w.ctx))
	for _, x := range []*x11.Conn{w.x, w.connect()} {
		w.must(x.Click(w.ctx, at, ui.Click{Button: ui.Left}))
		w.must(x.Click(w.ctx, at, ui.Click{Button: ui.Right}))
		w.must(x.Scroll(w.ctx, at, 0, 1))
		w.expectOutput("button-press 1"+place, "button-release 1"+place,
			"button-press 3"+place, "button-release 3"+place, "scroll down"+place)
	}
}

func TestCloseLeavesNothingHeld(t *testing.T) {
	w := newFixture(t)
	before, second := w.run("xmodmap", "-pke"), w.connect()
	w.must(second.Move(w.ctx, w.padPoint()))
	w.must(second.KeyDown(w.ctx, ui.Shift))
	w.must(second.Type(w.ctx, "aB"))
	w.must(second.Press(w.ctx, ui.Chord{Key: "CapsLock"}))
	w.must(second.KeyDown(w.ctx, ui.Control))
	w.must(second.KeyDown(w.ctx, "F24"))
	w.must(second.ButtonDown(w.ctx, ui.Left))
	second.Close()

	if output := w.newOutput(); !strings.Contains(output, "button-press <Primary><Shift>1") || !strings.Contains(output, "button-release") {
		t.Errorf("the app got %q", output)
	}
	w.run("xdotool", "key", "54") // the key that has c
	if got := w.takeText(); got != "ABc" || w.run("xmodmap", "-pke") != before {
		t.Errorf("the app got %q, or the keymap has changed", got)
	}
}

func TestPingDetectsAHang(t *testing.T) {
	w := newFixture(t)
	xterm := apptest.Spawn(t, w.desktop, "xterm", "-T", "Terminal")
	terminal := w.awaitWindow("the terminal", func(window ui.DesktopWindow) bool { return window.Title == "Terminal" })
	for id, signal := range map[uint32]func(syscall.Signal){w.window.ID: w.app.Signal, terminal.ID: xterm.Signal} {
		w.must(w.x.Ping(w.ctx, id))
		signal(syscall.SIGSTOP)
		brief, cancel := context.WithTimeout(w.ctx, 100*time.Millisecond)
		if err := w.x.Ping(brief, id); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("for a stopped app, got %v", err)
		}
		cancel()
		time.AfterFunc(20*time.Millisecond, func() { signal(syscall.SIGKILL) })
		w.must(w.x.Ping(w.ctx, id))
	}
}
