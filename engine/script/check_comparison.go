package script

import (
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"kasmstar/engine/decl"
)

// checkComparison reports a comparison of types that are never equal.
func (f *File) checkComparison(comparison *syntax.BinaryExpr) {
	left, _ := f.TypeOf(comparison.X)
	right, _ := f.TypeOf(comparison.Y)
	switch op := comparison.Op; {
	case (op == syntax.IN || op == syntax.NOT_IN) && right.Item != nil && slices.Contains(right.Accepts, "list"):
		right = *right.Item
	case op != syntax.EQL && op != syntax.NEQ:
		return
	}
	numbers := overlaps(left.Accepts, decl.Number.Accepts) && overlaps(right.Accepts, decl.Number.Accepts)
	// A comparison of two constants is probably a deliberate switch.
	computed := f.isComputed(comparison.X) || f.isComputed(comparison.Y)
	if len(left.Accepts) == 0 || len(right.Accepts) == 0 || overlaps(left.Accepts, right.Accepts) || numbers || !computed {
		return
	}
	advice := "convert one, as with int(text) or str(number)"
	for _, t := range []decl.Type{left, right} {
		switch {
		case isLocatorOrCondition(t):
			advice = "write expect(target, text = ...), or read(target) it first"
		case isOnly(t, "secret"):
			advice = "write expect_equal(got, want)"
		case len(t.Fields) > 0:
			advice = "compare one of its fields: " + strings.Join(t.Fields, ", ")
		}
	}
	f.reportf(comparison.OpPos, "%s and %s are never equal, so this comparison always has the same result; %s",
		left.Name, right.Name, advice)
}

func (f *File) isComputed(expr syntax.Expr) bool {
	switch _, node := f.origin(expr); node.(type) {
	case *syntax.CallExpr, *syntax.DotExpr:
		return true
	}
	return false
}
