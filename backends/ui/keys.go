package ui

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"kasmstar/backends/fault"
)

// Key is one character, or the name that web pages know a key by ("Enter", "F5").
type Key string

// The modifier keys.
const (
	Control Key = "Control"
	Shift   Key = "Shift"
	Alt     Key = "Alt"
	Meta    Key = "Meta" // Super, or the Windows key
)

// Chord is a key pressed while some modifiers are held.
type Chord struct {
	Modifiers []Key
	Key       Key
}

// keysByName maps each accepted spelling, in lower case and without
// underscores, to its key.
var keysByName = func() map[string]Key {
	names := map[string]Key{
		"ctrl": Control, "super": Meta, "win": Meta, "cmd": Meta, "altgr": "AltGraph",
		"return": "Enter", "esc": "Escape", "del": "Delete", "ins": "Insert", "menu": "ContextMenu",
		"left": "ArrowLeft", "right": "ArrowRight", "up": "ArrowUp", "down": "ArrowDown",
		"pgup": "PageUp", "pgdn": "PageDown", "print": "PrintScreen",
		"space": " ", "plus": "+", "minus": "-", "equal": "=", "comma": ",", "period": ".", "slash": "/",
		"backslash": `\`, "semicolon": ";", "apostrophe": "'", "grave": "`", "asterisk": "*",
		"bracketleft": "[", "bracketright": "]",
	}
	for _, key := range NamedKeys() {
		names[strings.ToLower(string(key))] = key
	}
	return names
}()

// NamedKeys lists every key that is not a character.
func NamedKeys() []Key {
	keys := []Key{
		Control, Shift, Alt, Meta, "AltGraph", "Enter", "Tab", "Escape", "Backspace", "Delete", "Insert",
		"Home", "End", "PageUp", "PageDown", "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown",
		"CapsLock", "NumLock", "ScrollLock", "Pause", "PrintScreen", "ContextMenu",
	}
	for n := 1; n <= 24; n++ {
		keys = append(keys, Key("F"+strconv.Itoa(n)))
	}
	return keys
}

// ControlKey returns the key that types a control character, if one does.
func ControlKey(r rune) (Key, bool) {
	key, ok := keysByControlCharacter[r]
	return key, ok
}

var keysByControlCharacter = map[rune]Key{'\n': "Enter", '\r': "Enter", '\t': "Tab", '\b': "Backspace", '\x1b': "Escape"}

// Rune returns the key's character, and whether the key is a single character.
func (k Key) Rune() (rune, bool) {
	r, size := utf8.DecodeRuneInString(string(k))
	return r, size > 0 && size == len(k) && r != utf8.RuneError
}

// IsModifier reports whether the key can be held in a chord.
func (k Key) IsModifier() bool { return k == Control || k == Shift || k == Alt || k == Meta }

// ParseKey reads one character, or a key's name in any case.
func ParseKey(name string) (Key, error) {
	if r, ok := Key(name).Rune(); ok && !unicode.IsControl(r) {
		return Key(name), nil
	}
	if key, ok := keysByName[strings.ToLower(strings.ReplaceAll(name, "_", ""))]; ok {
		return key, nil
	}
	return "", fmt.Errorf("unknown key %q%s", name, fault.DidYouMean(name, slices.Sorted(maps.Keys(keysByName))))
}

// ParseModifier reads the name of a key that can be held.
func ParseModifier(name string) (Key, error) {
	key, err := ParseKey(name)
	if err == nil && !key.IsModifier() {
		err = fmt.Errorf("%q is not a modifier: use ctrl, shift, alt or super", name)
	}
	return key, err
}

// ParseChord reads keys joined by plus signs, such as "ctrl+shift+s" or "ctrl++".
// With a modifier, a letter names its key in either case: "Ctrl+S" holds no Shift.
func ParseChord(text string) (Chord, error) {
	var chord Chord
	for {
		name, rest, joined := strings.Cut(text, "+")
		if !joined || text == "+" {
			break
		}
		modifier, err := ParseModifier(strings.TrimSpace(name))
		if err != nil {
			return Chord{}, err
		}
		if !slices.Contains(chord.Modifiers, modifier) {
			chord.Modifiers = append(chord.Modifiers, modifier)
		}
		text = strings.TrimSpace(rest)
	}
	key, err := ParseKey(text)
	if r, ok := key.Rune(); ok && len(chord.Modifiers) > 0 {
		key = Key(unicode.ToLower(r))
	}
	chord.Key = key
	return chord, err
}
