package engine

import (
	"context"
	"errors"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

// Ask runs a read-only query on an app. The app has hung if it does not answer within both
// the call's deadline and timing.hang, or within timing.freeze. If it still answers a ping
// it is only slow, and the query is retried once with a longer timeout.
func Ask[T any](c *Call, app *App, query func(context.Context) (T, error)) (T, error) {
	const slowRetryFactor = 4
	var answer T
	ask := func(ctx context.Context) (err error) {
		answer, err = query(ctx)
		return err
	}
	timing := c.Env().Config().Timing
	err := c.session.withHangTimeout(app, max(timing.Hang, min(time.Until(c.deadline), timing.Freeze)), ask)
	if errors.Is(err, errSlow) {
		err = c.Send(app, slowRetryFactor*timing.Hang, ask)
	}
	return answer, err
}

var errSlow = errors.New("is too slow")

// Send sends input to an app once, and reports a hang if the app does not respond.
// extra is added to the timeout for input that takes long to send.
func (c *Call) Send(app *App, extra time.Duration, send func(context.Context) error) error {
	timeout := max(time.Until(c.deadline), c.Env().Config().Timing.Hang) + extra
	return c.session.withHangTimeout(app, timeout, send)
}

// withHangTimeout calls do with a timeout. If that expires, it pings the app to tell a slow app from a hung one.
func (s *Session) withHangTimeout(app *App, timeout time.Duration, do func(context.Context) error) error {
	const pingTimeout = 500 * time.Millisecond
	ctx, cancel := context.WithTimeout(s.Context(), timeout)
	defer cancel()
	err := do(ctx)
	if stopped := context.Cause(s.Context()); err != nil && stopped != nil {
		return stopped
	}
	if err == nil || ctx.Err() == nil || !fault.Is(err, fault.Environment) {
		return err
	}
	if _, isObstacle := AsNotYet(err); isObstacle {
		return err
	}
	timeout = timeout.Round(100 * time.Millisecond)
	ping, cancel := context.WithTimeout(s.Context(), pingTimeout)
	defer cancel()
	if app.Settle(ping) == nil {
		return fault.Down(fault.Hung, "%s %w: it took over %s to answer", app.Name(), errSlow, timeout)
	}
	app.hung = true
	advice := ""
	if timeout == s.Env().Config().Timing.Freeze {
		advice = ", the limit that timing.freeze sets"
	}
	return fault.Down(fault.Hung, "%s has hung: it did not answer for %s%s", app.Name(), timeout, advice)
}

// Pause sleeps for d. A pause longer than timing.freeze also pings the apps, and fails if one has hung.
func (c *Call) Pause(d time.Duration) error {
	s, freeze, end := c.session, c.Env().Config().Timing.Freeze, time.Now().Add(d)
	for time.Until(end) > freeze {
		for _, app := range s.allApps() {
			if app.hasEnded() || time.Until(end) <= freeze {
				continue
			}
			if err := s.withHangTimeout(app, freeze, app.Settle); err != nil && app.hung {
				c.app = app
				return err
			}
		}
		if err := ui.Sleep(c.Context(), min(freeze/10, time.Until(end))); err != nil {
			return err
		}
	}
	return ui.Sleep(c.Context(), time.Until(end))
}
