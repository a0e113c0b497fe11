package engine

import (
	"slices"

	"go.starlark.net/starlark"

	"kasmstar/engine/decl"
)

// formatOwnCall formats the call as its row shows it.
func (c *Call) formatOwnCall(call Invocation) string {
	args, kwargs := slices.Clone(call.Args), slices.Clone(call.Kwargs)
	for i, p := range c.Builtin.Params {
		if p.Shown == nil || !c.Has(p.Name) {
			continue
		}
		shown := p.Shown(c.Value(p.Name))
		if at := slices.IndexFunc(kwargs, func(pair starlark.Tuple) bool { return decl.TextOf(pair[0]) == p.Name }); at >= 0 {
			kwargs[at] = starlark.Tuple{kwargs[at][0], shown}
		} else if p.Passing == decl.Either && i < len(args) {
			args[i] = shown
		}
	}
	return formatCall(c.Builtin.Name, args, kwargs)
}
