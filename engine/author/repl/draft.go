package repl

import (
	"strings"

	"kasmstar/engine/script/lex"
)

// draft holds the lines of the entry that is being typed.
type draft []string

func (d draft) String() string { return strings.TrimRight(strings.Join(d, "\n"), " \t\n") }

// state reports whether a bracket, a long string or a backslash leaves the last
// line unfinished, and whether the draft opens a block.
func (d draft) state() (unfinished, block bool) {
	if len(d) == 0 || strings.HasPrefix(d[0], ":") {
		return false, false
	}
	depth := 0
	var last lex.Token
	for token := range lex.Tokens(strings.Join(d, "\n") + "\n") {
		if last.Kind == 0 {
			block = token.Text == "if" || token.Text == "for" || token.Text == "while" || token.Text == "def"
		}
		if last.Open {
			return false, false // an unterminated string, which no later line can fix
		}
		depth += token.Nesting()
		last = token
	}
	return depth > 0 || last.Open || last.Kind == lex.Continuation, block
}

// isComplete reports whether the draft can run without waiting for another line.
// An empty line ends a block in an interactive session, but not in piped input.
func (d draft) isComplete(interactive bool) bool {
	unfinished, block := d.state()
	return !unfinished && (!block || interactive && strings.TrimSpace(d[len(d)-1]) == "")
}

// endsBefore reports whether a line starts the next entry, and so ends the draft's block.
func (d draft) endsBefore(line string) bool {
	unfinished, block := d.state()
	if unfinished || !block || strings.TrimLeft(line, " \t") != line {
		return false
	}
	for token := range lex.Tokens(line) {
		return token.Kind != lex.Comment && token.Text != "else" && token.Text != "elif"
	}
	return false
}
