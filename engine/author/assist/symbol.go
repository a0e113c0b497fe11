package assist

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"go.starlark.net/syntax"

	"kasmstar/engine/author/reference"
	"kasmstar/engine/script"
	"kasmstar/engine/script/lex"
)

// symbol is the name at an offset.
type symbol struct {
	file *script.File
	// expr is the name itself, or the whole of owner.name.
	expr syntax.Expr
	// library is set on the path in a load statement.
	library *script.File
}

func (d Document) symbolAt(offset int) symbol {
	file := d.read(d.Text)
	if file.Syntax == nil {
		c := d.cursorAt(d.wordEnd(offset))
		file, expr := c.probe(c.operand(len(c.tokens)))
		return symbol{file: file, expr: expr}
	}
	line := int32(strings.Count(d.Text[:offset], "\n") + 1)
	column := int32(utf8.RuneCountInString(d.Text[strings.LastIndexByte(d.Text[:offset], '\n')+1:offset]) + 1)
	containsCursor := func(node syntax.Node) bool {
		start, end := node.Span()
		return start.Line == line && start.Col <= column && column <= end.Col
	}
	found := symbol{file: file}
	syntax.Walk(file.Syntax, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.LoadStmt:
			if containsCursor(n.Module) {
				found.library = file.Library(n.ModuleName())
			}
			for i, name := range n.To {
				if containsCursor(name) || containsCursor(n.From[i]) {
					found.expr = name
				}
			}
			return false
		case *syntax.DotExpr:
			if containsCursor(n.Name) {
				found.expr = n
			}
		case *syntax.Ident:
			if found.expr == nil && containsCursor(n) {
				found.expr = n
			}
		}
		return found.expr == nil
	})
	return found
}

func (d Document) wordEnd(offset int) int {
	return len(d.Text) - len(strings.TrimLeftFunc(d.Text[offset:], lex.IsWordRune))
}

// Hover returns Markdown that describes the name at an offset, or "".
func (d Document) Hover(offset int) string {
	s := d.symbolAt(offset)
	if s.library != nil && s.library.Syntax != nil {
		return s.library.Doc()
	}
	if s.expr == nil {
		return ""
	}
	if entry, ok := entryOf(s.file, s.expr); ok {
		return entry.Markdown()
	}
	if name, ok := s.expr.(*syntax.Ident); ok && name.Binding == nil {
		return d.keywordArgumentDoc(offset)
	}
	if t, ok := s.file.TypeOf(s.expr); ok {
		return "`" + t.Name + "`"
	}
	if dot, ok := s.expr.(*syntax.DotExpr); ok {
		module, _ := s.file.AttributesOf(dot.X)
		return reference.ValueDoc(module)
	}
	module, members := s.file.AttributesOf(s.expr)
	if doc := reference.ValueDoc(module); doc != "" || members == nil {
		return doc
	}
	return fmt.Sprintf("The module `%s` has `%s`.", module, strings.Join(members, "`, `"))
}

func (d Document) keywordArgumentDoc(offset int) string {
	end := d.wordEnd(offset)
	d.Text = d.Text[:end] + "="
	call, ok := d.CallAt(end + 1)
	if !ok || call.Active < 0 {
		return ""
	}
	p := call.Params[call.Active]
	return fmt.Sprintf("`%s` (%s): %s", p, p.Type.Name, p.Doc)
}

// Definition returns where the name or the loaded file at an offset is defined.
// The file is nil when that is not known.
func (d Document) Definition(offset int) (*script.File, syntax.Position) {
	s := d.symbolAt(offset)
	if s.library != nil {
		return s.library, syntax.MakePosition(&s.library.Path, 1, 1)
	}
	switch expr := s.expr.(type) {
	case *syntax.Ident:
		if file, name := s.file.Definition(expr); name != nil {
			return file, name.NamePos
		}
	case *syntax.DotExpr:
		if fn, ok := s.file.FunctionOf(expr); ok {
			return fn.File, fn.Pos
		}
	}
	return nil, syntax.Position{}
}
