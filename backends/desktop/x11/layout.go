package x11

import (
	"errors"
	"slices"

	"github.com/jezek/xgb/xproto"
)

// stroke is how to get a keysym.
type stroke struct {
	code    xproto.Keycode
	shifted bool
}

// layout is the keyboard as one action finds it. What it lacks is put on spare keys.
type layout struct {
	c       *Conn
	state   keyboardState
	strokes map[keysym]stroke
	spare   []xproto.Keycode
}

// readLayout reads the keymap afresh, since anyone may have changed it.
func (c *Conn) readLayout() (*layout, error) {
	// The core keyboard takes on the map of the device that was used last.
	// Letting go of a key that is not down makes that ours, and reaches no app.
	c.fake(xproto.KeyRelease, byte(c.setup.MinKeycode))
	state, err := c.keyboardState()
	if err != nil {
		return nil, err
	}
	m, err := c.readKeymap()
	if err != nil {
		return nil, err
	}

	l := &layout{c: c, state: state, strokes: map[keysym]stroke{}}
	locks := state.locks &^ caseLocks
	// Downwards, so that the main keys win over their twins. Some toolkits take the first keycode for none.
	for n := m.last; n > m.first; n-- {
		code := xproto.Keycode(n)
		plain, _ := m.lookup(code, state.group, locks)
		shifted, _ := m.lookup(code, state.group, locks|xproto.ModMaskShift)
		if lent, ok := c.input.borrowed[code]; ok && lent != plain {
			delete(c.input.borrowed, code)
		}
		l.strokes[shifted], l.strokes[plain] = stroke{code, true}, stroke{code, false}
		if !slices.ContainsFunc(m.keys[code].syms, func(sym keysym) bool { return sym != 0 }) {
			l.spare = append(l.spare, code)
		}
	}
	return l, nil
}

var errNoSpareKey = errors.New("the keyboard layout has no spare key for a character that it lacks")

// stroke returns how to get a keysym, borrowing a spare key if it must.
func (l *layout) stroke(sym keysym) (stroke, error) {
	if found, ok := l.strokes[sym]; ok {
		return found, nil
	}
	if len(l.spare) == 0 {
		return stroke{}, errNoSpareKey
	}
	code := l.spare[0]
	l.spare = l.spare[1:]
	l.c.bind(code, sym)
	l.strokes[sym] = stroke{code: code}
	return l.strokes[sym], nil
}

// reclaim makes the borrowed keys spare again. Apps look a key up when they read
// it, not when it was pressed, so they must have caught up first.
func (l *layout) reclaim() {
	for code, sym := range l.c.input.borrowed {
		if !l.c.input.held(xproto.KeyRelease, byte(code)) && !slices.Contains(l.spare, code) {
			delete(l.strokes, sym)
			l.spare = append(l.spare, code)
		}
	}
}

// bind gives a spare key a meaning, or with 0 takes it away again.
func (c *Conn) bind(code xproto.Keycode, sym keysym) {
	// Given once only, a letter would get its other case under Shift.
	xproto.ChangeKeyboardMapping(c.x, 1, code, 2, []xproto.Keysym{xproto.Keysym(sym), xproto.Keysym(sym)})
	if c.input.borrowed == nil {
		c.input.borrowed = map[xproto.Keycode]keysym{}
	}
	if c.input.borrowed[code] = sym; sym == 0 {
		delete(c.input.borrowed, code)
	}
}

// giveBack returns the borrowed keys that are not held.
func (c *Conn) giveBack() {
	for code := range c.input.borrowed {
		if !c.input.held(xproto.KeyRelease, byte(code)) {
			c.bind(code, 0)
		}
	}
}
