package engine

import (
	"errors"
	"fmt"
	"time"

	"kasmstar/backends/fault"
)

// errDidNotHold marks the failure of a condition that was met, and stopped being met before its hold= was over.
var errDidNotHold = errors.New("did not hold")

// DidNotHold reports whether err is the failure of Hold.
func DidNotHold(err error) bool { return errors.Is(err, errDidNotHold) }

// Hold checks that a condition which has just been met stays so for its Hold. It looks after every change, and once more
// when the time is up. A look that the app cannot answer, as while a page loads, counts neither way.
func (c *Call) Hold(condition Condition) error {
	if condition.Hold == 0 {
		return nil
	}
	start, timeout, deadline, tried := time.Now(), c.timeout, c.deadline, c.Row.Tried
	defer func() { c.timeout, c.deadline, c.Row.Tried = timeout, deadline, tried }()
	look := func() error {
		_, err := condition.Look(c)
		miss, broken := errors.AsType[*NotYet](err)
		if !broken {
			return err
		}
		failure := fault.New(fault.Failed, "%w for %s: it was true for %s", errDidNotHold, condition.Hold,
			time.Since(start).Round(10*time.Millisecond))
		failure.Wanted, failure.Seen, failure.Diff = fmt.Sprintf("%s, for %s", condition.Wanted, condition.Hold), miss.Error(), miss.diff()
		return failure
	}
	goal := Goal{Wanted: condition.Wanted, Pixels: condition.Pixels, FastPoll: condition.FastPoll}

	var last error
	goal.Look = func() error {
		if last = look(); last != nil {
			return last
		}
		return Unmet("true so far")
	}
	c.ResetTimeout(condition.Hold)
	if err := c.Wait(goal); !IsTimeout(err) {
		return err
	}
	if last == nil {
		return nil
	}
	goal.Look = look
	c.ResetTimeout(timeout)
	return c.Wait(goal)
}
