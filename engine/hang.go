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
// it is only slow, and the query is retried once with a longer timeout. For a query of many calls, the time counts from the
// latest answer.
func Ask[T any](c *Call, app *App, query func(context.Context) (T, error)) (T, error) {
	const slowRetryFactor = 4
	var answer T
	ask := func(ctx context.Context) (err error) {
		answer, err = query(ctx)
		return err
	}
	if c.isGlance {
		err := c.sendGlance(ask)
		return answer, err
	}
	timing := c.Env().Config().Timing
	limit := max(timing.Hang, min(time.Until(c.deadline), timing.Freeze))
	ctx, cancel := ui.WithSilenceLimit(c.session.Context(), limit)
	defer cancel()
	err := c.session.watchForHang(ctx, app, limit, ask)
	if errors.Is(err, errSlow) {
		err = c.Send(app, slowRetryFactor*timing.Hang, ask)
	}
	return answer, err
}

var errSlow = errors.New("is too slow")

// Send sends input to an app once, and reports a hang if the app does not respond.
// extra is added to the timeout for input that takes long to send.
func (c *Call) Send(app *App, extra time.Duration, send func(context.Context) error) error {
	if c.isGlance {
		return c.sendGlance(send)
	}
	timeout := max(time.Until(c.deadline), c.Env().Config().Timing.Hang) + extra
	return c.session.withHangTimeout(app, timeout, send)
}

// withHangTimeout calls do with a timeout. If that expires, it pings the app to tell a slow app from a hung one.
// It blames neither on the app if the time was lost to the machine's load.
func (s *Session) withHangTimeout(app *App, timeout time.Duration, do func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(s.Context(), timeout)
	defer cancel()
	return s.watchForHang(ctx, app, timeout, do)
}

// watchForHang is withHangTimeout with a context that ends after the timeout.
func (s *Session) watchForHang(ctx context.Context, app *App, timeout time.Duration, do func(context.Context) error) error {
	stalls := s.watchStalls(app, timeout)
	defer stalls.Stop()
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
	answered := s.ping(app, stalls)
	if overload := stalls.Overload(app, answered); overload != nil {
		if answered {
			overload.Err = slowError{overload.Err}
		}
		return overload
	}
	if answered {
		return fault.Down(fault.Hung, "%s %w: it took over %s to answer", app.Name(), errSlow, timeout)
	}
	app.hung = true
	advice := ""
	if timeout == s.Env().Config().Timing.Freeze {
		advice = ", the limit that timing.freeze sets"
	}
	return fault.Down(fault.Hung, "%s has hung: it did not answer for %s%s", app.Name(), timeout, advice)
}

// slowError is an errSlow with a message of its own.
type slowError struct{ error }

func (slowError) Is(target error) bool { return target == errSlow }

// ping reports whether an app that has missed its timeout answers at all. On a loaded machine it waits longer, until the app has
// had a fair chance to answer.
func (s *Session) ping(app *App, stalls *StallWatch) bool {
	const pingTimeout, maxWaitFactor = 500 * time.Millisecond, 3
	ctx, cancel := context.WithTimeout(s.Context(), pingTimeout+maxWaitFactor*s.Env().Config().Timing.Hang)
	defer cancel()
	usable, _ := stalls.usableTime()
	enough := max(usable+pingTimeout, stalls.timeout/2)
	go func() {
		defer cancel()
		for pause := pingTimeout; ui.Sleep(ctx, pause) == nil; pause = stallInterval / 2 {
			if usable, undecided := stalls.usableTime(); usable >= enough || !undecided {
				return
			}
		}
	}()
	return app.Settle(ctx) == nil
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
