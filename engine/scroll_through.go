package engine

import (
	"context"
	"errors"

	"kasmstar/backends/ui"
)

// ScrollThrough continues a read of a partly drawn table for as long as it makes progress, whatever the call's deadline.
// It returns the rows, and says what is still missing. partly must have a Continue.
func (c *Call) ScrollThrough(app *App, partly *ui.PartlyRead) (rows [][]string, missing string, err error) {
	patience := max(c.Timeout(), c.Env().Config().Timing.Wait)
	for partly.Continue != nil {
		rows, err = Ask(c, app, func(ctx context.Context) ([][]string, error) { return partly.Continue(ctx, patience) })
		next, unfinished := errors.AsType[*ui.PartlyRead](err)
		if !unfinished {
			return rows, "", err
		}
		partly = next
	}
	return rows, partly.Reason, nil
}

// findByScrolling finishes an exhaustive look for a cell, which the scrolling leaves drawn if it exists.
func (c *Call) findByScrolling(app *App, target ui.Locator, limit int, partly *ui.PartlyRead) (ui.Found, error) {
	_, missing, err := c.ScrollThrough(app, partly)
	if err != nil {
		return ui.Found{}, err
	}
	target.Exhaustive = false
	found, err := Ask(c, app, func(ctx context.Context) (ui.Found, error) { return app.Elements.Find(ctx, target, limit) })
	if found.Count == 0 {
		found.Partial = missing
	}
	return found, err
}
