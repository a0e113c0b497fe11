package script

// This file checks for mistakes that would otherwise pass silently.

import (
	"slices"

	"go.starlark.net/syntax"

	"kasmstar/engine/decl"
)

func isLocatorOrCondition(t decl.Type) bool { return isOnly(t, "locator") || isOnly(t, "condition") }

// checkDropped reports an unused expression that was probably meant to check or do something.
func (f *File) checkDropped(expr syntax.Expr) {
	if isBoolExpr(expr) {
		f.reportf(syntax.Start(expr), "the result of this comparison is dropped, so it checks nothing; "+
			"write expect(...) around it, or use expect_equal(got, want)")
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
		if name := f.predicateName(e); name != "" {
			f.reportf(syntax.Start(e), "the result of %s is dropped, so it checks nothing; to assert, write expect(...)", name)
		}
		if name := BuiltinName(e.Fn); (name == "all" || name == "any") && len(e.Args) == 1 {
			f.checkDropped(e.Args[0])
		}
		if s := f.builtinOf(e.Fn, maxInferenceDepth); s != nil && s.MustUse && !isLocatorOrCondition(t) {
			advice := "use it, or leave the call out"
			if isOnly(t, "bool") {
				advice = "to assert, write expect(...)"
			}
			f.reportf(syntax.Start(e), "the result of %s is dropped, so it checks nothing; %s", s.Name, advice)
		}
	case *syntax.Ident:
		f.reportIfUncalled(e)
	case *syntax.DotExpr:
		if !f.reportIfUncalled(e) && !isLocatorOrCondition(t) {
			f.reportf(e.Name.NamePos, ".%s does nothing as a statement: add parentheses to call it, or assert with expect(...)",
				e.Name.Name)
		}
	}
	if known && isLocatorOrCondition(t) {
		f.reportf(syntax.Start(expr), "a %s does nothing as a statement; to assert, pass it to expect(...)", t.Accepts[0])
	}
}

// reportIfUncalled reports a problem, and returns true, if the expression names a function without calling it.
func (f *File) reportIfUncalled(expr syntax.Expr) bool {
	s := f.SignatureOf(expr)
	if s != nil {
		f.reportf(syntax.Start(expr), "%s is not called: add parentheses", s.Name)
	}
	return s != nil
}

// searchFunctions return None when they find nothing.
var searchFunctions = []string{"re.search", "re.match", "re.fullmatch"}

// predicateName returns the name of the called function if it only answers yes or no, or else "".
func (f *File) predicateName(call *syntax.CallExpr) string {
	if fn, ok := f.FunctionOf(call.Fn); ok && fn.isPurePredicate() {
		return fn.Name
	}
	if name := BuiltinName(call.Fn); slices.Contains(searchFunctions, name) {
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

// isPurePredicate reports whether a function has no side effects and returns a computed bool.
func (fn Function) isPurePredicate() bool {
	isPure, hasComputedResult := true, false
	walkScope(fn.Body, func(node syntax.Node) {
		switch n := node.(type) {
		case *syntax.ReturnStmt:
			t, _ := fn.File.TypeOf(n.Result)
			isPure = isPure && isOnly(t, "bool")
			hasComputedResult = hasComputedResult || fn.File.literal(n.Result) == nil
		case *syntax.AssignStmt:
			_, isVariable := n.LHS.(*syntax.Ident)
			isPure = isPure && isVariable && n.Op == syntax.EQ
		case *syntax.CallExpr:
			s := fn.File.builtinOf(n.Fn, maxInferenceDepth)
			isReadOnly := s != nil && (s.Effect == decl.Builds || s.Effect == decl.Reads)
			isPure = isPure && (isReadOnly || pureResultTypes[BuiltinName(n.Fn)] != "")
		}
	})
	return isPure && hasComputedResult
}

// checkCallback reports a callback whose result the calling builtin would ignore or misread.
func (f *File) checkCallback(builtin *decl.Signature, function syntax.Expr) {
	f.checkLambda(builtin, function)
	if builtin.Callback.Result == decl.ResultUnchecked {
		f.checkReturns(builtin.Name, function)
	}
}

// checkLambda is the part of checkCallback that applies to the body of a lambda.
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
		f.reportIfUncalled(lambda.Body)
	case builtin.Callback.Result == decl.ResultPolled && (slices.Contains(searchFunctions, BuiltinName(call.Fn)) || f.isDictGet(call)):
		f.reportf(syntax.Start(call), "this gives None when it finds nothing, which %s treats as success; "+
			"add != None, or compare it with what you want", builtin.Name)
	}
}

// isDictGet reports whether a call appears to be dict.get with no default.
func (f *File) isDictGet(call *syntax.CallExpr) bool {
	return methodName(call) == "get" && len(call.Args) == 1 && f.SignatureOf(call.Fn) == nil
}

// checkTruth reports a locator, a condition or an uncalled builtin that is used as a truth value.
func (f *File) checkTruth(expr syntax.Expr) {
	if logical, ok := unparen(expr).(*syntax.BinaryExpr); ok && (logical.Op == syntax.AND || logical.Op == syntax.OR) {
		f.checkTruth(logical.Y)
	} else if t, ok := f.TypeOf(expr); ok && isLocatorOrCondition(t) {
		f.reportf(syntax.Start(expr), "%s", truthAdvice(t.Accepts[0]))
	} else if dot, ok := unparen(expr).(*syntax.DotExpr); ok {
		if s := f.builtinOf(dot, maxInferenceDepth); s != nil {
			f.reportf(syntax.Start(expr), "%s is not called, so it is always true: add parentheses", s.Name)
		}
	}
}

// checkReturns reports a test or step function that returns a bool or a condition instead of checking it.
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
			if s := fn.File.builtinOf(call.Fn, maxInferenceDepth); s != nil && s.Effect == decl.Checks {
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
