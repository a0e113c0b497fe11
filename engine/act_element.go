package engine

import (
	"context"

	"kasmstar/backends/ui"
)

// ActOn is one look of Act, for an element that the builtin has found by itself. It leaves the action's Target unused.
func (c *Call) ActOn(app *App, element ui.Element, action Action) (ui.Spot, error) {
	if c.pauseIsDue {
		if err := c.pauseAfterAction(); err != nil {
			return ui.Spot{}, err
		}
	}
	spot, err := c.spotFor(app, element, action)
	if err != nil {
		return spot, err
	}
	return spot, c.SendTo(app, spot, action.ExtraTime, func(ctx context.Context) error { return action.Do(ctx, app, spot) })
}
