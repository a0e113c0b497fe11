package assist

import (
	"slices"

	"kasmstar/engine/author/reference"
	"kasmstar/engine/decl"
	"kasmstar/engine/script/lex"
)

// Call is the call whose arguments are being typed.
type Call struct {
	reference.Entry
	// Active is the index of the parameter at the cursor, or -1.
	Active int
	// given lists the parameters that earlier arguments took.
	given []string
}

// CallAt returns the innermost call around an offset, if its function is known.
func (d Document) CallAt(offset int) (Call, bool) {
	c := d.cursorAt(offset)
	return c.call(len(c.tokens))
}

func (c cursor) call(end int) (Call, bool) {
	open := c.openBracket(end)
	for open >= 0 && (c.tokens[open].Text != "(" || c.operand(open) == "") {
		open = c.openBracket(open)
	}
	if open < 0 {
		return Call{}, false
	}
	entry, ok := entryOf(c.probe(c.operand(open)))
	if !ok {
		return Call{}, false
	}

	positional := 0
	var named []string
	arguments := splitArguments(c.tokens[open+1 : end])
	for _, argument := range arguments {
		if len(argument) > 1 && argument[1].Text == "=" {
			named = append(named, argument[0].Text)
		} else if named == nil {
			positional++
		}
	}
	call := Call{Entry: entry, Active: -1}
	params, _ := entry.Match(positional, named)
	for i, p := range params {
		if p != nil && i == len(arguments)-1 {
			call.Active = slices.IndexFunc(entry.Params, func(q decl.Param) bool { return q.Name == p.Name })
		} else if p != nil {
			call.given = append(call.given, p.Name)
		}
	}
	return call, true
}

// splitArguments returns at least one argument; the last may be empty.
func splitArguments(tokens []lex.Token) [][]lex.Token {
	arguments := [][]lex.Token{nil}
	depth := 0
	for _, token := range tokens {
		depth += token.Nesting()
		if last := len(arguments) - 1; token.Text == "," && depth == 0 {
			arguments = append(arguments, nil)
		} else {
			arguments[last] = append(arguments[last], token)
		}
	}
	return arguments
}
