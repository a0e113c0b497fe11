package elements

import (
	"context"
	"fmt"
	"time"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report"
	"kasmstar/starlib/kit"
)

var modifierType = decl.Type{Name: "modifier", Accepts: decl.String.Accepts, Validate: func(value starlark.Value) error {
	_, err := ui.ParseModifier(decl.TextOf(value))
	return err
}}

var (
	// ButtonParam is the button= of the builtins that click.
	ButtonParam = kit.Keyword("button", decl.OneOf("button", ui.Left, ui.Middle, ui.Right), starlark.String(ui.Left), "The mouse button.")
	// ClickCountParam is the count= of the builtins that click.
	ClickCountParam = kit.Keyword("count", decl.IntBetween(1, 100), starlark.MakeInt(1), "The number of clicks.")
	// SingleClick is one click of the left button, with no modifiers.
	SingleClick = ui.Click{Button: ui.Left, Count: 1}

	clickTargetParam = kit.Optional("target", engine.TargetType, starlark.None,
		"The element to click. The default is the centre of the current window.")
	modifiersParam = kit.Keyword("modifiers", decl.OneOrList(modifierType), starlark.None,
		"Modifier keys to hold down: ctrl, shift, alt or super.")
	notchesType = decl.IntBetween(-1000, 1000)
)

func pointerBuiltins() []engine.Builtin {
	return kit.Group("Pointer",
		kit.Define(decl.Signature{
			Name: "click", Effect: decl.Acts, Offer: decl.Offered,
			Doc: "Clicks an element with real mouse input. It first waits until the element is visible, enabled, " +
				"not moving and not covered.",
			Params:  []decl.Param{clickTargetParam, ButtonParam, ClickCountParam, modifiersParam},
			Example: `click("Save", expect = "Saved")`,
		}, func(c *engine.Call) (starlark.Value, error) {
			return nil, click(c, ui.Button(c.Text("button")), c.Int("count"))
		}),
		kit.Define(decl.Signature{
			Name: "double_click", Effect: decl.Acts, Offer: decl.Offered,
			Doc:     "Double-clicks an element.",
			Params:  []decl.Param{clickTargetParam, ButtonParam, modifiersParam},
			Example: `double_click(by.role("cell", "notes.txt"))`,
		}, func(c *engine.Call) (starlark.Value, error) { return nil, click(c, ui.Button(c.Text("button")), 2) }),
		kit.Define(decl.Signature{
			Name: "right_click", Effect: decl.Acts, Offer: decl.Offered,
			Doc:     "Right-clicks an element.",
			Params:  []decl.Param{clickTargetParam, modifiersParam},
			Example: `right_click(by.role("textbox"))`,
		}, func(c *engine.Call) (starlark.Value, error) { return nil, click(c, ui.Right, 1) }),
		kit.Define(decl.Signature{
			Name: "hover", Effect: decl.Acts, Offer: decl.Offered,
			Doc:     "Moves the mouse pointer over an element.",
			Params:  []decl.Param{kit.TargetParam("The element to hover over.")},
			Example: `hover("Help", expect = by.role("tooltip"))`,
		}, hover),
		kit.Define(decl.Signature{
			Name: "drag", Effect: decl.Acts, Offer: decl.Offered,
			Doc: "Drags one element and drops it on another.",
			Params: []decl.Param{
				kit.Required("source", engine.TargetType, "The element to drag."),
				kit.Required("to", engine.TargetType, "The element to drop it on."),
			},
			Example: `drag("Pear", by.id("basket"))`,
		}, drag),
		kit.Define(decl.Signature{
			Name: "scroll", Effect: decl.Acts, Offer: decl.Offered,
			Doc: "Scrolls with the mouse wheel over an element. Other actions do not need it, because they scroll their target into view.",
			Params: []decl.Param{
				kit.Optional("target", engine.TargetType, starlark.None,
					"The element to scroll over. The default is the centre of the current window."),
				kit.Optional("dy", notchesType, starlark.MakeInt(0), "Wheel notches down. A negative number scrolls up."),
				kit.Optional("dx", notchesType, starlark.MakeInt(0), "Wheel notches to the right. A negative number scrolls left."),
			},
			Example: `scroll(by.role("table"), dy = 5)`,
		}, scroll),
		kit.Define(decl.Signature{
			Name: "click_menu", Effect: decl.Acts, Offer: decl.Offered,
			Doc: "Clicks a menu item by its path, such as File, then Save. " +
				"It starts in the open menu, or in the menu bar if no menu is open.",
			Params: []decl.Param{
				kit.Rest("path", engine.TargetType, "The names of the menu items, in order. The first may be any target. "+
					`In a native app, you can leave out a trailing "...".`),
			},
			Example: `click_menu("File", "Save As...")`,
		}, clickMenu),
	)
}

func click(c *engine.Call, button ui.Button, count int) error {
	options := ui.Click{Button: button, Count: count}
	for _, name := range c.Texts("modifiers") {
		modifier, _ := ui.ParseModifier(name) // already validated by the parameter's type
		options.Modifiers = append(options.Modifiers, modifier)
	}
	if c.Has("target") {
		return ClickTarget(c, c.Target("target"), options)
	}
	c.Row.Rung = report.RungCenter
	spot, err := sendToWindowCenter(c, func(ctx context.Context, app *engine.App, spot ui.Spot) error {
		return app.Click(ctx, spot, options)
	})
	c.Row.Result = "clicked " + kit.DescribeSpot(spot)
	return err
}

// ClickTarget clicks a target once it is ready, and describes the click in the row.
func ClickTarget(c *engine.Call, target ui.Locator, options ui.Click) error {
	c.Row.Rung = engine.RungOf(target)
	spot, err := c.Act(engine.Action{Target: target, Need: ui.Requirements{Enabled: true},
		Do: func(ctx context.Context, app *engine.App, spot ui.Spot) error { return app.Click(ctx, spot, options) }})
	c.Row.Result = "clicked " + kit.DescribeSpot(spot)
	recordNativeClick(c, target, spot, err)
	if err == nil {
		c.WatchClicked(target, spot, options)
	}
	return err
}

// sendToWindowCenter sends input to the centre of the current window.
func sendToWindowCenter(c *engine.Call, do func(context.Context, *engine.App, ui.Spot) error) (ui.Spot, error) {
	var spot ui.Spot
	err := c.Wait(engine.Goal{Wanted: "a window", Look: func() error {
		app, err := c.Apps().CurrentOrScreen()
		if err != nil {
			return err
		}
		windows, err := engine.Ask(c, app, app.Windows)
		if err != nil {
			return err
		}
		if len(windows) == 0 {
			return engine.Unmet("no window")
		}
		spot.Point = windows[0].Rect.Center()
		return c.SendTo(app, spot, 0, func(ctx context.Context) error { return do(ctx, app, spot) })
	}})
	return spot, err
}

func hover(c *engine.Call) (starlark.Value, error) {
	spot, err := c.Act(engine.Action{Target: c.Target("target"),
		Do: func(ctx context.Context, app *engine.App, spot ui.Spot) error { return app.Move(ctx, spot) }})
	c.Row.Result = "moved to " + kit.DescribeSpot(spot)
	return nil, err
}

func drag(c *engine.Call) (starlark.Value, error) {
	const dragAllowance = 5 * time.Second
	// Wait for the drop target first, so that the button is not pressed while there is nowhere to drop.
	to, err := c.Act(engine.Action{Target: c.Target("to")})
	if err != nil {
		return nil, err
	}
	from, err := c.Act(engine.Action{Target: c.Target("source"), Need: ui.Requirements{Enabled: true}, ExtraTime: dragAllowance,
		Do: func(ctx context.Context, app *engine.App, from ui.Spot) error { return app.Drag(ctx, from, to) }})
	c.Row.Result = fmt.Sprintf("dragged from %s to %s", kit.DescribeSpot(from), kit.DescribeSpot(to))
	if app := c.Apps().Current(); err == nil && app.DragNote != nil && app.DragNote() != "" {
		c.Row.Result += "; " + app.DragNote()
	}
	return nil, err
}

func scroll(c *engine.Call) (starlark.Value, error) {
	const notchAllowance = 50 * time.Millisecond
	dx, dy := c.Int("dx"), c.Int("dy")
	if dx == 0 && dy == 0 {
		return nil, fault.New(fault.Scenario, "scroll needs dy= or dx=")
	}
	turn := func(ctx context.Context, app *engine.App, spot ui.Spot) error { return app.Scroll(ctx, spot, dx, dy) }
	var spot ui.Spot
	var err error
	if c.Has("target") {
		extra := time.Duration(max(dx, -dx)+max(dy, -dy)) * notchAllowance
		spot, err = c.Act(engine.Action{Target: c.Target("target"), ExtraTime: extra, Do: turn})
	} else {
		spot, err = sendToWindowCenter(c, turn)
	}
	c.Row.Result = "scrolled " + kit.DescribeSpot(spot)
	return nil, err
}
