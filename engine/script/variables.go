package script

import (
	"slices"

	"go.starlark.net/resolve"
	"go.starlark.net/syntax"
)

// variable holds what the static check knows about one variable.
type variable struct {
	// bindings are the identifiers that give it a value. updates counts those of the form x += 1.
	bindings []*syntax.Ident
	updates  int
	// boundAt is where the first binding takes effect, if that is an assignment or a loop.
	boundAt syntax.Position
	// isOptional is set for a parameter that a call may leave out.
	isOptional bool

	// These describe the value of the last binding, where it is known.
	value    syntax.Expr
	def      *syntax.DefStmt
	imported *importedName
	loop     *syntax.ForStmt
	itemType string
}

type importedName struct {
	library *File
	name    string
}

// declaration returns the identifier that first binds the variable that a name refers to.
func declaration(name *syntax.Ident) *syntax.Ident {
	if binding, ok := name.Binding.(*resolve.Binding); ok {
		return binding.First
	}
	return nil
}

func (f *File) collectVariables() {
	f.variables, f.globals = map[*syntax.Ident]*variable{}, map[string]*syntax.Ident{}
	for _, name := range f.globalIdents() {
		f.globals[name.Name] = name
	}
	syntax.Walk(f.Syntax, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.AssignStmt:
			if v := f.bindAll(n.LHS, syntax.End(n)); n.Op == syntax.EQ {
				v.value = n.RHS
			} else {
				v.updates++
			}
		case *syntax.ForStmt:
			v := f.bindAll(n.Vars, syntax.End(n.X))
			v.loop, v.itemType = n, f.itemType(n.X)
		case *syntax.ForClause:
			f.bindAll(n.Vars, syntax.Position{}).itemType = f.itemType(n.X)
		case *syntax.DefStmt:
			f.bind(n.Name).def = n
			f.bindParameters(n.Params)
		case *syntax.LambdaExpr:
			f.bindParameters(n.Params)
		case *syntax.LoadStmt:
			for i, name := range n.To {
				f.bind(name).imported = &importedName{f.Library(n.ModuleName()), n.From[i].Name}
			}
		}
		return true
	})
}

func (f *File) bind(name *syntax.Ident) *variable {
	first := declaration(name)
	if first == nil {
		return &variable{}
	}
	if f.variables[first] == nil {
		f.variables[first] = &variable{}
	}
	v := f.variables[first]
	v.bindings = append(v.bindings, name)
	return v
}

// bindAll binds every name in a target. If the target is a single name it returns that variable, or else a dummy.
func (f *File) bindAll(target syntax.Expr, at syntax.Position) *variable {
	single := &variable{}
	walkTargets(target, func(name *syntax.Ident) {
		v := f.bind(name)
		if len(v.bindings) == 1 {
			v.boundAt = at
		}
		if name == target {
			single = v
		}
	})
	return single
}

func (f *File) bindParameters(params []syntax.Expr) {
	for _, param := range params {
		if name := parameterName(param); name != nil {
			f.bind(name).isOptional = syntax.Expr(name) != param
		}
	}
}

// Global returns the identifier that first binds a top-level name, or nil.
func (f *File) Global(name string) *syntax.Ident {
	if f == nil {
		return nil
	}
	return f.globals[name]
}

// Definition returns where the variable that a name refers to is first bound. For a
// loaded name that is in the library. For a builtin the identifier is nil.
func (f *File) Definition(name *syntax.Ident) (*File, *syntax.Ident) {
	first := declaration(name)
	if v := f.variables[first]; v != nil && v.imported != nil {
		if global := v.imported.library.Global(v.imported.name); global != nil {
			return v.imported.library, global
		}
	}
	return f, first
}

// VariablesAt returns the first binding of each variable in scope at a position, innermost first.
func (f *File) VariablesAt(pos syntax.Position) []*syntax.Ident {
	module := f.Syntax.Module.(*resolve.Module)
	bindings := slices.Concat(module.Locals, module.Globals)
	syntax.Walk(f.Syntax, func(node syntax.Node) bool {
		fn := resolvedFunction(node)
		if n, ok := node.(syntax.Stmt); ok && fn == nil {
			return syntax.Start(n).Line <= pos.Line && pos.Line <= syntax.End(n).Line
		}
		if fn != nil && fn.Pos.Line <= pos.Line && pos.Line <= syntax.End(node).Line {
			bindings = slices.Concat(fn.Locals, bindings)
		}
		return true
	})
	names := make([]*syntax.Ident, len(bindings))
	for i, binding := range bindings {
		names[i] = binding.First
	}
	return names
}

// maxOriginSteps bounds origin, which would otherwise loop forever on a = b; b = a.
const maxOriginSteps = 20

// origin follows variables that are bound only once, loads and the fields of
// struct(...), back to the expression or the def that gives expr its value.
func (f *File) origin(expr syntax.Expr) (*File, syntax.Node) {
	steps := maxOriginSteps
	return f.traceOrigin(expr, &steps)
}

func (f *File) traceOrigin(expr syntax.Expr, steps *int) (*File, syntax.Node) {
	expr = unparen(expr)
	if *steps--; *steps < 0 {
		return f, expr
	}
	switch e := expr.(type) {
	case *syntax.Ident:
		if e == nil {
			return f, nil
		}
		switch v := f.variables[declaration(e)]; {
		case v == nil || len(v.bindings) != 1:
		case v.def != nil:
			return f, v.def
		case v.value != nil:
			return f.traceOrigin(v.value, steps)
		case v.imported != nil:
			if global := v.imported.library.Global(v.imported.name); global != nil {
				return v.imported.library.traceOrigin(global, steps)
			}
		}
	case *syntax.DotExpr:
		file, owner := f.traceOrigin(e.X, steps)
		if call, ok := owner.(*syntax.CallExpr); ok && BuiltinName(call.Fn) == "struct" {
			if field := argument(call, -1, e.Name.Name); field != nil {
				return file.traceOrigin(field, steps)
			}
		}
	}
	return f, expr
}

func (f *File) constantText(expr syntax.Expr) (string, bool) {
	_, node := f.origin(expr)
	if literal, ok := node.(*syntax.Literal); ok {
		return stringLiteral(literal)
	}
	return "", false
}
