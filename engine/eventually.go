package engine

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/engine/script"
	"kasmstar/report"
)

// tryRecord is what one try of eventually has recorded. It reaches the trace only if that try is the last.
type tryRecord struct {
	events []report.Event
	// deferred holds the work of whenKept.
	deferred []func()
	// start and end hold the session's counters before and after the try.
	start, end counters
	outcomes   []report.Outcome
	// output describes the output of a program that the try has read last, or is "".
	output string
}

type counters struct{ rows, groups, screenshots int }

func (s *Session) counters() counters {
	return counters{s.rowCount, s.flow.groupCount, s.evidence.screenshotCount}
}

func (s *Session) setCounters(n counters) {
	s.rowCount, s.flow.groupCount, s.evidence.screenshotCount = n.rows, n.groups, n.screenshots
}

// whenKept runs fn at once, or inside eventually only if the current try turns out to be the last.
func (s *Session) whenKept(fn func()) {
	if s.try == nil {
		fn()
		return
	}
	s.try.deferred = append(s.try.deferred, fn)
}

// Eventually calls a read-only function until it succeeds and returns None or a true
// value. Only the last try is recorded, and of a script.Goal not even that.
func (c *Call) Eventually(fn starlark.Callable) (starlark.Value, error) {
	s := c.session
	var value starlark.Value
	var last *tryRecord
	var wanted string
	outerRow, goalRow := s.flow.goalRow, s.flow.goalRow
	goal, isGoal := fn.(*script.Goal)
	if isGoal {
		wanted, goalRow = goal.Wanted, c.Row.N
	}
	err := c.Wait(Goal{Wanted: wanted, FastPoll: true, Look: func() (err error) {
		mark := s.Mark()
		s.flow.goalRow = goalRow
		last = s.runTry(func() { value, err = s.Flow().CallFunction(fn) })
		s.flow.goalRow = outerRow
		err = s.attemptError(value, err, mark)
		// Undo the try now, because a pop-up's handler may write rows before the next one.
		last.outcomes = slices.Clone(s.flow.results[mark.results:])
		s.discardSince(mark)
		s.setCounters(last.start)
		return err
	}})
	if last == nil || last.start != s.counters() { // a handler ended the wait
		return value, err
	}
	if IsTimeout(err) && last.output != "" {
		fault.Of(err).Seen += "; " + last.output
	}
	if isGoal {
		s.keep(&tryRecord{end: last.start, deferred: last.deferred}) // only its warnings
		return value, err
	}
	s.keep(last)
	if err == nil && !slices.Contains(last.outcomes, report.Passed) {
		if warning := s.options.Loader.PollWarning(fn, value); warning != nil {
			s.warnIfKept(c.Origin(), *warning)
		}
	}
	return value, err
}

func (s *Session) runTry(fn func()) *tryRecord {
	try := &tryRecord{start: s.counters()}
	s.mu.Lock()
	outer := s.try
	s.try = try
	s.mu.Unlock()
	s.flow.pollDepth++
	fn()
	s.flow.pollDepth--
	s.mu.Lock()
	s.try = outer
	s.mu.Unlock()
	try.end = s.counters()
	return try
}

// keep records a try that was undone.
func (s *Session) keep(try *tryRecord) {
	s.setCounters(try.end)
	s.flow.results = append(s.flow.results, try.outcomes...)
	for _, event := range try.events {
		// Skip failed checks: eventually reports that failure itself, and it must count once.
		if check, ok := event.(report.Check); !ok || check.Outcome != report.Failed {
			s.Record().Event(event)
		}
	}
	for _, fn := range try.deferred {
		s.whenKept(fn)
	}
}

// attemptError returns nil if an attempt of eventually succeeded, a NotYet to retry, or an error that ends the wait.
func (s *Session) attemptError(value starlark.Value, err error, mark Mark) error {
	switch {
	case fault.Is(err, fault.Failed):
		last := FailureOf(err)
		return &NotYet{Reason: "failed", Seen: last.Summary(), Explain: func(failure *fault.Error) {
			if last.Wanted != "" {
				failure.Err = fmt.Errorf("%w; at the last try %s", failure.Err, last.Message)
				failure.Wanted, failure.Seen, failure.Diff, failure.Near = last.Wanted, last.Seen, last.Diff, last.Near
			}
		}}
	case err != nil:
		return err
	case value != starlark.None && !bool(value.Truth()):
		return Unmet("returned %s", value)
	case s.FailedSince(mark):
		return Unmet("a check failed")
	}
	if uncalled, ok := value.(starlark.Callable); ok {
		return fault.New(fault.Scenario, "eventually's function returns %s without calling it: add parentheses", uncalled.Name())
	}
	if _, mustUse := value.(script.MustUse); mustUse {
		return fault.New(fault.Scenario, "eventually's function returns %s, which nothing checks: pass it to expect(...)", value)
	}
	return nil
}
