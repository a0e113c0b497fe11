package tools

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"kasmstar/engine/script"
)

// longestExpression also bounds how deep one can nest.
const longestExpression = 4000

// isExpression reports whether a target is to be evaluated, and is no name.
func isExpression(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "by.") || strings.HasPrefix(text, "until(") || strings.HasPrefix(text, "re.compile(")
}

// parseExpression accepts only what builds a locator or a condition: calls that
// start at by, until or re.compile, with literals and more of the same as their
// arguments. None of that can loop, act, or reach any other name.
func parseExpression(text string, refusedKeywords ...string) (syntax.Expr, error) {
	if len(text) > longestExpression {
		return nil, fmt.Errorf("the expression is longer than %d bytes", longestExpression)
	}
	if strings.Contains(text, "\x00") {
		return nil, errors.New("the expression holds a NUL") // the parser would stop there
	}
	expr, err := script.Dialect().ParseExpr("target", strings.TrimSpace(text), 0)
	if located, ok := errors.AsType[syntax.Error](err); ok {
		return nil, fmt.Errorf("column %d: %s", located.Pos.Col, located.Msg)
	} else if err != nil {
		return nil, err
	}
	return expr, grammar{refusedKeywords}.call(expr)
}

type grammar struct{ refusedKeywords []string }

func refuseAt(node syntax.Node, what string) error {
	return fmt.Errorf("column %d: %s", syntax.Start(node).Col, what)
}

func (g grammar) call(expr syntax.Expr) error {
	call, ok := expr.(*syntax.CallExpr)
	if !ok {
		return refuseAt(expr, `want a literal, or a call such as by.role("button", "OK")`)
	}
	if err := g.function(call.Fn); err != nil {
		return err
	}
	for _, argument := range call.Args {
		if named, ok := argument.(*syntax.BinaryExpr); ok && named.Op == syntax.EQ {
			if keyword := named.X.(*syntax.Ident).Name; slices.Contains(g.refusedKeywords, keyword) {
				return refuseAt(named, keyword+"= is not offered")
			}
			argument = named.Y
		}
		if err := g.value(argument); err != nil {
			return err
		}
	}
	return nil
}

func (g grammar) function(expr syntax.Expr) error {
	if isName(expr, "until") {
		return nil
	}
	dot, ok := expr.(*syntax.DotExpr)
	switch {
	case ok && (isName(dot.X, "by") || isName(dot.X, "re") && dot.Name.Name == "compile"):
		return nil
	case ok && startsAtBy(dot.X):
		return g.call(dot.X)
	}
	return refuseAt(expr, "only by.*, until and re.compile can be called here")
}

func startsAtBy(expr syntax.Expr) bool {
	call, ok := expr.(*syntax.CallExpr)
	if !ok {
		return false
	}
	dot, ok := call.Fn.(*syntax.DotExpr)
	return ok && (isName(dot.X, "by") || startsAtBy(dot.X))
}

func isName(expr syntax.Expr, names ...string) bool {
	name, ok := expr.(*syntax.Ident)
	return ok && slices.Contains(names, name.Name)
}

func (g grammar) value(expr syntax.Expr) error {
	var items []syntax.Expr
	switch e := expr.(type) {
	case *syntax.Literal:
	case *syntax.UnaryExpr:
		if _, isLiteral := e.X.(*syntax.Literal); !isLiteral || e.Op != syntax.MINUS {
			return refuseAt(e, "want a literal")
		}
	case *syntax.ListExpr:
		items = e.List
	case *syntax.DictExpr:
		items = e.List
	case *syntax.DictEntry:
		items = []syntax.Expr{e.Key, e.Value}
	default:
		if !isName(e, "True", "False", "None") {
			return g.call(e)
		}
	}
	for _, item := range items {
		if err := g.value(item); err != nil {
			return err
		}
	}
	return nil
}
