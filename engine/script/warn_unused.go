package script

// This file finds the bools that a scenario computes and never looks at.

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"kasmstar/engine/decl"
	"kasmstar/report"
)

// onlyAnswers reports whether a function leaves it to its caller to act on a bool that it returns.
func (fn Function) onlyAnswers() bool {
	results, does := fn.results(), fn.effects()
	if len(results) == 0 || does.has(asserts|fails|callsUnknown) {
		return false
	}
	// A function that acts only when it needs to, and returns whether it did, has done its job.
	return slices.ContainsFunc(results, func(result syntax.Expr) bool {
		_, isVariable := result.(*syntax.Ident)
		return fn.File.literal(result) == nil && (!isVariable || !does.has(acts))
	}) || fn.returnsLiteral(starlark.True) && fn.returnsLiteral(starlark.False) && does.has(observes) && !does.has(acts)
}

func (fn Function) droppedWarning() *decl.Warning {
	return &decl.Warning{
		Code: report.UnusedResult, Message: fmt.Sprintf("%s returns a bool, which is dropped, so it checks nothing", fn.Name),
		Try: "write expect(...) around the call, or make the function assert",
	}
}

// droppedCallWarning is the static form of the guard that guardCallee adds. It needs every result to be a bool for certain.
func (f *File) droppedCallWarning(statement *syntax.ExprStmt) *decl.Warning {
	call, ok := unparen(statement.X).(*syntax.CallExpr)
	if !ok {
		return nil
	}
	fn, ok := f.FunctionOf(call.Fn)
	if !ok || !fn.onlyAnswers() || slices.ContainsFunc(fn.results(), func(e syntax.Expr) bool { return !fn.File.isBool(e) }) {
		return nil
	}
	return fn.droppedWarning()
}

func (f *File) isBool(expr syntax.Expr) bool {
	if logical, ok := unparen(expr).(*syntax.BinaryExpr); ok && (logical.Op == syntax.AND || logical.Op == syntax.OR) {
		return f.isBool(logical.X) && f.isBool(logical.Y)
	}
	t, _ := f.TypeOf(expr)
	return isOnly(t, "bool")
}

// watchUnreadVariables adds each observation that is assigned to a variable which nothing reads.
func (f *File) watchUnreadVariables(watched map[lineAndColumn]watchedExpr) {
	mentions := map[*syntax.Ident]int{}
	syntax.Walk(f.Syntax, func(node syntax.Node) bool {
		if name, ok := node.(*syntax.Ident); ok {
			mentions[declaration(name)]++
		}
		return true
	})
	for name, v := range f.variables {
		if mentions[name] > 1 || v.value == nil || strings.HasPrefix(name.Name, "_") {
			continue
		}
		if does := f.effectsOfExpr(v.value); !does.has(observes) || does.has(asserts|acts|callsUnknown) {
			continue
		}
		if f.globals[name.Name] == name && f.onlyReadsData(v.value) {
			continue
		}
		watched[keyOf(syntax.Start(v.value))] = watchedExpr{certain: f.isBool(v.value), warning: decl.Warning{
			Code: report.UnusedResult, Message: fmt.Sprintf("%s holds a bool that nothing reads, so it checks nothing", name.Name),
			Try: fmt.Sprintf("expect(%s)", name.Name),
		}}
	}
}

// onlyReadsData reports whether an expression could stand at the top level of a library, whose variables other files read.
func (f *File) onlyReadsData(expr syntax.Expr) bool {
	_, found := f.firstAction([]syntax.Stmt{&syntax.ExprStmt{X: expr}})
	return !found
}
