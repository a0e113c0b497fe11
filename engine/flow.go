package engine

import (
	"fmt"
	"maps"
	"slices"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/report"
)

// Flow is a builtin's view of the scenario's structure: its steps, retries, deferred
// functions and declarations.
type Flow struct{ session *Session }

// flowState is where a session stands in its steps and checks.
type flowState struct {
	open   []report.Group
	groups int
	// outcomes holds the latest outcome of each named step.
	outcomes map[string]report.Outcome
	// results holds the outcome of every check and step that still counts.
	results  []report.Outcome
	deferred []func() error
	actor    report.Word
	// polling counts the calls of eventually in progress.
	polling   int
	cleaning  bool
	observers []*Observer
}

func (f *flowState) group() report.Group {
	if len(f.open) == 0 {
		return report.Group{}
	}
	return f.open[len(f.open)-1]
}

// Polling reports whether the call in progress is a try of eventually.
func (v Flow) Polling() bool { return v.session.flow.polling > 0 }

// Mark is a point in a run that later failures can be made good back to.
type Mark struct{ Rows, groups, results int }

// Mark returns the present point.
func (s *Session) Mark() Mark { return Mark{s.rows, s.flow.groups, len(s.flow.results)} }

// FailedSince reports whether a check or a step has failed since a mark.
func (s *Session) FailedSince(mark Mark) bool { return s.cameOut(mark, report.Failed) }

func (s *Session) cameOut(since Mark, outcome report.Outcome) bool {
	return slices.Contains(s.flow.results[since.results:], outcome)
}

// Recover says that the checks and steps since a mark no longer count.
func (s *Session) Recover(mark Mark) {
	s.Record().Event(report.Recovered{First: mark.Rows + 1, Last: s.rows, FirstGroup: mark.groups + 1, LastGroup: s.flow.groups})
	s.forget(mark)
}

func (s *Session) forget(mark Mark) {
	s.flow.results = s.flow.results[:mark.results]
	s.evidence.forgetSoftFailure(mark)
}

// CallFunction calls a scenario's function. Its error has a kind and a place.
func (v Flow) CallFunction(fn starlark.Callable, args ...starlark.Value) (starlark.Value, error) {
	value, err := starlark.Call(v.session.thread, fn, args, nil)
	return value, v.session.Classify(err)
}

// CallChecking calls a test or step function, and refuses a result that was
// meant as a check and would be dropped.
func (s *Session) CallChecking(fn starlark.Callable, args ...starlark.Value) (starlark.Value, error) {
	mark := s.Mark()
	value, err := s.Flow().CallFunction(fn, args...)
	if err != nil {
		return nil, err
	}
	_, isCondition := value.(Conditioner)
	unchecked := isCondition ||
		value == starlark.True && !s.cameOut(mark, report.Passed) ||
		value == starlark.False && !s.cameOut(mark, report.Failed) && !s.cameOut(mark, report.Blocked)
	if !unchecked {
		return value, nil
	}
	stack := s.thread.CallStack()
	if defined, ok := fn.(*starlark.Function); ok {
		stack = append(stack, starlark.CallFrame{Name: fn.Name(), Pos: defined.Position()})
	}
	return nil, s.locate(fault.New(fault.Scenario, "%s returns %s, which nothing checks: pass it to expect(...)", fn.Name(), value), stack)
}

// Step runs a function as a named step, unless a step that it needs did not pass.
func (v Flow) Step(name string, fn starlark.Callable, needs []string, keepGoing bool) (starlark.Value, error) {
	s := v.session
	f, mark := &s.flow, s.Mark()
	f.groups++
	group := report.Group{ID: f.groups, Name: name, Parent: f.group().ID}
	group.Source, _, _ = s.place(s.thread.CallStack())
	s.Record().Event(report.GroupStarted(group))

	var value starlark.Value
	err := f.unmet(needs)
	if err == nil {
		f.open = append(f.open, group)
		value, err = s.CallChecking(fn)
		f.open = f.open[:len(f.open)-1]
	}
	group.Outcome = outcomeOf(err)
	if err != nil {
		group.Reason, group.Row = FailureOf(err).Summary(), FailureOf(err).Row
	}
	f.results = append(f.results, group.Outcome)
	f.outcomes[name] = report.WorstOutcome(f.results[mark.results:]...)
	s.Record().Event(group)

	switch {
	case fault.Is(err, fault.Skipped) || fault.Is(err, fault.Blocked):
		return nil, nil
	case fault.Is(err, fault.Failed) && keepGoing:
		s.keepSoftFailure(FailureOf(err))
		return nil, nil
	}
	return value, err
}

func (f *flowState) unmet(needs []string) error {
	for _, need := range needs {
		outcome, ran := f.outcomes[need]
		if !ran {
			known := slices.Sorted(maps.Keys(f.outcomes))
			return fault.New(fault.Blocked, "it needs the step %q, which has not run%s", need, fault.DidYouMean(need, known))
		}
		if outcome != report.Passed {
			return fault.New(fault.Blocked, "it needs the step %q, whose outcome is %s", need, outcome)
		}
	}
	return nil
}

func outcomeOf(err error) report.Outcome {
	switch {
	case err == nil:
		return report.Passed
	case fault.Is(err, fault.Failed) || fault.Is(err, fault.AppDown):
		return report.Failed
	case fault.Is(err, fault.Skipped):
		return report.Skipped
	}
	return report.Blocked
}

// Retry calls a function until it does not fail, at most so many times.
func (v Flow) Retry(fn starlark.Callable, times int) (starlark.Value, error) {
	s := v.session
	var first string
	for try := 1; ; try++ {
		mark := s.Mark()
		value, err := s.CallChecking(fn)
		failed := fault.Is(err, fault.Failed) || err == nil && s.FailedSince(mark)
		if !failed && (err == nil || fault.Is(err, fault.Skipped)) && try > 1 {
			source, _, _ := s.place(s.thread.CallStack())
			s.Record().Event(report.Concern{Text: fmt.Sprintf("%s: retry %s only at try %d of %d; at first %s", source, outcomeOf(err), try, times, first)})
		}
		if !failed || try >= times {
			return value, err
		}
		if try == 1 {
			first = "a check failed"
			if err != nil {
				first = FailureOf(err).Summary()
			}
		}
		s.Recover(mark)
	}
}

// Defer has a function called when the scenario ends, however it does.
func (v Flow) Defer(fn starlark.Callable, args starlark.Tuple) {
	v.session.flow.deferred = append(v.session.flow.deferred, func() error {
		_, err := v.CallFunction(fn, args...)
		return err
	})
}
