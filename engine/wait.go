package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

// NotYet is the error of a look whose goal is not met, but may be met later.
type NotYet struct {
	// Reason is a few words. Looks with the same reason are counted together.
	Reason string
	// Seen is an optional, longer description of what the look found.
	Seen string
	// Diff, if set, compares what was wanted with what the look found. It is called only for a failure.
	Diff func() string
	// Explain, if set, adds details to the failure when this is the last look before the timeout.
	Explain func(*fault.Error)
}

func (n *NotYet) Error() string { return cmp.Or(n.Seen, n.Reason) }

func (n *NotYet) diff() string {
	if n.Diff == nil {
		return ""
	}
	return n.Diff()
}

// Unmet returns a NotYet with a formatted reason.
func Unmet(format string, args ...any) *NotYet { return &NotYet{Reason: fmt.Sprintf(format, args...)} }

// AsNotYet converts err to a NotYet if it is one or is a ui.Obstacle.
func AsNotYet(err error) (*NotYet, bool) {
	if obstacle, ok := errors.AsType[*ui.Obstacle](err); ok {
		miss := &NotYet{Reason: obstacle.Reason}
		if obstacle.Final != nil {
			miss.Explain = func(failure *fault.Error) { *failure = *fault.Of(obstacle.Final) }
		}
		return miss, true
	}
	return errors.AsType[*NotYet](err)
}

// Goal is something to wait for.
type Goal struct {
	// Wanted describes the goal, as in "one visible button named "OK"".
	Wanted string
	// Look returns nil if the goal is met, and a NotYet or an obstacle to be retried. Any other error ends the wait.
	Look func() error
	// Pixels makes a repaint of the screen trigger another look.
	Pixels bool
	// FastPoll makes the wait poll more often. Set it when no event signals the change.
	FastPoll bool
	// Changed, if set, returns one more channel that triggers another look.
	Changed func() <-chan struct{}
}

// errTimedOut marks the failure of a wait that reached its deadline.
var errTimedOut = errors.New("timed out")

// IsTimeout reports whether err is a wait's timeout, and is still of the kind fault.Failed.
func IsTimeout(err error) bool { return errors.Is(err, errTimedOut) && fault.Is(err, fault.Failed) }

// Wait looks until the goal is met or the call's deadline passes. The last look starts
// no earlier than the deadline, so that a stalled machine does not cause a failure.
func (c *Call) Wait(goal Goal) error {
	var history lookHistory
	pace := pacer{start: time.Now(), fastPoll: goal.FastPoll}
	for {
		if err := c.handlePopups(); err != nil {
			return err
		}
		wake := c.wakeUps(goal)
		isLast := !time.Now().Before(c.deadline)
		err := pace.measure(goal.Look)
		miss, notYet := AsNotYet(err)
		if !notYet {
			c.Row.Tried = cmp.Or(history.String(), c.Row.Tried)
			return err
		}
		history.add(miss.Reason, time.Since(pace.start))
		if isLast {
			c.Row.Tried = history.String()
			return c.timeoutError(goal, miss)
		}
		c.session.reviewAbsences(absenceLookInterval)
		if err := c.waitForChange(wake, &pace); err != nil {
			return err
		}
	}
}

func (c *Call) timeoutError(goal Goal, miss *NotYet) error {
	failure := fault.New(fault.Failed, "%w after %s", errTimedOut, c.timeout)
	failure.Wanted, failure.Seen, failure.Diff, failure.Tried = goal.Wanted, miss.Error(), miss.diff(), c.Row.Tried
	if miss.Explain != nil {
		miss.Explain(failure)
	}
	return failure
}

// wakeUps holds the channels that trigger another look. Unused ones are nil.
type wakeUps struct{ changed, repainted, ended, other <-chan struct{} }

func (c *Call) wakeUps(goal Goal) wakeUps {
	var wake wakeUps
	if goal.Changed != nil {
		wake.other = goal.Changed()
	}
	if app := cmp.Or(c.app, c.session.Current()); app != nil && !app.hasEnded() {
		wake.changed, wake.ended = app.Changed(), app.Ended()
		if goal.Pixels {
			wake.repainted = app.Repainted()
		}
	}
	return wake
}

// waitForChange blocks until the next look is due: after an event, a poll interval or the deadline.
func (c *Call) waitForChange(wake wakeUps, pace *pacer) error {
	ctx := c.Context()
	if err := ui.Sleep(ctx, min(pace.throttleDelay(), time.Until(c.deadline))); err != nil {
		return err
	}
	poll := time.NewTimer(min(pace.pollInterval(), time.Until(c.deadline)))
	defer poll.Stop()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-wake.changed:
	case <-wake.repainted:
	case <-wake.ended:
	case <-wake.other:
	case <-poll.C:
	}
	return nil
}

// lookHistory is the history of a wait. Consecutive looks with the same reason share an entry.
type lookHistory []historyEntry

type historyEntry struct {
	reason      string
	count       int
	first, last time.Duration
}

func (a *lookHistory) add(reason string, at time.Duration) {
	const maxEntries = 6
	if n := len(*a); n > 0 && (*a)[n-1].reason == reason {
		(*a)[n-1].count++
		(*a)[n-1].last = at
		return
	}
	if len(*a) == maxEntries {
		*a = append((*a)[:1], (*a)[2:]...)
	}
	*a = append(*a, historyEntry{reason, 1, at, at})
}

func (a lookHistory) String() string {
	parts := make([]string, len(a))
	for i, entry := range a {
		parts[i] = fmt.Sprintf("%d x %s (%.1fs-%.1fs)", entry.count, entry.reason, entry.first.Seconds(), entry.last.Seconds())
	}
	return strings.Join(parts, ", then ")
}
