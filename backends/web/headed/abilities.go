package headed

import (
	"context"

	"kasmstar/backends/ui"
)

// focus implements ui.Abilities.Focus.
func (p *Page) focus(ctx context.Context, element ui.Element) (ui.FocusResult, error) {
	app, err := p.appFor(ctx, &element)
	if err != nil {
		return ui.FocusResult{}, err
	}
	return app.Abilities().Focus(ctx, element)
}

// subtree implements ui.Abilities.Subtree.
func (p *Page) subtree(ctx context.Context, root *ui.Element) (ui.Subtree, error) {
	if root != nil && root.WindowID == 0 {
		return p.Tab.Abilities().Subtree(ctx, root)
	}
	app, err := p.appFor(ctx, root)
	if err != nil {
		return ui.Subtree{}, err
	}
	return app.Abilities().Subtree(ctx, root)
}

// holdKeys implements ui.Abilities.HoldKeys. Keys come up where they went down, even if a dialog has opened or closed since.
func (p *Page) holdKeys(ctx context.Context, keys []ui.Key) (err error) {
	holder := p.keyHolder
	if holder == nil {
		if holder, err = p.frontApp(ctx); err != nil {
			return err
		}
	}
	if p.keyHolder = holder; len(keys) == 0 {
		p.keyHolder = nil
	}
	return holder.Abilities().HoldKeys(ctx, keys)
}
