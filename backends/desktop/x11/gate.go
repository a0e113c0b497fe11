package x11

import (
	"context"
	"sync"
	"time"

	"kasmstar/backends/ui"

	"github.com/jezek/xgb/xproto"
)

// longestHold is how long a press may be kept from its app. The pointer stands still meanwhile.
const longestHold = 5 * time.Second

// gate holds each press of a button until the watcher has seen what it is aimed
// at, in the way that a window manager does to focus on a click. It cannot while
// an app has grabbed the pointer, as for a menu.
type gate struct {
	mu sync.Mutex
	// waiting is the time of the press that is held, and passed that of the last one seen.
	waiting, passed xproto.Timestamp
	// grabs holds the presses that it can hold.
	grabs map[buttonGrab]bool
}

type buttonGrab struct {
	button    byte
	modifiers uint16
}

// pressToken packs what the gate must know of a press into InputEvent.Token.
func pressToken(e xproto.KeyPressEvent) uint64 {
	return uint64(e.Time)<<32 | uint64(e.Detail)<<16 | uint64(e.State&0xff)
}

func unpackToken(token uint64) (xproto.Timestamp, buttonGrab) {
	return xproto.Timestamp(token >> 32), buttonGrab{button: byte(token >> 16), modifiers: uint16(token)}
}

// eachLock calls a function with each state of Caps Lock and Num Lock.
func eachLock(use func(locks uint16)) {
	for _, locks := range []uint16{0, xproto.ModMaskLock, xproto.ModMask2, xproto.ModMaskLock | xproto.ModMask2} {
		use(locks)
	}
}

// closeGate starts holding presses. A button that another program has grabbed is not held.
func (c *Conn) closeGate() {
	asked := map[buttonGrab]xproto.GrabButtonCookie{}
	for _, button := range []byte{buttonLeft, buttonMiddle, buttonRight} {
		for _, held := range []uint16{0, xproto.ModMaskControl, xproto.ModMaskShift} {
			eachLock(func(locks uint16) {
				asked[buttonGrab{button, held | locks}] = xproto.GrabButtonChecked(c.x, false, c.root,
					xproto.EventMaskButtonPress, xproto.GrabModeSync, xproto.GrabModeAsync, 0, 0, button, held|locks)
			})
		}
	}
	grabs := map[buttonGrab]bool{}
	for grab, cookie := range asked {
		grabs[grab] = cookie.Check() == nil
	}
	c.gate.mu.Lock()
	defer c.gate.mu.Unlock()
	c.gate.grabs = grabs
}

func (c *Conn) openGate() {
	xproto.UngrabButton(c.x, xproto.ButtonIndexAny, c.root, xproto.ModMaskAny)
	xproto.AllowEvents(c.x, xproto.AllowReplayPointer, xproto.TimeCurrentTime)
}

// holdPress is told that the server has frozen the pointer for us.
func (c *Conn) holdPress(at xproto.Timestamp) {
	c.gate.mu.Lock()
	c.gate.waiting = at
	c.gate.mu.Unlock()
	c.passPress(0) // the watcher may have heard of it first
	time.AfterFunc(longestHold, func() { c.passPress(at) })
}

// passPress lets through the presses up to a time.
func (c *Conn) passPress(until xproto.Timestamp) {
	g := &c.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	// The server's clock wraps round.
	if until != 0 && (g.passed == 0 || int32(until-g.passed) > 0) {
		g.passed = until
	}
	if g.waiting != 0 && g.passed != 0 && int32(g.passed-g.waiting) >= 0 {
		g.waiting = 0
		xproto.AllowEvents(c.x, xproto.AllowReplayPointer, xproto.TimeCurrentTime)
	}
}

// Holds reports whether a ButtonDown has yet to reach its app, or else whether
// it went past us to something that had grabbed the pointer.
func (c *Conn) Holds(ctx context.Context, press ui.InputEvent) (held, grabbed bool) {
	err := c.exchange(ctx, func() error {
		_, err := c.catchUp()
		return err
	})
	c.gate.mu.Lock()
	defer c.gate.mu.Unlock()
	at, grab := unpackToken(press.Token)
	held = err == nil && c.gate.waiting == at
	return held, !held && c.gate.grabs[grab] && time.Since(press.Arrived) < longestHold
}

// Pass lets a ButtonDown through to its app. The watcher owes this for each.
func (c *Conn) Pass(press ui.InputEvent) {
	at, _ := unpackToken(press.Token)
	c.passPress(at)
}
