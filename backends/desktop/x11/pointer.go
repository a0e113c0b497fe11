package x11

import (
	"cmp"
	"context"
	"time"

	"github.com/jezek/xgb/xfixes"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"kasmstar/backends/desktop/input"
	"kasmstar/backends/desktop/link"
	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

// The buttons of the core protocol.
const (
	buttonLeft byte = iota + 1
	buttonMiddle
	buttonRight
	wheelUp
	wheelDown
	wheelLeft
	wheelRight
)

func buttonNumber(button ui.Button) byte {
	switch button {
	case ui.Middle:
		return buttonMiddle
	case ui.Right:
		return buttonRight
	default:
		return buttonLeft
	}
}

// PointerPosition returns where the pointer is.
func (c *Conn) PointerPosition(ctx context.Context) (ui.Point, error) {
	pointer, err := c.queryPointer(ctx)
	if err != nil {
		return ui.Point{}, err
	}
	return ui.Point{X: int(pointer.RootX), Y: int(pointer.RootY)}, nil
}

func (c *Conn) queryPointer(ctx context.Context) (pointer *xproto.QueryPointerReply, err error) {
	err = c.exchange(ctx, func() (err error) {
		pointer, err = xproto.QueryPointer(c.x, c.root).Reply()
		return err
	})
	return pointer, err
}

func (c *Conn) checkOnScreen(ctx context.Context, at ui.Point) error {
	if width, height := c.Size(); input.CheckOnScreen(at, width, height) == nil {
		return nil
	}
	// The screen may have grown, and the event for that may not have arrived yet.
	if err := c.exchange(ctx, c.refreshSize); err != nil {
		return err
	}
	width, height := c.Size()
	return input.CheckOnScreen(at, width, height)
}

func (c *Conn) fakeMotion(to ui.Point) {
	xtest.FakeInput(c.x, xproto.MotionNotify, 0, 0, c.root, int16(to.X), int16(to.Y), 0)
}

// HideCursor hides the cursor for as long as this connection lasts.
func (c *Conn) HideCursor() {
	if c.extensions[extFixes] != nil {
		xfixes.QueryVersion(c.x, 4, 0)
		xfixes.HideCursor(c.x, c.root)
	}
}

// Move moves the pointer.
func (c *Conn) Move(ctx context.Context, to ui.Point) error {
	c.input.mu.Lock()
	defer c.input.mu.Unlock()
	if err := c.checkOnScreen(ctx, to); err != nil {
		return err
	}
	return c.send(ctx, func() { c.fakeMotion(to) })
}

// Click clicks at a point, and returns once the click is in the app's queue.
func (c *Conn) Click(ctx context.Context, at ui.Point, how ui.Click) error {
	c.input.mu.Lock()
	defer c.input.mu.Unlock()
	if err := c.checkOnScreen(ctx, at); err != nil {
		return err
	}
	click := func() error {
		err := c.clickButton(ctx, at, buttonNumber(how.Button), max(how.Count, 1))
		c.input.lastClick = input.LastClick{Time: time.Now(), At: at}
		return err
	}
	if len(how.Modifiers) == 0 {
		return click()
	}
	return c.withKeyboard(ctx, false, func(l *layout) error {
		strokes, err := c.strokesOf(ctx, l, how.Modifiers)
		if err != nil {
			return err
		}
		kept := len(c.input.held)
		err = c.send(ctx, func() {
			for _, modifier := range strokes {
				c.press(xproto.KeyPress, byte(modifier.code))
			}
		})
		if err == nil {
			err = click()
		}
		return cmp.Or(err, c.releaseSince(kept))
	})
}

func (c *Conn) clickButton(ctx context.Context, at ui.Point, button byte, times int) error {
	err := c.exchange(ctx, func() error {
		c.fakeMotion(at)
		for range times {
			c.release(c.pressAgain(xproto.ButtonPress, button))
		}
		return nil
	})
	if err != nil {
		return err
	}
	return c.awaitRelease(ctx, button)
}

// awaitRelease sends the queued input, and waits until the server has delivered a button's
// release. A click-to-focus window manager freezes the pointer until it has handled the press,
// so a later key or ping could overtake the click.
func (c *Conn) awaitRelease(ctx context.Context, button byte) error {
	const minDelay, maxDelay = 20 * time.Microsecond, 5 * time.Millisecond
	for began := time.Now(); ; {
		pointer, err := c.queryPointer(context.WithoutCancel(ctx))
		// The mask has no room for the buttons of a sideways wheel.
		if err != nil || button > wheelDown || pointer.Mask&(xproto.KeyButMaskButton1<<(button-1)) == 0 {
			return err
		}
		if time.Since(began) > link.ReplyTimeout {
			return fault.New(fault.Environment, "the mouse button stays down: the window manager or a person is holding it")
		}
		// The window manager usually finishes within the first round trips, so sleep only after those.
		if waited := time.Since(began); waited > time.Millisecond {
			if err := c.sleep(ctx, min(max(minDelay, waited/8), maxDelay)); err != nil {
				return err
			}
		}
	}
}

// DoubleClickTimeLeft returns for how much longer a click at a point would make a double click with the last one.
func (c *Conn) DoubleClickTimeLeft(at ui.Point) time.Duration {
	c.input.mu.Lock()
	defer c.input.mu.Unlock()
	return c.input.lastClick.DoubleClickTimeLeft(at)
}

// Drag implements ui.Pointer.
func (c *Conn) Drag(ctx context.Context, from ui.Point, to func() (ui.Point, error)) error {
	c.input.mu.Lock()
	defer c.input.mu.Unlock()
	return input.Dragger{
		Windows: c, Check: c.checkOnScreen,
		Move:  func(ctx context.Context, to ui.Point) error { return c.send(ctx, func() { c.fakeMotion(to) }) },
		Press: func(ctx context.Context) error { return c.holdButton(ctx, buttonLeft) },
		Release: func(ctx context.Context) error {
			return c.send(ctx, func() { c.release(heldInput{xproto.ButtonRelease, buttonLeft}) })
		},
	}.Drag(ctx, from, to)
}

// Scroll turns the wheel over a point by notches; positive is right and down.
func (c *Conn) Scroll(ctx context.Context, at ui.Point, dx, dy int) error {
	c.input.mu.Lock()
	defer c.input.mu.Unlock()
	if err := c.checkOnScreen(ctx, at); err != nil {
		return err
	}
	for _, turn := range []struct {
		button  byte
		notches int
	}{{wheelLeft, -dx}, {wheelRight, dx}, {wheelUp, -dy}, {wheelDown, dy}} {
		for left := turn.notches; left > 0; left -= maxQueuedPresses {
			if err := c.clickButton(ctx, at, turn.button, min(left, maxQueuedPresses)); err != nil {
				return err
			}
		}
	}
	return nil
}

// ButtonDown presses a button where the pointer is, and leaves it down until ButtonUp or Close.
func (c *Conn) ButtonDown(ctx context.Context, button ui.Button) error {
	c.input.mu.Lock()
	defer c.input.mu.Unlock()
	return c.holdButton(ctx, buttonNumber(button))
}

func (c *Conn) holdButton(ctx context.Context, button byte) error {
	if err := c.send(ctx, func() { c.press(xproto.ButtonPress, button) }); err != nil {
		return err
	}
	return c.syncManager(ctx)
}

// ButtonUp releases a button.
func (c *Conn) ButtonUp(ctx context.Context, button ui.Button) error {
	c.input.mu.Lock()
	defer c.input.mu.Unlock()
	if err := c.send(ctx, func() { c.release(heldInput{xproto.ButtonRelease, buttonNumber(button)}) }); err != nil {
		return err
	}
	return c.awaitRelease(ctx, buttonNumber(button))
}
