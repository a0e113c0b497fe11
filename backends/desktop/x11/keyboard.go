package x11

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jezek/xgb/xproto"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

// caseLocks are Caps Lock and Shift Lock, which are lifted while we type.
const caseLocks = xproto.ModMaskLock | xproto.ModMaskShift

// keysAhead is how far typing may run ahead of the app, and so how much is
// still to come after it is interrupted.
const keysAhead = 1000

// Type types any text into the window that has the keyboard, whatever the layout
// and Caps Lock. It returns once the app has read it all.
func (c *Conn) Type(ctx context.Context, text string) error {
	if !utf8.ValidString(text) {
		return fault.New(fault.Scenario, "the text to type is not valid UTF-8")
	}
	var syms []keysym
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		sym := keysymOfRune(r)
		if sym == 0 {
			return fault.New(fault.Scenario, "no key types the control character %U: use press_key", r)
		}
		syms = append(syms, sym)
	}
	c.input.mu.Lock()
	defer c.input.mu.Unlock()
	return c.withKeyboard(ctx, true, func(l *layout) error {
		for stuck := false; len(syms) > 0; l.reclaim() {
			typed, err := c.typeSome(ctx, l, syms[:min(len(syms), keysAhead)])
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

// typeSome types until it runs out of spare keys, and says how far it got.
func (c *Conn) typeSome(ctx context.Context, l *layout, syms []keysym) (typed int, err error) {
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
		defer c.press(xproto.KeyPress, byte(l.strokes[keysymOfKey(ui.Shift)].code))()
	}
	c.release(c.pressAgain(xproto.KeyPress, byte(s.code)))
}

// pressAgain presses what may be held already, letting go of it first.
func (c *Conn) pressAgain(kind, detail byte) hold {
	h := hold{kind + 1, detail}
	if c.input.held(h.release, detail) {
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
		// Shift makes no capital on a borrowed key.
		if _, onLayout := l.strokes[keysymOfKey(key)]; !onLayout && slices.Contains(chord.Modifiers, ui.Shift) {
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

// KeyUp lets go of a key.
func (c *Conn) KeyUp(ctx context.Context, key ui.Key) error {
	return c.withKey(ctx, key, func(code byte) { c.release(hold{xproto.KeyRelease, code}) })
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
			sym := keysymOfKey(key)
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

// withKeyboard runs an action on the present layout, and then puts the keyboard back.
func (c *Conn) withKeyboard(ctx context.Context, liftLocks bool, act func(*layout) error) error {
	var l *layout
	var lifted byte
	err := c.exchange(ctx, func() (err error) {
		if l, err = c.readLayout(); err != nil {
			return err
		}
		c.input.locksAtFirst = cmp.Or(c.input.locksAtFirst, &l.state.locks)
		if liftLocks && l.state.locks&caseLocks != 0 {
			lifted = l.state.locks & caseLocks
			c.lock(lifted, 0)
		}
		return nil
	})
	if err != nil {
		return err
	}

	err = act(l)
	// Unless the app has said that it has read them, the keys keep their meaning until we go.
	answered := false
	if err == nil && len(c.input.borrowed) > 0 {
		defer c.letManagerCatchUp()
		answered, err = c.pingActive(ctx)
	}
	return cmp.Or(err, c.exchange(context.WithoutCancel(ctx), func() error {
		if answered {
			c.giveBack()
		}
		if lifted != 0 {
			c.lock(lifted, lifted)
		}
		after, err := c.keyboardState()
		c.input.toggled |= after.locks ^ l.state.locks
		return err
	}))
}

// letManagerCatchUp waits while the window manager reads a changed keymap, which
// can take Openbox a second. It would hold up the next click, and the app be blamed.
func (c *Conn) letManagerCatchUp() {
	ctx, cancel := context.WithTimeout(context.Background(), stallLimit)
	defer cancel()
	_ = c.syncManager(ctx) // the next click says if it has stopped for good
}
