package decl

import "go.starlark.net/starlark"

// Language is every name that a scenario may use without loading it, apart from
// Starlark's own.
type Language struct {
	Signatures []Signature
	// Values holds the predeclared values that have no signature here, such as
	// the json module. A module among them lists its own members.
	Values starlark.StringDict
}
