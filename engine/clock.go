package engine

import (
	"sync"
	"time"
)

// Clock is a countdown timer that can be paused. It enforces a scenario's time limit.
type Clock struct {
	mu       sync.Mutex
	timer    *time.Timer
	deadline time.Time
	stopped  bool
}

// StartClock starts a clock that calls expired, in its own goroutine, when the limit is reached.
func StartClock(limit time.Duration, expired func()) *Clock {
	return &Clock{timer: time.AfterFunc(limit, expired), deadline: time.Now().Add(limit)}
}

// Pause suspends the countdown until resume is called.
func (c *Clock) Pause() (resume func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	remaining, running := time.Until(c.deadline), c.timer.Stop()
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if running && !c.stopped {
			c.deadline = time.Now().Add(remaining)
			c.timer.Reset(remaining)
		}
	}
}

// Stop cancels the countdown. A later resume has no effect.
func (c *Clock) Stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopped = true
	c.timer.Stop()
}

// ScenarioDeadline returns when the scenario, or its clean-up after a stop, runs out of time. It reports false if there is no limit.
func (c *Call) ScenarioDeadline() (time.Time, bool) {
	clock := c.session.clock
	if deadline, ok := c.Context().Deadline(); ok || clock == nil {
		return deadline, ok
	}
	clock.mu.Lock()
	defer clock.mu.Unlock()
	return clock.deadline, time.Now().Before(clock.deadline) // a prompt on a failure outlasts the limit
}
