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

// located is an error that knows where in the scenario it arose.
type located struct {
	cause   *fault.Error
	failure report.Failure
}

func (e *located) Error() string { return e.failure.Message }
func (e *located) Unwrap() error { return e.cause }

// withKind gives an error from a builtin's code a kind. Starlark's own errors
// pass through as they are, to be known as the scenario's.
func withKind(err error) error {
	if _, ok := errors.AsType[*fault.Error](err); ok {
		return err
	}
	if _, ok := errors.AsType[*starlark.EvalError](err); ok {
		return err
	}
	return fault.Of(err)
}

func (s *Session) locate(cause *fault.Error, stack starlark.CallStack) *located {
	failure := report.Failure{Message: cause.Error(), Wanted: cause.Wanted, Seen: cause.Seen, Tried: cause.Tried, Near: cause.Near}
	_, _, failure.Stack = s.place(stack)
	// The line to look at is the user's, and not one inside a recipe.
	own := scriptFrames(stack)
	for len(own) > 1 && strings.HasPrefix(own[len(own)-1].Pos.Filename(), script.StdPrefix) {
		own, failure.Action = own[:len(own)-1], own[len(own)-1].Name+"(...)"
	}
	failure.Source, failure.Code, _ = s.place(own)
	return &located{cause, failure}
}

// Classify turns whatever came out of running Starlark into an error with a
// kind and a place.
func (s *Session) Classify(err error) error {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*located](err); ok {
		return known
	}
	if problems, ok := errors.AsType[script.Problems](err); ok {
		return s.locateProblems(problems)
	}
	stack := s.thread.CallStack()
	eval := innermostEval(err)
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
	return s.locate(cause, stack)
}

func (s *Session) locateProblems(problems script.Problems) *located {
	first := problems[0]
	lines := []string{first.Message}
	for _, other := range problems[1:] {
		lines = append(lines, other.String())
	}
	cause := fault.New(fault.Scenario, "%s", strings.Join(lines, "\n"))
	return s.locate(cause, starlark.CallStack{{Pos: first.Pos}})
}

// innermostEval finds the error in a loaded file behind the error of its load.
func innermostEval(err error) *starlark.EvalError {
	var innermost *starlark.EvalError
	for ; err != nil; err = errors.Unwrap(err) {
		if eval, ok := err.(*starlark.EvalError); ok { //nolint:errorlint // walks the chain itself
			innermost = eval
		}
	}
	return innermost
}

// FailureOf returns the explanation that an error carries.
func FailureOf(err error) *report.Failure {
	if known, ok := errors.AsType[*located](err); ok {
		return &known.failure
	}
	return &report.Failure{Message: err.Error()}
}

// explain finds out whose fault a row's error is, and ties it to the row.
func (c *Call) explain(err error) error {
	s := c.session
	if _, ok := errors.AsType[*starlark.EvalError](err); ok {
		return s.Classify(err)
	}
	if known, ok := errors.AsType[*located](err); ok && known.failure.Row != 0 {
		return known
	}
	explained := s.locate(s.blame(fault.Of(err), c.app), s.thread.CallStack())
	failure := &explained.failure
	failure.Row, failure.Action, failure.Mismatch = c.Row.N, cmp.Or(failure.Action, c.Row.Action), c.mismatch
	return explained
}

// scriptFrames leaves out the frames of builtins.
func scriptFrames(stack starlark.CallStack) starlark.CallStack {
	frames := make(starlark.CallStack, 0, len(stack))
	for _, frame := range stack {
		if frame.Pos.Filename() != "<builtin>" {
			frames = append(frames, frame)
		}
	}
	return frames
}

// place returns a stack's innermost position, that line's text, and the calls
// that led there.
func (s *Session) place(stack starlark.CallStack) (source, code string, calls []string) {
	const mostCalls = 20
	frames := scriptFrames(stack)
	if len(frames) == 0 {
		return "", "", nil
	}
	if len(frames) > 1 {
		for _, frame := range frames[max(0, len(frames)-mostCalls):] {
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

var causes = map[fault.Kind]report.Cause{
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

// Ending is the one place where an error's kind becomes a run's ending.
func Ending(err error) report.Ended {
	if err == nil {
		return report.Ended{Cause: report.CauseFinished}
	}
	cause := fault.Of(err)
	who, _ := errors.AsType[StoppedBy](err)
	return report.Ended{Cause: causes[cause.Kind], Code: report.Word(cause.Code), Failure: FailureOf(err), StoppedBy: string(who)}
}
