// Package input holds the rules of pointer and keyboard input that are the same on every kind of display.
package input

import (
	"cmp"
	"context"
	"time"

	"kasmstar/backends/ui"
)

// frameDelay is a little over one frame at 60 Hz.
const frameDelay = 18 * time.Millisecond

// Dragger is what a drag needs from a display. The caller keeps other input out meanwhile.
type Dragger struct {
	Windows ui.WindowManager
	// Check returns an error for a point that is off the screen.
	Check func(ctx context.Context, at ui.Point) error
	Move  func(ctx context.Context, to ui.Point) error
	// Press and Release work the left button.
	Press, Release func(ctx context.Context) error

	at     ui.Point
	source *ui.DesktopWindow
}

// Drag implements that method of ui.Pointer.
func (d Dragger) Drag(ctx context.Context, from ui.Point, to func() (ui.Point, error)) (err error) {
	if err := d.Check(ctx, from); err != nil {
		return err
	}
	if d.source, err = d.Windows.WindowAt(ctx, from); err != nil {
		return err
	}
	if err := d.step(ctx, from); err != nil {
		return err
	}
	defer func() {
		if err = cmp.Or(err, d.Release(context.WithoutCancel(ctx))); err == nil {
			err = d.step(ctx, d.at)
		}
	}()
	if err := d.Press(ctx); err != nil {
		return err
	}
	// A drop target may appear or move once the drag has begun, so it is asked for twice.
	for range 2 {
		target, err := to()
		if err == nil {
			err = d.Check(ctx, target)
		}
		if err == nil {
			err = d.moveInSteps(ctx, target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// moveInSteps moves the pointer in several steps. An app starts a drag only after some
// distance, and asks a target whether it accepts the drop only on the moves after that.
func (d *Dragger) moveInSteps(ctx context.Context, to ui.Point) error {
	const steps = 10
	from := d.at
	for i := 1; i <= steps && from != to; i++ {
		if err := d.step(ctx, ui.Point{X: from.X + (to.X-from.X)*i/steps, Y: from.Y + (to.Y-from.Y)*i/steps}); err != nil {
			return err
		}
	}
	return d.step(ctx, to)
}

// step moves the pointer, and waits for the source and the window under the pointer to exchange their drag messages.
func (d *Dragger) step(ctx context.Context, to ui.Point) error {
	if err := d.Move(ctx, to); err != nil {
		return err
	}
	d.at = to
	under, err := d.Windows.WindowAt(ctx, to)
	for _, w := range []*ui.DesktopWindow{d.source, under, d.source} {
		if w != nil && err == nil {
			err = d.Windows.Ping(ctx, w.ID)
		}
	}
	// Toolkits defer a move until their next frame, so the reply to a ping does not cover it.
	if d.source != nil && err == nil {
		err = ui.Sleep(ctx, frameDelay)
	}
	return err
}
