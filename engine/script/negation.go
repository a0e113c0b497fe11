package script

import (
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"kasmstar/engine/decl"
)

// AssertsNone reports whether the scenario passes because the call at a position found nothing, as in
// expect(not exists(x)), expect_equal(read_all(x), []) and "if exists(x): fail()".
func (l *Loader) AssertsNone(pos syntax.Position) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	f := l.byName[pos.Filename()]
	if f == nil || f.Syntax == nil || f.isStd() {
		return false
	}
	if f.assertedEmpty == nil {
		f.assertedEmpty = map[lineAndColumn]bool{}
		syntax.Walk(f.Syntax, func(node syntax.Node) bool {
			if call, ok := unparen(f.assertedFalse(node)).(*syntax.CallExpr); ok {
				if BuiltinName(call.Fn) == "len" && len(call.Args) == 1 {
					call, ok = unparen(call.Args[0]).(*syntax.CallExpr)
				}
				if ok {
					f.assertedEmpty[keyOf(call.Lparen)] = true
				}
			}
			return true
		})
	}
	return f.assertedEmpty[keyOf(pos)]
}

// assertedFalse returns the expression that a node requires to be false or empty, or nil.
func (f *File) assertedFalse(node syntax.Node) syntax.Expr {
	if branch, ok := node.(*syntax.IfStmt); ok && f.failsAlways(branch.True) {
		return branch.Cond
	}
	call, ok := node.(*syntax.CallExpr)
	if !ok || f.builtinCalled(call) == nil || f.builtinCalled(call).Effect != decl.Checks {
		return nil
	}
	isEmpty := func(expr syntax.Expr) bool {
		value := f.literal(expr)
		return value != nil && value.Truth() == starlark.False
	}
	for i, arg := range call.Args {
		switch e := unparen(arg).(type) {
		case *syntax.UnaryExpr:
			if e.Op == syntax.NOT {
				return e.X
			}
		case *syntax.BinaryExpr:
			if e.Op == syntax.EQL && isEmpty(e.Y) {
				return e.X
			}
		case *syntax.CallExpr:
			if i == 0 && len(call.Args) == 2 && isEmpty(call.Args[1]) {
				return e
			}
		}
	}
	return nil
}
