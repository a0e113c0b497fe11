package bidi

import (
	"fmt"
	"strings"

	"kasmstar/backends/ui"
)

// namedKeys has the character by which the protocol knows each key that types none.
var namedKeys = func() map[ui.Key]rune {
	keys := map[ui.Key]rune{
		"Backspace": 0xE003, "Tab": 0xE004, "Enter": 0xE006, ui.Shift: 0xE008, ui.Control: 0xE009, ui.Alt: 0xE00A, "Pause": 0xE00B,
		"Escape": 0xE00C, "PageUp": 0xE00E, "PageDown": 0xE00F, "End": 0xE010, "Home": 0xE011, "ArrowLeft": 0xE012, "ArrowUp": 0xE013,
		"ArrowRight": 0xE014, "ArrowDown": 0xE015, "Insert": 0xE016, "Delete": 0xE017, ui.Meta: 0xE03D,
	}
	for n := range 12 {
		keys[ui.Key(fmt.Sprint("F", n+1))] = 0xE031 + rune(n)
	}
	return keys
}()

// keyValue returns a key as the protocol writes it.
func keyValue(key ui.Key) (string, error) {
	if r, isNamed := namedKeys[key]; isNamed {
		return string(r), nil
	}
	const firstNamed, lastNamed = 0xE000, 0xE05D
	if r, isCharacter := key.Rune(); isCharacter && (r < firstNamed || r > lastNamed) {
		return string(key), nil
	}
	return "", cannot("press the key %q, for which WebDriver has no name", key)
}

// needsShift reports whether a US keyboard types a character with Shift. The browser does not report that by itself.
func needsShift(key ui.Key) bool {
	r, isCharacter := key.Rune()
	return isCharacter && (r >= 'A' && r <= 'Z' || strings.ContainsRune(`~!@#$%^&*()_+{}|:"<>?`, r))
}
