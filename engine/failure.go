package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/engine/script"
	"kasmstar/report"
)

// locatedError is a fault with its position in the scenario.
type locatedError struct {
	cause   *fault.Error
	failure report.Failure
	// app is the app that the failed row used, or nil.
	app *App
	// scope holds the variables of the function that failed, if the run pauses on a failure.
	scope script.Scope
}

func (e *locatedError) Error() string { return e.failure.Message }
func (e *locatedError) Unwrap() error { return e.cause }

// withKind makes sure that an error from a builtin's code has a fault.Kind. Starlark's
// own errors pass through unchanged, so that Classify makes them scenario errors.
func withKind(err error) error {
	if _, ok := errors.AsType[*fault.Error](err); ok {
		return err
	}
	if _, ok := errors.AsType[*starlark.EvalError](err); ok {
		return err
	}
	return fault.Of(err)
}

func (s *Session) locateError(cause *fault.Error, stack starlark.CallStack) *locatedError {
	failure := report.Failure{Message: cause.Error(), Wanted: cause.Wanted, Seen: cause.Seen, Tried: cause.Tried, Near: cause.Near}
	failure.Diff = cause.Diff
	failure.Source, failure.Code, failure.Stack = s.describeStack(stack)
	_, failure.Action = userFrames(stack)
	return &locatedError{cause: cause, failure: failure, scope: script.ScopeOf(s.thread, stack)}
}

// userFrames returns the stack up to the user's innermost line, and the call of an @std function that this line makes, if any.
func userFrames(stack starlark.CallStack) (frames starlark.CallStack, stdCall string) {
	frames = scriptFrames(stack)
	for len(frames) > 1 && strings.HasPrefix(frames[len(frames)-1].Pos.Filename(), script.StdPrefix) {
		frames, stdCall = frames[:len(frames)-1], frames[len(frames)-1].Name+"(...)"
	}
	return frames, stdCall
}

// Classify gives an error from evaluating Starlark a fault.Kind and a source position.
func (s *Session) Classify(err error) error {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*locatedError](err); ok {
		return known
	}
	if problems, ok := errors.AsType[script.Problems](err); ok {
		return s.locateProblems(problems)
	}
	stack := s.thread.CallStack()
	eval := innermostEvalError(err)
	if eval != nil {
		stack = eval.CallStack
	}
	cause, hasKind := errors.AsType[*fault.Error](err)
	if stopped := context.Cause(s.Context()); stopped != nil && !hasKind {
		cause = stopFault(stopped)
	} else if !hasKind && eval != nil {
		cause = fault.New(fault.Scenario, "%s", script.Advise(eval.Msg))
	} else if !hasKind {
		cause = fault.New(fault.Scenario, "%w", err)
	}
	return s.locateError(cause, stack)
}

func (s *Session) locateProblems(problems script.Problems) *locatedError {
	first := problems[0]
	lines := []string{first.Message}
	for _, other := range problems[1:] {
		lines = append(lines, other.String())
	}
	cause := fault.New(fault.Scenario, "%s", strings.Join(lines, "\n"))
	return s.locateError(cause, starlark.CallStack{{Pos: first.Pos}})
}

// innermostEvalError unwraps the errors of load statements, down to the error in the loaded file.
func innermostEvalError(err error) *starlark.EvalError {
	var innermost *starlark.EvalError
	for ; err != nil; err = errors.Unwrap(err) {
		if eval, ok := err.(*starlark.EvalError); ok { //nolint:errorlint // walks the chain itself
			innermost = eval
		}
	}
	return innermost
}

// FailureOf returns the failure details attached to an error, or else just its message.
func FailureOf(err error) *report.Failure {
	if known, ok := errors.AsType[*locatedError](err); ok {
		return &known.failure
	}
	return &report.Failure{Message: err.Error()}
}

// rowError finds the root cause of a call's error, and attaches the row and the source position.
func (c *Call) rowError(err error) error {
	s := c.session
	if _, ok := errors.AsType[*starlark.EvalError](err); ok {
		return s.Classify(err)
	}
	if known, ok := errors.AsType[*locatedError](err); ok && known.failure.Row != 0 {
		return known
	}
	explained := s.locateError(s.rootCause(fault.Of(err), c.app), s.thread.CallStack())
	explained.app = c.app
	s.mentionShifts(explained)
	failure := &explained.failure
	failure.Row, failure.Action, failure.Mismatch = c.Row.N, cmp.Or(failure.Action, c.Row.Action), c.mismatch
	return explained
}

// scriptFrames returns the stack without the frames of builtins.
func scriptFrames(stack starlark.CallStack) starlark.CallStack {
	frames := make(starlark.CallStack, 0, len(stack))
	for _, frame := range stack {
		if frame.Pos.Filename() != "<builtin>" {
			frames = append(frames, frame)
		}
	}
	return frames
}

// describeStack returns the position of the user's innermost line in a stack, the text of that line, and the
// calls that led there.
func (s *Session) describeStack(stack starlark.CallStack) (source, code string, calls []string) {
	const maxCalls = 20
	frames, _ := userFrames(stack)
	if len(frames) == 0 {
		return "", "", nil
	}
	if len(frames) > 1 {
		for _, frame := range frames[max(0, len(frames)-maxCalls):] {
			calls = append(calls, fmt.Sprintf("%s in %s", frame.Pos, frame.Name))
		}
		calls = slices.Compact(calls) // a recursion repeats one line
	}
	at := frames[len(frames)-1].Pos
	if s.options.Loader != nil {
		code = s.options.Loader.Line(at)
	}
	return at.String(), code, calls
}

var causeByKind = map[fault.Kind]report.Cause{
	fault.Environment: report.CauseEnvironment,
	fault.Failed:      report.CauseFailed,
	fault.AppDown:     report.CauseAppDown,
	fault.Scenario:    report.CauseScenario,
	fault.OutOfBudget: report.CauseBudget,
	fault.Interrupted: report.CauseInterrupted,
	fault.Escalated:   report.CauseEscalated,
	fault.Skipped:     report.CauseSkipped,
	fault.Blocked:     report.CauseBlocked,
}

// StoppedBy is an error that names who stopped a run. Wrap it in an
// Interrupted fault.
type StoppedBy string

func (who StoppedBy) Error() string { return "stopped by " + string(who) }

// Ending returns the event that ends a run. It is the only place that maps a fault.Kind to a report.Cause.
func Ending(err error) report.Ended {
	if err == nil {
		return report.Ended{Cause: report.CauseFinished}
	}
	cause := fault.Of(err)
	who, _ := errors.AsType[StoppedBy](err)
	return report.Ended{Cause: causeByKind[cause.Kind], Code: report.Word(cause.Code), Failure: FailureOf(err), StoppedBy: string(who)}
}
