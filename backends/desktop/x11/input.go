package x11

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"kasmstar/backends/ui"
)

// inputState is what must be undone before we go. Its lock is held for the whole of an action.
type inputState struct {
	mu       sync.Mutex
	holds    []hold
	borrowed map[xproto.Keycode]keysym
	// locksAtFirst is nil until we have used the keyboard.
	locksAtFirst *byte
	// toggled holds the locks that our own key presses have changed.
	toggled byte

	// buttons says what each physical button, which is what XTEST presses, means to apps.
	buttons atomic.Pointer[[]byte]

	lastClick   time.Time
	lastClickAt ui.Point
}

// hold is a key or button that is down, as the event that lets go of it.
type hold struct{ release, detail byte }

func (s *inputState) held(release, detail byte) bool {
	return slices.Contains(s.holds, hold{release, detail})
}

// fake queues a key or button event. It is sent with the next round trip.
func (c *Conn) fake(kind, detail byte) {
	if buttons := c.input.buttons.Load(); kind == xproto.ButtonPress || kind == xproto.ButtonRelease {
		if i := slices.Index(*buttons, detail); i >= 0 {
			detail = byte(i + 1)
		}
	}
	xtest.FakeInput(c.x, kind, detail, 0, 0, 0, 0, 0)
}

// readButtons learns of a left-handed mouse, or a reversed wheel.
func (c *Conn) readButtons() error {
	mapping, err := xproto.GetPointerMapping(c.x).Reply()
	if err == nil {
		c.input.buttons.Store(&mapping.Map)
	}
	return err
}

// press queues a press unless it is down already, and returns what queues the matching release.
func (c *Conn) press(kind, detail byte) (release func()) {
	h := hold{kind + 1, detail} // each release follows its press in the protocol's numbers
	if slices.Contains(c.input.holds, h) {
		return func() {}
	}
	c.fake(kind, detail)
	c.input.holds = append(c.input.holds, h)
	return func() { c.release(h) }
}

func (c *Conn) release(h hold) {
	c.fake(h.release, h.detail)
	c.input.holds = slices.DeleteFunc(c.input.holds, func(other hold) bool { return other == h })
}

// send sends the events that a function queues.
func (c *Conn) send(ctx context.Context, queue func()) error {
	return c.exchange(ctx, func() error {
		queue()
		return c.roundTrip()
	})
}

// releaseSince lets go of all but the first few holds, whatever has become of the context.
func (c *Conn) releaseSince(kept int) error {
	if len(c.input.holds) <= kept {
		return nil
	}
	return c.send(context.Background(), func() {
		for len(c.input.holds) > kept {
			c.release(c.input.holds[len(c.input.holds)-1])
		}
	})
}

func (c *Conn) restoreInput() {
	c.input.mu.Lock()
	defer c.input.mu.Unlock()
	// Nothing can be put back on a server that has gone.
	_ = c.releaseSince(0)
	if len(c.input.borrowed) == 0 && c.input.toggled == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = c.Settle(ctx)
	_ = c.send(context.Background(), func() {
		c.giveBack()
		c.lock(c.input.toggled, *c.input.locksAtFirst)
	})
}
