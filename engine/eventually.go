package engine

import (
	"fmt"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/engine/script"
	"kasmstar/report"
)

// Eventually calls a read-only function until it succeeds and returns None or a true
// value. Only the rows of the last attempt are recorded.
func (c *Call) Eventually(fn starlark.Callable) (starlark.Value, error) {
	s := c.session
	var value starlark.Value
	var events []report.Event
	rows := 0
	mark := s.Mark()
	err := c.Wait(Goal{FastPoll: true, Look: func() (err error) {
		s.discardSince(mark)
		s.rowCount, s.flow.groupCount = max(mark.Rows, s.rowCount-rows), mark.groups
		before := s.rowCount
		events = s.runBuffered(func() { value, err = s.Flow().CallFunction(fn) })
		rows = s.rowCount - before
		return s.attemptError(value, err, mark)
	}})
	for _, event := range events {
		// Skip failed checks: eventually reports that failure itself, and it must count once.
		if check, ok := event.(report.Check); !ok || check.Outcome != report.Failed {
			s.Record().Event(event)
		}
	}
	return value, err
}

// runBuffered runs fn as one attempt of eventually, and returns its row events without recording them.
func (s *Session) runBuffered(fn func()) []report.Event {
	var events []report.Event
	s.mu.Lock()
	outer := s.buffered
	s.buffered = &events
	s.mu.Unlock()
	s.flow.pollDepth++
	fn()
	s.flow.pollDepth--
	s.mu.Lock()
	s.buffered = outer
	s.mu.Unlock()
	return events
}

// attemptError returns nil if an attempt of eventually succeeded, a NotYet to retry, or an error that ends the wait.
func (s *Session) attemptError(value starlark.Value, err error, mark Mark) error {
	switch {
	case fault.Is(err, fault.Failed):
		last := FailureOf(err)
		return &NotYet{Reason: "failed", Seen: last.Summary(), Explain: func(failure *fault.Error) {
			if last.Wanted != "" {
				failure.Err = fmt.Errorf("%w; at the last try %s", failure.Err, last.Message)
				failure.Wanted, failure.Seen, failure.Near = last.Wanted, last.Seen, last.Near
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
