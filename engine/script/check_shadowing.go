package script

import (
	"go.starlark.net/resolve"
	"go.starlark.net/syntax"
)

// checkShadowing reports a name that one scope both binds and uses as the builtin.
// checkCallable covers a call of a variable that does not hold a function.
func (f *File) checkShadowing(body []syntax.Stmt, topLevel bool) {
	reported := map[string]bool{}
	walkScope(body, func(node syntax.Node) {
		switch n := node.(type) {
		case *syntax.Ident:
			if reported[n.Name] || f.hasTooManyProblems() {
				return
			}
			// At the top level a name is the builtin until it is bound.
			if topLevel && BuiltinName(n) != "" && f.loader.names.IsPredeclared(n.Name) && f.Global(n.Name) != nil ||
				!topLevel && f.shadowedBuiltin(n) != "" && f.isReadBeforeBound(n) {
				reported[n.Name] = true
				f.reportShadowing(n)
			}
		case *syntax.CallExpr:
			if name, ok := n.Fn.(*syntax.Ident); ok && f.shadowedBuiltin(name) != "" && f.isFinishedLoopVariable(name) {
				f.reportShadowing(name)
			}
		case *syntax.AssignStmt:
			name, ok := n.LHS.(*syntax.Ident)
			if !ok || topLevel || n.Op == syntax.EQ {
				return
			}
			if v := f.variables[declaration(name)]; v != nil && v.updates == len(v.bindings) {
				f.reportf(name.NamePos, "%s has no value yet in this function; %s", name.Name, outerNameAdvice)
			}
		}
	})
}

// shadowedBuiltin returns the name of the builtin that a variable shadows, or "".
func (f *File) shadowedBuiltin(expr syntax.Expr) string {
	if name, ok := unparen(expr).(*syntax.Ident); ok && f.variables[declaration(name)] != nil && f.loader.names.IsBuiltin(name.Name) {
		return name.Name
	}
	return ""
}

// isReadBeforeBound reports whether a function reads a local variable before the
// first statement that binds it.
func (f *File) isReadBeforeBound(name *syntax.Ident) bool {
	scope := name.Binding.(*resolve.Binding).Scope
	v := f.variables[declaration(name)]
	return (scope == resolve.Local || scope == resolve.Cell) && v.imported == nil && name != v.bindings[0] &&
		v.boundAt.IsValid() && comparePositions(name.NamePos, v.boundAt) < 0
}

// isFinishedLoopVariable reports whether a name is bound only by one loop, and is used after that loop.
func (f *File) isFinishedLoopVariable(name *syntax.Ident) bool {
	v := f.variables[declaration(name)]
	return len(v.bindings) == 1 && v.loop != nil && comparePositions(name.NamePos, syntax.End(v.loop)) > 0
}

func (f *File) reportShadowing(name *syntax.Ident) {
	binding := declaration(name)
	if binding == nil {
		binding = f.Global(name.Name)
	}
	f.reportf(name.NamePos, "%s is used as the builtin here, and line %d rebinds that name; rename the variable",
		name.Name, binding.NamePos.Line)
}
