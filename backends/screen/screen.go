// Package screen presents a whole X desktop as an app that has pixels and takes
// input, for scenarios that launch nothing.
package screen

import (
	"context"

	"kasmstar/backends/desktop/x11"
	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

// Screen is a ui.App with no elements, which never ends.
type Screen struct{ *x11.Conn }

var _ ui.App = Screen{}

func noElements() error {
	return fault.New(fault.Scenario, "elements are found in an app: call launch, attach or browse first")
}

// Windows lists the windows that show, topmost first, and then the screen itself.
func (s Screen) Windows(ctx context.Context) ([]ui.Window, error) {
	windows, err := Showing(ctx, s.Conn)
	width, height := s.Size()
	return append(windows, ui.Window{Rect: ui.Rect{W: width, H: height}}), err
}

// Showing lists the ordinary windows that are on the screen, topmost first.
func Showing(ctx context.Context, x *x11.Conn) ([]ui.Window, error) {
	all, err := x.Windows(ctx)
	var windows []ui.Window
	for _, window := range all {
		if window.Ordinary() && window.Mapped {
			window.Rect = window.Visible()
			windows = append(windows, window.Window)
		}
	}
	return windows, err
}

// Changed tells of windows that come, go or move.
func (s Screen) Changed() <-chan struct{} { return s.WindowsChanged() }

// Click clicks at a spot.
func (s Screen) Click(ctx context.Context, at ui.Spot, how ui.Click) error {
	return s.Conn.Click(ctx, at.Point, how)
}

// Move moves the pointer.
func (s Screen) Move(ctx context.Context, to ui.Spot) error { return s.Conn.Move(ctx, to.Point) }

// Drag drags between two spots.
func (s Screen) Drag(ctx context.Context, from, to ui.Spot) error {
	return s.Conn.Drag(ctx, from.Point, func() (ui.Point, error) { return to.Point, nil })
}

// Scroll turns the wheel.
func (s Screen) Scroll(ctx context.Context, at ui.Spot, dx, dy int) error {
	return s.Conn.Scroll(ctx, at.Point, dx, dy)
}

// Fill clicks at a spot, selects all and types over it.
func (s Screen) Fill(ctx context.Context, field ui.Spot, text string) error {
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

// Find refuses: there are no elements.
func (Screen) Find(context.Context, ui.Locator, int) (ui.Found, error) {
	return ui.Found{}, noElements()
}

// Table refuses, as Find does.
func (Screen) Table(context.Context, ui.Element, ui.Span) ([][]string, error) {
	return nil, noElements()
}

// Reach refuses, as Find does.
func (Screen) Reach(context.Context, ui.Element, ui.Need) (ui.Spot, error) {
	return ui.Spot{}, noElements()
}

// Select refuses, as Find does.
func (Screen) Select(context.Context, ui.Spot, ui.Pattern) error { return noElements() }

// Tree is empty.
func (Screen) Tree(context.Context) ([]ui.Node, error) { return nil, nil }

// ElementAt finds nothing.
func (Screen) ElementAt(context.Context, ui.Point) (*ui.Element, error) { return nil, nil }

// Mechanisms says that X does it all.
func (Screen) Mechanisms() ui.Mechanisms { return ui.Mechanisms{Read: "xtest", Input: "xtest"} }

// Name is what messages call it.
func (Screen) Name() string { return "the desktop" }

// PID is 0: it is no process of ours.
func (Screen) PID() int { return 0 }

// Ended never closes.
func (Screen) Ended() <-chan struct{} { return nil }

// Exit is never asked for.
func (Screen) Exit() ui.Exit { return ui.Exit{} }

// Close leaves the desktop to its owner.
func (Screen) Close(context.Context) error { return nil }

// Release leaves the desktop to its owner.
func (Screen) Release(context.Context) error { return nil }

// Output is empty.
func (Screen) Output() string { return "" }
