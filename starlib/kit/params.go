package kit

import (
	"context"
	"time"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/config"
	"kasmstar/engine/decl"
)

func Required(name string, of decl.Type, doc string) decl.Param {
	return decl.Param{Name: name, Type: of, Doc: doc}
}

// Optional is a parameter that may be passed by position.
func Optional(name string, of decl.Type, otherwise starlark.Value, doc string) decl.Param {
	return decl.Param{Name: name, Type: of, Default: otherwise, Doc: doc}
}

func Keyword(name string, of decl.Type, otherwise starlark.Value, doc string) decl.Param {
	return decl.Param{Name: name, Type: of, Default: otherwise, Doc: doc, Passing: decl.Keyword}
}

func Rest(name string, of decl.Type, doc string) decl.Param {
	return decl.Param{Name: name, Type: of, Doc: doc, Passing: decl.Rest}
}

func TargetParam(doc string) decl.Param { return Required("target", engine.TargetType, doc) }

// Define joins a signature and its code.
func Define(signature decl.Signature, run func(*engine.Call) (starlark.Value, error)) engine.Builtin {
	return engine.Builtin{Signature: signature, Run: run}
}

// Group puts builtins under a heading of the reference.
func Group(heading string, builtins ...engine.Builtin) []engine.Builtin {
	for i := range builtins {
		builtins[i].Group = heading
	}
	return builtins
}

// OptionalKeyword is a keyword that may be left out.
func OptionalKeyword(name string, of decl.Type, doc string) decl.Param {
	return Keyword(name, of, starlark.None, doc)
}

// CallContext returns a context that lasts for the call's time, and no less than a hang takes.
func CallContext(c *engine.Call) (context.Context, context.CancelFunc) {
	return context.WithTimeout(c.Context(), max(c.Timeout(), c.Env().Config().Timing.Hang))
}

var PlayerParam = OptionalKeyword("player", NonBlankString, "A participant, who gets a desktop or a browser context that nobody else shares.")

func LaunchTimeout(timing config.Timing) time.Duration { return timing.Launch }

func OptionalPattern(c *engine.Call, name string) *ui.Pattern {
	if !c.Has(name) {
		return nil
	}
	return new(c.Pattern(name))
}
