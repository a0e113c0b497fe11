package script

import (
	"slices"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"kasmstar/engine/decl"
)

// effects is the set of things that some code may do, by itself or through the functions that it refers to.
type effects uint8

const (
	// asserts is a check that can pass, or an action with expect=.
	asserts effects = 1 << iota
	// fails is a call of a builtin that always fails.
	fails
	// acts is an action that changes an app or a file.
	acts
	// observes is a call that reads from an app or the machine.
	observes
	// mayFail is a call that fails when the app is in the wrong state, though it is no check.
	mayFail
	// callsUnknown is a call of a function that is only known at run time.
	callsUnknown
)

func (e effects) has(some effects) bool { return e&some != 0 }

func (fn Function) effects() effects {
	cache := fn.File.functionEffects
	if known, ok := cache[fn.Function]; ok {
		return known
	}
	cache[fn.Function] = 0 // a recursive call adds nothing
	cache[fn.Function] = fn.File.effectsOf(fn.Body...)
	return cache[fn.Function]
}

func (f *File) effectsOfExpr(expr syntax.Expr) effects { return f.effectsOf(&syntax.ExprStmt{X: expr}) }

func (f *File) effectsOf(statements ...syntax.Stmt) (all effects) {
	walkScope(statements, func(node syntax.Node) {
		switch n := node.(type) {
		case *syntax.CallExpr:
			all |= f.effectsOfCall(n)
		case *syntax.Ident, *syntax.LambdaExpr, *syntax.DotExpr:
			if fn, ok := f.FunctionOf(n.(syntax.Expr)); ok {
				all |= fn.effects()
			}
		}
	})
	return all
}

// plainMethods lists the methods of Starlark's own types.
var plainMethods = slices.Concat(
	starlark.String("").AttrNames(), new(starlark.List).AttrNames(), new(starlark.Dict).AttrNames(), new(Regexp).AttrNames())

func (f *File) effectsOfCall(call *syntax.CallExpr) effects {
	s := f.builtinOf(call.Fn, maxInferenceDepth)
	if s == nil {
		if _, known := f.FunctionOf(call.Fn); known || BuiltinName(call.Fn) != "" || slices.Contains(plainMethods, methodName(call)) {
			return 0
		}
		return callsUnknown
	}
	var all effects
	switch {
	case s.AlwaysFails:
		return fails
	case s.Effect == decl.Checks:
		return asserts
	case s.Effect == decl.Acts && !s.Pollable:
		all = acts | mayFail
	case s.Effect >= decl.Reads && s.MustUse:
		all = observes
	case s.Effect >= decl.Reads:
		all = observes | mayFail
	}
	if s.Effect == decl.Acts && argument(call, -1, "expect") != nil {
		all |= asserts
	}
	return all
}

// failsAlways reports whether one of a block's own statements is a call that always fails.
func (f *File) failsAlways(body []syntax.Stmt) bool {
	return slices.ContainsFunc(body, func(statement syntax.Stmt) bool {
		expr, ok := statement.(*syntax.ExprStmt)
		if !ok {
			return false
		}
		call, ok := expr.X.(*syntax.CallExpr)
		return ok && f.effectsOfCall(call).has(fails)
	})
}

// results returns the expression of each return statement of a function that has one.
func (fn Function) results() (results []syntax.Expr) {
	walkScope(fn.Body, func(node syntax.Node) {
		if statement, ok := node.(*syntax.ReturnStmt); ok && statement.Result != nil {
			results = append(results, unparen(statement.Result))
		}
	})
	return results
}

// returnsLiteral reports whether a function has a return statement with None, True or False.
func (fn Function) returnsLiteral(want starlark.Value) bool {
	return slices.ContainsFunc(fn.results(), func(result syntax.Expr) bool { return BuiltinName(result) == want.String() })
}

// lineAndColumn is a position within one file. Unlike a syntax.Position, it is equal for two parses of that file.
type lineAndColumn struct{ line, column int32 }

func keyOf(pos syntax.Position) lineAndColumn { return lineAndColumn{pos.Line, pos.Col} }

// sourceOf returns the source of a function value. The caller holds the loader's lock.
func (l *Loader) sourceOf(value starlark.Value) (Function, bool) {
	running, ok := value.(*starlark.Function)
	if !ok {
		return Function{}, false
	}
	f := l.byName[running.Position().Filename()]
	if f == nil || f.Syntax == nil {
		return Function{}, false
	}
	if f.functions == nil {
		f.functions = map[lineAndColumn]*resolve.Function{}
		syntax.Walk(f.Syntax, func(node syntax.Node) bool {
			if fn := resolvedFunction(node); fn != nil {
				f.functions[keyOf(fn.Pos)] = fn
			}
			return true
		})
	}
	fn := f.functions[keyOf(running.Position())]
	return Function{fn, f}, fn != nil
}

// resolvedFunction returns the resolver's record of a def or a lambda, or nil for any other node.
func resolvedFunction(node syntax.Node) (fn *resolve.Function) {
	switch n := node.(type) {
	case *syntax.DefStmt:
		fn, _ = n.Function.(*resolve.Function)
	case *syntax.LambdaExpr:
		fn, _ = n.Function.(*resolve.Function)
	}
	return fn
}
