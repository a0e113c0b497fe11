package elements

import (
	"context"
	"strconv"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/engine/locators"
	"kasmstar/report"
	"kasmstar/starlib/kit"
)

// ATSPIBuiltins declares atspi.*.
func ATSPIBuiltins() []engine.Builtin {
	return kit.Group("atspi",
		kit.Define(decl.Signature{
			Name: "atspi.press", Effect: decl.Acts, Offer: decl.Offered,
			Doc: "Triggers a native control's action through the accessibility API, without moving the mouse pointer. " +
				"If the control has no action, it is clicked at the position that the app reports.",
			Params: []decl.Param{
				kit.TargetParam("The control."),
				kit.Keyword("action", decl.String, starlark.None,
					"The name of the action. The default is the action that is equivalent to a click."),
				kit.Keyword("expect_state", kit.StateType, starlark.None, "A state that the control must have afterwards."),
			},
			Example: `atspi.press("Remember me", expect_state = "checked")`,
		}, atspiPress),
		kit.Define(decl.Signature{
			Name: "atspi.set_text", Effect: decl.Acts, Offer: decl.Offered,
			Doc: "Replaces the text of a native field through the accessibility API, and verifies the new text. " +
				"It sets the whole text at once, with no key events.",
			Params:  []decl.Param{kit.TargetParam("The field."), kit.Required("text", kit.InputTextType, "The new text.")},
			Example: `atspi.set_text(by.label("Name"), "Zoë")`,
		}, atspiSetText),
		kit.Define(decl.Signature{
			Name: "atspi.set_value", Effect: decl.Acts, Offer: decl.Offered,
			Doc: "Sets a native slider, spin button or scroll bar through the accessibility API, and verifies the new value.",
			Params: []decl.Param{
				kit.TargetParam("The control."),
				kit.Required("n", decl.Number, "The new value, within the control's range."),
			},
			Example: `atspi.set_value(by.role("slider"), 75)`,
		}, atspiSetValue),
		kit.Define(decl.Signature{
			Name: "atspi.tree", Effect: decl.Reads, Offer: decl.Offered,
			Doc: "Returns the accessibility tree of the current native app as text. " +
				"Each line has one element, with a locator that finds it.",
			Returns: decl.String,
			Example: `print(atspi.tree())`,
		}, atspiTree),
	)
}

func nativeActionsOf(c *engine.Call, app *engine.App) (ui.Actions, error) {
	if app.Actions != nil {
		if actions := app.Actions(c.Context()); actions != nil {
			return actions, nil
		}
	}
	return nil, fault.New(fault.Scenario, "%s works only in a native app, and the current app is %s", c.Builtin.Name, app.Name())
}

// sendATSPIRequest waits for the call's target to have one match, and calls perform on that match once.
func sendATSPIRequest(c *engine.Call, perform func(context.Context, ui.Actions, ui.Element) error) (ui.Spot, error) {
	target := c.Target("target")
	if app, err := c.Apps().Require(); err != nil {
		return ui.Spot{}, err
	} else if _, err := nativeActionsOf(c, app); err != nil {
		return ui.Spot{}, err
	}
	var spot ui.Spot
	err := c.WaitFor(target, "one visible, enabled match for "+target.String(), func(element ui.Element, app *engine.App) error {
		if element.Ref == "" {
			return fault.New(fault.Scenario, "%s needs an element, but the target is only an area of the screen", c.Builtin.Name)
		}
		actions, err := nativeActionsOf(c, app)
		if err != nil {
			return err
		}
		spot = ui.Spot{Point: element.Rect.Center(), Element: &element}
		return c.SendTo(app, spot, 0, func(ctx context.Context) error { return perform(ctx, actions, element) })
	})
	c.Row.Backend = report.ViaATSPI
	return spot, err
}

// newATSPIAction builds the record of an accessibility action. The caller completes and emits it.
func newATSPIAction(c *engine.Call, target ui.Locator, spot ui.Spot, err error) report.ATSPIAction {
	action := report.ATSPIAction{Step: c.Row.N, Request: requestedName(target), Method: "submit-action", OK: err == nil}
	if spot.Element != nil {
		action.Matched, action.Role = spot.Element.Name, spot.Element.Role
	}
	if err != nil {
		action.Method, action.Note = "none", err.Error()
	}
	return action
}

func atspiPress(c *engine.Call) (starlark.Value, error) {
	target, performed := c.Target("target"), false
	spot, err := sendATSPIRequest(c, func(ctx context.Context, actions ui.Actions, control ui.Element) (err error) {
		performed, err = actions.Perform(ctx, control, c.Text("action"))
		return err
	})
	clicked := err == nil && !performed
	if clicked {
		spot, err = c.Act(engine.Action{Target: target, Need: ui.Requirements{Enabled: true},
			Do: func(ctx context.Context, app *engine.App, at ui.Spot) error { return app.Click(ctx, at, SingleClick) }})
		c.Row.Backend = report.ViaATSPI
	}
	action := newATSPIAction(c, target, spot, err)
	defer func() { c.Record().Event(action) }()
	if err != nil {
		return nil, err
	}
	c.Row.Result = "pressed " + spot.Element.String()
	if clicked {
		action.Method, action.X, action.Y = "click-extents", &spot.X, &spot.Y
		c.Row.Rung, c.Row.Result = report.RungElement, "it has no action, so clicked "+kit.DescribeSpot(spot)
	}
	if !c.Has("expect_state") {
		return nil, nil
	}
	want, seen := ui.State(c.Text("expect_state")), false
	err = awaitEffect(c, target, spot, effect{wanted: "it to be " + string(want), check: func(control ui.Element) error {
		if seen = control.Is(want); !seen {
			return engine.Unmet("it is not %s", want)
		}
		return nil
	}})
	if err == nil && !seen {
		err = fault.New(fault.Failed, "%s disappeared before it became %s", spot.Element, want)
	}
	action.Verified, action.VerifyNote = &seen, "it is "+string(want)
	if err != nil {
		action.VerifyNote = err.Error()
	}
	return nil, err
}

func atspiSetText(c *engine.Call) (starlark.Value, error) {
	text := c.Text("text")
	spot, err := sendATSPIRequest(c, func(ctx context.Context, actions ui.Actions, field ui.Element) error {
		c.ConcealInput(c.Apps().Current(), &field, text)
		return actions.SetText(ctx, field, text)
	})
	c.Record().Event(newATSPIAction(c, c.Target("target"), spot, err))
	if err != nil {
		return nil, err
	}
	c.Row.Result = "set " + spot.Element.String()
	return nil, awaitEffect(c, c.Target("target"), spot, fieldHolds(c, text))
}

func atspiSetValue(c *engine.Call) (starlark.Value, error) {
	number, _ := starlark.AsFloat(c.Value("n")) // already validated by the parameter's type
	spot, err := sendATSPIRequest(c, func(ctx context.Context, actions ui.Actions, control ui.Element) error {
		return actions.SetValue(ctx, control, number)
	})
	c.Record().Event(newATSPIAction(c, c.Target("target"), spot, err))
	if err != nil {
		return nil, err
	}
	c.Row.Result = "set " + spot.Element.String()
	written := strconv.FormatFloat(number, 'f', -1, 64)
	hasNumber := func(control ui.Element) error {
		// A spin button's text may be rounded, or carry a unit.
		if sameNumber(control.Value, written) || sameNumber(control.Attrs[ui.NumberAttr], written) {
			return nil
		}
		return engine.Unmet("it is %s", control.Value)
	}
	return nil, awaitEffect(c, c.Target("target"), spot, effect{wanted: "its value to be " + written, check: hasNumber})
}

func atspiTree(c *engine.Call) (starlark.Value, error) {
	var nodes []ui.Node
	err := c.Wait(engine.Goal{Wanted: "the app's elements", Look: func() error {
		app, err := c.Apps().Require()
		if err == nil {
			_, err = nativeActionsOf(c, app)
		}
		if err == nil {
			nodes, err = engine.Ask(c, app, app.Elements.Tree)
		}
		return err
	}})
	c.Row.Backend, c.Row.Result = report.ViaATSPI, kit.Pluralize(len(nodes), "element", "elements")
	return starlark.String(locators.Outline(nodes, c.Env().Redactor().Text)), err
}

// recordNativeClick records a click on a native element's published position as an accessibility action. It ignores clicks
// in a page and on pixel matches.
func recordNativeClick(c *engine.Call, target ui.Locator, spot ui.Spot, err error) {
	app := c.Apps().Current()
	if app == nil || target.Subject().Kind.IsPixelLink() || app.Page != nil && !inNativeDialog(app, spot) {
		return
	}
	action := newATSPIAction(c, target, spot, err)
	if err == nil {
		action.Method, action.X, action.Y = "click-extents", &spot.X, &spot.Y
	}
	c.Record().Event(action)
}

// inNativeDialog reports whether a click for a page was meant for a native dialog of its browser.
func inNativeDialog(app *engine.App, spot ui.Spot) bool {
	if spot.Element != nil {
		return spot.Element.WindowID != 0
	}
	return app.Mechanisms().Read != app.Page.Protocol()
}

// requestedName returns the plain text that a one-link target searches for. For any other target it returns the locator's
// source.
func requestedName(target ui.Locator) string {
	if link := target.Links[0]; len(target.Links) == 1 && link.Pattern != nil && link.Pattern.Regexp == nil {
		return link.Pattern.Text
	}
	return target.String()
}
