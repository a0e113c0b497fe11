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
	exceptionAdvice = "there are no exceptions: use retry(fn) to try again, " +
		"step(name, fn, keep_going = True) to go on after a failure, or defer(fn) to clean up"
	importAdvice    = `there is no import: write load("lib/file.star", "name"); json, math, time and re need no load`
	outerNameAdvice = "a function cannot rebind an outer name: keep the value in a dict or a list, and change that"
	asyncAdvice     = "there is no async or await: every call waits by itself"
)

// adviceByReservedWord holds the alternative to each Python keyword that Starlark reserves but does not support.
var adviceByReservedWord = map[string]string{
	"import":   importAdvice,
	"from":     importAdvice,
	"try":      exceptionAdvice,
	"raise":    `there is no raise: call fail("message")`,
	"with":     "there is no with: use defer(fn) to clean up, and files.read or files.write for a file",
	"class":    "there are no classes: use functions, and struct(name = value) for data",
	"global":   outerNameAdvice,
	"nonlocal": outerNameAdvice,
	"del":      "there is no del: use pop(key) on a dict, or pop(index) on a list",
	"yield":    "there are no generators: build a list and return it",
	"async":    asyncAdvice,
	"await":    asyncAdvice,
	"is":       `there is no "is": write == or !=, as in x == None`,
}

// explainSyntax turns a parser error into advice. The parser stops at its first error, so
// explainSyntax also searches the rest of the text for syntax from other languages.
func explainSyntax(name, text string, parsed Problem) Problems {
	var problems Problems
	explained := false
	for _, statement := range splitStatements(lex.Split(text)) {
		found := statementAdvice(name, statement)
		problems = append(problems, found...)
		if len(found) > 0 && statement[0].Line <= int(parsed.Pos.Line) {
			explained = true
		}
		if len(problems) > maxProblems {
			break
		}
	}
	if explained {
		return problems
	}
	return append(problems, rewordParseError(name, text, parsed))
}

// splitStatements groups tokens by logical line, without comments and line ends.
func splitStatements(tokens []lex.Token) [][]lex.Token {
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
				depth = 0 // an unterminated string includes the line's closing brackets
			}
			current = append(current, token)
		}
	}
	if len(current) > 0 {
		all = append(all, current)
	}
	return all
}

// statementAdvice reports at most one problem per line, because one mistake often causes more after it.
func statementAdvice(name string, statement []lex.Token) Problems {
	var problems Problems
	var open []string
	advisedLine := 0
	for i, token := range statement {
		if token.Opens() {
			open = append(open, token.Text)
		} else if token.Closes() && len(open) > 0 {
			open = open[:len(open)-1]
		}
		if token.Line == advisedLine {
			continue
		}
		cursor := tokenCursor{statement, i, ""}
		if len(open) > 0 {
			cursor.bracket = open[len(open)-1]
		}
		if advice := cursor.advice(); advice != "" {
			problems = append(problems, Problem{position(name, token.Line, token.Column), advice})
			advisedLine = token.Line
		}
	}
	return problems
}

// tokenCursor is the position of one token within its statement.
type tokenCursor struct {
	statement []lex.Token
	index     int
	bracket   string // the innermost one that is open
}

func (c tokenCursor) token(offset int) lex.Token {
	if i := c.index + offset; i >= 0 && i < len(c.statement) {
		return c.statement[i]
	}
	return lex.Token{}
}

func (c tokenCursor) advice() string {
	switch c.token(0).Kind {
	case lex.Word:
		return c.wordAdvice()
	case lex.String:
		return c.stringAdvice()
	case lex.Operator:
		return c.operatorAdvice()
	case lex.Stray:
		return c.strayAdvice()
	}
	return ""
}

func (c tokenCursor) wordAdvice() string {
	word, next := c.token(0).Text, c.token(1)
	if advice, ok := adviceByReservedWord[word]; ok {
		if c.token(-1).Text == "." || next.Text == "=" {
			return fmt.Sprintf("%q is a reserved word: choose another name", word)
		}
		return advice
	}
	startsValue := next.Kind == lex.String || next.Kind == lex.Number ||
		next.Kind == lex.Word && !slices.Contains([]string{"in", "if", "and", "or"}, next.Text)
	switch {
	case word == "assert" && c.index == 0 && next.Text != "=":
		return assertAdvice
	case word == "print" && c.index == 0 && startsValue:
		return "print is a function: write print(...)"
	case word == "else" && c.index == 0 && next.Text == "if":
		return `write elif for "else if"`
	case strings.HasPrefix(word, "_") && c.token(-1).Kind == lex.Number && c.token(-1).End() == c.token(0).Offset:
		return "a number has no underscores: leave them out"
	case word == "for" && c.bracket == "(":
		return "there are no generator expressions: put it in square brackets, as in any([x for x in items])"
	case c.index == 0 && startsValue && slices.Contains([]string{"const", "let", "var"}, word):
		return "a variable needs no " + word + ": write name = value"
	}
	return ""
}

const assertAdvice = "there is no assert: write expect(condition) or expect_equal(got, want)"

func (c tokenCursor) stringAdvice() string {
	token := c.token(0)
	prefix := token.Text[:strings.IndexAny(token.Text, `"'`)]
	switch {
	case strings.ContainsAny(prefix, "fF"):
		return `there are no f-strings: write "{}".format(x) or "%s" % x, and format(x, ".2f") for padding and decimals`
	case strings.ContainsAny(prefix, "uU"):
		return "every string is Unicode: leave out the u"
	case token.Open && strings.ContainsAny(token.Text, curlyQuotes):
		return curlyAdvice
	case c.token(-1).Kind == lex.String && !token.Open:
		return "two strings have nothing between them: put a comma or a + between them"
	}
	return ""
}

func (c tokenCursor) operatorAdvice() string {
	token, previous, next := c.token(0), c.token(-1), c.token(1)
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
	case joined == "->" || token.Text == ":" && c.bracket == "(" && c.statement[0].Text == "def" && c.isParameter(-1),
		token.Text == ":" && c.index == 1 && previous.Text != "else" && adviceByReservedWord[previous.Text] == "" &&
			next.Kind == lex.Word && c.token(2).Text == "=":
		return "there are no type annotations: leave them out"
	case joined == "++" && c.index+2 == len(c.statement):
		return "there is no ++ operator: write += 1"
	case token.Text == "*" && c.bracket == "" && previous.Text == "," && c.statement[0].Kind == lex.Word &&
		!slices.ContainsFunc(c.statement, isLambda):
		return "there is no * in an assignment: write first, rest = items[0], items[1:]"
	case token.Text == "//" && c.index == 0:
		return "a comment starts with #"
	}
	return ""
}

func (c tokenCursor) isParameter(offset int) bool {
	before := c.token(offset - 1).Text
	return c.token(offset).Kind == lex.Word && (before == "(" || before == ",") &&
		!slices.ContainsFunc(c.statement[:c.index], isLambda)
}

func isLambda(t lex.Token) bool { return t.Text == "lambda" }

const (
	curlyQuotes = "“”‘’„‚«»″′´"
	curlyAdvice = `a curly quote, as word processors and chat programs write it: use the straight quote " or '`
)

func (c tokenCursor) strayAdvice() string {
	r, _ := utf8.DecodeRuneInString(c.token(0).Text)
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
	case r == '@' && c.index == 0:
		return "there are no decorators: declare a test's cases and tags with test(fn, cases = ..., tags = ...)"
	}
	return ""
}

// rewordParseError adds advice to the errors that only the parser can detect.
func rewordParseError(name, text string, parsed Problem) Problem {
	advice := ""
	switch message := parsed.Message; {
	case strings.Contains(message, "excessive nesting"):
		advice = "brackets can be nested about 75 levels deep"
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
		if bracket, ok := unclosedBracket(text); ok && bracket.Line <= int(parsed.Pos.Line) {
			message = fmt.Sprintf("syntax error: this %s is never closed (line %d: %s)", bracket.Text, parsed.Pos.Line, message)
			return Problem{position(name, bracket.Line, bracket.Column), message}
		}
	}
	parsed.Message = "syntax error: " + parsed.Message
	if advice != "" {
		parsed.Message += "; " + advice
	}
	return parsed
}

func unclosedBracket(text string) (lex.Token, bool) {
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
