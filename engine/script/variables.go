package script

import (
	"go.starlark.net/resolve"
	"go.starlark.net/syntax"
)

// variable is what a file's text says about one variable.
type variable struct {
	// bindings are the identifiers that give it a value.
	bindings []*syntax.Ident
	// One of these is set by the last binding, where that says what the value is.
	value    syntax.Expr
	def      *syntax.DefStmt
	imported *imported
}

type imported struct {
	library *File
	name    string
}

// Function is a def or a lambda.
type Function struct {
	*resolve.Function
	File *File
}

// declaration returns the identifier that first binds the variable which a name stands for.
func declaration(name *syntax.Ident) *syntax.Ident {
	if binding, ok := name.Binding.(*resolve.Binding); ok {
		return binding.First
	}
	return nil
}

func (f *File) collectVariables() {
	f.variables = map[*syntax.Ident]*variable{}
	bind := func(name *syntax.Ident) *variable {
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
	bindAll := func(expr syntax.Expr) { targets(expr, func(name *syntax.Ident) { bind(name) }) }
	bindParameters := func(params []syntax.Expr) {
		for _, param := range params {
			if name := parameterName(param); name != nil {
				bind(name)
			}
		}
	}
	syntax.Walk(f.Syntax, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.AssignStmt:
			if name, ok := n.LHS.(*syntax.Ident); ok && n.Op == syntax.EQ {
				bind(name).value = n.RHS
			} else {
				bindAll(n.LHS)
			}
		case *syntax.ForStmt:
			bindAll(n.Vars)
		case *syntax.ForClause:
			bindAll(n.Vars)
		case *syntax.DefStmt:
			bind(n.Name).def = n
			bindParameters(n.Params)
		case *syntax.LambdaExpr:
			bindParameters(n.Params)
		case *syntax.LoadStmt:
			for i, name := range n.To {
				bind(name).imported = &imported{f.Library(n.ModuleName()), n.From[i].Name}
			}
		}
		return true
	})
}

// Global returns the identifier that first binds a top-level name, or nil.
func (f *File) Global(name string) *syntax.Ident {
	if f == nil || f.Syntax == nil {
		return nil
	}
	for _, binding := range f.Syntax.Module.(*resolve.Module).Globals {
		if binding.First.Name == name {
			return binding.First
		}
	}
	return nil
}

// Definition returns where the variable that a name stands for is first bound,
// in a library if it was loaded. It returns nil for a builtin.
func (f *File) Definition(name *syntax.Ident) (*File, *syntax.Ident) {
	first := declaration(name)
	if v := f.variables[first]; v != nil && v.imported != nil {
		if there := v.imported.library.Global(v.imported.name); there != nil {
			return v.imported.library, there
		}
	}
	return f, first
}

// longestTrail bounds a search for an origin, which a = b; b = a would never end.
const longestTrail = 20

// origin follows variables that are bound only once, loads and the fields of
// struct(...), back to the expression or the def that gives expr its value.
func (f *File) origin(expr syntax.Expr) (*File, syntax.Node) {
	steps := longestTrail
	return f.trace(expr, &steps)
}

func (f *File) trace(expr syntax.Expr, steps *int) (*File, syntax.Node) {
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
			return f.trace(v.value, steps)
		case v.imported != nil:
			if there := v.imported.library.Global(v.imported.name); there != nil {
				return v.imported.library.trace(there, steps)
			}
		}
	case *syntax.DotExpr:
		file, owner := f.trace(e.X, steps)
		if call, ok := owner.(*syntax.CallExpr); ok && builtinName(call.Fn) == "struct" {
			if field := argument(call, -1, e.Name.Name); field != nil {
				return file.trace(field, steps)
			}
		}
	}
	return f, expr
}

// FunctionOf returns the def or lambda that an expression is sure to stand for.
func (f *File) FunctionOf(expr syntax.Expr) (Function, bool) {
	var resolved any
	file, node := f.origin(expr)
	switch n := node.(type) {
	case *syntax.DefStmt:
		resolved = n.Function
	case *syntax.LambdaExpr:
		resolved = n.Function
	}
	fn, ok := resolved.(*resolve.Function)
	return Function{fn, file}, ok
}

func (f *File) constantText(expr syntax.Expr) (string, bool) {
	_, node := f.origin(expr)
	if literal, ok := node.(*syntax.Literal); ok {
		return stringLiteral(literal)
	}
	return "", false
}
