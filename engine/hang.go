package engine

import (
	"context"
	"errors"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

// Ask puts one question to an app. An app that stays silent past both the
// call's deadline and timing.hang, or past timing.freeze, has hung. One that is
// only slow, and still answers a ping, is asked once more with longer to answer.
func Ask[T any](c *Call, app *App, question func(context.Context) (T, error)) (T, error) {
	const patience = 4
	var answer T
	ask := func(ctx context.Context) (err error) {
		answer, err = question(ctx)
		return err
	}
	timing := c.Env().Config().Timing
	err := c.session.within(app, max(timing.Hang, min(time.Until(c.deadline), timing.Freeze)), ask)
	if errors.Is(err, errSlow) {
		err = c.Send(app, patience*timing.Hang, ask)
	}
	return answer, err
}

var errSlow = errors.New("is too slow")

// Send gives an app input once, allowing extra time for a long job, and tells a
// hang from any other error.
func (c *Call) Send(app *App, extra time.Duration, send func(context.Context) error) error {
	allowed := max(time.Until(c.deadline), c.Env().Config().Timing.Hang) + extra
	return c.session.within(app, allowed, send)
}

func (s *Session) within(app *App, allowed time.Duration, do func(context.Context) error) error {
	const pingTime = 500 * time.Millisecond
	ctx, cancel := context.WithTimeout(s.Context(), allowed)
	defer cancel()
	err := do(ctx)
	if stopped := context.Cause(s.Context()); err != nil && stopped != nil {
		return stopped
	}
	if err == nil || ctx.Err() == nil || !fault.Is(err, fault.Environment) {
		return err
	}
	if _, obstacle := AsNotYet(err); obstacle {
		return err
	}
	allowed = allowed.Round(100 * time.Millisecond)
	ping, cancel := context.WithTimeout(s.Context(), pingTime)
	defer cancel()
	if app.Settle(ping) == nil {
		return fault.Down(fault.Hung, "%s %w: it took over %s to answer", app.Name(), errSlow, allowed)
	}
	app.hung = true
	advice := ""
	if allowed == s.Env().Config().Timing.Freeze {
		advice = ", the limit that timing.freeze sets"
	}
	return fault.Down(fault.Hung, "%s has hung: it did not answer for %s%s", app.Name(), allowed, advice)
}

// Pause lets time pass. A pause long enough to tell also ends when an app has frozen.
func (c *Call) Pause(d time.Duration) error {
	s, freeze, end := c.session, c.Env().Config().Timing.Freeze, time.Now().Add(d)
	for time.Until(end) > freeze {
		for _, app := range s.allApps() {
			if app.gone() || time.Until(end) <= freeze {
				continue
			}
			if err := s.within(app, freeze, app.Settle); err != nil && app.hung {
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
