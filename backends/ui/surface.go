// Package ui holds what the engine and every backend share: locators, elements,
// and the surface on which they are found and acted on.
package ui

import (
	"context"
	"errors"
	"fmt"
	"image"
)

// Surface is a native app or a page. Each method makes one attempt and says
// what it saw; the engine does the waiting. Every position is in the pixels of
// the picture that Capture returns.
//
// A method returns an *Obstacle when it did nothing and may be called again,
// the context's error when the app does not answer in time, and a *fault.Error
// otherwise. A surface is used by one goroutine at a time, apart from Capture,
// Changed and Repainted.
type Surface interface {
	Viewer
	Driver
	// Mechanisms names what reads this surface and what sends input to it.
	Mechanisms() Mechanisms
}

// Mechanisms holds backend names as the record spells them.
type Mechanisms struct{ Read, Input string }

// Viewer looks at a surface. A look begins only once the app has handled the
// input sent before it, and an app that does not answer is never an empty result.
type Viewer interface {
	// Find evaluates a locator that has no pixel or point link, and describes
	// the first limit matches.
	Find(ctx context.Context, target Locator, limit int) (Found, error)
	// Tree lists the elements in reading order, hidden ones too.
	Tree(ctx context.Context) ([]Node, error)
	// ElementAt returns the innermost element at a point, or nil.
	ElementAt(ctx context.Context, at Point) (*Element, error)
	// Table reads the cells of some rows of a table, list or tree.
	Table(ctx context.Context, table Element, rows Span) ([][]string, error)
	// Windows lists the app's windows, the current one first. A page has one:
	// its viewport, under the document's title.
	Windows(ctx context.Context) ([]Window, error)
	// Capture photographs the whole screen, or a page's viewport.
	Capture(ctx context.Context) (*image.RGBA, error)
	// Settle returns once the app has handled all input sent so far.
	Settle(ctx context.Context) error
	// Changed returns a channel that is closed when the elements may next have changed.
	Changed() <-chan struct{}
	// Repainted returns a channel that is closed when the pixels may next have changed.
	Repainted() <-chan struct{}
}

// Driver sends real input to a surface.
type Driver interface {
	// Reach scrolls an element into view if it must, and returns where to aim
	// once the element is visible, still, uncovered, not behind a modal window
	// and whatever else is needed.
	Reach(ctx context.Context, element Element, need Need) (Spot, error)
	Click(ctx context.Context, at Spot, how Click) error
	Move(ctx context.Context, to Spot) error
	// Drag presses at one spot and releases at the other, which it reaches
	// again while the button is down.
	Drag(ctx context.Context, from, to Spot) error
	// Scroll turns the wheel by notches; positive is right and down.
	Scroll(ctx context.Context, at Spot, dx, dy int) error
	// Type sends key events to the app's focused window.
	Type(ctx context.Context, text string) error
	Press(ctx context.Context, chord Chord) error
	// Fill replaces the content of the field at a spot. It does not read it back.
	Fill(ctx context.Context, field Spot, text string) error
	// Select picks an option of the control at a spot, or returns ErrOpenFirst.
	Select(ctx context.Context, control Spot, option Pattern) error
}

// ErrOpenFirst is Select's answer for a control that must be clicked to show
// its options, which a Choice link then finds.
var ErrOpenFirst = errors.New("the control must be opened first")

// Obstacle is why an attempt did nothing. Another attempt may succeed.
type Obstacle struct {
	Reason string
	// Final, if set, is the error when the obstacle outlasts the wait and that is
	// no failure of the app.
	Final error
}

func (o *Obstacle) Error() string { return o.Reason }

// Obstructed makes an Obstacle. The reason is a few words that hold for as
// long as the obstacle does, such as "disabled" or "covered by div#banner".
func Obstructed(format string, args ...any) error {
	return &Obstacle{Reason: fmt.Sprintf(format, args...)}
}

// Found is the result of one look for a locator.
type Found struct {
	Count    int
	Elements []Element // the first matches, in reading order
	// NoScope is set when a link before the last finding link matched nothing.
	NoScope bool
}

// Need is what an action requires of its target.
type Need struct {
	Enabled  bool
	Editable bool
	Offset   *Point // from the top left; negative from the far edge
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

// Span is the rows from Start up to but not including End, counted from 0 as
// they appear in the whole table, with a header as the first row.
type Span struct{ Start, End int }

// Window is a top-level window or dialog.
type Window struct {
	ID    uint32
	Title string
	PID   int
	Rect  Rect
}
