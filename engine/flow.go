package engine

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/report"
)

// Flow is a builtin's view of the scenario's structure: its steps, retries, deferred
// functions and declarations.
type Flow struct{ session *Session }

// flowState tracks a session's steps, checks and deferred functions.
type flowState struct {
	openGroups []report.Group
	groupCount int
	// outcomes holds the latest outcome of each named step.
	outcomes map[string]report.Outcome
	// results holds the outcome of every check and step, except those discarded by a retry.
	results  []report.Outcome
	deferred []func() error
	actor    report.Word
	// pollDepth counts the calls of eventually in progress.
	pollDepth int
	// goalRow is the row of the recipe's wait whose function is running, or 0. That function's calls count as this row.
	goalRow int
	// lastPass is when a check last found something to be there.
	lastPass  time.Time
	onPass    []func()
	inCleanup bool
	observers []*Observer
}

func (f *flowState) currentGroup() report.Group {
	if len(f.openGroups) == 0 {
		return report.Group{}
	}
	return f.openGroups[len(f.openGroups)-1]
}

// Polling reports whether the call in progress is inside eventually.
func (v Flow) Polling() bool { return v.session.flow.pollDepth > 0 }

// Mark is a checkpoint in a run. Recover discards the failures that came after it.
type Mark struct{ Rows, groups, results int }

// Mark returns a checkpoint at the current point of the run.
func (s *Session) Mark() Mark { return Mark{s.rowCount, s.flow.groupCount, len(s.flow.results)} }

// FailedSince reports whether a check or a step has failed since a mark.
func (s *Session) FailedSince(mark Mark) bool { return s.hasOutcomeSince(mark, report.Failed) }

func (s *Session) hasOutcomeSince(since Mark, outcome report.Outcome) bool {
	return slices.Contains(s.flow.results[since.results:], outcome)
}

// Recover discards the outcomes of the checks and steps since a mark, and records that in the trace.
func (s *Session) Recover(mark Mark) {
	s.Record().Event(report.Recovered{First: mark.Rows + 1, Last: s.rowCount, FirstGroup: mark.groups + 1, LastGroup: s.flow.groupCount})
	s.discardSince(mark)
	s.forgetWarnings(mark)
}

func (s *Session) discardSince(mark Mark) {
	s.flow.results = s.flow.results[:mark.results]
	s.evidence.discardSoftFailure(mark)
}

// CallFunction calls a Starlark function, and passes its error through Classify.
func (v Flow) CallFunction(fn starlark.Callable, args ...starlark.Value) (starlark.Value, error) {
	value, err := starlark.Call(v.session.thread, fn, args, nil)
	return value, v.session.Classify(err)
}

// CallTestFunction calls a test or step function. It is an error if the function returns a
// condition, or a bool that no check produced, because nothing would check that result.
func (s *Session) CallTestFunction(fn starlark.Callable, args ...starlark.Value) (starlark.Value, error) {
	mark := s.Mark()
	value, err := s.Flow().CallFunction(fn, args...)
	if err != nil {
		return nil, err
	}
	// A hook or a teardown is no test, so it may do nothing.
	if warning := s.options.Loader.EmptyWarning(fn); warning != nil && !s.flow.currentGroup().Hook && !s.scenario.Teardown {
		s.warnAt(*warning)
	}
	_, isCondition := value.(Conditioner)
	unchecked := isCondition ||
		value == starlark.True && !s.hasOutcomeSince(mark, report.Passed) ||
		value == starlark.False && !s.hasOutcomeSince(mark, report.Failed) && !s.hasOutcomeSince(mark, report.Blocked)
	if !unchecked {
		return value, nil
	}
	stack := s.thread.CallStack()
	if defined, ok := fn.(*starlark.Function); ok {
		stack = append(stack, starlark.CallFrame{Name: fn.Name(), Pos: defined.Position()})
	}
	cause := fault.New(fault.Scenario, "%s returns %s, which nothing checks: pass it to expect(...)", fn.Name(), value)
	return nil, s.locateError(cause, stack)
}

// Step runs a function as a named step, unless a step that it needs did not pass.
func (v Flow) Step(name string, fn starlark.Callable, needs []string, keepGoing bool) (starlark.Value, error) {
	s := v.session
	group := report.Group{Name: name}
	group.Source, _, _ = s.describeStack(s.thread.CallStack())
	value, err := s.runStep(group, fn, needs)
	switch {
	case fault.Is(err, fault.Skipped) || fault.Is(err, fault.Blocked):
		return nil, nil
	case fault.Is(err, fault.Failed) && keepGoing:
		if file := s.saveSoftFailure(FailureOf(err)); file != "" {
			s.Record().Event(report.RowPictured{Row: FailureOf(err).Row, Screenshot: file})
		}
		return nil, nil
	}
	return value, err
}

// runStep calls a function and records it as a step. group has the step's name and source.
func (s *Session) runStep(group report.Group, fn starlark.Callable, needs []string) (starlark.Value, error) {
	f, mark := &s.flow, s.Mark()
	f.groupCount++
	group.ID, group.Parent = f.groupCount, f.currentGroup().ID
	s.Record().Event(report.GroupStarted(group))

	var value starlark.Value
	err := f.checkNeeds(needs)
	if err == nil {
		f.openGroups = append(f.openGroups, group)
		value, err = s.CallTestFunction(fn)
		f.openGroups = f.openGroups[:len(f.openGroups)-1]
	}
	group.Outcome = outcomeOf(err)
	if err != nil {
		group.Reason, group.Row = FailureOf(err).Summary(), FailureOf(err).Row
	}
	f.results = append(f.results, group.Outcome)
	f.outcomes[group.Name] = report.WorstOutcome(f.results[mark.results:]...)
	s.Record().Event(group)
	return value, err
}

func (f *flowState) checkNeeds(needs []string) error {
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

// Retry calls a function until it does not fail, up to the given number of times.
func (v Flow) Retry(fn starlark.Callable, times int) (starlark.Value, error) {
	s := v.session
	var firstFailure string
	for attempt := 1; ; attempt++ {
		mark := s.Mark()
		value, err := s.CallTestFunction(fn)
		failed := fault.Is(err, fault.Failed) || err == nil && s.FailedSince(mark)
		if fault.Is(err, fault.Skipped) && attempt > 1 {
			return nil, s.Classify(fault.New(fault.Failed, "retry never passed: try %d was skipped (%s); the first failure: %s",
				attempt, FailureOf(err).Message, firstFailure))
		}
		if !failed && err == nil && attempt > 1 {
			source, _, _ := s.describeStack(s.thread.CallStack())
			text := fmt.Sprintf("%s: retry passed only at try %d of %d; the first failure: %s", source, attempt, times, firstFailure)
			s.Record().Event(report.Concern{Text: text})
		}
		if !failed || attempt >= times {
			return value, err
		}
		if attempt == 1 {
			firstFailure = "a check failed"
			if err != nil {
				firstFailure = FailureOf(err).Summary()
			}
		}
		s.Recover(mark)
	}
}

// Defer registers a function to call when the scenario ends, whatever its outcome.
func (v Flow) Defer(fn starlark.Callable, args starlark.Tuple) {
	v.session.flow.deferred = append(v.session.flow.deferred, func() error {
		_, err := v.CallFunction(fn, args...)
		return err
	})
}
