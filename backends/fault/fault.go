// Package fault classifies errors by their cause. The kind of an error, never its text, decides a run's verdict.
package fault

import (
	"errors"
	"fmt"
)

// Kind is who or what ended a step.
type Kind int

const (
	// Environment means that something on the machine failed: X, a bus, a program or the disk. An error with no kind
	// counts as Environment, so that the app is never blamed for it.
	Environment Kind = iota
	// Failed means that the app responded, but not as the scenario expected.
	Failed
	// AppDown means that the app did not launch, crashed, exited or hung.
	AppDown
	// Scenario means that the scenario or the configuration is wrong.
	Scenario
	// OutOfBudget means that the scenario used up its time or its steps.
	OutOfBudget
	// Interrupted means that a signal or a person stopped the run.
	Interrupted
	// Escalated means that the model asked for a person's help and nobody answered.
	Escalated
	// Skipped means that the scenario chose to skip the rest of itself.
	Skipped
	// Blocked means that a prerequisite was missing.
	Blocked
)

// Code is a short, stable word for a cause that programs may tell apart.
type Code string

// The codes of an AppDown error.
const (
	NotLaunched Code = "not-launched"
	Crashed     Code = "crashed"
	Exited      Code = "exited"
	Restarted   Code = "restarted"
	Hung        Code = "hung"
)

// The codes of a Failed error.
const (
	NotFound    Code = "not-found"
	ErrorDialog Code = "error-dialog"
)

// Error is an error with a kind and the parts of its explanation.
type Error struct {
	Kind Kind
	Code Code
	Err  error

	Wanted string
	Seen   string
	Diff   string
	Tried  string
	Near   []string
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// New makes an error of a kind. It formats as fmt.Errorf does.
func New(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Err: fmt.Errorf(format, args...)}
}

// Down makes an AppDown error.
func Down(code Code, format string, args ...any) *Error {
	return &Error{Kind: AppDown, Code: code, Err: fmt.Errorf(format, args...)}
}

// MissingProgram returns the error for a program that is not installed. It names the Debian package, and the setting
// for the program's path.
func MissingProgram(program, debianPackage, setting string) *Error {
	advice := "install it (apt-get install " + debianPackage + ")"
	if setting != "" {
		advice += " or set " + setting
	}
	return New(Environment, "%s was not found: %s", program, advice)
}

// Of returns the outermost Error in err's chain, or err as an Environment error.
func Of(err error) *Error {
	if found, ok := errors.AsType[*Error](err); ok {
		return found
	}
	return &Error{Kind: Environment, Err: err}
}

// Is reports whether err is an error of the kind.
func Is(err error, kind Kind) bool { return err != nil && Of(err).Kind == kind }
