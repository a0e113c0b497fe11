package x11

import (
	"strconv"
	"sync"
	"unicode"

	"kasmstar/backends/ui"
)

// keysym is an X keysym: the character or function of a key.
type keysym uint32

const (
	unicodeKeysyms keysym = 0x01000000
	keysymF1       keysym = 0xffbe
)

// namedKeysyms gives the keysym of each key that is not a character.
var namedKeysyms = sync.OnceValue(func() map[ui.Key]keysym {
	named := map[ui.Key]keysym{
		ui.Shift: 0xffe1, ui.Control: 0xffe3, ui.Alt: 0xffe9, ui.Meta: 0xffeb, "AltGraph": 0xfe03,
		"Backspace": 0xff08, "Tab": 0xff09, "Enter": 0xff0d, "Pause": 0xff13, "ScrollLock": 0xff14, "Escape": 0xff1b,
		"Home": 0xff50, "ArrowLeft": 0xff51, "ArrowUp": 0xff52, "ArrowRight": 0xff53, "ArrowDown": 0xff54,
		"PageUp": 0xff55, "PageDown": 0xff56, "End": 0xff57, "PrintScreen": 0xff61, "Insert": 0xff63,
		"ContextMenu": 0xff67, "NumLock": 0xff7f, "CapsLock": 0xffe5, "Delete": 0xffff,
	}
	for n := range 24 {
		named[ui.Key("F"+strconv.Itoa(n+1))] = keysymF1 + keysym(n)
	}
	return named
})

var legacyRunes = sync.OnceValue(func() map[keysym]rune {
	runes := map[keysym]rune{}
	for _, block := range legacyKeysyms {
		for i, r := range []rune(block.run) {
			if r != ' ' {
				runes[block.first+keysym(i)] = r
			}
		}
	}
	return runes
})

// keysymOfRune returns the keysym that types a character, or 0 for a control character that no key has.
func keysymOfRune(r rune) keysym {
	switch {
	case unicode.IsControl(r):
		key, _ := ui.ControlKey(r)
		return namedKeysyms()[key]
	case r <= unicode.MaxLatin1:
		return keysym(r)
	}
	return unicodeKeysyms + keysym(r)
}

// keysymOfKey returns a key's keysym, or 0.
func keysymOfKey(key ui.Key) keysym {
	if r, ok := key.Rune(); ok {
		return keysymOfRune(r)
	}
	return namedKeysyms()[key]
}

// character returns what a keysym types, or 0.
func (k keysym) character() rune {
	switch {
	case k <= unicode.MaxLatin1:
		return rune(k)
	case k > unicodeKeysyms && k <= unicodeKeysyms+unicode.MaxRune:
		return rune(k - unicodeKeysyms)
	}
	return legacyRunes()[k]
}

// canonical returns one representative for all the keysyms that type the same character.
func (k keysym) canonical() keysym {
	if r := k.character(); r != 0 && !unicode.IsControl(r) {
		return keysymOfRune(r)
	}
	return k
}
