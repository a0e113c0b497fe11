package inject

import (
	"cmp"
	"context"
	_ "embed" // for go:embed
	"fmt"
	"math"
	"slices"
	"time"

	"kasmstar/backends/fault"
)

// clockScript is the bundle of js/clock/main.js. It does nothing in a document that already has it.
//
//go:embed generated/clock.js
var clockScript string

const clockObject = `globalThis[Symbol.for("kasmstar.clock")]`

// Clock is the time that a player's pages see. The zero value is the real time.
type Clock struct {
	// version lets a document ignore an older Clock.
	version int
	// ticks counts milliseconds and never goes back. Timers wait for it. The date is ticks plus offset.
	ticks, offset int64
	// since is the real time at which the clock read ticks.
	since  time.Time
	frozen bool
}

// IsSet reports whether Set has been called.
func (c Clock) IsSet() bool { return c.version > 0 }

// current returns the clock's next version, which reads the same.
func (c Clock) current() Clock {
	now := time.UnixMilli(time.Now().UnixMilli()) // pages know only the wall clock, in milliseconds
	if c.IsSet() && !c.frozen {
		c.ticks += max(0, now.Sub(c.since).Milliseconds())
	}
	c.version, c.since = c.version+1, now
	return c
}

// Date returns what the clock reads now.
func (c Clock) Date() time.Time { return time.UnixMilli(c.current().ticks + c.offset) }

// Set returns the clock at another date. Each timer keeps the time that it has left.
func (c Clock) Set(date time.Time, frozen bool) Clock {
	c = c.current()
	c.offset, c.frozen = date.UnixMilli()-c.ticks, frozen
	return c
}

// Script returns a script that puts a document on the clock. It must run in the page's own world.
func (c Clock) Script() string {
	return fmt.Sprintf("%s;%s.set({version: %d, ticks: %d, offset: %d, since: %d, frozen: %t})",
		clockScript, clockObject, c.version, c.ticks, c.offset, c.since.UnixMilli(), c.frozen)
}

// Advance is a move of a clock during which timers fire.
type Advance struct {
	// To is the clock afterwards.
	To   Clock
	span int64
}

// Advance returns the move of the clock by a duration.
func (c Clock) Advance(by time.Duration) Advance {
	c = c.current()
	span := by.Round(time.Millisecond).Milliseconds()
	c.ticks += span
	return Advance{To: c, span: span}
}

// Progress is what a document reports after a part of an Advance.
type Progress struct {
	// Next is when its next timer is due, or nil.
	Next *int64 `json:"next"`
	// Fired counts timers and animation frames.
	Fired int `json:"fired"`
	// HasEarlierTimers is set if it had started timers before it got the clock. Those keep real time.
	HasEarlierTimers bool `json:"hasEarlierTimers"`
}

// Evaluator evaluates an expression in one document's own world, and awaits it. A document that has gone reports nothing.
type Evaluator func(ctx context.Context, expression string) (Progress, error)

const (
	// maxFired limits the timers of one advance.
	maxFired = 200_000
	// exactRounds is how often an advance changes documents to keep their timers in one order. After that it divides the
	// rest of the time into as many parts, and the order holds only within each document and between the parts.
	exactRounds = 250
)

// Run fires the documents' timers in order, and sums up their progress. It leaves their time standing still, so each must
// then run the Script of To.
func (a Advance) Run(ctx context.Context, documents []Evaluator) (Progress, error) {
	type running struct {
		evaluate Evaluator
		next     int64
	}
	var total Progress
	all := make([]running, len(documents))
	for i, evaluate := range documents {
		all[i].evaluate = evaluate
	}
	end := a.To.ticks
	// The first round only asks each document for its next timer.
	for round, until := 0, end-a.span; ; round++ {
		for i := range all {
			progress, err := all[i].evaluate(ctx, fmt.Sprintf("%s?.runUntil(%d, %d, %d)", clockObject, until, a.span, maxFired-total.Fired))
			if err != nil {
				return total, err
			}
			all[i].next = *cmp.Or(progress.Next, new(int64(math.MaxInt64)))
			total.Fired += progress.Fired
			total.HasEarlierTimers = total.HasEarlierTimers || progress.HasEarlierTimers
			if all[i].next <= until && total.Fired >= maxFired {
				return total, fault.New(fault.Scenario, "more than %d timers would fire in that time; "+
					"advance by less, or jump to the date with web.set_clock", maxFired)
			}
		}
		if until == end {
			return total, nil
		}
		// The document with the earliest timer goes first, and as far as the next document's timer.
		slices.SortStableFunc(all, func(x, y running) int { return cmp.Compare(x.next, y.next) })
		next := end
		if len(all) > 1 {
			next = all[1].next
		}
		if round > exactRounds {
			next = max(next, until+a.span/exactRounds)
		}
		until = min(max(next, until+1), end)
	}
}
