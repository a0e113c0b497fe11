// Package inject holds the script that finds and prepares elements inside a
// page, and turns locators into the data that it evaluates.
package inject

import _ "embed" // for go:embed

// script is the bundle of js/main.js. Run make generate after changing its sources.
//
//go:embed generated/script.js
var script string

// Names that the script and the runner agree on.
const (
	World   = "kasmstar"     // the isolated world that it runs in
	Binding = "kasmstarTell" // the function through which it sends messages
)

// Script returns the script as one expression, which does nothing when it is
// evaluated in the same world again.
func Script() string { return script }
