package starlib

import (
	"go.starlark.net/starlark"

	"kasmstar/engine"
	"kasmstar/engine/decl"
)

func required(name string, of decl.Type, doc string) decl.Param {
	return decl.Param{Name: name, Type: of, Doc: doc}
}

// optional is a parameter that may be passed by position.
func optional(name string, of decl.Type, otherwise starlark.Value, doc string) decl.Param {
	return decl.Param{Name: name, Type: of, Default: otherwise, Doc: doc}
}

func keyword(name string, of decl.Type, otherwise starlark.Value, doc string) decl.Param {
	return decl.Param{Name: name, Type: of, Default: otherwise, Doc: doc, Passing: decl.Keyword}
}

func rest(name string, of decl.Type, doc string) decl.Param {
	return decl.Param{Name: name, Type: of, Doc: doc, Passing: decl.Rest}
}

func targetParam(doc string) decl.Param { return required("target", engine.TargetType, doc) }

// define joins a signature and its code.
func define(signature decl.Signature, run func(*engine.Call) (starlark.Value, error)) engine.Builtin {
	return engine.Builtin{Signature: signature, Run: run}
}

// group puts builtins under a heading of the reference.
func group(heading string, builtins ...engine.Builtin) []engine.Builtin {
	for i := range builtins {
		builtins[i].Group = heading
	}
	return builtins
}

// clause is a keyword that may be left out.
func clause(name string, of decl.Type, doc string) decl.Param {
	return keyword(name, of, starlark.None, doc)
}
