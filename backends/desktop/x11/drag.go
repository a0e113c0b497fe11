package x11

import (
	"cmp"
	"context"
	"time"

	"github.com/jezek/xgb/xproto"

	"kasmstar/backends/ui"
)

// frameDelay is a little over one frame at 60 Hz.
const frameDelay = 18 * time.Millisecond

// Drag presses the left button at from, moves in steps to the point that to returns, and
// releases the button there. The function may read the app, but must not send input.
func (c *Conn) Drag(ctx context.Context, from ui.Point, to func() (ui.Point, error)) (err error) {
	c.input.mu.Lock()
	defer c.input.mu.Unlock()
	if err := c.checkOnScreen(ctx, from); err != nil {
		return err
	}
	source, err := c.windowAt(ctx, from)
	if err != nil {
		return err
	}
	d := drag{c: c, at: from, source: source}
	if err := d.step(ctx, from); err != nil {
		return err
	}
	defer func() {
		released := c.send(context.WithoutCancel(ctx), func() { c.release(heldInput{xproto.ButtonRelease, buttonLeft}) })
		if err = cmp.Or(err, released); err == nil {
			err = d.step(ctx, d.at)
		}
	}()
	if err := c.holdButton(ctx, buttonLeft); err != nil {
		return err
	}
	// A drop target may appear or move once the drag has begun, so it is asked for twice.
	for range 2 {
		target, err := to()
		if err == nil {
			err = c.checkOnScreen(ctx, target)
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

type drag struct {
	c      *Conn
	at     ui.Point
	source *clientWindow
}

// moveInSteps moves the pointer in several steps. An app starts a drag only after some
// distance, and asks a target whether it accepts the drop only on the moves after that.
func (d *drag) moveInSteps(ctx context.Context, to ui.Point) error {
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
func (d *drag) step(ctx context.Context, to ui.Point) error {
	if err := d.c.send(ctx, func() { d.c.fakeMotion(to) }); err != nil {
		return err
	}
	d.at = to
	under, err := d.c.windowAt(ctx, to)
	for _, w := range []*clientWindow{d.source, under, d.source} {
		if w != nil && err == nil {
			err = d.c.Ping(ctx, w.ID)
		}
	}
	// Toolkits defer a move until their next frame, so the reply to a ping does not cover it.
	if d.source != nil && err == nil {
		err = d.c.sleep(ctx, frameDelay)
	}
	return err
}
