package engine

import (
	"cmp"
	"errors"

	"kasmstar/backends/fault"
	"kasmstar/report"
)

// Assert records the outcome of a check whose failure ends the scenario.
// seen and err are the results of evaluating the check.
func (c *Call) Assert(name, seen string, err error) error {
	name = cmp.Or(name, c.Row.Action)
	if unjudged, ok := errors.AsType[*Unjudged](err); ok {
		c.Row.Result = unjudged.Error()
		c.recordCheck(report.Check{Name: name, Outcome: report.Blocked, Detail: c.Row.Result, Unjudged: true})
		return nil
	}
	if err == nil {
		c.Row.Result = cmp.Or(seen, "holds")
		c.recordCheck(report.Check{Name: name, Outcome: report.Passed})
		return nil
	}
	err = c.rowError(err)
	outcome := report.Blocked // it could not be evaluated
	if fault.Is(err, fault.Failed) || fault.Is(err, fault.AppDown) {
		outcome = report.Failed
	}
	c.recordCheck(report.Check{Name: name, Outcome: outcome, Detail: FailureOf(err).Summary()})
	return err
}

// Check is like Assert, but the scenario continues after a failed check. It reports whether
// the check passed, and returns only errors of a kind other than fault.Failed.
func (c *Call) Check(name, seen string, err error) (bool, error) {
	passed := err == nil
	if err = c.Assert(name, seen, err); fault.Is(err, fault.Failed) {
		c.Row.Failure = FailureOf(err)
		c.Row.Screenshot = c.session.saveSoftFailure(c.Row.Failure)
		return false, nil
	}
	return passed, err
}

func (c *Call) recordCheck(check report.Check) {
	flow := &c.session.flow
	group := flow.currentGroup()
	check.Group, check.GroupID, check.Row, check.Source = group.Name, group.ID, c.Row.N, c.Row.Source
	flow.results = append(flow.results, check.Outcome)
	c.Record().Event(check)
}
