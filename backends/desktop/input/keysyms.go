package input

import (
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

// Keysym is an X keysym: the character or function of a key.
type Keysym uint32

const (
	unicodeKeysyms Keysym = 0x01000000
	keysymF1       Keysym = 0xffbe
)

// NamedKeysyms gives the keysym of each key that is not a character.
var NamedKeysyms = sync.OnceValue(func() map[ui.Key]Keysym {
	named := map[ui.Key]Keysym{
		ui.Shift: 0xffe1, ui.Control: 0xffe3, ui.Alt: 0xffe9, ui.Meta: 0xffeb, "AltGraph": 0xfe03,
		"Backspace": 0xff08, "Tab": 0xff09, "Enter": 0xff0d, "Pause": 0xff13, "ScrollLock": 0xff14, "Escape": 0xff1b,
		"Home": 0xff50, "ArrowLeft": 0xff51, "ArrowUp": 0xff52, "ArrowRight": 0xff53, "ArrowDown": 0xff54,
		"PageUp": 0xff55, "PageDown": 0xff56, "End": 0xff57, "PrintScreen": 0xff61, "Insert": 0xff63,
		"ContextMenu": 0xff67, "NumLock": 0xff7f, "CapsLock": 0xffe5, "Delete": 0xffff,
	}
	for n := range 24 {
		named[ui.Key("F"+strconv.Itoa(n+1))] = keysymF1 + Keysym(n)
	}
	return named
})

var legacyRunes = sync.OnceValue(func() map[Keysym]rune {
	runes := map[Keysym]rune{}
	for _, block := range legacyKeysyms {
		for i, r := range []rune(block.run) {
			if r != ' ' {
				runes[block.first+Keysym(i)] = r
			}
		}
	}
	return runes
})

// KeysymOfRune returns the keysym that types a character, or 0 for a control character that no key has.
func KeysymOfRune(r rune) Keysym {
	switch {
	case unicode.IsControl(r):
		key, _ := ui.ControlKey(r)
		return NamedKeysyms()[key]
	case r <= unicode.MaxLatin1:
		return Keysym(r)
	}
	return unicodeKeysyms + Keysym(r)
}

// KeysymOfKey returns a key's keysym, or 0.
func KeysymOfKey(key ui.Key) Keysym {
	if r, ok := key.Rune(); ok {
		return KeysymOfRune(r)
	}
	return NamedKeysyms()[key]
}

// Character returns what a keysym types, or 0.
func (k Keysym) Character() rune {
	switch {
	case k <= unicode.MaxLatin1:
		return rune(k)
	case k > unicodeKeysyms && k <= unicodeKeysyms+unicode.MaxRune:
		return rune(k - unicodeKeysyms)
	}
	return legacyRunes()[k]
}

// Canonical returns one representative for all the keysyms that type the same character.
func (k Keysym) Canonical() Keysym {
	if r := k.Character(); r != 0 && !unicode.IsControl(r) {
		return KeysymOfRune(r)
	}
	return k
}

// KeysymsOfText returns the keysyms that type a text.
func KeysymsOfText(text string) ([]Keysym, error) {
	if !utf8.ValidString(text) {
		return nil, fault.New(fault.Scenario, "the text to type is not valid UTF-8")
	}
	var syms []Keysym
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		sym := KeysymOfRune(r)
		if sym == 0 {
			return nil, fault.New(fault.Scenario, "no key types the control character %U: use press_key", r)
		}
		syms = append(syms, sym)
	}
	return syms, nil
}
