package script

// This file finds the mistakes that would otherwise pass silently.

import (
	"slices"

	"go.starlark.net/syntax"

	"kasmstar/engine/decl"
)

func isInert(t decl.Type) bool { return isOnly(t, "locator") || isOnly(t, "condition") }

// checkDropped looks at an expression whose value nothing uses.
func (f *File) checkDropped(expr syntax.Expr) {
	if isPlainTruth(expr) {
		f.reportf(syntax.Start(expr), "the result of this comparison is dropped, so it checks nothing; write expect(...) around it, or use expect_equal(got, want)")
		return
	}
	t, known := f.TypeOf(expr)
	switch e := unparen(expr).(type) {
	case *syntax.BinaryExpr:
		if e.Op == syntax.AND || e.Op == syntax.OR {
			f.checkDropped(e.Y)
		}
		return
	case *syntax.CondExpr:
		f.checkDropped(e.True)
		f.checkDropped(e.False)
		return
	case *syntax.TupleExpr:
		for _, item := range e.List {
			f.checkDropped(item)
		}
		return
	case *syntax.Comprehension:
		f.checkDropped(e.Body)
	case *syntax.CallExpr:
		if name := f.questionOf(e); name != "" {
			f.reportf(syntax.Start(e), "the result of %s is dropped, so it checks nothing; to assert, write expect(...)", name)
		}
		if name := BuiltinName(e.Fn); (name == "all" || name == "any") && len(e.Args) == 1 {
			f.checkDropped(e.Args[0])
		}
		if s := f.builtinOf(e.Fn, longestChain); s != nil && s.MustUse && !isInert(t) {
			advice := "use it, or leave the call out"
			if isOnly(t, "bool") {
				advice = "to assert, write expect(...)"
			}
			f.reportf(syntax.Start(e), "the result of %s is dropped, so it checks nothing; %s", s.Name, advice)
		}
	case *syntax.Ident:
		f.checkCalled(e)
	case *syntax.DotExpr:
		if !f.checkCalled(e) && !isInert(t) {
			f.reportf(e.Name.NamePos, ".%s does nothing as a statement: add parentheses to call it, or assert with expect(...)", e.Name.Name)
		}
	}
	if known && isInert(t) {
		f.reportf(syntax.Start(expr), "a %s does nothing as a statement; to assert, pass it to expect(...)", t.Accepts[0])
	}
}

// checkCalled reports an expression that only names a function, and says whether it did.
func (f *File) checkCalled(expr syntax.Expr) bool {
	s := f.SignatureOf(expr)
	if s != nil {
		f.reportf(syntax.Start(expr), "%s is not called: add parentheses", s.Name)
	}
	return s != nil
}

// searches return None when they find nothing.
var searches = []string{"re.search", "re.match", "re.fullmatch"}

// questionOf returns the name of what a call calls if that does nothing but answer yes or no, and else "".
func (f *File) questionOf(call *syntax.CallExpr) string {
	if fn, ok := f.FunctionOf(call.Fn); ok && fn.onlyAsks() {
		return fn.Name
	}
	if name := BuiltinName(call.Fn); slices.Contains(searches, name) {
		return name
	}
	if name := methodName(call); name == "startswith" || name == "endswith" {
		return name
	}
	return ""
}

// methodName returns "get" for x.get(...), and "" for a module's function or any other call.
func methodName(call *syntax.CallExpr) string {
	if dot, ok := call.Fn.(*syntax.DotExpr); ok && BuiltinName(dot) == "" {
		return dot.Name.Name
	}
	return ""
}

// onlyAsks reports whether a function does nothing but look, and return a bool.
func (fn Function) onlyAsks() bool {
	asks, answers := true, false
	walkScope(fn.Body, func(node syntax.Node) {
		switch n := node.(type) {
		case *syntax.ReturnStmt:
			t, _ := fn.File.TypeOf(n.Result)
			asks = asks && isOnly(t, "bool")
			answers = answers || fn.File.literal(n.Result) == nil
		case *syntax.AssignStmt:
			_, isVariable := n.LHS.(*syntax.Ident)
			asks = asks && isVariable && n.Op == syntax.EQ
		case *syntax.CallExpr:
			s := fn.File.builtinOf(n.Fn, longestChain)
			looks := s != nil && (s.Effect == decl.Builds || s.Effect == decl.Reads)
			asks = asks && (looks || pureResults[BuiltinName(n.Fn)] != "")
		}
	})
	return asks && answers
}

// checkCallback looks for a result of a function that the builtin which calls it would misread.
func (f *File) checkCallback(builtin *decl.Signature, function syntax.Expr) {
	f.checkLambda(builtin, function)
	if builtin.Callback.Result == decl.ResultUnchecked {
		f.checkReturns(builtin.Name, function)
	}
}

// checkLambda looks at what a lambda gives to a builtin that calls it.
func (f *File) checkLambda(builtin *decl.Signature, function syntax.Expr) {
	lambda, ok := unparen(function).(*syntax.LambdaExpr)
	if !ok {
		return
	}
	t, _ := f.TypeOf(lambda.Body)
	call, isCall := unparen(lambda.Body).(*syntax.CallExpr)
	switch {
	case builtin.Callback.Result == decl.ResultDropped || builtin.Structure == decl.DeclaresTest && isOnly(t, "locator"):
		f.checkDropped(lambda.Body)
	case !isCall:
		f.checkCalled(lambda.Body)
	case builtin.Callback.Result == decl.ResultPolled && (slices.Contains(searches, BuiltinName(call.Fn)) || f.isLookUp(call)):
		f.reportf(syntax.Start(call), "this gives None when it finds nothing, which %s takes for success; "+
			"add != None, or compare it with what you want", builtin.Name)
	}
}

// isLookUp reports whether a call is a dict's get with no default, for all that is known.
func (f *File) isLookUp(call *syntax.CallExpr) bool {
	return methodName(call) == "get" && len(call.Args) == 1 && f.SignatureOf(call.Fn) == nil
}

// checkTruth looks at an expression whose truth is tested.
func (f *File) checkTruth(expr syntax.Expr) {
	if either, ok := unparen(expr).(*syntax.BinaryExpr); ok && (either.Op == syntax.AND || either.Op == syntax.OR) {
		f.checkTruth(either.Y)
	} else if t, ok := f.TypeOf(expr); ok && isInert(t) {
		f.reportf(syntax.Start(expr), "%s", truthAdvice(t.Accepts[0]))
	} else if dot, ok := unparen(expr).(*syntax.DotExpr); ok {
		if s := f.builtinOf(dot, longestChain); s != nil {
			f.reportf(syntax.Start(expr), "%s is not called, so it is always true: add parentheses", s.Name)
		}
	}
}

// checkReturns finds a test's or a step's function that returns what it should check.
func (f *File) checkReturns(kind string, function syntax.Expr) {
	fn, ok := f.FunctionOf(function)
	if !ok || f.returnsChecked[fn.Function] {
		return
	}
	f.returnsChecked[fn.Function] = true
	walkScope(fn.Body, func(node syntax.Node) {
		result, ok := node.(*syntax.ReturnStmt)
		if !ok || result.Result == nil {
			return
		}
		t, _ := fn.File.TypeOf(result.Result)
		if !isOnly(t, "bool") && !isOnly(t, "condition") {
			return
		}
		_, source := fn.File.origin(result.Result)
		if call, ok := source.(*syntax.CallExpr); ok {
			if s := fn.File.builtinOf(call.Fn, longestChain); s != nil && s.Effect == decl.Checks {
				return
			}
		}
		pos := syntax.Start(result.Result)
		if fn.File != f {
			pos = syntax.Start(function)
		}
		f.reportf(pos, "a %s's function returns a %s, which nothing checks; write expect(...) around it", kind, t.Accepts[0])
	})
}
