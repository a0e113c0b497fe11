package inject

import (
	_ "embed" // for go:embed
	"fmt"
)

// optionsScript is the bundle of js/options.js. It does nothing in a document that already has it.
//
//go:embed generated/options.js
var optionsScript string

// OptionsScript returns a script that sets a document's default locale and its devicePixelRatio. A zero leaves the browser's.
// It must run in the page's own world.
func OptionsScript(languageTag string, pixelRatio float64) string {
	return fmt.Sprintf(`%s;Object.assign(globalThis[Symbol.for("kasmstar.options")], {locale: %q, pixelRatio: %g})`,
		optionsScript, languageTag, pixelRatio)
}
