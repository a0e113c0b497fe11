package script

import (
	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
)

// stdShown is the function with which @std drops a string's invisible characters before it compares it. It returns any other
// value as it is. Like stdWarn, it is not in the reference.
const stdShown = "_shown"

func withoutInvisible(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var value starlark.Value
	err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &value)
	if text, ok := value.(starlark.String); ok {
		value = starlark.String(ui.WithoutInvisible(string(text)))
	}
	return value, err
}
