package agent

import (
	"cmp"
	"fmt"
	"time"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/engine/agent/replay"
	"kasmstar/engine/models"
	"kasmstar/report"
)

// Plan calls fn, a function of scripted steps. If a step fails, Plan calls fallback,
// which gives the agent the goal and a description of the failure.
//
// If the agent meets the goal, the failure is recorded as a concern and the scenario
// continues. Plan never recovers from a failed check, an error dialog or a crash.
func Plan(
	c *engine.Call, fn starlark.Callable, goal string, fallback func(goal string) (met bool, value starlark.Value, err error),
) (starlark.Value, error) {
	s, start, mark := engine.SessionOf(c), time.Now(), engine.SessionOf(c).Mark()
	segment := replay.Begin(c, goal)
	defer segment.Drop()
	checkFailed := false
	stop := s.Observe(func(row *engine.Call, _ engine.Invocation, _ starlark.Value, err error) {
		checkFailed = checkFailed || err == nil && !row.Row.OK && !s.Flow().Polling()
	})
	value, err := s.CallTestFunction(fn)
	stop()
	s.Record().Event(report.Timings{Plan: time.Since(start).Seconds()})

	end := s.Mark()
	plan := report.Plan{Steps: end.Rows - mark.Rows, Completed: end.Rows - mark.Rows}
	if err == nil {
		s.Record().Event(plan)
		return value, nil
	}
	failure := engine.FailureOf(err)
	failedStep := max(1, cmp.Or(failure.Row, end.Rows)-mark.Rows)
	plan.Completed = failedStep - 1
	if !fault.Is(err, fault.Failed) || fault.Of(err).Code == fault.ErrorDialog || checkFailed {
		s.Record().Event(plan)
		return nil, err
	}
	if !models.Configured(s) {
		s.Record().Event(plan)
		failure.Message += "; the plan cannot fall back to the agent, because model.endpoint is not set"
		return nil, err
	}

	plan.FailedStep, plan.Reason = failedStep, failure.Summary()
	s.Record().Event(plan)
	s.Record().Event(report.Concern{Text: fmt.Sprintf("the plan fell back at step %d: %s", failedStep, failure.Reason())})
	// The failure may quote text from the screen, so it is fenced as data.
	met, value, fatal := fallback(fmt.Sprintf(
		"%s\nWritten steps came first, and %d of them worked. Go on from where the app is. This one failed:\n%s",
		goal, plan.Completed, fenceData(failure.Action+": "+plan.Reason)))
	switch {
	case fatal != nil:
		return nil, fatal
	case !met:
		failure.Message += "; the agent did not meet the goal either"
		return nil, err
	}
	s.Recover(mark)
	segment.End(value)
	return value, nil
}
