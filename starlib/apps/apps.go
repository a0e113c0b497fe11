// Package apps declares the builtins that start and stop apps, and those that work on the desktop itself: windows, raw input
// and the clipboard.
package apps

import (
	"slices"

	"kasmstar/engine"
)

// Builtins declares launch, attach, use and an app's methods.
func Builtins() []engine.Builtin {
	return slices.Concat(launchBuiltins(), appBuiltins())
}

// DesktopBuiltins declares xtest.* and desktop.*.
func DesktopBuiltins() []engine.Builtin {
	return slices.Concat(xtestBuiltins(), windowBuiltins())
}
