package ui

import "context"

// Input sends real pointer and key events to an app.
type Input interface {
	Click(ctx context.Context, at Spot, how Click) error
	Move(ctx context.Context, to Spot) error
	// Drag presses at one spot and releases at the other, which it locates again
	// while the button is down.
	Drag(ctx context.Context, from, to Spot) error
	// Scroll turns the wheel by notches; positive is right and down.
	Scroll(ctx context.Context, at Spot, dx, dy int) error
	// Type sends key events to the app's focused window.
	Type(ctx context.Context, text string) error
	Press(ctx context.Context, chord Chord) error
	// Fill replaces the content of the field at a spot. It does not read it back.
	Fill(ctx context.Context, field Spot, text string) error
}

// FieldValue is what to fill into a control.
type FieldValue struct {
	Text string
	// IsNumber is set when Text stands for a number, which the control may write in another way.
	IsNumber bool
}

// FillResult is the result of filling a control.
type FillResult struct {
	// ReadBack is nil if the control's value should now equal the text.
	ReadBack ReadBack
	// Content, if set, reads an editor, whose value may be only a part of its text.
	Content func(ctx context.Context, editor Element) (Content, error)
	// DropCompletion, if set, deletes the end of the control's text if that is only a suggestion.
	DropCompletion func(ctx context.Context, control Element) error
	// Note says what was done, if that was not to type the text.
	Note string
}

// InputMethod is a program that turns keys into other text, as for Korean or Chinese.
type InputMethod struct {
	// Name is "" if there is none.
	Name string
	// Chosen is set if the scenario asked for it.
	Chosen bool
}

// Spot is where to send input.
type Spot struct {
	Point
	Element *Element // nil for a bare position
}

// Button is a mouse button.
type Button string

// The mouse buttons.
const (
	Left   Button = "left"
	Middle Button = "middle"
	Right  Button = "right"
)

// Click says how to click.
type Click struct {
	Button    Button
	Count     int
	Modifiers []Key
}
