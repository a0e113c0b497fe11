package x11

import (
	"errors"
	"fmt"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"kasmstar/backends/desktop/input"
)

// xgb does not support XKB, and the core protocol hides groups and key types. These are the
// four XKB requests in use. Appendix D of the XKB protocol gives their layout.
const (
	xkbUseExtension   = 0
	xkbGetState       = 4
	xkbLatchLockState = 5
	xkbGetMap         = 8
)

// xkbRequest sends an XKB request about the core keyboard. fields follow the device ID.
func (c *Conn) xkbRequest(opcode byte, hasReply bool, fields ...byte) *xgb.Cookie {
	const coreKeyboard = 0x100
	request := append([]byte{c.extensions[extXKB].MajorOpcode, opcode, 0, 0, 0, 0}, fields...)
	xgb.Put16(request[2:], uint16(len(request)/4))
	xgb.Put16(request[4:], coreKeyboard)
	if opcode == xkbUseExtension {
		xgb.Put16(request[4:], 1) // the version, in the device's place
	}
	cookie := c.x.NewCookie(hasReply, hasReply)
	c.x.NewRequest(request, cookie)
	return cookie
}

func (c *Conn) useXKB() error {
	reply, err := c.xkbRequest(xkbUseExtension, true, 0, 0).Reply()
	if err == nil && reply[1] == 0 {
		err = fmt.Errorf("the X server on %s does not support XKB 1.0", c.display.Name)
	}
	return err
}

// keyboardState is the locked modifiers, such as Caps Lock, and the layout in use.
type keyboardState struct{ locks, group byte }

func (c *Conn) keyboardState() (keyboardState, error) {
	reply, err := c.xkbRequest(xkbGetState, true, 0, 0).Reply()
	if err != nil {
		return keyboardState{}, err
	}
	return keyboardState{locks: reply[11], group: reply[12]}, nil
}

// setLocks sets the locked modifiers in the mask which to their values in locks.
func (c *Conn) setLocks(which, locks byte) {
	c.xkbRequest(xkbLatchLockState, false, which, locks&which, 0, 0, 0, 0, 0, 0, 0, 0)
}

// keymap maps each key to its keysyms, for every group and modifier state.
type keymap struct {
	types []keyType
	keys  [256]mappedKey
	// first and last bound the keycodes that the server has.
	first, last int
}

// keyType chooses a shift level from the modifiers in its mask.
type keyType struct {
	mask   byte
	levels map[byte]int
}

type mappedKey struct {
	types     [4]byte
	groupInfo byte
	width     int
	syms      []input.Keysym
}

func (c *Conn) readKeymap() (*keymap, error) {
	const typesAndSyms = 3
	reply, err := c.xkbRequest(xkbGetMap, true, append([]byte{typesAndSyms}, make([]byte, 21)...)...).Reply()
	if err != nil {
		return nil, err
	}
	return parseKeymap(reply)
}

func parseKeymap(reply []byte) (*keymap, error) {
	short := false
	take := func(n int) []byte {
		if short = short || len(reply) < n; short {
			return make([]byte, n)
		}
		taken := reply[:n]
		reply = reply[n:]
		return taken
	}
	head := take(40)
	m := &keymap{first: int(head[17]), last: min(int(head[17])+int(head[20]), 256) - 1}
	for range head[15] {
		fields := take(8)
		t := keyType{mask: fields[0], levels: map[byte]int{}}
		for range fields[5] {
			entry := take(8)
			if _, seen := t.levels[entry[1]]; entry[0] != 0 && !seen {
				t.levels[entry[1]] = int(entry[2])
			}
		}
		if preserves := fields[6] != 0; preserves {
			take(4 * int(fields[5]))
		}
		m.types = append(m.types, t)
	}
	for code := m.first; code <= m.last && !short; code++ {
		fields := take(8)
		key := mappedKey{types: [4]byte(fields), groupInfo: fields[4], width: int(fields[5])}
		for range xgb.Get16(fields[6:]) {
			key.syms = append(key.syms, input.Keysym(xgb.Get32(take(4))))
		}
		m.keys[code] = key
	}
	if short {
		return nil, errors.New("the X server sent a keymap that is cut short")
	}
	return m, nil
}

// lookup returns a key's keysym, and the mask of the modifiers that were used to choose it.
func (m *keymap) lookup(code xproto.Keycode, group, modifiers byte) (sym input.Keysym, usedMask byte) {
	const clamp, redirect = 0x40, 0x80
	key := m.keys[code]
	groups := min(key.groupInfo&0x0f, byte(len(key.types)))
	switch {
	case groups == 0:
		return 0, 0
	case group < groups:
	case key.groupInfo&redirect != 0:
		if group = key.groupInfo >> 4 & 3; group >= groups {
			group = 0
		}
	case key.groupInfo&clamp != 0:
		group = groups - 1
	default:
		group %= groups
	}
	if int(key.types[group]) >= len(m.types) {
		return 0, 0
	}
	t := m.types[key.types[group]]
	if i := int(group)*key.width + t.levels[modifiers&t.mask]; i < len(key.syms) {
		return key.syms[i].Canonical(), t.mask
	}
	return 0, t.mask
}
