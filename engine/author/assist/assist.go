// Package assist provides completion, hover text, signature help and definitions for the
// language server and the REPL. The file may be incomplete. Positions are byte offsets.
package assist

import (
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"kasmstar/engine/author/reference"
	"kasmstar/engine/script"
	"kasmstar/engine/script/lex"
)

// Document is a file that is being edited.
type Document struct {
	Path, Text string
	// NewLoader returns a loader that has read nothing yet.
	NewLoader func() *script.Loader
}

func (d Document) read(text string) *script.File {
	loader := d.NewLoader()
	loader.Overlay(d.Path, text)
	return loader.Read(d.Path)
}

// cursor holds the tokens of the current statement, up to an offset.
type cursor struct {
	Document
	offset int
	tokens []lex.Token // without comments and line ends
	// inComment is set when the offset is in a comment, where there are no completions.
	inComment bool
}

func (d Document) cursorAt(offset int) cursor {
	c := cursor{Document: d, offset: offset}
	depth := 0
	for token := range lex.Tokens(d.Text[:offset]) {
		c.inComment = token.Kind == lex.Comment
		switch {
		case token.Kind == lex.LineEnd && depth <= 0:
			c.tokens, depth = nil, 0
		case token.Kind == lex.LineEnd || token.Kind == lex.Comment || token.Kind == lex.Continuation:
		default:
			c.tokens = append(c.tokens, token)
			depth += token.Nesting()
		}
	}
	return c
}

var keywords = []string{
	"and", "break", "continue", "def", "elif", "else", "for", "if", "in", "lambda", "load", "not", "or", "pass", "return", "while",
}

func isValue(token lex.Token) bool {
	return token.Kind == lex.String || token.Kind == lex.Word && !slices.Contains(keywords, token.Text)
}

// operand returns the text of the chain of names, calls and indexes that ends before token end.
func (c cursor) operand(end int) string {
	start := end
	for start > 0 {
		if c.tokens[start-1].Closes() {
			start = max(0, c.openBracket(start-1))
			continue
		}
		if !isValue(c.tokens[start-1]) {
			break
		}
		if start--; start == 0 || c.tokens[start-1].Text != "." {
			break
		}
		start--
	}
	if start == end {
		return ""
	}
	return c.Text[c.tokens[start].Offset:c.tokens[end-1].End()]
}

// openBracket returns the index of the innermost bracket that is open before token end, or -1.
func (c cursor) openBracket(end int) int {
	depth := 0
	for i := end - 1; i >= 0; i-- {
		if c.tokens[i].Closes() {
			depth++
		} else if c.tokens[i].Opens() {
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return -1
}

const probeName = "_probe_"

// probe replaces the unfinished statement with an expression, so that the static
// check can infer its type. It returns nil if the result still does not parse.
func (c cursor) probe(expression string) (*script.File, syntax.Expr) {
	start := c.offset
	if len(c.tokens) > 0 {
		start = c.tokens[0].Offset
	}
	_, after, _ := strings.Cut(c.Text[c.offset:], "\n")
	statement := probeName + " = " + expression + "\n"
	for _, text := range []string{c.Text[:start] + statement + after, c.Text[:start] + statement, statement} {
		file := c.read(text)
		if file.Syntax == nil {
			continue
		}
		var found syntax.Expr
		syntax.Walk(file.Syntax, func(node syntax.Node) bool {
			if assignment, ok := node.(*syntax.AssignStmt); ok {
				if target, ok := assignment.LHS.(*syntax.Ident); ok && target.Name == probeName {
					found = assignment.RHS
				}
			}
			return found == nil
		})
		if found != nil {
			return file, found
		}
	}
	return nil, nil
}

// entryOf returns the reference entry of the function that an expression refers to.
func entryOf(file *script.File, expr syntax.Expr) (reference.Entry, bool) {
	if file == nil {
		return reference.Entry{}, false
	}
	if fn, ok := file.FunctionOf(expr); ok {
		return reference.EntryOf(fn), true
	}
	if s := file.SignatureOf(expr); s != nil {
		return reference.Entry{Signature: *s}, true
	}
	return reference.Entry{}, false
}
