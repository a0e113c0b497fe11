// Package core declares the builtins that need no app: a suite's structure, steps,
// notes in the record, inputs, and questions to a person.
package core

import (
	"slices"

	"kasmstar/engine"
)

// Builtins declares all of them but human.*.
func Builtins() []engine.Builtin {
	return slices.Concat(suiteBuiltins(), flowBuiltins(), recordBuiltins(), inputBuiltins())
}
