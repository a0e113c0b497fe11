// Package elements declares the builtins that find elements, act on them, read them and assert on them. Apart from atspi.*,
// they work the same way on every kind of app.
package elements

import (
	"slices"

	"kasmstar/engine"
	"kasmstar/starlib/kit"
)

// Builtins declares the package's builtins, except atspi.*.
func Builtins() []engine.Builtin {
	return slices.Concat(
		locatorBuiltins(), pointerBuiltins(), formBuiltins(), kit.Group("Keys and forms", holdKeyBuiltin(), focusBuiltin()),
		readBuiltins(), assertBuiltins(), otherThanBuiltins(),
	)
}
