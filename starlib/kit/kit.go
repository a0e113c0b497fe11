// Package kit holds the helpers that all builtin packages share: constructors for declarations, common parameter types,
// and conversions to Starlark values and to message text.
package kit

import (
	"time"

	"go.starlark.net/starlark"

	"kasmstar/engine"
	"kasmstar/engine/config"
	"kasmstar/engine/decl"
)

// Define makes a builtin from its signature and its implementation.
func Define(signature decl.Signature, run func(*engine.Call) (starlark.Value, error)) engine.Builtin {
	return engine.Builtin{Signature: signature, Run: run}
}

// Group sets the heading under which the reference lists the builtins, and returns them.
func Group(heading string, builtins ...engine.Builtin) []engine.Builtin {
	for i := range builtins {
		builtins[i].Group = heading
	}
	return builtins
}

// LaunchTimeout is the Builtin.Timeout of a builtin that may take as long as a launch.
func LaunchTimeout(timing config.Timing) time.Duration { return timing.Launch }
