package elements

import (
	"context"
	"errors"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
	"kasmstar/engine"
)

func selectOption(c *engine.Call) (starlark.Value, error) {
	target, option := c.Target("target"), c.Pattern("option")
	var readBack ui.ReadBack
	opened := false
	spot, err := c.Act(engine.Action{Target: target, Need: ui.Requirements{Enabled: true},
		Do: func(ctx context.Context, app *engine.App, control ui.Spot) error {
			err := ui.ErrOpenFirst
			if control.Element != nil {
				readBack, err = app.Elements.Select(ctx, control, option)
			}
			if !errors.Is(err, ui.ErrOpenFirst) {
				return err
			}
			opened = true
			return app.Click(ctx, control, SingleClick)
		}})
	if err == nil && opened {
		readBack, err = chooseOption(c, spot.Element, option)
	}
	c.Row.Result = "selected " + option.String()
	if err != nil {
		return nil, err
	}
	if readBack == nil {
		noteUnconfirmed(c, inPixels)
		return nil, nil
	}
	return nil, awaitEffect(c, target, spot, effect{wanted: option.String() + " to be selected", check: func(control ui.Element) error {
		return AskReadBack(c, c.Apps().Current(), func(ctx context.Context) error { return readBack(ctx, control) })
	}})
}

// chooseOption picks an option from the list that a control has opened. control is nil for a match in pixels, which has no read-back.
func chooseOption(c *engine.Call, control *ui.Element, option ui.Pattern) (readBack ui.ReadBack, err error) {
	outline, choice := c.Row.Target, ui.By(ui.Choice, option)
	c.ResetTimeout(c.Timeout())
	c.Row.Rung = engine.RungOf(choice)
	spot, err := c.Act(engine.Action{Target: choice, Need: ui.Requirements{Enabled: true},
		Do: func(ctx context.Context, app *engine.App, item ui.Spot) (err error) {
			if control == nil {
				return app.Click(ctx, item, SingleClick)
			}
			readBack, err = app.Elements.Choose(ctx, *control, item, option)
			return err
		}})
	recordNativeClick(c, choice, spot, err)
	c.Row.Target = outline
	return readBack, err
}
