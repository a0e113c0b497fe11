// Package starlib is the scenario language: each builtin declared once, and the
// values that scripts hold.
package starlib

import (
	"slices"

	"kasmstar/engine"
	"kasmstar/starlib/agent"
	"kasmstar/starlib/apps"
	"kasmstar/starlib/core"
	"kasmstar/starlib/elements"
	"kasmstar/starlib/host"
	"kasmstar/starlib/pixels"
	"kasmstar/starlib/resources"
	"kasmstar/starlib/vision"
	"kasmstar/starlib/web"
)

// Library returns the whole language. Its builtins are in the order of the reference.
func Library() engine.Library {
	return engine.Library{
		Sight:  pixels.Locator{},
		Screen: resources.Screen,
		Builtins: slices.Concat(
			apps.Builtins(),
			elements.Builtins(),
			core.Builtins(),
			elements.ATSPIBuiltins(),
			apps.DesktopBuiltins(),
			vision.Builtins(),
			agent.Builtins(),
			web.Builtins(),
			host.Builtins(),
			apps.ClipboardBuiltins(),
			core.HumanBuiltins(),
		),
	}
}
