package script

// This file finds the mistakes that would otherwise pass silently.

import (
	"path/filepath"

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
		if fn, ok := f.FunctionOf(e.Fn); ok && fn.onlyAsks() {
			f.reportf(syntax.Start(e), "the result of %s is dropped, so it checks nothing; to assert, write expect(...)", fn.Name)
		}
		if s := f.builtinOf(e.Fn, longestChain); s != nil && s.MustUse && !isInert(t) {
			advice := "use it, or leave the call out"
			if isOnly(t, "bool") {
				advice = "to assert, write expect(...)"
			}
			f.reportf(syntax.Start(e), "the result of %s is dropped, so it checks nothing; %s", s.Name, advice)
		}
	case *syntax.Ident, *syntax.DotExpr:
		if s := f.SignatureOf(e); s != nil {
			f.reportf(syntax.Start(e), "%s is not called: add parentheses", s.Name)
		}
	}
	if known && isInert(t) {
		f.reportf(syntax.Start(expr), "a %s does nothing as a statement; to assert, pass it to expect(...)", t.Accepts[0])
	}
}

// onlyAsks reports whether a function does nothing but look, and return a bool.
func (fn Function) onlyAsks() bool {
	body := fn.Body
	if _, ok := docstring(body); ok {
		body = body[1:]
	}
	if len(body) != 1 {
		return false
	}
	result, ok := body[0].(*syntax.ReturnStmt)
	if !ok || result.Result == nil {
		return false
	}
	t, _ := fn.File.TypeOf(result.Result)
	asks := isOnly(t, "bool") && fn.File.literal(result.Result) == nil
	syntax.Walk(result, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && asks {
			s := fn.File.builtinOf(call.Fn, longestChain)
			asks = s != nil && (s.Effect == decl.Builds || s.Effect == decl.Reads && s.MustUse)
		}
		return asks
	})
	return asks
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

// checkTestNames looks at the tests that are declared whatever happens.
func (f *File) checkTestNames() {
	// In a library, test_connection is a name like any other.
	if isLibrary := len(f.loader.reading) > 0 || filepath.Base(filepath.Dir(f.Path)) == "lib"; !isLibrary {
		for _, def := range f.testDefs() {
			f.checkReturns("test", def.Name)
		}
	}
	defined, declared := map[string]int32{}, map[string]int32{}
	note := func(lines map[string]int32, name string, pos syntax.Position) {
		if line, twice := lines[name]; twice {
			f.reportf(pos, "the test name %q is defined twice, first on line %d; rename one", name, line)
		} else {
			lines[name] = pos.Line
		}
	}
	for _, statement := range f.Syntax.Stmts {
		switch s := statement.(type) {
		case *syntax.DefStmt:
			if isTestName(s.Name.Name) {
				note(defined, s.Name.Name, s.Name.NamePos)
			}
		case *syntax.ExprStmt:
			if name, ok := f.declaredTestName(s.X); ok {
				note(declared, name, syntax.Start(s))
			}
		}
	}
}

func (f *File) declaredTestName(expr syntax.Expr) (string, bool) {
	call, ok := expr.(*syntax.CallExpr)
	if !ok || builtinName(call.Fn) != "test" || argument(call, 2, "cases") != nil {
		return "", false
	}
	if name := argument(call, 1, "name"); name != nil {
		return f.constantText(name)
	}
	if fn, ok := f.FunctionOf(argument(call, 0, "fn")); ok && len(call.Args) == 1 && fn.Name != "lambda" {
		return fn.Name, true
	}
	return "", false
}

var captureAdvice = map[string]string{
	"test":     "pass the values as cases = [...]",
	"defer":    "pass it as an argument: defer(fn, value)",
	"on_popup": "bind it as a default: lambda value = value: ...",
}

// checkCapture finds a function that runs after its loop has ended, and reads
// what the loop changes.
func (f *File) checkCapture(loop syntax.Node, vars syntax.Expr, body []syntax.Stmt) {
	var changing map[*syntax.Ident]bool
	seen := map[Function]bool{}
	syntax.Walk(loop, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		if !ok || captureAdvice[builtinName(call.Fn)] == "" {
			return !f.isFlooded()
		}
		if changing == nil {
			changing = f.loopVariables(vars, body)
		}
		builtin := builtinName(call.Fn)
		for _, arg := range call.Args {
			_, value := keyword(arg)
			fn, ok := f.FunctionOf(value)
			if !ok || seen[fn] {
				continue
			}
			seen[fn] = true
			if name := fn.firstUse(changing); name != nil {
				f.reportf(name.NamePos, "the loop variable %s is captured by %s, whose function runs later and sees only its last value; %s", name.Name, builtin, captureAdvice[builtin])
			}
		}
		return true
	})
}

// loopVariables returns a loop's own variables, and those that only its body
// sets, unless the body may stop the loop on the round that sets them.
func (f *File) loopVariables(vars syntax.Expr, body []syntax.Stmt) map[*syntax.Ident]bool {
	changing := map[*syntax.Ident]bool{}
	targets(vars, func(name *syntax.Ident) { changing[declaration(name)] = true })
	assigned, stops := map[*syntax.Ident]int{}, false
	walkScope(body, func(node syntax.Node) {
		switch n := node.(type) {
		case *syntax.AssignStmt:
			targets(n.LHS, func(name *syntax.Ident) { assigned[declaration(name)]++ })
		case *syntax.ReturnStmt:
			stops = true
		case *syntax.BranchStmt:
			stops = stops || n.Token == syntax.BREAK
		}
	})
	for first, count := range assigned {
		if v := f.variables[first]; !stops && v != nil && len(v.bindings) == count && (count > 1 || f.literal(v.value) == nil) {
			changing[first] = true
		}
	}
	delete(changing, nil)
	return changing
}

func (fn Function) firstUse(variables map[*syntax.Ident]bool) (found *syntax.Ident) {
	for _, statement := range fn.Body {
		syntax.Walk(statement, func(node syntax.Node) bool {
			if name, ok := node.(*syntax.Ident); ok && found == nil && variables[declaration(name)] {
				found = name
			}
			return found == nil
		})
	}
	return found
}
