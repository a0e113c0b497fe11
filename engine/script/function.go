package script

import (
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"kasmstar/engine/decl"
	"kasmstar/engine/script/lex"
)

// Function is a def or a lambda.
type Function struct {
	*resolve.Function
	File *File
}

// FunctionOf returns the def or lambda that an expression refers to, if that is certain.
func (f *File) FunctionOf(expr syntax.Expr) (Function, bool) {
	file, node := f.origin(expr)
	fn := resolvedFunction(node)
	return Function{fn, file}, fn != nil
}

// Signature returns the function's parameters in the form that builtins use.
func (fn Function) Signature() *decl.Signature {
	s := &decl.Signature{Name: fn.Name}
	passing := decl.Either
	for _, param := range fn.Params {
		p := decl.Param{Type: decl.Any, Passing: passing}
		switch spreadOperator(param) {
		case syntax.STAR:
			p.Passing, passing = decl.Rest, decl.Keyword
		case syntax.STARSTAR:
			p.Passing = decl.RestKeywords
		}
		if name, value := splitKeyword(param); name != nil {
			p.Default = defaultSource{starlark.None, fn.File, syntax.Start(value)}
		}
		if name := parameterName(param); name != nil {
			p.Name = name.Name
			s.Params = append(s.Params, p)
		}
	}
	return s
}

// Doc returns the function's docstring.
func (fn Function) Doc() string { return docOf(fn.Body) }

// Doc returns the file's docstring.
func (f *File) Doc() string { return docOf(f.Syntax.Stmts) }

// docOf returns a body's docstring without the indentation of its later lines.
func docOf(body []syntax.Stmt) string {
	doc, ok := docstring(body)
	if !ok {
		return ""
	}
	indent := strings.Repeat(" ", max(0, int(syntax.Start(body[0]).Col)-1))
	return strings.TrimSpace(strings.ReplaceAll(doc, "\n"+indent, "\n"))
}

// defaultSource is a parameter's default value. It is never evaluated, and prints as its source text.
type defaultSource struct {
	starlark.Value
	file  *File
	start syntax.Position
}

func (w defaultSource) String() string {
	rest := w.file.Text[Offset(w.file.Text, w.start):]
	depth := 0
	for token := range lex.Tokens(rest) {
		if depth == 0 && (token.Closes() || token.Text == "," || token.Text == ":" || token.Kind == lex.Comment) {
			return strings.TrimSpace(rest[:token.Offset])
		}
		depth += token.Nesting()
	}
	return rest
}
