package x11

import (
	"errors"
	"slices"

	"github.com/jezek/xgb/xproto"

	"kasmstar/backends/desktop/input"
)

// stroke is the key, with or without Shift, that produces a keysym.
type stroke struct {
	code    xproto.Keycode
	shifted bool
}

// layout is the keyboard layout during one action. Keysyms that it lacks are bound to spare keys.
type layout struct {
	c       *Conn
	state   keyboardState
	strokes map[input.Keysym]stroke
	spare   []xproto.Keycode
}

// readLayout reads the keymap again, because any client may have changed it.
func (c *Conn) readLayout() (*layout, error) {
	// The core keyboard takes the keymap of the device that was used last. Releasing a key
	// that is not down makes that the XTEST device, and reaches no app.
	c.fakeInput(xproto.KeyRelease, byte(c.setup.MinKeycode))
	state, err := c.keyboardState()
	if err != nil {
		return nil, err
	}
	m, err := c.readKeymap()
	if err != nil {
		return nil, err
	}

	l := &layout{c: c, state: state, strokes: map[input.Keysym]stroke{}}
	locks := state.locks &^ caseLocks
	// Iterate downward, so that the main keys win over their duplicates. Skip the first keycode,
	// which some toolkits treat as no key.
	for n := m.last; n > m.first; n-- {
		code := xproto.Keycode(n)
		plain, _ := m.lookup(code, state.group, locks)
		shifted, _ := m.lookup(code, state.group, locks|xproto.ModMaskShift)
		if bound, ok := c.input.borrowed[code]; ok && bound != plain {
			delete(c.input.borrowed, code)
		}
		l.strokes[shifted], l.strokes[plain] = stroke{code, true}, stroke{code, false}
		if !slices.ContainsFunc(m.keys[code].syms, func(sym input.Keysym) bool { return sym != 0 }) {
			l.spare = append(l.spare, code)
		}
	}
	return l, nil
}

var errNoSpareKey = errors.New("a character is not in the keyboard layout, which has no unused key to map it to")

// stroke returns the stroke for a keysym, borrowing a spare key if necessary.
func (l *layout) stroke(sym input.Keysym) (stroke, error) {
	if found, ok := l.strokes[sym]; ok {
		return found, nil
	}
	if len(l.spare) == 0 {
		return stroke{}, errNoSpareKey
	}
	code := l.spare[0]
	l.spare = l.spare[1:]
	l.c.bindKey(code, sym)
	l.strokes[sym] = stroke{code: code}
	return l.strokes[sym], nil
}

// reclaim makes the borrowed keys spare again. Apps look a key up when they read
// it, not when it was pressed, so they must have caught up first.
func (l *layout) reclaim() {
	for code, sym := range l.c.input.borrowed {
		if !l.c.input.isHeld(xproto.KeyRelease, byte(code)) && !slices.Contains(l.spare, code) {
			delete(l.strokes, sym)
			l.spare = append(l.spare, code)
		}
	}
}

// bindKey binds a spare key to a keysym, or unbinds it if sym is 0.
func (c *Conn) bindKey(code xproto.Keycode, sym input.Keysym) {
	// Set both levels. With only one, Shift would change a letter's case.
	xproto.ChangeKeyboardMapping(c.x, 1, code, 2, []xproto.Keysym{xproto.Keysym(sym), xproto.Keysym(sym)})
	if c.input.borrowed == nil {
		c.input.borrowed = map[xproto.Keycode]input.Keysym{}
	}
	if c.input.borrowed[code] = sym; sym == 0 {
		delete(c.input.borrowed, code)
	}
}

// unbindBorrowedKeys unbinds the borrowed keys that are not held down.
func (c *Conn) unbindBorrowedKeys() {
	for code := range c.input.borrowed {
		if !c.input.isHeld(xproto.KeyRelease, byte(code)) {
			c.bindKey(code, 0)
		}
	}
}
