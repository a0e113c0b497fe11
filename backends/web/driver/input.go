package driver

import "kasmstar/backends/ui"

// InputKind is what a key or the mouse does.
type InputKind int

// The kinds of input.
const (
	KeyDown InputKind = iota
	KeyUp
	MouseMove
	MouseDown
	MouseUp
	Wheel
)

// Input is one event of the keyboard or the mouse.
type Input struct {
	Kind InputKind
	// Modifiers are those that are down once the event has happened.
	Modifiers []ui.Key
	// Key is named as it is without Shift, or as the character that it types.
	Key ui.Key
	At  ui.Point
	// Button is the one that changes, or the one that is held during a move.
	Button ui.Button
	// Count is 2 for the second click of a double click.
	Count int
	// Delta is how far the wheel scrolls, in pixels.
	Delta ui.Point
}

// IsKey reports whether the event is the keyboard's.
func (i Input) IsKey() bool { return i.Kind == KeyDown || i.Kind == KeyUp }
