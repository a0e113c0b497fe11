package x11_test

import (
	"bytes"
	"errors"
	"fmt"
	"image/color"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"kasmstar/backends/apptest"
	"kasmstar/backends/desktop/x11"
	"kasmstar/backends/ui"
)

func TestWindows(t *testing.T) {
	w := newFixture(t)
	own := w.window
	if own.Title != "Input é中" || own.PID != w.app.PID() || own.Type != "normal" || own.Frame.Y >= own.Rect.Y || own.Rect.W != 400 {
		t.Errorf("got %+v", own)
	}
	_, err := w.x.MoveWindow(w.ctx, own.ID, ui.Point{X: 30, Y: 60})
	w.must(err)
	own, err = w.x.ResizeWindow(w.ctx, own.ID, 500, 350)
	w.must(err)
	info := w.run("xwininfo", "-name", own.Title)
	if own.Rect != (ui.Rect{X: 30, Y: 60, W: 500, H: 350}) || !strings.Contains(info, "Corners:  +30+60") {
		t.Errorf("got %+v, and xwininfo says %s", own.Rect, info)
	}

	// xmessage sets no process ID, and has only a Latin-1 title.
	old := apptest.Spawn(t, w.desktop, "xmessage", "-title", "Old", "-geometry", "200x100+100+100", "hello")
	cover := w.awaitWindow("the other window", func(window ui.DesktopWindow) bool { return window.Title == "Old" && window.Active })
	topAt := func(at ui.Point) uint32 {
		top, err := w.x.WindowAt(w.ctx, at)
		w.must(err)
		if top == nil {
			return 0
		}
		return top.ID
	}
	if cover.PID != old.PID() || topAt(cover.Rect.Center()) != cover.ID || topAt(ui.Point{X: 1500, Y: 1100}) != 0 {
		t.Errorf("got %+v", cover)
	}
	w.run("xdotool", "windowminimize", fmt.Sprint(own.ID))
	w.awaitWindow("it to be minimised", func(window ui.DesktopWindow) bool { return window.ID == own.ID && !window.Mapped })
	w.must(w.x.Activate(w.ctx, own.ID))
	if topAt(cover.Rect.Center()) != own.ID {
		t.Error("the active window is not on top")
	}

	w.must(w.x.Move(w.ctx, own.Rect.Center()))
	w.press("F10")
	menu := w.awaitWindow("the menu", func(window ui.DesktopWindow) bool { return window.Popup && window.Type == "popup_menu" })
	if menu.IsOrdinary() || menu.PID != own.PID || topAt(menu.Rect.Center()) != menu.ID {
		t.Errorf("got the menu %+v", menu)
	}
	w.press("Escape", "F11")
	dialog := w.awaitWindow("the dialog", func(window ui.DesktopWindow) bool { return window.Title == "Modal" && window.Active })
	if !dialog.Modal || dialog.TransientFor != own.ID || dialog.Type != "dialog" {
		t.Errorf("got the dialog %+v", dialog)
	}
	w.must(w.x.Activate(w.ctx, own.ID))

	w.must(w.x.CloseWindow(w.ctx, dialog.ID))
	w.must(w.x.CloseWindow(w.ctx, own.ID))
	if status, err := w.app.Wait(w.ctx); err != nil || status.Code != 0 {
		t.Errorf("once closed: %v, %v", status, err)
	}
	w.awaitWindow("the focus to pass on", func(window ui.DesktopWindow) bool { return window.ID == cover.ID && window.Active })
	if err := w.x.Activate(w.ctx, own.ID); !errors.As(err, new(*ui.Obstacle)) {
		t.Errorf("for a closed window, got %v", err)
	}
}

func TestCapture(t *testing.T) {
	w := newFixture(t)
	showsPad := func(x *x11.Conn) []byte {
		for {
			repainted := x.Repainted()
			picture, err := x.Capture(w.ctx)
			w.must(err)
			if picture.RGBAAt(w.padPoint().X, w.padPoint().Y) == (color.RGBA{R: 0xff, G: 0x20, A: 0xff}) {
				return picture.Pix[picture.PixOffset(0, w.padPoint().Y):][:picture.Stride]
			}
			select {
			case <-repainted:
			case <-w.ctx.Done():
			}
		}
	}
	remote := w.connect()
	remote.DisableSharedMemory()
	if !bytes.Equal(showsPad(w.x), showsPad(remote)) || !w.x.UsesSharedMemory() || remote.UsesSharedMemory() {
		t.Error("shared memory and the socket give different pictures, or were not both used")
	}

	for still := false; !still; {
		select {
		case <-w.x.Repainted():
			w.must(w.ctx.Err())
		case <-time.After(150 * time.Millisecond):
			still = true
		}
	}
	repainted := w.x.Repainted()
	w.must(w.x.Type(w.ctx, "a"))
	select {
	case <-repainted:
	case <-w.ctx.Done():
		t.Fatal("a repaint was not announced")
	}

	resized := w.connect()
	w.run("sh", "-c", "xrandr --newmode 801x601 0 801 0 0 0 601 0 0 0 && xrandr --addmode screen 801x601")
	for _, size := range []ui.Rect{{W: 801, H: 601}, {W: 1600, H: 1200}} {
		w.run("xrandr", "--output", "screen", "--mode", fmt.Sprintf("%dx%d", size.W, size.H))
		picture, err := resized.Capture(w.ctx)
		w.must(err)
		if width, _ := resized.Size(); ui.RectOf(picture.Rect) != size || width != size.W {
			t.Errorf("got a picture of %v and the width %d, want %v", picture.Rect, width, size)
		}
	}
}

func TestClipboard(t *testing.T) {
	w := newFixture(t)
	read := func() string {
		text, err := w.x.Clipboard(w.ctx)
		w.must(err)
		return text
	}
	if got := read(); got != "" {
		t.Errorf("at first it holds %q", got)
	}
	w.must(w.x.Type(w.ctx, "copied é中"))
	w.press("ctrl+a", "ctrl+c")
	if got := read(); got != "copied é中" {
		t.Errorf("from the app, got %q", got)
	}

	file := filepath.Join(t.TempDir(), "clip")
	for _, text := range []string{"", "Zoë", strings.Repeat("中 a line\n", 300_000)} {
		w.must(w.x.SetClipboard(w.ctx, text))
		w.run("sh", "-c", `xclip -o -selection clipboard >"$0"`, file)
		if pasted, _ := os.ReadFile(file); string(pasted) != text || read() != text {
			t.Errorf("of %d bytes, xclip got %d and we %d", len(text), len(pasted), len(read()))
		}
		w.must(w.x.SetClipboard(w.ctx, "ours"))
		w.run("xclip", "-selection", "clipboard", file)
		for read() == "ours" {
			time.Sleep(time.Millisecond) // xclip takes over in the background
		}
		if got := read(); got != text {
			t.Errorf("of xclip's %d bytes, we got %d", len(text), len(got))
		}
	}
	w.must(w.x.SetClipboard(w.ctx, "Zoë"))
	if targets := w.run("xclip", "-o", "-selection", "clipboard", "-t", "TARGETS"); !strings.Contains(targets, "UTF8_STRING") {
		t.Errorf("got the targets %q", targets)
	}
	if got := w.run("xclip", "-o", "-selection", "clipboard", "-t", "STRING"); got != "Zo\xeb" {
		t.Errorf("as Latin-1, got %q", got)
	}
}

func BenchmarkCapture(b *testing.B) {
	x := apptest.Start(b).Display.(*x11.Conn)
	for b.Loop() {
		if _, err := x.Capture(b.Context()); err != nil {
			b.Fatal(err)
		}
	}
}

func TestQuickCaptureFollowsEveryChange(t *testing.T) {
	w := newFixture(t)
	random := rand.New(rand.NewPCG(1, 2))
	width, height := w.x.Size()
	for range 12 {
		_, err := w.x.MoveWindow(w.ctx, w.window.ID, ui.Point{X: random.IntN(width - 100), Y: random.IntN(height - 100)})
		w.must(err)
		w.must(w.x.Type(w.ctx, "some text"))
		// The app may still be drawing, so the two pictures agree only in the end.
		for isSame := false; !isSame; {
			quick, err := w.x.QuickCapture(w.ctx)
			w.must(err)
			whole, err := w.x.Capture(w.ctx)
			w.must(err)
			picture, _ := quick()
			isSame = slices.Equal(picture.Pix, whole.Pix)
		}
	}
}
