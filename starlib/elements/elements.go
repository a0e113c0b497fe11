// Package elements declares the builtins that find elements, act on them, read them
// and assert on them. They work alike on every kind of app.
package elements

import (
	"slices"

	"kasmstar/engine"
)

// Builtins declares all of them but atspi.*.
func Builtins() []engine.Builtin {
	return slices.Concat(locatorBuiltins(), pointerBuiltins(), formBuiltins(), readBuiltins(), assertBuiltins())
}
