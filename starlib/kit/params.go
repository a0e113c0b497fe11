package kit

import (
	"go.starlark.net/starlark"

	"kasmstar/engine"
	"kasmstar/engine/decl"
)

// Required declares a parameter that has no default.
func Required(name string, typ decl.Type, doc string) decl.Param {
	return decl.Param{Name: name, Type: typ, Doc: doc}
}

// Optional declares a parameter that has a default, and may be passed by position or by keyword.
func Optional(name string, typ decl.Type, defaultValue starlark.Value, doc string) decl.Param {
	return decl.Param{Name: name, Type: typ, Default: defaultValue, Doc: doc}
}

// Keyword declares a keyword-only parameter that has a default.
func Keyword(name string, typ decl.Type, defaultValue starlark.Value, doc string) decl.Param {
	return decl.Param{Name: name, Type: typ, Default: defaultValue, Doc: doc, Passing: decl.Keyword}
}

// OptionalKeyword declares a keyword-only parameter whose default is None.
func OptionalKeyword(name string, typ decl.Type, doc string) decl.Param {
	return Keyword(name, typ, starlark.None, doc)
}

// Rest declares a parameter that collects the remaining positional arguments.
func Rest(name string, typ decl.Type, doc string) decl.Param {
	return decl.Param{Name: name, Type: typ, Doc: doc, Passing: decl.Rest}
}

// TargetParam declares the required parameter "target".
func TargetParam(doc string) decl.Param { return Required("target", engine.TargetType, doc) }

// PlayerParam is the player= of the builtins that start or attach to an app.
var PlayerParam = OptionalKeyword("player", NonBlankString,
	"The name of a user in a multi-user test. Each player gets a separate desktop or browser context.")
