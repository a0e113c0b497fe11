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

// Plan calls a function of written steps. When one fails it calls fallback,
// which hands the goal to the agent along with what went wrong.
//
// The failure is made good, at the price of a concern, only if the agent meets
// the goal. A failed check, an error dialog and a crash are never made good.
func Plan(c *engine.Call, fn starlark.Callable, goal string, fallback func(goal string) (met bool, value starlark.Value, err error)) (starlark.Value, error) {
	s, began, mark := engine.SessionOf(c), time.Now(), engine.SessionOf(c).Mark()
	take := replay.Begin(c, goal)
	defer take.Drop()
	checkFailed := false
	stop := s.Observe(func(row *engine.Call, _ engine.Invocation, _ starlark.Value, err error) {
		checkFailed = checkFailed || err == nil && !row.Row.OK && !s.Flow().Polling()
	})
	value, err := s.CallChecking(fn)
	stop()
	s.Record().Event(report.Timings{Plan: time.Since(began).Seconds()})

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
		failure.Message += "; the plan cannot fall back with no model (model.endpoint)"
		return nil, err
	}

	plan.FailedStep, plan.Reason = failedStep, failure.Summary()
	s.Record().Event(plan)
	s.Record().Event(report.Concern{Text: fmt.Sprintf("the plan fell back at step %d: %s", failedStep, failure.Reason())})
	// What failed may quote the screen, so it is marked as data.
	met, value, fatal := fallback(fmt.Sprintf("%s\nWritten steps came first, and %d of them worked. Go on from where the app is. This one failed:\n%s",
		goal, plan.Completed, fenced(failure.Action+": "+plan.Reason)))
	switch {
	case fatal != nil:
		return nil, fatal
	case !met:
		failure.Message += "; the agent did not meet the goal either"
		return nil, err
	}
	s.Recover(mark)
	take.End(value)
	return value, nil
}
