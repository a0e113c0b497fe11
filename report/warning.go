package report

import "fmt"

// WarningCode names a kind of warning. Users silence warnings by code, so a code never changes.
type WarningCode string

// The warning codes. docs/warnings.md explains each.
const (
	AbsenceTooEarly WarningCode = "absence-too-early"
	AbsenceUnsure   WarningCode = "absence-unsure"
	AlreadyHeld     WarningCode = "postcondition-already-held"
	NotReadBack     WarningCode = "not-read-back"
	PageError       WarningCode = "page-error"
	ServerError     WarningCode = "server-error"
	ErrorBox        WarningCode = "error-box"
	Traceback       WarningCode = "traceback"
	UncleanExit     WarningCode = "unclean-exit"
	CannotFail      WarningCode = "check-cannot-fail"
	UnusedResult    WarningCode = "unused-result"
	EmptyTest       WarningCode = "empty-test"
	EmptyLoop       WarningCode = "empty-loop"
	UnusedRoute     WarningCode = "unused-route"
	ClockSetLate    WarningCode = "clock-set-late"
	SkipString      WarningCode = "skip-string"
	InputMethod     WarningCode = "input-method"
	UncheckedAction WarningCode = "unchecked-action"
)

// WarningCodes lists every code.
var WarningCodes = []WarningCode{
	AbsenceTooEarly, AbsenceUnsure, AlreadyHeld, NotReadBack, PageError, ServerError, ErrorBox, Traceback, UncleanExit,
	CannotFail, UnusedResult, EmptyTest, EmptyLoop, UnusedRoute, SkipString, UncheckedAction, InputMethod, ClockSetLate,
}

// WarningCodeNames returns WarningCodes as plain strings.
func WarningCodeNames() []string {
	names := make([]string, len(WarningCodes))
	for i, code := range WarningCodes {
		names[i] = string(code)
	}
	return names
}

// Warning says that a pass may prove nothing. It changes the verdict only if runner.warnings asks for that.
type Warning struct {
	Code    WarningCode `json:"code"`
	Message string      `json:"message"`
	File    string      `json:"file"`
	Line    int         `json:"line"`
	// Try says what to write instead.
	Try string `json:"try"`
	// Row is the row that the warning is about, or 0.
	Row int `json:"row,omitempty"`
}

func (Warning) eventType() Word { return "warning" }

// Source returns "file:line".
func (w Warning) Source() string { return fmt.Sprintf("%s:%d", w.File, w.Line) }

// Headline returns the code, the position and the message.
func (w Warning) Headline() string {
	if w.Line == 0 { // a tool call has no position
		return fmt.Sprintf("warning[%s]: %s", w.Code, w.Message)
	}
	return fmt.Sprintf("warning[%s] %s: %s", w.Code, w.Source(), w.Message)
}

// Explain returns the headline and the advice as lines of plain text.
func (w Warning) Explain() string { return w.Headline() + "\n  try:    " + w.Try }
