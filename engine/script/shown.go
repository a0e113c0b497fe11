package script

import (
	"strings"
	"unicode"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
)

// stdShown is the function with which @std drops a string's invisible characters, and makes each kind of space a plain one,
// before it compares it. It returns any other value as it is. Like stdWarn, it is not in the reference.
const stdShown = "_shown"

func withoutInvisible(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var value starlark.Value
	err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &value)
	if text, ok := value.(starlark.String); ok {
		value = starlark.String(strings.Map(plainSpace, ui.WithoutInvisible(string(text))))
	}
	return value, err
}

func plainSpace(r rune) rune {
	if unicode.Is(unicode.Zs, r) {
		return ' '
	}
	return r
}
