package x11

import (
	"context"
	"sync"
	"time"

	"github.com/jezek/xgb/xproto"

	"kasmstar/backends/ui"
)

// holdTimeout is how long a press may be kept from its app. The pointer is frozen meanwhile.
const holdTimeout = 5 * time.Second

// pressGrab holds each button press until the watcher has identified its target. It uses a
// synchronous grab, as a window manager does for click-to-focus. That does not work while an
// app has grabbed the pointer, as for a menu.
type pressGrab struct {
	mu sync.Mutex
	// heldTime is the time of the press that is held, and passedTime that of the last press let through.
	heldTime, passedTime xproto.Timestamp
	// grabs records which button and modifier combinations were grabbed successfully.
	grabs map[buttonGrab]bool
}

type buttonGrab struct {
	button    byte
	modifiers uint16
}

// pressToken packs the time, button and modifiers of a press into an InputEvent.Token.
func pressToken(e xproto.KeyPressEvent) uint64 {
	return uint64(e.Time)<<32 | uint64(e.Detail)<<16 | uint64(e.State&0xff)
}

func unpackToken(token uint64) (xproto.Timestamp, buttonGrab) {
	return xproto.Timestamp(token >> 32), buttonGrab{button: byte(token >> 16), modifiers: uint16(token)}
}

// forEachLockState calls a function with each state of Caps Lock and Num Lock.
func forEachLockState(use func(locks uint16)) {
	for _, locks := range []uint16{0, xproto.ModMaskLock, xproto.ModMask2, xproto.ModMaskLock | xproto.ModMask2} {
		use(locks)
	}
}

// grabButtons starts holding presses. A button that another program has grabbed is not held.
func (c *Conn) grabButtons() {
	asked := map[buttonGrab]xproto.GrabButtonCookie{}
	for _, button := range []byte{buttonLeft, buttonMiddle, buttonRight} {
		for _, held := range []uint16{0, xproto.ModMaskControl, xproto.ModMaskShift} {
			forEachLockState(func(locks uint16) {
				asked[buttonGrab{button, held | locks}] = xproto.GrabButtonChecked(c.x, false, c.root,
					xproto.EventMaskButtonPress, xproto.GrabModeSync, xproto.GrabModeAsync, 0, 0, button, held|locks)
			})
		}
	}
	grabs := map[buttonGrab]bool{}
	for grab, cookie := range asked {
		grabs[grab] = cookie.Check() == nil
	}
	c.pressGrab.mu.Lock()
	defer c.pressGrab.mu.Unlock()
	c.pressGrab.grabs = grabs
}

func (c *Conn) ungrabButtons() {
	xproto.UngrabButton(c.x, xproto.ButtonIndexAny, c.root, xproto.ModMaskAny)
	xproto.AllowEvents(c.x, xproto.AllowReplayPointer, xproto.TimeCurrentTime)
}

// holdPress records a press for which the server has frozen the pointer.
func (c *Conn) holdPress(at xproto.Timestamp) {
	c.pressGrab.mu.Lock()
	c.pressGrab.heldTime = at
	c.pressGrab.mu.Unlock()
	c.passPress(0) // the watcher may have passed this press already
	time.AfterFunc(holdTimeout, func() { c.passPress(at) })
}

// passPress lets through the presses up to a time.
func (c *Conn) passPress(until xproto.Timestamp) {
	g := &c.pressGrab
	g.mu.Lock()
	defer g.mu.Unlock()
	// The server's clock wraps round.
	if until != 0 && (g.passedTime == 0 || int32(until-g.passedTime) > 0) {
		g.passedTime = until
	}
	if g.heldTime != 0 && g.passedTime != 0 && int32(g.passedTime-g.heldTime) >= 0 {
		g.heldTime = 0
		xproto.AllowEvents(c.x, xproto.AllowReplayPointer, xproto.TimeCurrentTime)
	}
}

// PressState reports whether a ButtonDown is being held back from its app. grabbed is set if
// it went directly to a client that had grabbed the pointer.
func (c *Conn) PressState(ctx context.Context, press ui.InputEvent) (held, grabbed bool) {
	err := c.exchange(ctx, func() error {
		_, err := c.syncEvents()
		return err
	})
	c.pressGrab.mu.Lock()
	defer c.pressGrab.mu.Unlock()
	at, grab := unpackToken(press.Token)
	held = err == nil && c.pressGrab.heldTime == at
	return held, !held && c.pressGrab.grabs[grab] && time.Since(press.Arrived) < holdTimeout
}

// Pass lets a ButtonDown through to its app. The caller of Watch must call it for each one.
func (c *Conn) Pass(press ui.InputEvent) {
	at, _ := unpackToken(press.Token)
	c.passPress(at)
}
