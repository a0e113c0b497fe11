package script

import (
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"kasmstar/report/redact"
)

// WrittenSecrets returns the credentials that the file and its libraries spell out in arguments, such as a cookie's value.
// The record has a copy of the file.
func (f *File) WrittenSecrets() []redact.Learned {
	found := redact.New()
	for _, file := range f.WithLibraries() {
		syntax.Walk(file.Syntax, func(node syntax.Node) bool {
			if call, ok := node.(*syntax.CallExpr); ok {
				file.addWrittenSecrets(call, found)
			}
			return true
		})
	}
	return found.Learned()
}

func (f *File) addWrittenSecrets(call *syntax.CallExpr, found *redact.Redactor) {
	builtin := f.builtinCalled(call)
	if builtin == nil {
		return
	}
	const maxDepth = 4
	for _, p := range builtin.Params {
		if p.AddSecrets == nil {
			continue
		}
		if given := argumentFor(call, builtin, p.Name); given != nil {
			if value := f.writtenPart(given, maxDepth); value != nil && p.Type.Check(value) == nil {
				p.AddSecrets(value, found)
			}
		}
	}
}

// writtenPart returns an expression's value without the items that only a run can work out, or nil if it is one of those.
func (f *File) writtenPart(expr syntax.Expr, depth int) starlark.Value {
	file, node := f.origin(expr)
	if depth == 0 {
		return nil
	}
	switch e := node.(type) {
	case *syntax.ListExpr:
		var items []starlark.Value
		for _, item := range e.List {
			if value := file.writtenPart(item, depth-1); value != nil {
				items = append(items, value)
			}
		}
		return starlark.NewList(items)
	case *syntax.DictExpr:
		dict := new(starlark.Dict)
		for _, item := range e.List {
			entry := item.(*syntax.DictEntry)
			if key, value := file.constant(entry.Key), file.writtenPart(entry.Value, depth-1); key != nil && value != nil {
				_ = dict.SetKey(key, value) // the run reports a key that cannot be one
			}
		}
		return dict
	case syntax.Expr:
		return file.literal(e)
	}
	return nil
}
