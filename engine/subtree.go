package engine

import (
	"context"

	"kasmstar/backends/ui"
)

// Subtree reads an element, or with nil the current window, and what is inside it.
func (c *Call) Subtree(app *App, root *ui.Element) (ui.Subtree, error) {
	if app.Subtree == nil {
		return ui.Subtree{}, noElements{}.noAppError()
	}
	subtree, err := Ask(c, app, func(ctx context.Context) (ui.Subtree, error) { return app.Subtree(ctx, root) })
	for i := range subtree.Nodes {
		app.typed.notice(&subtree.Nodes[i].Element)
	}
	return subtree, err
}
