// Package starlib is the scenario language: each builtin declared once, and the
// values that scripts hold.
package starlib

import (
	"slices"

	"kasmstar/engine"
	"kasmstar/starlib/pixels"
)

// Library returns the whole language. Its builtins are in the order of the reference.
func Library() engine.Library {
	return engine.Library{
		Sight:  pixels.Locator{},
		Screen: bareScreen,
		Builtins: slices.Concat(
			launchBuiltins(),
			appBuiltins(),
			locatorBuiltins(),
			pointerBuiltins(),
			formBuiltins(),
			askBuiltins(),
			assertBuiltins(),
			suiteBuiltins(),
			flowBuiltins(),
			recordBuiltins(),
			inputBuiltins(),
			atspiBuiltins(),
			xtestBuiltins(),
			desktopBuiltins(),
			visionBuiltins(),
			agentBuiltins(),
			browseBuiltins(),
			pageBuiltins(),
			outsideBuiltins(),
			clipboardBuiltins(),
			humanBuiltins(),
		),
	}
}
