package script

// This file finds the functions that eventually accepts whatever state the app is in.

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"kasmstar/engine/decl"
	"kasmstar/report"
)

const comparisonAdvice = "return a comparison, such as lambda: value == want, or call expect(...) in the function"

func cannotFail(try, format string, args ...any) *decl.Warning {
	return &decl.Warning{Code: report.CannotFail, Message: fmt.Sprintf(format, args...), Try: try}
}

// PollWarning returns the warning about a function that eventually has accepted, or nil. It is for a try in which no check passed.
func (l *Loader) PollWarning(callback, result starlark.Value) *decl.Warning {
	l.mu.Lock()
	defer l.mu.Unlock()
	fn, known := l.sourceOf(callback)
	switch {
	case known && fn.alwaysAcceptedWarning() != nil:
		return fn.alwaysAcceptedWarning()
	case known && result == starlark.None && fn.returnsAnswer(maxInferenceDepth):
		return cannotFail(comparisonAdvice, "the function returned None, which eventually treats as success")
	case meansNo(result):
		return cannotFail(comparisonAdvice, "the function returned %s, which counts as true, so eventually treated it as success",
			report.Shorten(describeResult(result), 200))
	}
	return nil
}

func (fn Function) staticPollWarning() *decl.Warning {
	if !fn.effects().has(asserts|callsUnknown) && fn.returnsAnswer(maxInferenceDepth) && mayFallThrough(fn) {
		return cannotFail("end the function with return False",
			"%s can end without a return, and eventually treats that None as success", fn.Name)
	}
	return fn.alwaysAcceptedWarning()
}

func (fn Function) alwaysAcceptedWarning() *decl.Warning {
	results, does := fn.results(), fn.effects()
	maySayNo := func(result syntax.Expr) bool { return !fn.File.isAlwaysAccepted(result) }
	if does.has(asserts|fails|callsUnknown) || slices.ContainsFunc(results, maySayNo) {
		return nil
	}
	// A read that can fail is a test by itself, unless the function goes on to compute an answer and loses it.
	if does.has(mayFail) && !slices.ContainsFunc(results, fn.File.wrapsBool) {
		return nil
	}
	if len(results) == 0 {
		return cannotFail(comparisonAdvice, "%s checks nothing and returns None, which eventually treats as success", fn.Name)
	}
	return cannotFail(comparisonAdvice, "the function's result always counts as true, so eventually passes at its first try")
}

// isAlwaysAccepted reports whether an expression is None or true, whatever its parts evaluate to.
func (f *File) isAlwaysAccepted(expr syntax.Expr) bool {
	if value := f.literal(expr); value != nil {
		return value == starlark.None || bool(value.Truth())
	}
	switch e := unparen(expr).(type) {
	case *syntax.TupleExpr, *syntax.ListExpr, *syntax.DictExpr:
		return true // an empty one is a literal
	case *syntax.BinaryExpr:
		return e.Op == syntax.OR && f.isAlwaysAccepted(e.Y)
	case *syntax.CallExpr:
		s := f.builtinOf(e.Fn, maxInferenceDepth)
		return s != nil && s.Returns.Name == "" || BuiltinName(e.Fn) == "str" && f.wrapsBool(e)
	}
	return false
}

// wrapsBool reports whether an expression has a computed bool among its operands or items.
func (f *File) wrapsBool(expr syntax.Expr) bool {
	var parts []syntax.Expr
	switch e := unparen(expr).(type) {
	case *syntax.TupleExpr:
		parts = e.List
	case *syntax.ListExpr:
		parts = e.List
	case *syntax.BinaryExpr:
		parts = []syntax.Expr{e.X}
	case *syntax.CallExpr:
		parts = e.Args
	}
	return slices.ContainsFunc(parts, func(part syntax.Expr) bool {
		t, _ := f.TypeOf(part)
		return isOnly(t, "bool") && f.literal(part) == nil
	})
}

// returnsAnswer reports whether a function says yes by returning a value. One that only returns False says yes with None,
// and so does one that says no by failing and has "return None".
func (fn Function) returnsAnswer(depthLeft int) bool {
	if fn.effects().has(fails) && fn.returnsLiteral(starlark.None) {
		return false
	}
	return depthLeft > 0 && slices.ContainsFunc(fn.results(), func(result syntax.Expr) bool {
		if value := fn.File.literal(result); value != nil {
			return bool(value.Truth())
		}
		call, ok := result.(*syntax.CallExpr)
		if !ok {
			return true
		}
		if inner, ok := fn.File.FunctionOf(call.Fn); ok {
			return inner.returnsAnswer(depthLeft / 2) // halved, because a recursive function can branch at each level
		}
		if s := fn.File.builtinOf(call.Fn, maxInferenceDepth); s != nil {
			return s.Returns.Name != ""
		}
		return !fn.File.effectsOfCall(call).has(callsUnknown)
	})
}

// mayFallThrough reports whether a function can reach the end of its body.
func mayFallThrough(fn Function) bool {
	var reachesEnd func(body []syntax.Stmt) bool
	reachesEnd = func(body []syntax.Stmt) bool {
		if len(body) == 0 {
			return true
		}
		switch last := body[len(body)-1].(type) {
		case *syntax.ReturnStmt, *syntax.WhileStmt:
			return false
		case *syntax.IfStmt:
			return reachesEnd(last.True) || reachesEnd(last.False)
		case *syntax.ExprStmt:
			return !fn.File.effectsOf(last).has(fails)
		}
		return true
	}
	return reachesEnd(fn.Body)
}

// meansNo reports whether a value that counts as true holds a no: as a word or an index, among its items, or as a
// failed request or command.
func meansNo(value starlark.Value) bool {
	switch v := value.(type) {
	case starlark.String:
		return decl.IsFalseWord(string(v))
	case starlark.Int:
		n, _ := v.Int64()
		return n == -1 // what find gives for no match
	case *starlark.List, starlark.Tuple:
		items := decl.Items(v)
		allBools := !slices.ContainsFunc(items, func(item starlark.Value) bool { return item.Type() != "bool" })
		return allBools && slices.Contains(items, starlark.Value(starlark.False))
	}
	return failureField(value) != ""
}

// failureField returns the field in which a command's result or an HTTP response reports a failure, or "".
func failureField(value starlark.Value) string {
	const firstErrorStatus = 400
	fields, ok := value.(starlark.HasAttrs)
	if !ok {
		return ""
	}
	number := func(name, companion string) int {
		field, _ := fields.Attr(name)
		if other, _ := fields.Attr(companion); field == nil || other == nil {
			return 0
		}
		n, _ := starlark.AsInt32(field)
		return n
	}
	if code := number("code", "stdout"); code != 0 {
		return fmt.Sprintf("the exit code %d", code)
	}
	if status := number("status", "headers"); status >= firstErrorStatus {
		return fmt.Sprintf("the status %d", status)
	}
	return ""
}

func describeResult(value starlark.Value) string {
	if field := failureField(value); field != "" {
		return "a result with " + field
	}
	return value.String()
}
