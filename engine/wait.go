package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

// NotYet is a look's answer when what it wants is not so, and may be later.
type NotYet struct {
	// Reason is a few words. Looks with the same reason are counted together.
	Reason string
	// Seen says more, if there is more to say.
	Seen string
	// Explain completes the failure when time runs out on this answer.
	Explain func(*fault.Error)
}

func (n *NotYet) Error() string { return cmp.Or(n.Seen, n.Reason) }

// Unmet makes a NotYet.
func Unmet(format string, args ...any) *NotYet { return &NotYet{Reason: fmt.Sprintf(format, args...)} }

// AsNotYet returns err as a NotYet if it is one, or a backend's obstacle.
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
	// Wanted says what, as in "one visible button named "OK"".
	Wanted string
	// Look returns nil when the goal is met, and a NotYet or an obstacle while it may yet be.
	Look func() error
	// Pixels also looks again when the screen is repainted.
	Pixels bool
	// Unannounced is set when no event tells of the change, so that polling is brisk.
	Unannounced bool
	// Changed, if set, gives one more source of wake-ups.
	Changed func() <-chan struct{}
}

// errTimeUp marks the failure of a wait that ran out of time.
var errTimeUp = errors.New("timed out")

// TimeRanOut reports whether err is a wait's own failure, and nothing worse.
func TimeRanOut(err error) bool { return errors.Is(err, errTimeUp) && fault.Is(err, fault.Failed) }

// Wait looks until the goal is met or the call's time is up. The last look
// starts no earlier than the deadline, so a stalled machine fails nothing.
func (c *Call) Wait(goal Goal) error {
	var tries attempts
	pace := pacer{began: time.Now(), brisk: goal.Unannounced}
	for {
		if err := c.handlePopups(); err != nil {
			return err
		}
		wake := c.wakeUps(goal)
		last := !time.Now().Before(c.deadline)
		err := pace.measure(goal.Look)
		miss, again := AsNotYet(err)
		if !again {
			c.Row.Tried = cmp.Or(tries.String(), c.Row.Tried)
			return err
		}
		tries.add(miss.Reason, time.Since(pace.began))
		if last {
			c.Row.Tried = tries.String()
			return c.timeUp(goal, miss)
		}
		if err := c.rest(wake, &pace); err != nil {
			return err
		}
	}
}

func (c *Call) timeUp(goal Goal, miss *NotYet) error {
	failure := fault.New(fault.Failed, "%w after %s", errTimeUp, c.timeout)
	failure.Wanted, failure.Seen, failure.Tried = goal.Wanted, miss.Error(), c.Row.Tried
	if miss.Explain != nil {
		miss.Explain(failure)
	}
	return failure
}

type wakeUps struct{ changed, repainted, ended, other <-chan struct{} }

func (c *Call) wakeUps(goal Goal) wakeUps {
	var wake wakeUps
	if goal.Changed != nil {
		wake.other = goal.Changed()
	}
	if app := cmp.Or(c.app, c.session.Current()); app != nil && !app.gone() {
		wake.changed, wake.ended = app.Changed(), app.Ended()
		if goal.Pixels {
			wake.repainted = app.Repainted()
		}
	}
	return wake
}

// rest returns when it is time to look again.
func (c *Call) rest(wake wakeUps, pace *pacer) error {
	ctx := c.Context()
	if err := ui.Sleep(ctx, min(pace.debt(), time.Until(c.deadline))); err != nil {
		return err
	}
	poll := time.NewTimer(min(pace.poll(), time.Until(c.deadline)))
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

// pacer keeps a wait from burning a core on an app that never stops changing,
// and lets the first looks come at once.
type pacer struct {
	began       time.Time
	brisk       bool
	looks       int
	last, spent time.Duration
}

const (
	restPerWork = 30 // so that looking takes about 3% of a core
	freeWork    = 40 * time.Millisecond
	longestRest = time.Second
)

func (p *pacer) measure(look func() error) error {
	began, before := time.Now(), cpuTime()
	err := look()
	p.last = min(time.Since(began), cpuTime()-before)
	if p.looks++; p.looks > 1 {
		p.spent += p.last
	}
	return err
}

// debt is how long to ignore events for.
func (p *pacer) debt() time.Duration {
	return min((p.spent-freeWork)*restPerWork-time.Since(p.began), p.last*restPerWork, longestRest)
}

// poll is how long to go without an event before looking anyway.
func (p *pacer) poll() time.Duration {
	least := 100 * time.Millisecond
	if p.brisk {
		least = 8 * time.Millisecond
	}
	// A change that sends no event most often comes soon after the action.
	return min(max(least, p.last*restPerWork), max(10*time.Millisecond, time.Since(p.began)), longestRest)
}

func cpuTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now) // this clock always exists
	return time.Duration(now.Nano())
}

// attempts folds the looks that found the same obstacle.
type attempts []attempt

type attempt struct {
	reason      string
	count       int
	first, last time.Duration
}

func (a *attempts) add(reason string, at time.Duration) {
	const mostKept = 6
	if n := len(*a); n > 0 && (*a)[n-1].reason == reason {
		(*a)[n-1].count++
		(*a)[n-1].last = at
		return
	}
	if len(*a) == mostKept {
		*a = append((*a)[:1], (*a)[2:]...)
	}
	*a = append(*a, attempt{reason, 1, at, at})
}

func (a attempts) String() string {
	parts := make([]string, len(a))
	for i, try := range a {
		parts[i] = fmt.Sprintf("%d x %s (%.1fs-%.1fs)", try.count, try.reason, try.first.Seconds(), try.last.Seconds())
	}
	return strings.Join(parts, ", then ")
}
