package x11

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"kasmstar/backends/desktop/input"
)

// inputState holds the input changes that Close must undo. Its lock is held for the whole of an action.
type inputState struct {
	mu       sync.Mutex
	held     []heldInput
	kept     []keptKey
	borrowed map[xproto.Keycode]input.Keysym // spare keys that are temporarily bound to a input.Keysym
	// initialLocks is nil until this connection has used the keyboard.
	initialLocks *byte
	// toggledLocks holds the locks that this connection's key presses have changed.
	toggledLocks byte

	// buttonMap maps physical buttons, which XTEST presses, to the logical buttons that apps see.
	buttonMap atomic.Pointer[[]byte]

	lastClick input.LastClick
}

// heldInput is a key or button that is down, stored as the event that releases it.
type heldInput struct{ release, detail byte }

func (s *inputState) isHeld(release, detail byte) bool {
	return slices.Contains(s.held, heldInput{release, detail})
}

// fakeInput queues a key or button event. It is sent with the next round trip.
func (c *Conn) fakeInput(kind, detail byte) {
	if buttons := c.input.buttonMap.Load(); kind == xproto.ButtonPress || kind == xproto.ButtonRelease {
		if i := slices.Index(*buttons, detail); i >= 0 {
			detail = byte(i + 1)
		}
	}
	xtest.FakeInput(c.x, kind, detail, 0, 0, 0, 0, 0)
}

// readButtonMap reads the pointer mapping, which differs for a left-handed mouse or a reversed wheel.
func (c *Conn) readButtonMap() error {
	mapping, err := xproto.GetPointerMapping(c.x).Reply()
	if err == nil {
		c.input.buttonMap.Store(&mapping.Map)
	}
	return err
}

// press queues a press unless the key or button is already down. It returns a function that queues the release.
func (c *Conn) press(kind, detail byte) (release func()) {
	h := heldInput{kind + 1, detail} // each release follows its press in the protocol's numbers
	if slices.Contains(c.input.held, h) {
		return func() {}
	}
	c.fakeInput(kind, detail)
	c.input.held = append(c.input.held, h)
	return func() { c.release(h) }
}

func (c *Conn) release(h heldInput) {
	c.fakeInput(h.release, h.detail)
	c.input.held = slices.DeleteFunc(c.input.held, func(other heldInput) bool { return other == h })
}

// send sends the events that a function queues.
func (c *Conn) send(ctx context.Context, queue func()) error {
	return c.exchange(ctx, func() error {
		queue()
		return c.roundTrip()
	})
}

// releaseSince releases all but the first kept held inputs. It cannot be cancelled.
func (c *Conn) releaseSince(kept int) error {
	if len(c.input.held) <= kept {
		return nil
	}
	return c.send(context.Background(), func() {
		for len(c.input.held) > kept {
			c.release(c.input.held[len(c.input.held)-1])
		}
	})
}

func (c *Conn) restoreInput() {
	c.input.mu.Lock()
	defer c.input.mu.Unlock()
	// Errors are ignored: nothing can be restored on a server that is lost.
	_ = c.releaseKeptKeys(nil)
	_ = c.releaseSince(0)
	if len(c.input.borrowed) == 0 && c.input.toggledLocks == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = c.Settle(ctx)
	_ = c.send(context.Background(), func() {
		c.unbindBorrowedKeys()
		c.setLocks(c.input.toggledLocks, *c.input.initialLocks)
	})
}
