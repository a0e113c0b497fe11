// Package inject holds the script that finds and prepares elements inside a
// page, and turns locators into the data that it evaluates.
package inject

import (
	"embed"
	"path"
	"strings"
	"sync"
)

//go:embed js/*.js third_party/*/*.mjs
var sources embed.FS

// Names that the script and the runner agree on.
const (
	World   = "kasmstar"     // the isolated world that it runs in
	Binding = "kasmstarTell" // the function through which it sends messages
)

const library = "third_party/dom-accessibility-api/"

// Script returns the script as one expression, which does nothing when it is
// evaluated in the same world again.
var Script = sync.OnceValue(func() string {
	var script strings.Builder
	script.WriteString("void (Object.hasOwn(globalThis, 'kasmstar') || (() => { 'use strict';\n")
	script.WriteString("const { computeTextAlternative, computeAccessibleDescription } = (() => {\n")
	script.WriteString("const ArrayFrom = Array.from, SetLike = Set;\n")
	link(&script, library+"accessible-description.mjs", map[string]bool{})
	script.WriteString("return { computeTextAlternative, computeAccessibleDescription }; })();\n{\n")
	link(&script, "js/main.js", map[string]bool{})
	script.WriteString("}})())")
	return script.String()
})

// link writes modules into one scope, each after those of its folder that it
// imports. That spares the project a build step, and asks only that top-level
// names be unique and that each import take one line.
func link(script *strings.Builder, name string, linked map[string]bool) {
	source, err := sources.ReadFile(name)
	if err != nil || linked[name] {
		return // the library's polyfills are not embedded
	}
	linked[name] = true
	var body strings.Builder
	for line := range strings.Lines(string(source)) {
		switch {
		case strings.HasPrefix(line, "import "):
			if _, sibling, ok := strings.Cut(line, ` from "./`); ok {
				link(script, path.Join(path.Dir(name), strings.TrimRight(sibling, "\";\n")), linked)
			}
		case !strings.HasPrefix(line, "export {") && !strings.HasPrefix(line, "//#"):
			body.WriteString(strings.TrimPrefix(strings.TrimPrefix(line, "export "), "default "))
		}
	}
	script.WriteString(body.String() + "\n")
}
