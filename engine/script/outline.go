package script

import (
	"slices"

	"go.starlark.net/resolve"
	"go.starlark.net/syntax"

	"kasmstar/engine/decl"
)

// Planned is a step or a check that a scenario may come to.
type Planned struct {
	// IsStep is false for a check.
	IsStep bool
	Name   string
	// Within is the name of the step around it, or "".
	Within string
	// Pos is that of the call's frame when it runs: its opening parenthesis.
	Pos syntax.Position
}

// Outline returns the steps and checks with a literal name that a top-level
// function can reach, through libraries too, in source order. The function ""
// is the top level itself.
func (f *File) Outline(function string) []Planned {
	file, body := f, f.Syntax.Stmts
	if function != "" {
		fn, ok := f.FunctionOf(f.Global(function))
		if !ok {
			return nil
		}
		file, body = fn.File, fn.Body
	}
	var outline []Planned
	within := map[*syntax.CallExpr]string{}
	reach(file, body, func(in *File, builtin *decl.Signature, call *syntax.CallExpr) {
		isStep := builtin.Structure == decl.NamesStep
		if !isStep && builtin.Structure != decl.NamesCheck {
			return
		}
		name, literal := stringLiteral(argumentFor(call, builtin, "name"))
		if literal {
			outline = append(outline, Planned{isStep, name, within[call], call.Lparen})
		}
		if !isStep {
			return
		}
		if work := argumentFor(call, builtin, builtin.Callback.Param); work != nil {
			if fn, ok := in.FunctionOf(work); ok {
				reach(fn.File, fn.Body, func(_ *File, _ *decl.Signature, inner *syntax.CallExpr) { within[inner] = name })
			}
		}
	})
	return outline
}

// reach visits the calls of builtins in a body and in each function that it mentions.
func reach(start *File, body []syntax.Stmt, visit func(in *File, builtin *decl.Signature, call *syntax.CallExpr)) {
	entered := map[*resolve.Function]bool{}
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
				if fn, ok := file.FunctionOf(n.(syntax.Expr)); ok && node != defined && !entered[fn.Function] {
					entered[fn.Function] = true
					enter(fn.File, fn.Body)
				}
			}
		})
	}
	enter(start, body)
}

// Uncalled returns the name of the file's last function that would write a row
// and that the top level cannot reach.
func (f *File) Uncalled() (*syntax.Ident, bool) {
	reached := map[*syntax.CallExpr]bool{}
	reach(f, f.Syntax.Stmts, func(_ *File, _ *decl.Signature, call *syntax.CallExpr) { reached[call] = true })
	for _, stmt := range slices.Backward(f.Syntax.Stmts) {
		def, ok := stmt.(*syntax.DefStmt)
		if !ok {
			continue
		}
		idle := false
		reach(f, def.Body, func(_ *File, builtin *decl.Signature, call *syntax.CallExpr) {
			idle = idle || builtin.Effect.IsRow() && !reached[call]
		})
		if idle {
			return def.Name, true
		}
	}
	return nil, false
}

// Mentions reports whether the file or a library of its own selects a member of
// that name from anything.
func (f *File) Mentions(member string) bool {
	mentioned := false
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
