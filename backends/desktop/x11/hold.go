package x11

import (
	"context"
	"slices"

	"github.com/jezek/xgb/xproto"

	"kasmstar/backends/desktop/input"
	"kasmstar/backends/ui"
)

// keptKey is a key that HoldKeys has pressed.
type keptKey struct {
	key  ui.Key
	code byte
	// repeats is set if the key's auto-repeat was on, and must be turned on again.
	repeats bool
}

// HoldKeys implements ui.Keyboard.
func (c *Conn) HoldKeys(ctx context.Context, keys []ui.Key) error {
	c.input.mu.Lock()
	defer c.input.mu.Unlock()
	if err := c.releaseKeptKeys(keys); err != nil {
		return err
	}
	keys = slices.DeleteFunc(slices.Clone(keys), func(key ui.Key) bool {
		return slices.ContainsFunc(c.input.kept, func(kept keptKey) bool { return kept.key == key })
	})
	if len(keys) == 0 {
		return nil
	}
	return c.withKeyboard(ctx, false, func(l *layout) error {
		strokes, err := c.strokesOf(ctx, l, keys)
		if err != nil {
			return err
		}
		return c.exchange(ctx, func() error {
			control, err := xproto.GetKeyboardControl(c.x).Reply()
			if err != nil {
				return err
			}
			for i, s := range strokes {
				c.keepKey(l, keys[i], s, control.AutoRepeats[s.code/8]&(1<<(s.code%8)) != 0)
			}
			return c.roundTrip()
		})
	})
}

// keepKey queues the press of a key. It turns auto-repeat off, because the number of repeats would depend on the machine's speed.
func (c *Conn) keepKey(l *layout, key ui.Key, s stroke, repeats bool) {
	code := byte(s.code)
	if c.input.isHeld(xproto.KeyRelease, code) {
		return // whatever pressed it will release it
	}
	if repeats {
		c.setAutoRepeat(code, xproto.AutoRepeatModeOff)
	}
	if s.shifted {
		defer c.press(xproto.KeyPress, byte(l.strokes[input.KeysymOfKey(ui.Shift)].code))()
	}
	c.press(xproto.KeyPress, code)
	c.input.kept = append(c.input.kept, keptKey{key, code, repeats})
}

// releaseKeptKeys releases the keys that HoldKeys has pressed, last first, apart from some. It cannot be cancelled.
func (c *Conn) releaseKeptKeys(except []ui.Key) error {
	isReleased := func(kept keptKey) bool { return !slices.Contains(except, kept.key) }
	if !slices.ContainsFunc(c.input.kept, isReleased) {
		return nil
	}
	return c.send(context.Background(), func() {
		for _, kept := range slices.Backward(c.input.kept) {
			if !isReleased(kept) {
				continue
			}
			c.release(heldInput{xproto.KeyRelease, kept.code})
			if kept.repeats {
				c.setAutoRepeat(kept.code, xproto.AutoRepeatModeOn)
			}
		}
		c.input.kept = slices.DeleteFunc(c.input.kept, isReleased)
	})
}

func (c *Conn) setAutoRepeat(code byte, mode uint32) {
	xproto.ChangeKeyboardControl(c.x, xproto.KbKey|xproto.KbAutoRepeatMode, []uint32{uint32(code), mode})
}

func (s *inputState) isKept(code byte) bool {
	return slices.ContainsFunc(s.kept, func(kept keptKey) bool { return kept.code == code })
}
