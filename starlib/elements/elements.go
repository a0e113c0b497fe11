// Package elements declares the builtins that find elements, act on them, read them and assert on them. Apart from atspi.*,
// they work the same way on every kind of app.
package elements

import (
	"slices"

	"kasmstar/engine"
)

// Builtins declares the package's builtins, except atspi.*.
func Builtins() []engine.Builtin {
	return slices.Concat(locatorBuiltins(), pointerBuiltins(), formBuiltins(), readBuiltins(), assertBuiltins(), otherThanBuiltins())
}
