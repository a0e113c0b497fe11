package files

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Error is a mistake at a position in a file. Line and Column count from 1.
type Error struct {
	Line, Column int
	Message      string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// errorAfter returns an error at the position where the text before ends.
func errorAfter(before, message string) *Error {
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return &Error{strings.Count(before, "\n") + 1, utf8.RuneCountInString(line) + 1, message}
}

// errorAt returns an error at the start of a line.
func errorAt(line int, format string, args ...any) error {
	return &Error{Line: line, Column: 1, Message: fmt.Sprintf(format, args...)}
}
