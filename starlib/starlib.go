// Package starlib assembles the scenario language. Its subpackages declare the builtins and the values that scripts hold.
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

// Library returns every builtin, in the order in which the reference lists them.
func Library() engine.Library {
	return engine.Library{
		PixelLocator: pixels.Finder{},
		Screen:       resources.Screen,
		Builtins: slices.Concat(
			apps.Builtins(),
			elements.Builtins(),
			core.Builtins(),
			elements.ATSPIBuiltins(),
			apps.DesktopBuiltins(),
			vision.Builtins(),
			agent.Builtins(),
			web.Builtins(),
			neverLeftOut(host.Builtins()),
			apps.ClipboardBuiltins(),
			core.HumanBuiltins(),
		),
	}
}

// neverLeftOut marks builtins that prepare or inspect the machine, and send nothing to an app.
func neverLeftOut(builtins []engine.Builtin) []engine.Builtin {
	for i := range builtins {
		builtins[i].NeverLeftOut = true
	}
	return builtins
}
