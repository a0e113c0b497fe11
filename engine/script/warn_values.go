package script

// This file finds the arguments that are valid and probably not what was meant.

import (
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"kasmstar/engine/decl"
)

// likelyValue returns an argument's constant value, or the default of the input that it reads, or else nil.
func (f *File) likelyValue(arg syntax.Expr) starlark.Value {
	if arg == nil {
		return nil
	}
	file, node := f.origin(arg)
	if call, ok := node.(*syntax.CallExpr); ok && file.builtinCalled(call) != nil {
		if fallback := argumentFor(call, file.builtinCalled(call), "default"); fallback != nil {
			return file.constant(fallback)
		}
	}
	return f.constant(arg)
}

// selectorWarning warns about a name that must be absent and looks like a selector. A name that the file also uses
// elsewhere may well be a real one, which only a run can tell.
func (f *File) selectorWarning(call *syntax.CallExpr, s *decl.Signature) *decl.Warning {
	absent := argumentFor(call, s, "absent")
	if absent == nil || f.literal(absent) != starlark.True || argumentFor(call, s, "target") == nil {
		return nil
	}
	name, ok := stringLiteral(argumentFor(call, s, "target"))
	// On a desktop, a name that starts with a dot is a hidden file's.
	if !ok || strings.HasPrefix(name, ".") || strings.Count(f.Text, name) > 1 {
		return nil
	}
	return decl.SelectorWarning(name)
}
