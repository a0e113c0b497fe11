package script

import (
	"errors"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"kasmstar/backends/fault"
)

// MustUse is a value that does nothing by itself, such as a locator. Using it as a
// statement or as a truth value is an error.
type MustUse interface {
	// Unused returns the error for a statement that only builds the value.
	Unused() error
}

// The interpreter has no hook for a dropped value, a truth test or a call, so addGuards and
// stopAfter insert calls of these builtins. The names are not identifiers, so no script can use them.
const (
	guardStatement = "<statement>"
	guardTruth     = "<truth>"
	guardTruths    = "<truths>"
	guardDepth     = "<depth>"
	guardHead      = "<head>"
)

var errHeadDone = errors.New("the scenario statement has run")

func guards() starlark.StringDict {
	all := starlark.StringDict{}
	add := func(name string, check func(*starlark.Thread, starlark.Value) error) {
		call := func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
			if len(args) == 0 {
				return starlark.None, check(thread, starlark.None)
			}
			return args[0], check(thread, args[0])
		}
		all[name] = starlark.NewBuiltin(name, call)
	}
	add(guardStatement, func(_ *starlark.Thread, value starlark.Value) error { return checkUnused(value) })
	add(guardTruth, func(_ *starlark.Thread, value starlark.Value) error { return checkTruthValue(value) })
	add(guardTruths, func(_ *starlark.Thread, value starlark.Value) error { return checkEachItem(value, checkTruthValue) })
	add(guardHead, func(*starlark.Thread, starlark.Value) error { return errHeadDone })
	add(guardDepth, func(thread *starlark.Thread, _ starlark.Value) error {
		if thread.CallStackDepth() > maxCallDepth {
			return fault.New(fault.Scenario, "%s: recursion over the limit of %d calls deep", thread.CallFrame(1).Name, maxCallDepth)
		}
		return nil
	})
	return all
}

func checkUnused(value starlark.Value) error {
	if mustUse, ok := value.(MustUse); ok {
		return mustUse.Unused()
	}
	return nil
}

func checkTruthValue(value starlark.Value) error {
	if _, ok := value.(MustUse); ok {
		return fault.New(fault.Scenario, "%s", truthAdvice(value.Type()))
	}
	return nil
}

func truthAdvice(typeName string) string {
	if typeName == "condition" {
		return "a condition cannot be used as True or False: pass it to expect, check or wait_any"
	}
	return "a " + typeName + " cannot be used as True or False: test it with exists(...), assert with expect(...), or compare it with None"
}

func checkEachItem(value starlark.Value, check func(starlark.Value) error) error {
	if _, ok := value.(*starlark.List); !ok && value.Type() != "tuple" {
		return nil
	}
	for item := range starlark.Elements(value.(starlark.Iterable)) {
		if err := check(item); err != nil {
			return err
		}
	}
	return nil
}

func guardCall(name string, pos syntax.Position, args ...syntax.Expr) syntax.Expr {
	return &syntax.CallExpr{Fn: &syntax.Ident{NamePos: pos, Name: name}, Lparen: pos, Args: args, Rparen: pos}
}

func stopAfter(tree *syntax.File, statement int) {
	stop := &syntax.ExprStmt{X: guardCall(guardHead, syntax.Start(tree.Stmts[statement]))}
	tree.Stmts = slices.Insert(tree.Stmts, statement+1, syntax.Stmt(stop))
}

// allNodes lists a tree's nodes, so that a rewrite does not visit the nodes that it adds.
func allNodes(tree *syntax.File) (nodes []syntax.Node) {
	syntax.Walk(tree, func(node syntax.Node) bool {
		nodes = append(nodes, node)
		return true
	})
	return nodes
}

// addGuards rewrites a tree whose names are not yet resolved.
func addGuards(tree *syntax.File) {
	wrap := func(guard string, expr *syntax.Expr) { *expr = guardCall(guard, syntax.Start(*expr), *expr) }
	for _, node := range allNodes(tree) {
		if tested := truthTested(node); tested != nil && !isBoolExpr(*tested) {
			wrap(guardTruth, tested)
		}
		switch n := node.(type) {
		case *syntax.ExprStmt:
			if _, isLiteral := n.X.(*syntax.Literal); !isLiteral {
				wrap(guardStatement, &n.X)
			}
		case *syntax.CallExpr:
			if guard := truthGuardOf(n); guard != "" {
				wrap(guard, &n.Args[0])
			}
		case *syntax.DefStmt:
			first := 0
			if _, ok := docstring(n.Body); ok {
				first = 1
			}
			n.Body = slices.Insert(n.Body, first, syntax.Stmt(&syntax.ExprStmt{X: guardCall(guardDepth, n.Def)}))
		case *syntax.LambdaExpr:
			n.Body = &syntax.BinaryExpr{X: guardCall(guardDepth, n.Lambda), OpPos: n.Lambda, Op: syntax.OR, Y: n.Body}
		}
	}
}

// truthTested returns the part of a node whose truth it tests, or nil.
func truthTested(node syntax.Node) *syntax.Expr {
	switch n := node.(type) {
	case *syntax.IfStmt:
		return &n.Cond
	case *syntax.WhileStmt:
		return &n.Cond
	case *syntax.IfClause:
		return &n.Cond
	case *syntax.CondExpr:
		return &n.Cond
	case *syntax.UnaryExpr:
		if n.Op == syntax.NOT {
			return &n.X
		}
	case *syntax.BinaryExpr:
		if n.Op == syntax.AND || n.Op == syntax.OR {
			return &n.X
		}
	}
	return nil
}

func truthGuardOf(call *syntax.CallExpr) string {
	name, ok := call.Fn.(*syntax.Ident)
	if !ok || len(call.Args) != 1 || argument(call, 0, "") == nil {
		return ""
	}
	switch name.Name {
	case "bool":
		return guardTruth
	case "any", "all":
		return guardTruths
	}
	return ""
}

// isBoolExpr reports whether an expression is a comparison or a negation, and so always a bool.
func isBoolExpr(expr syntax.Expr) bool {
	switch e := unparen(expr).(type) {
	case *syntax.UnaryExpr:
		return e.Op == syntax.NOT
	case *syntax.BinaryExpr:
		switch e.Op {
		case syntax.EQL, syntax.NEQ, syntax.LT, syntax.LE, syntax.GT, syntax.GE, syntax.IN, syntax.NOT_IN:
			return true
		}
	}
	return false
}
