package script

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"kasmstar/engine/script/lex"
)

const (
	noExceptions = "there are no exceptions: use retry(fn) to try again, step(name, fn, keep_going = True) to go on after a failure, or defer(fn) to clean up"
	noImports    = `there is no import: write load("lib/file.star", "name"); json, math, time and re need no load`
	noOuterNames = "a function cannot rebind an outer name: keep the value in a dict or a list, and change that"
	noAsync      = "there is no async or await: every call waits by itself"
)

// pythonWords says what to write for the words that Starlark reserves and refuses.
var pythonWords = map[string]string{
	"import":   noImports,
	"from":     noImports,
	"try":      noExceptions,
	"raise":    `there is no raise: call fail("message")`,
	"with":     "there is no with: use defer(fn) to clean up, and files.read or files.write for a file",
	"class":    "there are no classes: use functions, and struct(name = value) for data",
	"global":   noOuterNames,
	"nonlocal": noOuterNames,
	"del":      "there is no del: use pop(key) on a dict, or pop(index) on a list",
	"yield":    "there are no generators: build a list and return it",
	"async":    noAsync,
	"await":    noAsync,
	"is":       `there is no "is": write == or !=, as in x == None`,
}

// explainSyntax turns the parser's complaint into advice. The parser stops at
// its first error, so the rest of the text is searched for habits too.
func explainSyntax(name, text string, parsed Problem) Problems {
	var problems Problems
	explained := false
	for _, statement := range statements(lex.Split(text)) {
		habits := habitsIn(name, statement)
		problems = append(problems, habits...)
		if len(habits) > 0 && statement[0].Line <= int(parsed.Pos.Line) {
			explained = true
		}
		if len(problems) > mostProblems {
			break
		}
	}
	if explained {
		return problems
	}
	return append(problems, reword(name, text, parsed))
}

// statements groups tokens by logical line, without comments and line ends.
func statements(tokens []lex.Token) [][]lex.Token {
	var all [][]lex.Token
	var current []lex.Token
	depth := 0
	for _, token := range tokens {
		switch token.Kind {
		case lex.Comment, lex.Continuation:
		case lex.LineEnd:
			if depth <= 0 && len(current) > 0 {
				all, current, depth = append(all, current), nil, 0
			}
		default:
			if depth += token.Nesting(); token.Open {
				depth = 0 // it has swallowed the line's closing brackets
			}
			current = append(current, token)
		}
	}
	if len(current) > 0 {
		all = append(all, current)
	}
	return all
}

// habitsIn gives at most one piece of advice a line, since one slip upsets what follows it.
func habitsIn(name string, statement []lex.Token) Problems {
	var problems Problems
	var open []string
	advised := 0
	for i, token := range statement {
		if token.Opens() {
			open = append(open, token.Text)
		} else if token.Closes() && len(open) > 0 {
			open = open[:len(open)-1]
		}
		if token.Line == advised {
			continue
		}
		at := place{statement, i, ""}
		if len(open) > 0 {
			at.bracket = open[len(open)-1]
		}
		if advice := at.advice(); advice != "" {
			problems = append(problems, Problem{position(name, token.Line, token.Column), advice})
			advised = token.Line
		}
	}
	return problems
}

// place is one token within its statement.
type place struct {
	statement []lex.Token
	index     int
	bracket   string // the innermost one that is open
}

func (p place) token(offset int) lex.Token {
	if i := p.index + offset; i >= 0 && i < len(p.statement) {
		return p.statement[i]
	}
	return lex.Token{}
}

func (p place) advice() string {
	switch p.token(0).Kind {
	case lex.Word:
		return p.wordAdvice()
	case lex.String:
		return p.stringAdvice()
	case lex.Operator:
		return p.operatorAdvice()
	case lex.Stray:
		return p.strayAdvice()
	}
	return ""
}

func (p place) wordAdvice() string {
	word, next := p.token(0).Text, p.token(1)
	if advice, ok := pythonWords[word]; ok {
		if p.token(-1).Text == "." || next.Text == "=" {
			return fmt.Sprintf("%q is a reserved word: choose another name", word)
		}
		return advice
	}
	startsValue := next.Kind == lex.String || next.Kind == lex.Number ||
		next.Kind == lex.Word && !slices.Contains([]string{"in", "if", "and", "or"}, next.Text)
	switch {
	case word == "assert" && p.index == 0 && next.Text != "=":
		return noAssert
	case word == "print" && p.index == 0 && startsValue:
		return "print is a function: write print(...)"
	case word == "else" && p.index == 0 && next.Text == "if":
		return `write elif for "else if"`
	case strings.HasPrefix(word, "_") && p.token(-1).Kind == lex.Number && p.token(-1).End() == p.token(0).Offset:
		return "a number has no underscores: leave them out"
	case word == "for" && p.bracket == "(":
		return "there are no generator expressions: put it in square brackets, as in any([x for x in items])"
	case p.index == 0 && startsValue && slices.Contains([]string{"const", "let", "var"}, word):
		return "a variable needs no " + word + ": write name = value"
	}
	return ""
}

const noAssert = "there is no assert: write expect(condition) or expect_equal(got, want)"

func (p place) stringAdvice() string {
	token := p.token(0)
	prefix := token.Text[:strings.IndexAny(token.Text, `"'`)]
	switch {
	case strings.ContainsAny(prefix, "fF"):
		return `there are no f-strings: write "{}".format(x) or "%s" % x, and format(x, ".2f") for padding and decimals`
	case strings.ContainsAny(prefix, "uU"):
		return "every string is Unicode: leave out the u"
	case token.Open && strings.ContainsAny(token.Text, curlyQuotes):
		return curlyAdvice
	case p.token(-1).Kind == lex.String && !token.Open:
		return "two strings stand side by side: put a comma or a + between them"
	}
	return ""
}

func (p place) operatorAdvice() string {
	token, previous, next := p.token(0), p.token(-1), p.token(1)
	joined := token.Text
	if next.Offset == token.End() {
		joined += next.Text
	}
	afterValue := previous.Kind == lex.Number || previous.Closes() || previous.Kind == lex.Word && previous.Text != "lambda"
	switch {
	case token.Text == "**" && afterValue:
		return "there is no ** operator: write math.pow(x, y)"
	case joined == "&&" || joined == "||" || token.Text == "!":
		return `write "and", "or" and "not" for &&, || and !`
	case joined == "===" || joined == "!==" || joined == "<>":
		return "write == or != to compare"
	case joined == ":=":
		return "there is no := operator: assign on a line of its own"
	case joined == "->" || token.Text == ":" && p.bracket == "(" && p.statement[0].Text == "def" && p.isParameter(-1),
		token.Text == ":" && p.index == 1 && previous.Text != "else" && pythonWords[previous.Text] == "" && next.Kind == lex.Word && p.token(2).Text == "=":
		return "there are no type annotations: leave them out"
	case joined == "++" && p.index+2 == len(p.statement):
		return "there is no ++ operator: write += 1"
	case token.Text == "*" && p.bracket == "" && previous.Text == "," && p.statement[0].Kind == lex.Word && !slices.ContainsFunc(p.statement, isLambda):
		return "there is no * in an assignment: write first, rest = items[0], items[1:]"
	case token.Text == "//" && p.index == 0:
		return "a comment starts with #"
	}
	return ""
}

func (p place) isParameter(offset int) bool {
	before := p.token(offset - 1).Text
	return p.token(offset).Kind == lex.Word && (before == "(" || before == ",") &&
		!slices.ContainsFunc(p.statement[:p.index], isLambda)
}

func isLambda(t lex.Token) bool { return t.Text == "lambda" }

const (
	curlyQuotes = "“”‘’„‚«»″′´"
	curlyAdvice = `a curly quote, as word processors and chat programs write it: use the straight quote " or '`
)

func (p place) strayAdvice() string {
	r, _ := utf8.DecodeRuneInString(p.token(0).Text)
	switch {
	case strings.ContainsRune(curlyQuotes, r):
		return curlyAdvice
	case r == '`':
		return `a backtick does not quote: use the straight quote " or '`
	case r == '\u00a0' || r == '\u202f':
		return fmt.Sprintf("a no-break space (%U), as pasted from a page or a document: use an ordinary space", r)
	case unicode.IsSpace(r):
		return fmt.Sprintf("an unusual space (%U): use an ordinary space", r)
	case unicode.In(r, unicode.Cf, unicode.Cc):
		return fmt.Sprintf("an invisible character (%U): delete it", r)
	case unicode.Is(unicode.Pd, r) || r == '−':
		return fmt.Sprintf("a typographic dash (%U): use the minus sign -", r)
	case r >= '！' && r <= '～':
		return fmt.Sprintf("a full-width character (%U): use %c", r, r-'！'+'!')
	case r == '@' && p.index == 0:
		return "there are no decorators: declare a test's cases and tags with test(fn, cases = ..., tags = ...)"
	}
	return ""
}

// reword adds advice to the complaints that the parser alone can place.
func reword(name, text string, parsed Problem) Problem {
	advice := ""
	switch message := parsed.Message; {
	case strings.Contains(message, "excessive nesting"):
		advice = "brackets may lie about 75 levels deep"
	case strings.Contains(message, "got else, want primary"):
		advice = "else goes with an if at the same indentation, and a loop has none"
	case strings.Contains(message, "invalid escape sequence"):
		advice = `double the backslash, or write a raw string such as r"\d+"`
	case strings.Contains(message, "does not associate with"):
		advice = "comparisons do not chain: write a < b and b < c"
	case strings.Contains(message, "unindent does not match") || strings.Contains(message, "got indent"):
		advice = "indent the lines of a block alike, and do not mix tabs with spaces"
	case strings.Contains(message, "want indent"):
		advice = "indent the block, or write pass for an empty one"
	case strings.Contains(message, "got newline, want ':'"):
		advice = "end the line with a colon"
	case strings.Contains(message, "got '=', want ':'"):
		advice = "write == to compare"
	case strings.Contains(message, "got ',', want ':'") || strings.Contains(message, "got '}', want ':'"):
		advice = "braces make a dict; for a set write set([1, 2])"
	default:
		if bracket, ok := unclosed(text); ok && bracket.Line <= int(parsed.Pos.Line) {
			return Problem{position(name, bracket.Line, bracket.Column), fmt.Sprintf("syntax error: this %s is never closed (line %d: %s)", bracket.Text, parsed.Pos.Line, message)}
		}
	}
	parsed.Message = "syntax error: " + parsed.Message
	if advice != "" {
		parsed.Message += "; " + advice
	}
	return parsed
}

func unclosed(text string) (lex.Token, bool) {
	var open []lex.Token
	for _, token := range lex.Split(text) {
		switch {
		case token.Open:
			return lex.Token{}, false
		case token.Opens():
			open = append(open, token)
		case token.Closes() && len(open) > 0:
			open = open[:len(open)-1]
		}
	}
	if len(open) == 0 {
		return lex.Token{}, false
	}
	return open[len(open)-1], true
}
