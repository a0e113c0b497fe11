package x11

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"unicode"

	"github.com/jezek/xgb/xproto"

	"kasmstar/backends/desktop/input"
	"kasmstar/backends/desktop/link"
	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

// caseLocks are Caps Lock and Shift Lock, which are turned off during typing.
const caseLocks = xproto.ModMaskLock | xproto.ModMaskShift

// maxQueuedPresses is how far typing or scrolling may run ahead of the app. It bounds
// how much input still arrives after an interruption.
const maxQueuedPresses = 1000

// Type types any text into the focused window, regardless of the layout and Caps
// Lock. It returns once the app has read it all.
func (c *Conn) Type(ctx context.Context, text string) error {
	syms, err := input.KeysymsOfText(text)
	if err != nil {
		return err
	}
	c.input.mu.Lock()
	defer c.input.mu.Unlock()
	return c.withKeyboard(ctx, true, func(l *layout) error {
		for stuck := false; len(syms) > 0; l.reclaim() {
			typed, err := c.typeBatch(ctx, l, syms[:min(len(syms), maxQueuedPresses)])
			if err == nil {
				err = c.Settle(ctx)
			}
			if err != nil {
				return err
			}
			if stuck && typed == 0 {
				return errNoSpareKey
			}
			syms, stuck = syms[typed:], typed == 0
		}
		return nil
	})
}

// typeBatch types until it runs out of spare keys, and returns how many keysyms it typed.
func (c *Conn) typeBatch(ctx context.Context, l *layout, syms []input.Keysym) (typed int, err error) {
	err = c.send(ctx, func() {
		// All keys are borrowed first, so that apps read the new map once.
		var strokes []stroke
		for _, sym := range syms {
			s, err := l.stroke(sym)
			if err != nil {
				break
			}
			strokes = append(strokes, s)
		}
		for _, s := range strokes {
			c.tap(l, s)
		}
		typed = len(strokes)
	})
	return typed, err
}

func (c *Conn) tap(l *layout, s stroke) {
	if s.shifted {
		defer c.press(xproto.KeyPress, byte(l.strokes[input.KeysymOfKey(ui.Shift)].code))()
	}
	if pressed := c.pressAgain(xproto.KeyPress, byte(s.code)); !c.input.isKept(pressed.detail) {
		c.release(pressed)
	}
}

// pressAgain presses a key or button. If that is already down, it releases it first.
func (c *Conn) pressAgain(kind, detail byte) heldInput {
	h := heldInput{kind + 1, detail}
	if c.input.isHeld(h.release, detail) {
		c.release(h)
	}
	c.press(kind, detail)
	return h
}

// Press presses a key while the chord's modifiers are held.
func (c *Conn) Press(ctx context.Context, chord ui.Chord) error {
	c.input.mu.Lock()
	defer c.input.mu.Unlock()
	return c.withKeyboard(ctx, chord.Key != "CapsLock", func(l *layout) error {
		key := chord.Key
		// Shift does not produce a capital on a borrowed key, so bind the capital itself.
		if _, onLayout := l.strokes[input.KeysymOfKey(key)]; !onLayout && slices.Contains(chord.Modifiers, ui.Shift) {
			if r, ok := key.Rune(); ok {
				key = ui.Key(unicode.ToUpper(r))
			}
		}
		strokes, err := c.strokesOf(ctx, l, append([]ui.Key{key}, chord.Modifiers...))
		if err != nil {
			return err
		}
		return c.send(ctx, func() {
			for _, modifier := range strokes[1:] {
				defer c.press(xproto.KeyPress, byte(modifier.code))()
			}
			c.tap(l, strokes[0])
		})
	})
}

// KeyDown presses the key that has a character or name, and leaves it down until KeyUp or Close.
func (c *Conn) KeyDown(ctx context.Context, key ui.Key) error {
	return c.withKey(ctx, key, func(code byte) { c.press(xproto.KeyPress, code) })
}

// KeyUp releases a key, unless HoldKeys holds it.
func (c *Conn) KeyUp(ctx context.Context, key ui.Key) error {
	return c.withKey(ctx, key, func(code byte) {
		if !c.input.isKept(code) {
			c.release(heldInput{xproto.KeyRelease, code})
		}
	})
}

func (c *Conn) withKey(ctx context.Context, key ui.Key, queue func(code byte)) error {
	c.input.mu.Lock()
	defer c.input.mu.Unlock()
	return c.withKeyboard(ctx, false, func(l *layout) error {
		strokes, err := c.strokesOf(ctx, l, []ui.Key{key})
		if err != nil {
			return err
		}
		return c.send(ctx, func() { queue(byte(strokes[0].code)) })
	})
}

func (c *Conn) strokesOf(ctx context.Context, l *layout, keys []ui.Key) ([]stroke, error) {
	strokes := make([]stroke, len(keys))
	find := func() (err error) {
		for i, key := range keys {
			sym := input.KeysymOfKey(key)
			if sym == 0 {
				return fault.New(fault.Scenario, "unknown key %q", key)
			}
			if strokes[i], err = l.stroke(sym); err != nil {
				return err
			}
		}
		return nil
	}
	err := c.exchange(ctx, find)
	if errors.Is(err, errNoSpareKey) {
		if err = c.Settle(ctx); err == nil {
			l.reclaim()
			err = c.exchange(ctx, find)
		}
	}
	return strokes, err
}

// withKeyboard runs an action with the current layout, and then restores the keyboard.
func (c *Conn) withKeyboard(ctx context.Context, liftLocks bool, act func(*layout) error) error {
	var l *layout
	var lifted byte
	err := c.exchange(ctx, func() (err error) {
		if l, err = c.readLayout(); err != nil {
			return err
		}
		c.input.initialLocks = cmp.Or(c.input.initialLocks, &l.state.locks)
		if liftLocks && l.state.locks&caseLocks != 0 {
			lifted = l.state.locks & caseLocks
			c.setLocks(lifted, 0)
		}
		return nil
	})
	if err != nil {
		return err
	}

	err = act(l)
	// Unless the app confirms that it has read the borrowed keys, they stay bound until Close.
	answered := false
	if err == nil && len(c.input.borrowed) > 0 {
		defer c.awaitManagerKeymap()
		answered, err = c.pingActive(ctx)
	}
	return cmp.Or(err, c.exchange(context.WithoutCancel(ctx), func() error {
		if answered {
			c.unbindBorrowedKeys()
		}
		if lifted != 0 {
			c.setLocks(lifted, lifted)
		}
		after, err := c.keyboardState()
		c.input.toggledLocks |= after.locks ^ l.state.locks
		return err
	}))
}

// awaitManagerKeymap waits while the window manager reads a changed keymap, which can take
// Openbox a second. Otherwise the next click would be delayed, and the app would seem slow.
func (c *Conn) awaitManagerKeymap() {
	ctx, cancel := context.WithTimeout(context.Background(), link.ReplyTimeout)
	defer cancel()
	_ = c.syncManager(ctx) // if the window manager has hung, the next click reports that
}
