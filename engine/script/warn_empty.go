package script

// This file finds the tests and loops that run no check because they are empty.

import (
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"kasmstar/engine/decl"
	"kasmstar/report"
)

// EmptyWarning returns the warning about a test's or a step's function that does nothing, or nil.
func (l *Loader) EmptyWarning(callback starlark.Value) *Warning {
	l.mu.Lock()
	defer l.mu.Unlock()
	if fn, ok := l.sourceOf(callback); ok && fn.emptyWarning() != nil {
		return &Warning{fn.Pos, *fn.emptyWarning()}
	}
	return nil
}

func (fn Function) emptyWarning() *decl.Warning {
	for _, statement := range fn.Body {
		if result, ok := statement.(*syntax.ReturnStmt); ok && (result.Result == nil || fn.File.literal(result.Result) == starlark.None) {
			break
		}
		if !fn.File.doesNothing(statement) {
			return nil
		}
	}
	return &decl.Warning{
		Code: report.EmptyTest, Message: fn.Name + " does nothing, and counts as passed",
		Try: `write its steps, or call skip("not written yet")`,
	}
}

// doesNothing reports whether a statement is pass or a docstring, or only prints literals.
func (f *File) doesNothing(statement syntax.Stmt) bool {
	switch s := statement.(type) {
	case *syntax.BranchStmt:
		return s.Token == syntax.PASS
	case *syntax.ExprStmt:
		call, ok := s.X.(*syntax.CallExpr)
		if !ok {
			return f.literal(s.X) != nil
		}
		_, onlyLiterals := f.literals(call.Args)
		return onlyLiterals && f.builtinCalled(call) != nil && f.builtinCalled(call).Prints
	}
	return false
}

// watchLoops adds the sequence of each loop whose checks would be skipped if it were empty.
func (f *File) watchLoops(watched map[lineAndColumn]watchedExpr) {
	watch := func(sequence syntax.Expr) {
		if f.mayRightlyBeEmpty(sequence) {
			return
		}
		value := f.literal(sequence)
		isEmpty := value != nil && starlark.Len(value) == 0
		watched[keyOf(syntax.Start(sequence))] = watchedExpr{isLoop: true, certain: isEmpty, warning: decl.Warning{
			Code: report.EmptyLoop, Message: "this loop has nothing to loop over, so it checks nothing",
			Try: "assert how many items there are first, as in expect(target, count = 3) or expect(len(items) > 0)",
		}}
	}
	watchClauses := func(comprehension *syntax.Comprehension) {
		if loop, ok := comprehension.Clauses[0].(*syntax.ForClause); ok {
			watch(loop.X)
		}
	}
	syntax.Walk(f.Syntax, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.ForStmt:
			if f.checksEachItem(n.Body) {
				watch(n.X)
			}
		case *syntax.Comprehension:
			if f.effectsOfExpr(n.Body).has(asserts) {
				watchClauses(n)
			}
		case *syntax.CallExpr:
			if every := f.assertedForAll(n); every != nil {
				watchClauses(every)
			}
		}
		return true
	})
}

// checksEachItem reports whether a loop's body makes a check. A body that fails for every item asserts that there is none,
// and one that acts with no separate check, such as a clean-up, is not there to check.
func (f *File) checksEachItem(body []syntax.Stmt) bool {
	if f.failsAlways(body) {
		return false
	}
	checks := false
	walkReachableCalls(f, body, func(_ *File, builtin *decl.Signature, _ *syntax.CallExpr) {
		checks = checks || builtin.Effect == decl.Checks
	})
	return checks
}

// assertedForAll returns the comprehension in a call such as expect(all([...])), or nil.
func (f *File) assertedForAll(call *syntax.CallExpr) *syntax.Comprehension {
	if s := f.builtinCalled(call); s == nil || s.Effect != decl.Checks {
		return nil
	}
	for _, arg := range call.Args {
		if inner, ok := unparen(arg).(*syntax.CallExpr); ok && BuiltinName(inner.Fn) == "all" && len(inner.Args) == 1 {
			comprehension, _ := unparen(inner.Args[0]).(*syntax.Comprehension)
			return comprehension
		}
	}
	return nil
}

// mayRightlyBeEmpty reports whether a sequence lists events that need not happen, or comes from an optional parameter.
func (f *File) mayRightlyBeEmpty(sequence syntax.Expr) (may bool) {
	file, node := f.origin(sequence)
	expr, ok := node.(syntax.Expr)
	if !ok {
		return false
	}
	syntax.Walk(expr, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.CallExpr:
			may = may || file.builtinCalled(n) != nil && file.builtinCalled(n).ListsEvents
		case *syntax.Ident:
			may = may || file.variables[declaration(n)] != nil && file.variables[declaration(n)].isOptional
		}
		return true
	})
	return may
}
