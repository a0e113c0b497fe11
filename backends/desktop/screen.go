package desktop

import (
	"context"
	"image"

	"kasmstar/backends/ui"
)

// Screen returns the whole desktop as an app, for scenarios that launch nothing.
// It has pixels and takes input. It has no elements, and never ends.
func (d *Desktop) Screen() ui.App { return screen{d} }

// VisibleWindows lists the ordinary windows that are on the screen, topmost first.
func (d *Desktop) VisibleWindows(ctx context.Context) ([]ui.Window, error) {
	all, err := d.Display.Windows(ctx)
	var windows []ui.Window
	for _, window := range all {
		if window.IsOrdinary() && window.Mapped {
			window.Rect = window.VisibleRect()
			windows = append(windows, window.Window)
		}
	}
	return windows, err
}

type screen struct{ desktop *Desktop }

func (s screen) Abilities() ui.Abilities {
	return ui.Abilities{Display: s.desktop.Display, HoldKeys: s.desktop.Display.HoldKeys}
}

func (screen) Mechanisms() ui.Mechanisms { return ui.Mechanisms{Read: "xtest", Input: "xtest"} }

func (screen) Name() string                  { return "the desktop" }
func (screen) PID() int                      { return 0 }
func (screen) Ended() <-chan struct{}        { return nil }
func (screen) Exit() ui.Exit                 { return ui.Exit{} }
func (screen) Close(context.Context) error   { return nil }
func (screen) Release(context.Context) error { return nil }
func (screen) Output() string                { return "" }

func (s screen) Capture(ctx context.Context) (*image.RGBA, error) {
	return s.desktop.Display.Capture(ctx)
}
func (s screen) Repainted() <-chan struct{}       { return s.desktop.Display.Repainted() }
func (s screen) Settle(ctx context.Context) error { return s.desktop.Display.Settle(ctx) }
func (s screen) Changed() <-chan struct{}         { return s.desktop.Display.WindowsChanged() }

// Windows lists the visible windows, and then the screen itself.
func (s screen) Windows(ctx context.Context) ([]ui.Window, error) {
	windows, err := s.desktop.VisibleWindows(ctx)
	width, height := s.desktop.Display.Size()
	return append(windows, ui.Window{Rect: ui.Rect{W: width, H: height}}), err
}

func (s screen) Click(ctx context.Context, at ui.Spot, how ui.Click) error {
	return s.desktop.Display.Click(ctx, at.Point, how)
}

func (s screen) Move(ctx context.Context, to ui.Spot) error {
	return s.desktop.Display.Move(ctx, to.Point)
}

func (s screen) Drag(ctx context.Context, from, to ui.Spot) error {
	return s.desktop.Display.Drag(ctx, from.Point, func() (ui.Point, error) { return to.Point, nil })
}

func (s screen) Scroll(ctx context.Context, at ui.Spot, dx, dy int) error {
	return s.desktop.Display.Scroll(ctx, at.Point, dx, dy)
}

func (s screen) Type(ctx context.Context, text string) error {
	return s.desktop.Display.Type(ctx, text)
}

func (s screen) Press(ctx context.Context, chord ui.Chord) error {
	return s.desktop.Display.Press(ctx, chord)
}

// Fill clicks at a spot, selects all and types over it.
func (s screen) Fill(ctx context.Context, field ui.Spot, text string) error {
	if err := s.Click(ctx, field, ui.Click{Button: ui.Left, Count: 1}); err != nil {
		return err
	}
	for _, chord := range []ui.Chord{{Modifiers: []ui.Key{ui.Control}, Key: "a"}, {Key: "Backspace"}} {
		if err := s.Press(ctx, chord); err != nil {
			return err
		}
	}
	return s.Type(ctx, text)
}
