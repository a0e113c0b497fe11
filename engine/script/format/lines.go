package format

import (
	"bytes"
	"slices"
	"strings"
)

type lineKind int

const (
	statement lineKind = iota
	// continuation is a later line of a statement.
	continuation
	// comment is a comment between statements.
	comment
)

type line struct {
	kind    lineKind
	indent  int
	column  int  // in the source
	gap     bool // a blank line comes first
	code    []byte
	comment string
}

func (l *line) write(text string) { l.code = append(l.code, text...) }

func (l *line) isTopLevelDef() bool {
	return l.kind == statement && l.indent == 0 && bytes.HasPrefix(l.code, []byte("def "))
}

func render(lines []*line) string {
	indentComments(lines)
	separateDefs(lines)
	var out strings.Builder
	for i, l := range lines {
		if l.gap && i > 0 && l.indent <= lines[i-1].indent {
			out.WriteByte('\n')
		}
		out.WriteString(strings.Repeat("    ", l.indent))
		out.Write(l.code)
		if len(l.code) > 0 && l.comment != "" {
			out.WriteString("  ")
		}
		out.WriteString(l.comment + "\n")
	}
	return out.String()
}

// indentComments indents a comment like the next statement. If a block ends there and the comment was written at that
// block's depth, the comment stays in the block.
func indentComments(lines []*line) {
	following := 0
	for _, l := range slices.Backward(lines) {
		switch l.kind {
		case statement:
			following = l.indent
		case comment:
			l.indent = following
		}
	}
	var columns []int // of the blocks that are open
	for _, l := range lines {
		switch l.kind {
		case statement:
			columns = append(columns[:min(l.indent, len(columns))], l.column)
		case comment:
			for l.indent+1 < len(columns) && l.column >= columns[l.indent+1] {
				l.indent++
			}
		}
	}
}

// separateDefs puts a blank line around each top-level def and the comments above it.
func separateDefs(lines []*line) {
	inDef := false
	for i, l := range lines {
		if l.indent > 0 || l.kind == continuation {
			continue
		}
		l.gap = l.gap || inDef
		if inDef = l.isTopLevelDef(); inDef {
			first := i
			for first > 0 && !lines[first].gap && lines[first-1].kind == comment && lines[first-1].indent == 0 {
				first--
			}
			lines[first].gap = true
		}
	}
}
