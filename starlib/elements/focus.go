package elements

import (
	"context"
	"time"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/starlib/kit"
)

// tabbingAllowance is the extra time that an app may take if its focus has to be moved key by key.
const tabbingAllowance = time.Minute

func focusBuiltin() engine.Builtin {
	return kit.Define(decl.Signature{
		Name: "focus", Effect: decl.Acts, Offer: decl.Offered,
		Doc:     "Gives an element the keyboard focus without clicking it, and verifies that it has the focus.",
		Params:  []decl.Param{kit.TargetParam("The element to focus.")},
		Example: `focus(by.label("Name"))`,
	}, focus)
}

// focus does not use Call.Act, because the keyboard reaches an element that is covered or off the screen.
func focus(c *engine.Call) (starlark.Value, error) {
	target := c.Target("target")
	var spot ui.Spot
	var result ui.FocusResult
	err := c.WaitFor(target, "one match for "+target.String()+" that takes the focus", func(element ui.Element, app *engine.App) error {
		if element.Ref == "" || app.Focus == nil {
			return fault.New(fault.Scenario, "focus needs an element, but the target is only an area of the screen: use click")
		}
		spot = ui.Spot{Point: element.Rect.Center(), Element: &element}
		var extra time.Duration
		if app.Page == nil {
			extra = tabbingAllowance
		}
		return c.SendTo(app, spot, extra, func(ctx context.Context) (err error) {
			result, err = app.Focus(ctx, element)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	c.Row.Result = "focused " + spot.Element.String()
	if result.Note != "" {
		c.Row.Result += "; " + result.Note
	}
	return nil, awaitEffect(c, target, spot, effect{wanted: "it to have the focus", check: func(element ui.Element) error {
		return AskReadBack(c, c.Apps().Current(), func(ctx context.Context) error { return result.ReadBack(ctx, element) })
	}})
}
