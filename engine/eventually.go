package engine

import (
	"fmt"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/engine/script"
	"kasmstar/report"
)

// Eventually calls a function that only looks until it neither fails nor
// returns something false, None aside. Only the last try leaves rows.
func (c *Call) Eventually(fn starlark.Callable) (starlark.Value, error) {
	s := c.session
	var value starlark.Value
	var events []report.Event
	rows := 0
	mark := s.Mark()
	err := c.Wait(Goal{Unannounced: true, Look: func() (err error) {
		s.forget(mark)
		s.rows, s.flow.groups = max(mark.Rows, s.rows-rows), mark.groups
		before := s.rows
		events = s.holding(func() { value, err = s.Flow().CallFunction(fn) })
		rows = s.rows - before
		return s.judgeTry(value, err, mark)
	}})
	for _, event := range events {
		// A try's failure is eventually's own, and is counted once.
		if check, ok := event.(report.Check); !ok || check.Outcome != report.Failed {
			s.Record().Event(event)
		}
	}
	return value, err
}

// holding runs fn as a try of eventually, and returns its events unrecorded.
func (s *Session) holding(fn func()) []report.Event {
	var events []report.Event
	s.mu.Lock()
	outer := s.held
	s.held = &events
	s.mu.Unlock()
	s.flow.polling++
	fn()
	s.flow.polling--
	s.mu.Lock()
	s.held = outer
	s.mu.Unlock()
	return events
}

func (s *Session) judgeTry(value starlark.Value, err error, mark Mark) error {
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
	if _, lazy := value.(script.MustUse); lazy {
		return fault.New(fault.Scenario, "eventually's function returns %s, which nothing checks: pass it to expect(...)", value)
	}
	return nil
}
