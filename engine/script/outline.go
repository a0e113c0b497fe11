package script

import (
	"slices"

	"go.starlark.net/resolve"
	"go.starlark.net/syntax"

	"kasmstar/engine/decl"
)

// OutlineItem is a step or a check that a scenario may reach.
type OutlineItem struct {
	// IsStep is false for a check.
	IsStep bool
	Name   string
	// Parent is the name of the enclosing step, or "".
	Parent string
	// Pos is the call's opening parenthesis, which is also the position of its frame at run time.
	Pos syntax.Position
}

// Outline returns, in source order, the steps and checks with a literal name that a
// top-level function can reach. It follows calls into libraries. If function is "", it
// starts at the file's top level.
func (f *File) Outline(function string) []OutlineItem {
	file, body := f, f.Syntax.Stmts
	if function != "" {
		fn, ok := f.FunctionOf(f.Global(function))
		if !ok {
			return nil
		}
		file, body = fn.File, fn.Body
	}
	var outline []OutlineItem
	parents := map[*syntax.CallExpr]string{}
	walkReachableCalls(file, body, func(in *File, builtin *decl.Signature, call *syntax.CallExpr) {
		isStep := builtin.Structure == decl.NamesStep
		if !isStep && builtin.Structure != decl.NamesCheck {
			return
		}
		name, literal := stringLiteral(argumentFor(call, builtin, "name"))
		if literal {
			outline = append(outline, OutlineItem{isStep, name, parents[call], call.Lparen})
		}
		if !isStep {
			return
		}
		if callback := argumentFor(call, builtin, builtin.Callback.Param); callback != nil {
			if fn, ok := in.FunctionOf(callback); ok {
				walkReachableCalls(fn.File, fn.Body, func(_ *File, _ *decl.Signature, inner *syntax.CallExpr) { parents[inner] = name })
			}
		}
	})
	return outline
}

// walkReachableCalls visits the calls of builtins in a body, and in each function that the body refers to.
func walkReachableCalls(start *File, body []syntax.Stmt, visit func(in *File, builtin *decl.Signature, call *syntax.CallExpr)) {
	visited := map[*resolve.Function]bool{}
	var enter func(file *File, body []syntax.Stmt)
	enter = func(file *File, body []syntax.Stmt) {
		var defined *syntax.Ident
		walkScope(body, func(node syntax.Node) {
			switch n := node.(type) {
			case *syntax.DefStmt:
				defined = n.Name
			case *syntax.CallExpr:
				if builtin := file.builtinCalled(n); builtin != nil {
					visit(file, builtin, n)
				}
			case *syntax.Ident, *syntax.LambdaExpr, *syntax.DotExpr:
				if fn, ok := file.FunctionOf(n.(syntax.Expr)); ok && node != defined && !visited[fn.Function] {
					visited[fn.Function] = true
					enter(fn.File, fn.Body)
				}
			}
		})
	}
	enter(start, body)
}

// UncalledFunction returns the name of the file's last function that would write a row
// but is not reachable from the top level.
func (f *File) UncalledFunction() (*syntax.Ident, bool) {
	reached := map[*syntax.CallExpr]bool{}
	walkReachableCalls(f, f.Syntax.Stmts, func(_ *File, _ *decl.Signature, call *syntax.CallExpr) { reached[call] = true })
	for _, stmt := range slices.Backward(f.Syntax.Stmts) {
		def, ok := stmt.(*syntax.DefStmt)
		if !ok {
			continue
		}
		uncalled := false
		walkReachableCalls(f, def.Body, func(_ *File, builtin *decl.Signature, call *syntax.CallExpr) {
			uncalled = uncalled || builtin.Effect.IsRow() && !reached[call]
		})
		if uncalled {
			return def.Name, true
		}
	}
	return nil, false
}

// HasString reports whether the file or one of its libraries contains a string literal with that value.
func (f *File) HasString(value string) (found bool) {
	for _, file := range f.WithLibraries() {
		syntax.Walk(file.Syntax, func(node syntax.Node) bool {
			literal, isLiteral := node.(*syntax.Literal)
			found = found || isLiteral && literal.Value == value
			return !found
		})
	}
	return found
}

// UsesMember reports whether the file or one of its libraries contains an expression
// of the form x.member.
func (f *File) UsesMember(member string) bool {
	mentioned := f.excerpt != nil && slices.Contains(f.excerpt.Members, member)
	for _, file := range f.WithLibraries() {
		syntax.Walk(file.Syntax, func(node syntax.Node) bool {
			if dot, ok := node.(*syntax.DotExpr); ok && dot.Name.Name == member {
				mentioned = true
			}
			return !mentioned
		})
	}
	return mentioned
}
