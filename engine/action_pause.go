package engine

import (
	"slices"
	"time"
)

// pauseAfterAction makes the pause of timing.pace, which counts against neither the call's timeout nor the scenario's.
// There is none while no app is running, inside eventually, or in deferred functions, whose time may be short.
func (c *Call) pauseAfterAction() error {
	s, pace := c.session, c.Env().Config().Timing.Pace
	c.pauseIsDue = false
	if pace == 0 || s.flow.pollDepth > 0 || s.flow.inCleanup || !slices.ContainsFunc(s.allApps(), (*App).Alive) {
		return nil
	}
	if s.clock != nil {
		defer s.clock.Pause()()
	}
	start := time.Now()
	err := c.Sleep(pace)
	c.deadline = c.deadline.Add(time.Since(start))
	return err
}
