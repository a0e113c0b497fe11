// Package web declares browse and the builtins that need a browser.
package web

import (
	"slices"

	"kasmstar/engine"
)

// Builtins declares browse, web.* and cdp.*.
func Builtins() []engine.Builtin {
	return slices.Concat(browseBuiltins(), pageBuiltins(), devToolsBuiltins())
}
