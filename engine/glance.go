package engine

import (
	"context"
	"errors"
	"time"

	"kasmstar/backends/ui"
)

// glanceTimeout limits a look that can only give a warning.
const glanceTimeout = time.Second

var errNoAnswer = errors.New("the app did not answer at once")

// glance returns a Call for a look that the scenario did not ask for. Such a look changes nothing in the session,
// and gives up on a slow app instead of reporting a hang.
func (s *Session) glance() *Call {
	c := s.internalCall()
	c.isGlance = true
	return c
}

func (c *Call) sendGlance(send func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(c.Context(), glanceTimeout)
	defer cancel()
	err := send(ctx)
	if err != nil && ctx.Err() != nil {
		return errNoAnswer
	}
	return err
}

// glanceFor returns a locator's first matches. It returns false if the app could not be searched.
func (s *Session) glanceFor(app *App, target ui.Locator) (ui.Found, bool) {
	if !canFind(app, target) {
		return ui.Found{}, false
	}
	matches, err := s.glance().findElements(app, target, maxListedMatches)
	return matches.Found, err == nil
}
