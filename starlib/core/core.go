// Package core declares the builtins that need no app: suite structure, steps, notes in the record, inputs, and questions to
// a person.
package core

import (
	"slices"

	"kasmstar/engine"
)

// Builtins declares the package's builtins, except human.*.
func Builtins() []engine.Builtin {
	return slices.Concat(suiteBuiltins(), flowBuiltins(), recordBuiltins(), inputBuiltins())
}
