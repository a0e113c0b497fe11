package script

import (
	"math/big"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"kasmstar/engine/decl"
)

// maxInferenceDepth limits how many calls and fields type inference follows.
const maxInferenceDepth = 40

// pureResultTypes holds the result types of some functions that have no signature and no side effects.
var pureResultTypes = map[string]string{"re.compile": "regexp", "len": "int", "int": "int", "float": "float", "str": "string"}

func plainType(name string) decl.Type { return decl.Type{Name: name, Accepts: []string{name}} }

func isOnly(t decl.Type, name string) bool { return len(t.Accepts) == 1 && t.Accepts[0] == name }

// TypeOf returns the type of an expression, if that is certain.
func (f *File) TypeOf(expr syntax.Expr) (decl.Type, bool) { return f.typeOf(expr, maxInferenceDepth) }

func (f *File) typeOf(expr syntax.Expr, depthLeft int) (decl.Type, bool) {
	if depthLeft == 0 {
		return decl.Type{}, false
	}
	file, node := f.origin(expr)
	switch n := node.(type) {
	case *syntax.DefStmt, *syntax.LambdaExpr:
		return plainType("function"), true
	case *syntax.ListExpr:
		return plainType("list"), true
	case *syntax.TupleExpr:
		return plainType("tuple"), true
	case *syntax.DictExpr:
		return plainType("dict"), true
	case *syntax.Comprehension:
		if n.Curly {
			return plainType("dict"), true
		}
		return plainType("list"), true
	case *syntax.CallExpr:
		if result, ok := pureResultTypes[BuiltinName(n.Fn)]; ok {
			return plainType(result), true
		}
		if s := file.builtinOf(n.Fn, depthLeft-1); s != nil {
			return s.Returns, s.Returns.Name != ""
		}
	case *syntax.DotExpr:
		owner, _ := file.typeOf(n.X, depthLeft-1)
		field, ok := owner.FieldTypes[n.Name.Name]
		return field, ok
	case syntax.Expr:
		if isBoolExpr(n) {
			return decl.Bool, true
		}
		// A variable set to None is usually a switch whose uses are guarded, so its type stays unknown.
		if value := file.literal(n); value != nil && value != starlark.None {
			return plainType(value.Type()), true
		}
		if name, ok := n.(*syntax.Ident); ok {
			return file.loopType(name)
		}
	}
	return decl.Type{}, false
}

// loopType returns the type of the variable of a loop over a range, or over literals of one type.
func (f *File) loopType(name *syntax.Ident) (decl.Type, bool) {
	v := f.variables[declaration(name)]
	if v == nil || len(v.bindings) != 1 || v.itemType == "" {
		return decl.Type{}, false
	}
	return plainType(v.itemType), true
}

func (f *File) itemType(iterable syntax.Expr) string {
	if call, ok := iterable.(*syntax.CallExpr); ok && BuiltinName(call.Fn) == "range" {
		return "int"
	}
	items := f.literal(iterable)
	if items == nil || items.Type() != "list" && items.Type() != "tuple" {
		return ""
	}
	var types []string
	for _, item := range decl.Items(items) {
		types = append(types, item.Type())
	}
	if types = slices.Compact(types); len(types) != 1 || types[0] == "NoneType" {
		return ""
	}
	return types[0]
}

// SignatureOf returns the signature of the builtin, method or function that an
// expression refers to, or nil if that is not certain.
func (f *File) SignatureOf(expr syntax.Expr) *decl.Signature {
	if fn, ok := f.FunctionOf(expr); ok && len(fn.Params) <= maxArguments {
		return fn.Signature()
	}
	return f.builtinOf(expr, maxInferenceDepth)
}

func (f *File) builtinOf(expr syntax.Expr, depthLeft int) *decl.Signature {
	file, node := f.origin(expr)
	callee, _ := node.(syntax.Expr)
	if name := BuiltinName(callee); name != "" {
		return f.loader.names.Function(name)
	}
	if dot, ok := callee.(*syntax.DotExpr); ok {
		if owner, ok := file.typeOf(dot.X, depthLeft); ok {
			return f.loader.names.Method(owner.Name, dot.Name.Name)
		}
	}
	return nil
}

// AttributesOf returns the name of an expression's module or type, and all its
// attributes. attributes is nil if they are unknown.
func (f *File) AttributesOf(expr syntax.Expr) (owner string, attributes []string) {
	if name, ok := expr.(*syntax.Ident); ok && BuiltinName(name) != "" {
		return name.Name, f.loader.names.Members(name.Name)
	}
	t, ok := f.TypeOf(expr)
	if !ok || len(t.Accepts) > 1 {
		return "", nil
	}
	if declared := f.loader.names.Attributes(t); len(declared) > 0 {
		return t.Name, declared
	}
	for _, sample := range []starlark.HasAttrs{starlark.String(""), new(starlark.List), new(starlark.Dict), new(Regexp)} {
		if isOnly(t, sample.Type()) {
			return sample.Type(), sample.AttrNames()
		}
	}
	return "", nil
}

// constant returns the value of a literal, or of a variable that only ever holds one, or else nil.
func (f *File) constant(expr syntax.Expr) starlark.Value {
	if value := f.literal(expr); value != nil {
		return value
	}
	// Follow variables only to true scalars. A list may have changed, and the use of an empty value is usually guarded.
	file, node := f.origin(expr)
	if literal, ok := node.(*syntax.Literal); ok {
		if value := file.literal(literal); value.Truth() {
			return value
		}
	}
	return nil
}

// literal returns the value of an expression made only of literals, or nil.
func (f *File) literal(expr syntax.Expr) starlark.Value {
	switch e := unparen(expr).(type) {
	case *syntax.Literal:
		return tokenValue(e)
	case *syntax.Ident:
		if name := BuiltinName(e); name == "True" || name == "False" || name == "None" {
			return starlark.Universe[name]
		}
	case *syntax.UnaryExpr:
		if number, ok := e.X.(*syntax.Literal); ok && e.Op == syntax.MINUS {
			value, _ := starlark.Unary(syntax.MINUS, tokenValue(number))
			return value
		}
	case *syntax.TupleExpr:
		if items, ok := f.literals(e.List); ok {
			return items
		}
	case *syntax.ListExpr:
		if items, ok := f.literals(e.List); ok {
			return starlark.NewList(items)
		}
	case *syntax.DictExpr:
		dict := new(starlark.Dict)
		for _, item := range e.List {
			entry := item.(*syntax.DictEntry)
			pair, ok := f.literals([]syntax.Expr{entry.Key, entry.Value})
			if !ok || dict.SetKey(pair[0], pair[1]) != nil {
				return nil
			}
		}
		return dict
	}
	return nil
}

func (f *File) literals(exprs []syntax.Expr) (starlark.Tuple, bool) {
	var values starlark.Tuple
	for _, expr := range exprs {
		value := f.literal(expr)
		if value == nil {
			return nil, false
		}
		values = append(values, value)
	}
	return values, true
}

func tokenValue(literal *syntax.Literal) starlark.Value {
	switch value := literal.Value.(type) {
	case int64:
		return starlark.MakeInt64(value)
	case *big.Int:
		return starlark.MakeBigInt(value)
	case float64:
		return starlark.Float(value)
	}
	if literal.Token == syntax.BYTES {
		return starlark.Bytes(literal.Value.(string))
	}
	return starlark.String(literal.Value.(string))
}
