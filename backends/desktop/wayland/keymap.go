package wayland

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"kasmstar/backends/desktop/input"
	"kasmstar/backends/ui"
)

// stroke is a key, by its evdev code, with or without Shift.
type stroke struct {
	code    uint32
	shifted bool
}

// The evdev codes of the keys that change a modifier.
const (
	keyControl  = 29
	keyShift    = 42
	keyAlt      = 56
	keyCapsLock = 58
	keyNumLock  = 69
	keyAltGraph = 84
	keyMeta     = 125
)

// modifierMasks and lockMasks give the XKB modifier that each of those keys sets while it is down, or toggles.
var (
	modifierMasks = map[uint32]uint32{keyShift: 1, keyControl: 1 << 2, keyAlt: 1 << 3, keyMeta: 1 << 6, keyAltGraph: 1 << 7}
	lockMasks     = map[uint32]uint32{keyCapsLock: 1 << 1, keyNumLock: 1 << 4}
)

// usLayout gives the strokes of the US layout. Apps that go by a key's position, as browsers do, need the real ones.
var usLayout = sync.OnceValue(func() map[input.Keysym]stroke {
	strokes := map[input.Keysym]stroke{}
	for first, levels := range map[uint32][2]string{
		2: {"1234567890-=", "!@#$%^&*()_+"}, 16: {"qwertyuiop[]", "QWERTYUIOP{}"}, 30: {"asdfghjkl;'`", `ASDFGHJKL:"~`},
		43: {`\zxcvbnm,./`, "|ZXCVBNM<>?"}, 57: {" ", ""},
	} {
		for level, row := range levels {
			for i, r := range row {
				strokes[input.KeysymOfRune(r)] = stroke{first + uint32(i), level == 1}
			}
		}
	}
	named := map[ui.Key]uint32{
		ui.Shift: keyShift, ui.Control: keyControl, ui.Alt: keyAlt, ui.Meta: keyMeta, "AltGraph": keyAltGraph,
		"CapsLock": keyCapsLock, "NumLock": keyNumLock, "Escape": 1, "Backspace": 14, "Tab": 15, "Enter": 28, "ScrollLock": 70,
		"F11": 87, "F12": 88, "PrintScreen": 99, "Home": 102, "ArrowUp": 103, "PageUp": 104, "ArrowLeft": 105, "ArrowRight": 106,
		"End": 107, "ArrowDown": 108, "PageDown": 109, "Insert": 110, "Delete": 111, "Pause": 119, "ContextMenu": 127,
	}
	for n := range 10 {
		named[ui.Key("F"+strconv.Itoa(n+1))] = 59 + uint32(n)
	}
	for key, code := range named {
		strokes[input.KeysymOfKey(key)] = stroke{code: code}
	}
	return strokes
})

type spareKey struct {
	name string
	code uint32
}

// spareKeys are bound to the keysyms that the layout lacks. Each is a real key, since Chromium ignores a code that it does not
// know, and within the range of X11.
var spareKeys = []spareKey{
	{"FK13", 183}, {"FK14", 184}, {"FK15", 185}, {"FK16", 186}, {"FK17", 187}, {"FK18", 188}, {"FK19", 189}, {"FK20", 190},
	{"FK21", 191}, {"FK22", 192}, {"FK23", 193}, {"FK24", 194}, {"LSGT", 86}, {"AB11", 89}, {"KATA", 90}, {"HIRA", 91},
	{"HENK", 92}, {"HKTG", 93}, {"MUHE", 94}, {"HNGL", 122}, {"HJCV", 123}, {"AE13", 124}, {"STOP", 128}, {"AGAI", 129},
	{"UNDO", 131}, {"FRNT", 132}, {"COPY", 133}, {"OPEN", 134}, {"PAST", 135}, {"FIND", 136}, {"CUT", 137}, {"HELP", 138},
}

// keymapText returns the US layout as an XKB keymap, in which each spare key has the keysym at its index.
func keymapText(borrowed []input.Keysym) string {
	var keys strings.Builder
	for i, sym := range borrowed {
		if sym != 0 {
			fmt.Fprintf(&keys, `replace key <%s> { type = "ONE_LEVEL", [ 0x%08x ] };`+"\n", spareKeys[i].name, uint32(sym))
		}
	}
	// GTK 3 finds no shortcut on the last key that has a keysym, so a spare key must not be that.
	return `xkb_keymap {
xkb_keycodes { include "evdev" };
xkb_types { include "complete" };
xkb_compat { include "complete" };
xkb_symbols { include "pc+us"
` + keys.String() + `key <I255> { [ VoidSymbol ] };
};
};
` + "\x00"
}
