package script

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"go.starlark.net/syntax"

	"kasmstar/engine/decl"
)

// minExcerptedTests is the size of a suite below which excerpts save less than a millisecond.
const minExcerptedTests = 50

// Excerpter finds what each test of a suite needs. It leaves out only statements whose evaluation changes nothing
// else: a def or a list that the test does not lead to, another call of test(...), and the other cases in a literal.
type Excerpter struct {
	file  *File
	parts []*part
	// definers holds the optional parts by the name that they bind.
	definers map[string]*part
	// common holds the parts that every test needs.
	common map[*part]bool
	base   Excerpt
}

// part is a top-level statement, with the comments above it.
type part struct {
	Span
	lastLine int32
	optional bool
	mentions []string
	// entries is set for a list or a dict that the statement assigns, or gives as cases. A test's mentions leave out
	// those of its cases.
	entries []entry
	// casesName is the variable that a test's cases are in, or "".
	casesName string
}

// entry is an item of a literal list or dict, up to the start of the next.
type entry struct {
	Span
	mentions []string
}

// Excerpter returns nil for a suite with too few tests to need excerpts.
func (f *File) Excerpter(tests int) *Excerpter {
	if tests < minExcerptedTests {
		return nil
	}
	x := &Excerpter{file: f, definers: map[string]*part{}, common: map[*part]bool{}}
	x.base = Excerpt{Digest: digestOf(f.Text), Secrets: f.Secrets(), Members: f.members()}
	at, statements := &cursor{text: f.Text, line: 1, column: 1}, f.Syntax.Stmts
	for i, statement := range statements {
		p := &part{Span: Span{From: at.offset}, lastLine: syntax.End(statement).Line, mentions: namesIn(statement)}
		sharesLine := i > 0 && x.parts[i-1].lastLine == syntax.Start(statement).Line ||
			i+1 < len(statements) && syntax.Start(statements[i+1]).Line == p.lastLine
		if !sharesLine {
			x.classify(p, statement, at)
		}
		p.To = at.moveTo(p.lastLine+1, 1)
		if strings.Contains(f.Text[p.From:p.To], ignoreComment) && p.entries != nil {
			p.entries, p.mentions = nil, namesIn(statement) // a comment beside one entry applies to all
		}
		x.parts = append(x.parts, p)
	}
	for _, p := range x.parts {
		if !p.optional {
			x.include(p, x.common)
		}
	}
	for p := range x.common {
		x.base.Spans = append(x.base.Spans, p.Span)
	}
	x.base.Spans = joinSpans(x.base.Spans)
	return x
}

func (x *Excerpter) classify(p *part, statement syntax.Stmt, at *cursor) {
	f := x.file
	define := func(name *syntax.Ident) {
		if v := f.variables[declaration(name)]; v != nil && len(v.bindings) == 1 {
			p.optional, x.definers[name.Name] = true, p
		}
	}
	switch s := statement.(type) {
	case *syntax.DefStmt:
		if f.changeNothing(s.Params...) {
			define(s.Name)
		}
	case *syntax.AssignStmt:
		if name, ok := s.LHS.(*syntax.Ident); ok && s.Op == syntax.EQ && isCollection(s.RHS) && f.changeNothing(s.RHS) {
			define(name)
			p.entries = entriesOf(s.RHS, at)
		}
	case *syntax.ExprStmt:
		call, ok := s.X.(*syntax.CallExpr)
		if !ok || f.structureOf(call) != decl.DeclaresTest || !f.changeNothing(call.Args...) {
			return
		}
		p.optional = true
		cases := argumentFor(call, f.builtinCalled(call), "cases")
		if name, ok := cases.(*syntax.Ident); ok {
			p.casesName = name.Name
		} else if p.entries = entriesOf(cases, at); p.entries == nil {
			return
		}
		p.mentions = namesOutside(statement, cases)
	}
}

// changeNothing reports whether evaluating the expressions only builds values.
func (f *File) changeNothing(exprs ...syntax.Expr) bool {
	harmless := true
	for _, expr := range exprs {
		syntax.Walk(expr, func(node syntax.Node) bool {
			switch n := node.(type) {
			case *syntax.LambdaExpr:
				harmless = harmless && f.changeNothing(n.Params...)
				return false
			case *syntax.CallExpr:
				harmless = harmless && f.onlyBuilds(n)
			}
			return harmless
		})
	}
	return harmless
}

func (f *File) onlyBuilds(call *syntax.CallExpr) bool {
	if method, ok := call.Fn.(*syntax.DotExpr); ok {
		if _, ofString := stringLiteral(method.X); ofString {
			return true
		}
	}
	builders := []string{"dict", "enumerate", "float", "int", "len", "list", "range", "set", "str", "struct", "tuple", "zip"}
	if slices.Contains(builders, BuiltinName(call.Fn)) {
		return true
	}
	s := f.builtinCalled(call)
	return s != nil && s.Effect == decl.Builds && s.Callback == nil && !s.ReadsSecret
}

func isCollection(expr syntax.Expr) bool {
	switch expr.(type) {
	case *syntax.ListExpr, *syntax.DictExpr, *syntax.Comprehension:
		return true
	}
	return false
}

// entriesOf returns the entries of a literal list or dict, and nil for anything else.
func entriesOf(expr syntax.Expr, at *cursor) (entries []entry) {
	var items []syntax.Expr
	var closing syntax.Position
	switch e := expr.(type) {
	case *syntax.ListExpr:
		items, closing = e.List, e.Rbrack
	case *syntax.DictExpr:
		items, closing = e.List, e.Rbrace
	}
	for i, item := range items {
		start, end := syntax.Start(item), closing
		if i+1 < len(items) {
			end = syntax.Start(items[i+1])
		}
		entries = append(entries, entry{Span{at.moveTo(start.Line, start.Col), at.moveTo(end.Line, end.Col)}, namesIn(item)})
	}
	return entries
}

func namesIn(node syntax.Node) []string { return namesOutside(node, nil) }

func namesOutside(root, skipped syntax.Node) []string {
	names := map[string]bool{}
	syntax.Walk(root, func(node syntax.Node) bool {
		if name, ok := node.(*syntax.Ident); ok && node != skipped {
			names[name.Name] = true
		}
		return node != skipped
	})
	return slices.Collect(maps.Keys(names))
}

// members returns each name that follows a dot in the file.
func (f *File) members() []string {
	names := map[string]bool{}
	syntax.Walk(f.Syntax, func(node syntax.Node) bool {
		if dot, ok := node.(*syntax.DotExpr); ok {
			names[dot.Name.Name] = true
		}
		return true
	})
	return slices.Sorted(maps.Keys(names))
}

// include adds a part to needed, with all that it leads to, unless every test needs it.
func (x *Excerpter) include(first *part, needed map[*part]bool) {
	for todo := []*part{first}; len(todo) > 0; {
		p := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; p == nil || needed[p] || x.common[p] {
			continue
		}
		needed[p] = true
		for _, name := range p.mentions {
			todo = append(todo, x.definers[name])
		}
	}
}

// For returns the excerpt for the test that is declared at a line. number counts its case from 1, and is 0 if it has none.
func (x *Excerpter) For(line int32, number int) *Excerpt {
	i, _ := slices.BinarySearchFunc(x.parts, line, func(p *part, line int32) int { return cmp.Compare(p.lastLine, line) })
	if i == len(x.parts) {
		return nil
	}
	own, needed, excerpt := x.parts[i], map[*part]bool{}, x.base
	x.include(own, needed)
	cases, spans := own, slices.Clone(x.base.Spans)
	if own.casesName != "" {
		cases = x.definers[own.casesName]
	}
	if cases != nil && number > 0 && number <= len(cases.entries) {
		wanted := cases.entries[number-1]
		for _, name := range wanted.mentions {
			x.include(x.definers[name], needed)
		}
		// Other code that names the list may use all of it.
		if cases == own || !needed[cases] && !x.common[cases] {
			excerpt.CutAt = line
			delete(needed, cases)
			first, last := cases.entries[0], cases.entries[len(cases.entries)-1]
			spans = append(spans, Span{cases.From, first.From}, wanted.Span, Span{last.To, cases.To})
		}
	}
	if excerpt.CutAt == 0 {
		x.include(cases, needed)
	}
	for p := range needed {
		spans = append(spans, p.Span)
	}
	excerpt.Spans = joinSpans(spans)
	return &excerpt
}

// joinSpans sorts spans, and joins those that touch.
func joinSpans(spans []Span) (joined []Span) {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Or(a.From-b.From, a.To-b.To) })
	for _, span := range spans {
		if last := len(joined) - 1; last >= 0 && joined[last].To >= span.From {
			joined[last].To = max(joined[last].To, span.To)
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}

// cursor converts positions to offsets, in one pass over a text.
type cursor struct {
	text         string
	offset       int
	line, column int32
}

// moveTo moves forward to a position, or to the end of the text, and returns its offset.
func (c *cursor) moveTo(line, column int32) int {
	for c.offset < len(c.text) && (c.line < line || c.line == line && c.column < column) {
		r, size := utf8.DecodeRuneInString(c.text[c.offset:])
		if c.offset, c.column = c.offset+size, c.column+1; r == '\n' {
			c.line, c.column = c.line+1, 1
		}
	}
	return c.offset
}
