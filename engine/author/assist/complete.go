package assist

import (
	"path"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"kasmstar/engine/author/reference"
	"kasmstar/engine/decl"
	"kasmstar/engine/script"
	"kasmstar/engine/script/lex"
)

// Kind is the category of a candidate.
type Kind int

// The kinds of candidate. A Choice is a value inside a string literal.
const (
	Variable Kind = iota
	Function
	Module
	Parameter
	Keyword
	Choice
)

// Candidate is one completion.
type Candidate struct {
	Text string
	Kind Kind
	// Detail is a signature or a type, and Doc is plain text.
	Detail, Doc string
}

// Complete returns the candidates that may replace the text from start to offset.
func (d Document) Complete(offset int) (start int, candidates []Candidate) {
	c := d.cursorAt(offset)
	start, end := offset, len(c.tokens)
	var current lex.Token
	if end > 0 && c.tokens[end-1].End() == offset {
		current = c.tokens[end-1]
	}
	if current.Kind == lex.Word {
		start, end = current.Offset, end-1
	}
	switch {
	case c.inComment || current.Kind == lex.Number || current.Kind == lex.String && !current.Open:
	case current.Open:
		start = current.Offset + strings.IndexAny(current.Text, `"'`) + 1
		candidates = c.stringCandidates(d.Text[start:offset])
	case end > 0 && c.tokens[end-1].Text == ".":
		candidates = c.members(c.operand(end - 1))
	default:
		candidates = slices.Concat(c.parameters(end), c.names())
	}
	seen := map[string]bool{}
	return start, slices.DeleteFunc(candidates, func(candidate Candidate) bool {
		repeated := seen[candidate.Text]
		seen[candidate.Text] = true
		return repeated || !strings.HasPrefix(candidate.Text, d.Text[start:offset])
	})
}

func describe(name string, file *script.File, expr syntax.Expr) Candidate {
	if entry, ok := entryOf(file, expr); ok {
		return Candidate{name, Function, entry.String(), entry.Doc}
	}
	t, _ := file.TypeOf(expr)
	return Candidate{Text: name, Detail: t.Name}
}

func (c cursor) members(owner string) []Candidate {
	file, expr := c.probe(owner)
	if file == nil {
		return nil
	}
	var candidates []Candidate
	_, attributes := file.AttributesOf(expr)
	for _, name := range attributes {
		candidates = append(candidates, describe(name, file, &syntax.DotExpr{X: expr, Name: &syntax.Ident{Name: name}}))
	}
	return candidates
}

func (c cursor) parameters(end int) []Candidate {
	if end == 0 || c.tokens[end-1].Text != "(" && c.tokens[end-1].Text != "," {
		return nil
	}
	call, ok := c.call(end)
	if !ok || c.tokens[c.openBracket(end)].Text != "(" {
		return nil
	}
	var candidates []Candidate
	for _, p := range call.Params {
		if p.Passing < decl.Rest && !slices.Contains(call.given, p.Name) {
			candidates = append(candidates, Candidate{p.Name + " = ", Parameter, p.Type.Name, p.Doc})
		}
	}
	return candidates
}

func (c cursor) names() []Candidate {
	var candidates []Candidate
	file, expr := c.probe("None")
	for _, variable := range file.VariablesAt(syntax.Start(expr)) {
		if variable.Name != probeName {
			candidates = append(candidates, describe(variable.Name, file, variable))
		}
	}
	names := c.NewLoader().Names()
	for _, name := range slices.Concat(names.Predeclared(), starlark.Universe.Keys()) {
		candidate := Candidate{Text: name, Kind: Function, Doc: reference.ValueDoc(name)}
		if s := names.Function(name); s != nil {
			candidate.Detail, candidate.Doc = s.String(), s.Doc
		} else if names.Members(name) != nil {
			candidate.Kind = Module
		} else if name == "True" || name == "False" || name == "None" {
			candidate.Kind = Keyword
		}
		candidates = append(candidates, candidate)
	}
	for _, keyword := range keywords {
		candidates = append(candidates, Candidate{Text: keyword, Kind: Keyword})
	}
	return candidates
}

func (c cursor) stringCandidates(typed string) []Candidate {
	if c.tokens[0].Text == "load" && len(c.tokens) > 2 {
		return c.loadCandidates(typed)
	}
	call, ok := c.call(len(c.tokens))
	if !ok || call.Active < 0 {
		return nil
	}
	t := call.Params[call.Active].Type
	if t.File {
		return c.files(typed, "")
	}
	if t.Choices == nil && t.Item != nil {
		t = *t.Item
	}
	var candidates []Candidate
	for _, choice := range t.Choices {
		candidates = append(candidates, Candidate{Text: choice, Kind: Choice, Detail: t.Name})
	}
	return candidates
}

func (c cursor) loadCandidates(typed string) []Candidate {
	if len(c.tokens) == 3 {
		return append(c.files(typed, ".star"), c.files(script.StdPrefix, ".star")...)
	}
	loader := c.NewLoader()
	library := loader.Read(loader.Resolve(c.Path, strings.Trim(c.tokens[2].Text, `"'`)))
	var candidates []Candidate
	for _, name := range library.PublicNames() {
		candidates = append(candidates, describe(name, library, library.Global(name)))
	}
	return candidates
}

// files returns the subfolders, and the files with a suffix, of the folder in the typed path.
func (c cursor) files(typed, suffix string) []Candidate {
	folder, _ := path.Split(typed)
	var candidates []Candidate
	for _, entry := range c.NewLoader().List(c.Path, folder) {
		if name := entry.Name(); entry.IsDir() && !strings.HasPrefix(name, ".") {
			candidates = append(candidates, Candidate{Text: folder + name + "/", Kind: Choice})
		} else if !entry.IsDir() && strings.HasSuffix(name, suffix) {
			candidates = append(candidates, Candidate{Text: folder + name, Kind: Choice})
		}
	}
	return candidates
}
