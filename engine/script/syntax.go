package script

import (
	"go.starlark.net/resolve"
	"go.starlark.net/syntax"
)

// walkScope visits the nodes that run as part of the statements. It visits a def or a
// lambda, but not its body. It skips load statements.
func walkScope(statements []syntax.Stmt, visit func(syntax.Node)) {
	for _, statement := range statements {
		syntax.Walk(statement, func(node syntax.Node) bool {
			switch n := node.(type) {
			case nil, *syntax.LoadStmt:
				return false
			case *syntax.DefStmt:
				visit(n)
				visit(n.Name)
				return false
			case *syntax.LambdaExpr:
				visit(n)
				return false
			}
			visit(node)
			return true
		})
	}
}

func unparen(expr syntax.Expr) syntax.Expr {
	for {
		paren, ok := expr.(*syntax.ParenExpr)
		if !ok {
			return expr
		}
		expr = paren.X
	}
}

// BuiltinName returns a name such as "click" or "atspi.press" if the expression refers
// to a builtin that no variable shadows, or else "".
func BuiltinName(expr syntax.Expr) string {
	switch e := expr.(type) {
	case *syntax.Ident:
		if b, ok := e.Binding.(*resolve.Binding); ok && (b.Scope == resolve.Predeclared || b.Scope == resolve.Universal) {
			return e.Name
		}
	case *syntax.DotExpr:
		if module, ok := e.X.(*syntax.Ident); ok && BuiltinName(module) != "" {
			return module.Name + "." + e.Name.Name
		}
	}
	return ""
}

// splitKeyword splits an argument or a parameter of the form name = value. For any other form, name is nil.
func splitKeyword(arg syntax.Expr) (name *syntax.Ident, value syntax.Expr) {
	if pair, ok := arg.(*syntax.BinaryExpr); ok && pair.Op == syntax.EQ {
		return pair.X.(*syntax.Ident), pair.Y
	}
	return nil, arg
}

// spreadOperator returns STAR for *args, STARSTAR for **kwargs, or else ILLEGAL.
func spreadOperator(arg syntax.Expr) syntax.Token {
	if unary, ok := arg.(*syntax.UnaryExpr); ok && (unary.Op == syntax.STAR || unary.Op == syntax.STARSTAR) {
		return unary.Op
	}
	return syntax.ILLEGAL
}

// argument returns the argument passed at a positional index or by a keyword name, or nil.
func argument(call *syntax.CallExpr, index int, name string) syntax.Expr {
	for i, arg := range call.Args {
		key, value := splitKeyword(arg)
		if key == nil && i == index && spreadOperator(arg) == syntax.ILLEGAL || key != nil && key.Name == name {
			return value
		}
	}
	return nil
}

func stringLiteral(expr syntax.Expr) (string, bool) {
	if literal, ok := unparen(expr).(*syntax.Literal); ok && literal.Token == syntax.STRING {
		return literal.Value.(string), true
	}
	return "", false
}

// docstring returns the string that opens a body.
func docstring(body []syntax.Stmt) (string, bool) {
	if len(body) > 0 {
		if first, ok := body[0].(*syntax.ExprStmt); ok {
			return stringLiteral(first.X)
		}
	}
	return "", false
}

// walkTargets visits the names that an assignment or a loop binds.
func walkTargets(expr syntax.Expr, visit func(*syntax.Ident)) {
	var items []syntax.Expr
	switch e := unparen(expr).(type) {
	case *syntax.Ident:
		visit(e)
	case *syntax.TupleExpr:
		items = e.List
	case *syntax.ListExpr:
		items = e.List
	}
	for _, item := range items {
		walkTargets(item, visit)
	}
}

// parameterName returns the name in any form of parameter, and nil for a bare *.
func parameterName(param syntax.Expr) *syntax.Ident {
	switch p := param.(type) {
	case *syntax.BinaryExpr:
		param = p.X
	case *syntax.UnaryExpr:
		param = p.X
	}
	name, _ := param.(*syntax.Ident)
	return name
}
