package web

import (
	"context"

	"kasmstar/backends/ui"
)

// focus implements ui.Abilities.Focus.
func (t *Tab) focus(ctx context.Context, element ui.Element) (ui.FocusResult, error) {
	d, ref, err := t.resolve(ctx, element)
	if err == nil {
		err = callScriptNoResult(ctx, d, "focus", ref)
	}
	if err == nil {
		err = t.awaitAnimationFrames(ctx) // a focus trap may take the focus back in a timer or at the next frame
	}
	return ui.FocusResult{ReadBack: t.readFocus}, err
}

// readFocus also checks the frames around an element. They learn of the focus through the browser, which then routes keys by it.
func (t *Tab) readFocus(ctx context.Context, element ui.Element) error {
	d, ref, err := t.resolve(ctx, element)
	for ; err == nil && d != nil; d, ref = d.parent, d.owner {
		err = callScriptNoResult(ctx, d, "checkFocus", ref)
	}
	return err
}
