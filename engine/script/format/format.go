// Package format is the formatter for scenario files. It sets indentation, spacing, quotes, trailing commas and blank
// lines, and keeps the author's comments and line breaks.
package format

import (
	"fmt"
	"slices"
	"strings"

	"kasmstar/engine/script"
	"kasmstar/engine/script/lex"
)

// Source formats text that is already decoded. If the text does not parse, the error is a script.Problems.
func Source(name, text string) (string, error) {
	tree, problems := script.Parse(name, text)
	if problems != nil {
		return "", problems
	}
	p := printer{depths: statementDepths(tree), levels: []level{{}}}
	for token := range lex.Tokens(text) {
		p.add(token)
	}
	formatted := render(p.lines)

	// The caller overwrites the file, so check that a bug in the formatter has not changed its meaning.
	if again, problems := script.Parse(name, formatted); problems != nil || !slices.Equal(flatten(tree), flatten(again)) {
		return "", fmt.Errorf("%s: left as it is, because formatting would change its meaning", name)
	}
	return formatted, nil
}

// level is one level of nesting: the statement itself, or a bracket that is open in it.
type level struct {
	opener lex.Token
	indent int // of the line that opened it
	// postfix is set for the bracket of a call or an index.
	postfix       bool
	comprehension bool
	hasComma      bool
	lambdas       int // whose colon is still to come
}

// takesComma reports whether a comma before the closing bracket changes nothing.
func (l level) takesComma() bool {
	switch {
	case l.comprehension:
		return false
	case l.opener.Text == "(":
		return l.postfix || l.hasComma
	}
	return !l.postfix
}

type printer struct {
	depths map[position]int
	lines  []*line
	levels []level

	previous     lex.Token // the last token that is not a comment
	previousLine *line
	tight        bool // no space may follow previous
	lineEnds     int  // since the last token or comment
	continued    bool // by a backslash
	depth        int  // of the current statement
}

func (p *printer) add(token lex.Token) {
	inBrackets := len(p.levels) > 1
	switch {
	case token.Kind == lex.LineEnd || token.Kind == lex.Continuation && inBrackets:
		p.lineEnds++
	case token.Kind == lex.Continuation:
		p.continued = true
	case token.Kind == lex.Comment:
		p.addComment(token)
	case token.Text != ";":
		p.addCode(token)
	}
}

func (p *printer) top() *level    { return &p.levels[len(p.levels)-1] }
func (p *printer) current() *line { return p.lines[len(p.lines)-1] }

func (p *printer) startLine(kind lineKind, indent int, token lex.Token) {
	p.lines = append(p.lines, &line{kind: kind, indent: indent, column: token.Column, gap: p.lineEnds > 1})
}

func (p *printer) addComment(token lex.Token) {
	switch {
	case p.lineEnds == 0 && len(p.lines) > 0:
	case len(p.levels) > 1:
		p.startLine(continuation, p.top().indent+1, token)
	default:
		p.startLine(comment, 0, token)
	}
	p.current().comment = strings.TrimRight(token.Text, " \t")
	p.lineEnds = 0
}

func (p *printer) addCode(token lex.Token) {
	depth, startsStatement := p.depths[position{token.Line, token.Column}]
	if token.Closes() {
		p.fixTrailingComma()
	}
	switch {
	case startsStatement:
		p.startLine(statement, depth, token)
		p.depth, p.previous = depth, lex.Token{}
	case p.lineEnds > 0 && token.Closes():
		p.startLine(continuation, p.top().indent, token)
		p.current().gap = false
	case p.lineEnds > 0:
		p.startLine(continuation, p.top().indent+1, token)
	case p.continued:
		p.current().write(` \`)
		p.startLine(continuation, p.depth+1, token)
	case p.needsSpace(token):
		p.current().write(" ")
	}
	p.current().write(normalizeQuotes(token))
	p.updateState(token)
	p.previous, p.previousLine, p.lineEnds, p.continued = token, p.current(), 0, false
}

// fixTrailingComma adds a comma after the last item if the closing bracket is on its own line. Otherwise it removes
// that comma, except in a tuple.
func (p *printer) fixTrailingComma() {
	top, hasComma := p.top(), p.previous.Text == ","
	isTuple := top.opener.Text == "(" && !top.postfix
	switch {
	case !top.takesComma() || p.previous.Opens():
	case p.lineEnds > 0 && !hasComma:
		p.previousLine.write(",")
	case p.lineEnds == 0 && hasComma && !isTuple && len(p.previousLine.code) > 1:
		p.previousLine.code = p.previousLine.code[:len(p.previousLine.code)-1]
	}
}

func (p *printer) needsSpace(token lex.Token) bool {
	switch {
	case p.tight || token.Closes() || token.Text == "," || token.Text == ":":
		return false
	case token.Text == ".":
		return p.previous.Kind == lex.Number
	case token.Text == "(" || token.Text == "[":
		return !endsValue(p.previous)
	}
	return true
}

// updateState records how a token affects the tokens after it.
func (p *printer) updateState(token lex.Token) {
	top := p.top()
	p.tight = false
	switch text := token.Text; {
	case token.Opens():
		p.levels = append(p.levels, level{opener: token, indent: p.current().indent, postfix: endsValue(p.previous)})
		p.tight = true
	case token.Closes():
		p.levels = p.levels[:len(p.levels)-1]
	case text == "lambda":
		top.lambdas++
	case text == ":" && top.lambdas > 0:
		top.lambdas--
	case text == ":":
		p.tight = top.opener.Text == "["
	case text == ",":
		top.hasComma = top.hasComma || top.lambdas == 0
	case text == "for":
		top.comprehension = true
	case text == "." || text == "~":
		p.tight = true
	case text == "-" || text == "+" || text == "*" || text == "**":
		p.tight = !endsValue(p.previous)
	}
}

// endsValue reports whether a token ends an operand. A bracket after such a token is a call or an index, and a sign is
// a binary operator.
func endsValue(token lex.Token) bool {
	switch token.Text {
	case "and", "or", "not", "in", "if", "elif", "else", "for", "while", "return", "lambda":
		return false
	}
	return token.Kind == lex.Word || token.Kind == lex.Number || token.Kind == lex.String || token.Closes()
}

// normalizeQuotes returns a token's text, with double quotes for a string if they need no escape.
func normalizeQuotes(token lex.Token) string {
	prefix, quoted, single := strings.Cut(token.Text, "'")
	if token.Kind != lex.String || !single || strings.Contains(token.Text, `"`) || strings.Contains(quoted, `\'`) {
		return token.Text
	}
	quote := "'"
	if strings.HasPrefix(quoted, "''") {
		quote = "'''"
	}
	double := strings.Repeat(`"`, len(quote))
	return prefix + double + quoted[len(quote)-1:len(quoted)-len(quote)] + double
}
