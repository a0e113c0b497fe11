package script

// This file keeps the variables of a function for a prompt that opens after the function has failed.
//
// Thread.DebugFrame cannot do that: the interpreter has no hook for an error, and clears each frame as the error passes. So every
// function starts by handing over a closure that names its variables. The closure is never called, and it outlives the frame.

import (
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

const (
	guardScope = "<scope>"
	scopesKey  = "kasmstar.script.scopes"
)

// Scope holds the variables of one call of a function. The zero Scope has none.
type Scope struct {
	// Function is the function's name.
	Function string
	start    syntax.Position
	closure  *starlark.Function
}

// scopesByDepth holds the scope of the latest call at each depth of a thread's stack.
type scopesByDepth map[int]Scope

// KeepScopes makes ScopeOf work for the files that the thread evaluates from now on.
func KeepScopes(thread *starlark.Thread) { thread.SetLocal(scopesKey, scopesByDepth{}) }

// ScopeOf returns the scope of the user's innermost function in a stack. The stack must be the thread's current one, or that of
// an error after which nothing else has run.
func ScopeOf(thread *starlark.Thread, stack starlark.CallStack) Scope {
	scopes, _ := thread.Local(scopesKey).(scopesByDepth)
	for depth, frame := range slices.Backward(stack) {
		scope, found := scopes[depth]
		// A function that is still at its start was given the wrong arguments, and the scope is that of an earlier call.
		if found && scope.Function == frame.Name && scope.start.Filename() == frame.Pos.Filename() &&
			keyOf(scope.start) != keyOf(frame.Pos) {
			return scope
		}
	}
	return Scope{}
}

// Names returns the names that the function sees and that have a value: its own, those of the functions around it, and the
// top-level and loaded ones of its file.
func (s Scope) Names() starlark.StringDict {
	if s.closure == nil {
		return nil
	}
	names := s.closure.Globals()
	for i := range s.closure.NumFreeVars() {
		if binding, value := s.closure.FreeVar(i); value != nil {
			names[binding.Name] = value
		}
	}
	return names
}

func enterScope(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	caller := thread.CallFrame(1)
	thread.Local(scopesKey).(scopesByDepth)[thread.CallStackDepth()-2] = Scope{caller.Name, caller.Pos, args[0].(*starlark.Function)}
	return starlark.None, nil
}

// addScopeGuards rewrites a tree whose names are not yet resolved. It must come after addGuards, so that the closures get no guards.
func addScopeGuards(tree *syntax.File) {
	var loaded []string
	for _, statement := range tree.Stmts {
		if load, ok := statement.(*syntax.LoadStmt); ok {
			for _, name := range load.To {
				loaded = append(loaded, name.Name)
			}
		}
	}
	guardFunctions(tree.Stmts, loaded)
}

// guardFunctions guards the functions that some statements define. outer holds the names that the functions can capture.
func guardFunctions(statements []syntax.Stmt, outer []string) {
	walkScope(statements, func(node syntax.Node) {
		switch n := node.(type) {
		case *syntax.DefStmt:
			names := slices.Concat(outer, boundNames(n.Params...), assignedNames(n.Body))
			guardFunctions(n.Body, names)
			first := 0
			if _, ok := docstring(n.Body); ok {
				first = 1
			}
			n.Body = slices.Insert(n.Body, first, syntax.Stmt(&syntax.ExprStmt{X: scopeGuard(n.Def, names)}))
		case *syntax.LambdaExpr:
			names := slices.Concat(outer, boundNames(n.Params...))
			guardFunctions([]syntax.Stmt{&syntax.ExprStmt{X: n.Body}}, names)
			n.Body = &syntax.BinaryExpr{X: scopeGuard(n.Lambda, names), OpPos: n.Lambda, Op: syntax.OR, Y: n.Body}
		}
	})
}

func scopeGuard(pos syntax.Position, names []string) syntax.Expr {
	list := &syntax.ListExpr{Lbrack: pos, Rbrack: pos}
	for _, name := range names {
		list.List = append(list.List, &syntax.Ident{NamePos: pos, Name: name})
	}
	return guardCall(guardScope, pos, &syntax.LambdaExpr{Lambda: pos, Body: list})
}

// assignedNames lists the variables that the body of a function binds, without those of its comprehensions.
func assignedNames(body []syntax.Stmt) (names []string) {
	walkScope(body, func(node syntax.Node) {
		switch n := node.(type) {
		case *syntax.AssignStmt:
			names = append(names, boundNames(n.LHS)...)
		case *syntax.ForStmt:
			names = append(names, boundNames(n.Vars)...)
		case *syntax.DefStmt:
			names = append(names, n.Name.Name)
		}
	})
	return names
}

// boundNames lists the names in some parameters, or in the targets of an assignment.
func boundNames(targets ...syntax.Expr) (names []string) {
	for _, target := range targets {
		switch t := unparen(target).(type) {
		case *syntax.Ident:
			names = append(names, t.Name)
		case *syntax.TupleExpr:
			names = append(names, boundNames(t.List...)...)
		case *syntax.ListExpr:
			names = append(names, boundNames(t.List...)...)
		case *syntax.BinaryExpr: // a parameter with a default
			names = append(names, boundNames(t.X)...)
		case *syntax.UnaryExpr: // *args, **kwargs, or a lone * with no X
			names = append(names, boundNames(t.X)...)
		}
	}
	return names
}
