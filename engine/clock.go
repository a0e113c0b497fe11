package engine

import (
	"sync"
	"time"
)

// Clock counts a scenario's time down, and can be paused.
type Clock struct {
	mu    sync.Mutex
	timer *time.Timer
	due   time.Time
	over  bool
}

// StartClock calls expired, in a goroutine of its own, once the time is used up.
func StartClock(limit time.Duration, expired func()) *Clock {
	return &Clock{timer: time.AfterFunc(limit, expired), due: time.Now().Add(limit)}
}

// Pause stops the count until resume is called.
func (c *Clock) Pause() (resume func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	left, running := time.Until(c.due), c.timer.Stop()
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if running && !c.over {
			c.due = time.Now().Add(left)
			c.timer.Reset(left)
		}
	}
}

// Stop ends the count for good.
func (c *Clock) Stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.over = true
	c.timer.Stop()
}
