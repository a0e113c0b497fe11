package engine

import (
	"time"

	"golang.org/x/sys/unix"
)

// pacer limits the CPU use of a wait on an app that never stops changing.
// It does not delay the first looks.
type pacer struct {
	start               time.Time
	fastPoll            bool
	looks               int
	lastCost, totalCost time.Duration
}

const (
	// idleRatio is the idle time per unit of CPU time, so that a wait uses about 3% of a core.
	idleRatio = 30
	// unthrottledCost is the CPU time that the looks after the first may use before throttling starts.
	unthrottledCost = 40 * time.Millisecond
	maxDelay        = time.Second
)

func (p *pacer) measure(look func() error) error {
	start, before := time.Now(), cpuTime()
	err := look()
	p.lastCost = min(time.Since(start), cpuTime()-before)
	if p.looks++; p.looks > 1 {
		p.totalCost += p.lastCost
	}
	return err
}

// throttleDelay returns how long to ignore events before the next look.
func (p *pacer) throttleDelay() time.Duration {
	return min((p.totalCost-unthrottledCost)*idleRatio-time.Since(p.start), p.lastCost*idleRatio, maxDelay)
}

// pollInterval returns how long to wait for an event before looking anyway.
func (p *pacer) pollInterval() time.Duration {
	minInterval := 100 * time.Millisecond
	if p.fastPoll {
		minInterval = 8 * time.Millisecond
	}
	// A change that sends no event most often comes soon after the action.
	return min(max(minInterval, p.lastCost*idleRatio), max(10*time.Millisecond, time.Since(p.start)), maxDelay)
}

func cpuTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now) // this clock always exists
	return time.Duration(now.Nano())
}
