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
	var elements ui.Elements
	opened := false
	spot, err := c.Act(engine.Action{Target: target, Need: ui.Requirements{Enabled: true},
		Do: func(ctx context.Context, app *engine.App, control ui.Spot) error {
			elements = app.Elements
			err := ui.ErrOpenFirst
			if control.Element != nil {
				err = app.Elements.Select(ctx, control, option)
			}
			if !errors.Is(err, ui.ErrOpenFirst) {
				return err
			}
			opened = true
			return app.Click(ctx, control, SingleClick)
		}})
	if err == nil && opened {
		outline := c.Row.Target
		c.ResetTimeout(c.Timeout())
		err = ClickTarget(c, ui.By(ui.Choice, option), SingleClick)
		c.Row.Target = outline
	}
	c.Row.Result = "selected " + option.String()
	if err != nil || spot.Element == nil {
		return nil, err
	}
	readBack := elements.SelectReadBack(*spot.Element, option, opened)
	if readBack == nil {
		return nil, nil
	}
	findOption := func() (*ui.Element, error) {
		named, err := c.Find(target.Then(ui.Link{Kind: ui.ByName, Pattern: &option}), 1)
		if err != nil || named.Count != 1 {
			return nil, err
		}
		return &named.Elements[0], nil
	}
	return nil, awaitEffect(c, target, spot, readBack.Wanted, func(control ui.Element) error { return readBack.Check(control, findOption) })
}
