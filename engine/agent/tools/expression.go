package tools

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"kasmstar/engine/script"
)

// maxExpressionBytes limits an expression's length, and with that its depth of nesting.
const maxExpressionBytes = 4000

// isExpression reports whether a target is an expression to evaluate, as opposed to an element's name.
func isExpression(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "by.") || strings.HasPrefix(text, "until(") || strings.HasPrefix(text, "re.compile(")
}

// otherThan is the name of the builtin that turns a comparison round, and of the type of its value.
const otherThan = "other_than"

// isOtherThan reports whether a value to compare with is a call of other_than, as opposed to a text.
func isOtherThan(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), otherThan+"(") }

// parseExpression accepts only expressions that build a locator or a condition: calls
// that start with by, until, other_than or re.compile, whose arguments are literals or more
// such calls. Such an expression cannot loop, act, or reach any other name.
func parseExpression(text string, refusedKeywords ...string) (syntax.Expr, error) {
	if len(text) > maxExpressionBytes {
		return nil, fmt.Errorf("the expression is longer than %d bytes", maxExpressionBytes)
	}
	if strings.Contains(text, "\x00") {
		return nil, errors.New("the expression contains a NUL character") // the parser would stop there
	}
	expr, err := script.Dialect().ParseExpr("target", strings.TrimSpace(text), 0)
	if located, ok := errors.AsType[syntax.Error](err); ok {
		return nil, fmt.Errorf("column %d: %s", located.Pos.Col, located.Msg)
	} else if err != nil {
		return nil, err
	}
	return expr, grammar{refusedKeywords}.checkCall(expr)
}

type grammar struct{ refusedKeywords []string }

func errorAt(node syntax.Node, what string) error {
	return fmt.Errorf("column %d: %s", syntax.Start(node).Col, what)
}

func (g grammar) checkCall(expr syntax.Expr) error {
	call, ok := expr.(*syntax.CallExpr)
	if !ok {
		return errorAt(expr, `want a literal, or a call such as by.role("button", "OK")`)
	}
	if err := g.checkFunction(call.Fn); err != nil {
		return err
	}
	for _, argument := range call.Args {
		if named, ok := argument.(*syntax.BinaryExpr); ok && named.Op == syntax.EQ {
			if keyword := named.X.(*syntax.Ident).Name; slices.Contains(g.refusedKeywords, keyword) {
				return errorAt(named, keyword+"= is not offered")
			}
			argument = named.Y
		}
		if err := g.checkValue(argument); err != nil {
			return err
		}
	}
	return nil
}

func (g grammar) checkFunction(expr syntax.Expr) error {
	if isName(expr, "until", otherThan) {
		return nil
	}
	dot, ok := expr.(*syntax.DotExpr)
	switch {
	case ok && (isName(dot.X, "by") || isName(dot.X, "re") && dot.Name.Name == "compile"):
		return nil
	case ok && startsAtBy(dot.X):
		return g.checkCall(dot.X)
	}
	return errorAt(expr, "only by.*, until, other_than and re.compile can be called here")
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

func (g grammar) checkValue(expr syntax.Expr) error {
	var items []syntax.Expr
	switch e := expr.(type) {
	case *syntax.Literal:
	case *syntax.UnaryExpr:
		if _, isLiteral := e.X.(*syntax.Literal); !isLiteral || e.Op != syntax.MINUS {
			return errorAt(e, "want a literal")
		}
	case *syntax.ListExpr:
		items = e.List
	case *syntax.DictExpr:
		items = e.List
	case *syntax.DictEntry:
		items = []syntax.Expr{e.Key, e.Value}
	default:
		if !isName(e, "True", "False", "None") {
			return g.checkCall(e)
		}
	}
	for _, item := range items {
		if err := g.checkValue(item); err != nil {
			return err
		}
	}
	return nil
}
