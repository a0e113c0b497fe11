// Package lex splits Starlark source into tokens. Unlike the parser's own scanner, it never fails and it keeps comments
// and line ends. That makes it usable for broken files, half-typed lines and the formatter.
package lex

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kind is a class of tokens.
type Kind int

// The kinds of token. A Word is a name or a keyword.
const (
	Word Kind = iota + 1
	Number
	String
	Operator
	Comment
	LineEnd
	// Continuation is a backslash with the line end after it.
	Continuation
	// Stray is a character that is not valid in Starlark.
	Stray
)

// Token is a piece of source. Lines and columns count from 1, columns in runes.
type Token struct {
	Kind         Kind
	Text         string
	Offset       int
	Line, Column int
	// Open is set on a string that lacks its closing quote.
	Open bool
}

// Opens reports whether the token is an opening bracket.
func (t Token) Opens() bool { return t.Text == "(" || t.Text == "[" || t.Text == "{" }

// Closes reports whether the token is a closing bracket.
func (t Token) Closes() bool { return t.Text == ")" || t.Text == "]" || t.Text == "}" }

// Nesting returns 1 for an opening bracket, -1 for a closing one, and else 0.
func (t Token) Nesting() int {
	switch {
	case t.Opens():
		return 1
	case t.Closes():
		return -1
	}
	return 0
}

// End returns the offset after the token.
func (t Token) End() int { return t.Offset + len(t.Text) }

// Split returns the tokens of a text whose lines end in "\n".
func Split(text string) []Token { return slices.Collect(Tokens(text)) }

// Tokens is Split, one token at a time.
func Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) { scan(text, yield) }
}

func scan(text string, yield func(Token) bool) {
	line, column := 1, 1
	for offset := 0; offset < len(text); {
		if c := text[offset]; c == ' ' || c == '\t' {
			offset, column = offset+1, column+1
			continue
		}
		kind, size, open := next(text[offset:])
		token := Token{kind, text[offset : offset+size], offset, line, column, open}
		if !yield(token) {
			return
		}
		offset += size
		if last := strings.LastIndexByte(token.Text, '\n'); last >= 0 {
			line += strings.Count(token.Text, "\n")
			column = 1 + utf8.RuneCountInString(token.Text[last+1:])
		} else {
			column += utf8.RuneCountInString(token.Text)
		}
	}
}

var longOperators = []string{
	"//=", "<<=", ">>=", "**", "//", "<<", ">>", "==", "!=", "<=", ">=",
	"+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=",
}

func next(rest string) (kind Kind, size int, open bool) {
	r, width := utf8.DecodeRuneInString(rest)
	switch {
	case r == '\n':
		return LineEnd, 1, false
	case strings.HasPrefix(rest, "\\\n"):
		return Continuation, 2, false
	case r == '#':
		comment, _, _ := strings.Cut(rest, "\n")
		return Comment, len(comment), false
	case isQuote(rest):
		size, open = stringSize(rest)
		return String, size, open
	case isDigit(rest) || r == '.' && isDigit(rest[1:]):
		return Number, numberSize(rest), false
	case IsWordRune(r):
		size = len(rest) - len(strings.TrimLeftFunc(rest, IsWordRune))
		if !isQuote(rest[size:]) || !isStringPrefix(rest[:size]) {
			return Word, size, false
		}
		quoted, open := stringSize(rest[size:])
		return String, size + quoted, open
	case strings.ContainsRune("+-*/%&|^~<>=!.,;:()[]{}", r):
		for _, operator := range longOperators {
			if strings.HasPrefix(rest, operator) {
				return Operator, len(operator), false
			}
		}
		return Operator, 1, false
	}
	return Stray, width, false
}

// IsWordRune reports whether a name may hold the character.
func IsWordRune(r rune) bool { return r == '_' || '0' <= r && r <= '9' || unicode.IsLetter(r) }

func isQuote(s string) bool { return s != "" && (s[0] == '"' || s[0] == '\'') }
func isDigit(s string) bool { return s != "" && '0' <= s[0] && s[0] <= '9' }

// isStringPrefix accepts Python's prefixes too, so that an error message can name them.
func isStringPrefix(word string) bool {
	switch strings.ToLower(word) {
	case "r", "b", "rb", "br", "f", "rf", "fr", "u":
		return true
	}
	return false
}

func stringSize(s string) (size int, open bool) {
	quote := s[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(s, triple) {
		quote = triple
	}
	for i := len(quote); i < len(s); i++ {
		switch {
		case s[i] == '\\':
			i++
		case strings.HasPrefix(s[i:], quote):
			return i + len(quote), false
		case s[i] == '\n' && len(quote) == 1:
			return i, true
		}
	}
	return len(s), true
}

func numberSize(s string) int {
	const decimal = "0123456789"
	if len(s) > 1 && s[0] == '0' && strings.ContainsRune("xXoObB", rune(s[1])) {
		digits := decimal
		if s[1] == 'x' || s[1] == 'X' {
			digits += "abcdefABCDEF"
		}
		return len(s) - len(strings.TrimLeft(s[2:], digits))
	}
	rest := strings.TrimLeft(s, decimal)
	if fraction, ok := strings.CutPrefix(rest, "."); ok {
		rest = strings.TrimLeft(fraction, decimal)
	}
	if rest != "" && (rest[0] == 'e' || rest[0] == 'E') {
		if exponent := strings.TrimLeft(rest[1:], "+-"); isDigit(exponent) {
			rest = strings.TrimLeft(exponent, decimal)
		}
	}
	return len(s) - len(rest)
}
