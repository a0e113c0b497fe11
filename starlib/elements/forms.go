package elements

import (
	"context"
	"slices"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/starlib/kit"
)

var chordType = decl.Type{Name: "keys", Accepts: decl.String.Accepts, Validate: func(value starlark.Value) error {
	_, err := ui.ParseChord(decl.TextOf(value))
	return err
}}

func formBuiltins() []engine.Builtin {
	return kit.Group("Keys and forms",
		kit.Define(decl.Signature{
			Name: "type_text", Effect: decl.Acts, Offer: decl.Offered,
			Doc: "Types text into the focused element, with real key events. It can type any Unicode text on any keyboard layout.",
			Params: []decl.Param{
				kit.Required("text", kit.InputTextType, "The text to type. A line break presses Enter, and a tab presses Tab."),
			},
			Example: `type_text("Grüße\n")`,
		}, typeText),
		kit.Define(decl.Signature{
			Name: "press_key", Effect: decl.Acts, Offer: decl.Offered,
			Doc: "Presses a key or a keyboard shortcut. Join modifiers to the key with plus signs.",
			Params: []decl.Param{
				kit.Required("key", chordType, `A character, a key name or a shortcut, such as "Enter", "F5" or "ctrl+shift+s".`),
			},
			Example: `press_key("ctrl+s")`,
		}, pressKey),
		kit.Define(decl.Signature{
			Name: "fill", Effect: decl.Acts, Offer: decl.Offered,
			Doc: "Replaces the text of a field, or sets a slider, and verifies the new value. " +
				"A password field is verified by its length, and a numeric field by its number.",
			Params: []decl.Param{
				kit.TargetParam("The field or slider."),
				kit.Required("value", kit.InputTextType,
					"The new value. In a spin button, a number is entered in that control's own format, such as 12,5."),
				kit.Keyword("verify", decl.Bool, starlark.True,
					"Whether to verify the new value. Use False for a field that reformats its input."),
			},
			Example: `fill(by.label("Name"), "Zoë")`,
		}, withoutHeldKeys(fill)),
		kit.Define(decl.Signature{
			Name: "select", Effect: decl.Acts, Offer: decl.Offered,
			Doc: "Selects an option in a drop-down, combo box, list, tab list or radio group, and verifies the selection.",
			Params: []decl.Param{
				kit.TargetParam("The control that has the options."),
				kit.Required("option", optionsType,
					"The option's text. In a page, a list of texts adds those options to the current selection."),
			},
			Example: `select(by.label("Size"), "Large")`,
		}, selectOption),
		kit.Define(decl.Signature{
			Name: "set_checked", Effect: decl.Acts, Offer: decl.Offered,
			Doc: "Checks or unchecks a check box, switch or radio button, and verifies its state. " +
				"It clicks the control only if the state has to change.",
			Params: []decl.Param{
				kit.TargetParam("The check box, switch or radio button."),
				kit.Optional("on", decl.Bool, starlark.True, "True to check it, or False to uncheck it."),
			},
			Example: `set_checked("Remember me")`,
		}, setChecked),
	)
}

func fill(c *engine.Call) (starlark.Value, error) {
	target, text := c.Target("target"), c.Text("value")
	_, isNumber := starlark.AsFloat(c.Value("value"))
	var filled ui.FillResult
	spot, err := c.Act(engine.Action{Target: target, Need: ui.Requirements{Enabled: true, Editable: true}, ExtraTime: typingAllowance(text),
		Do: func(ctx context.Context, app *engine.App, field ui.Spot) (err error) {
			c.ConcealInput(app, field.Element, text)
			if app.FillValue == nil || field.Element == nil {
				return settleAfterTyping(ctx, app, app.Fill(ctx, field, text))
			}
			filled, err = app.FillValue(ctx, field, ui.FieldValue{Text: text, IsNumber: isNumber})
			return settleAfterTyping(ctx, app, err)
		}})
	c.Row.Result = "filled " + kit.DescribeSpot(spot)
	if filled.Note != "" {
		c.Row.Result += "; " + filled.Note
	}
	switch {
	case err != nil:
	case !c.Bool("verify"):
		c.Row.Result += "; not read back: verify = False"
	case spot.Element == nil:
		noteUnconfirmed(c, inPixels)
	default:
		err = awaitEffect(c, target, spot, fieldTook(c, text, filled))
	}
	return nil, noteInputMethod(c, c.Bool("verify") && spot.Element != nil, err)
}

func setChecked(c *engine.Call) (starlark.Value, error) {
	target, want := c.Target("target"), ui.Unchecked
	if c.Bool("on") {
		want = ui.Checked
	}
	alreadySet := false
	var found ui.Element
	err := c.WaitFor(target, "one match for "+target.String(), func(control ui.Element, _ *engine.App) error {
		control, err := askCheckBox(c, control)
		if err != nil {
			return err
		}
		found = control
		// A toggle button that is off may not say that it is one.
		mayToggle := control.Role == "button" || control.MayToggle
		alreadySet = control.Is(want) || want == ui.Unchecked && mayToggle && !control.Is(ui.Checked)
		switch {
		case control.Ref == "":
			return fault.New(fault.Scenario, "set_checked cannot read the state of a target that is only an area of the screen: use click")
		case !alreadySet && want == ui.Unchecked && control.Role == "radio":
			return fault.New(fault.Scenario, "%s is a radio button and cannot be unchecked: check another one in its group", control)
		case !control.Is(ui.Checked) && !control.Is(ui.Unchecked) && control.Role != "checkbox" && !mayToggle:
			return fault.New(fault.Scenario, "%s cannot be checked", control)
		}
		return nil
	})
	c.Row.Result = "already " + string(want)
	if err == nil && alreadySet && !found.Is(want) {
		unconfirmed := &ui.Unconfirmed{Reason: found.String() + " has no checked state"}
		if found.MayToggle {
			unconfirmed = &ui.Unconfirmed{Evidence: ui.Reacted, Reason: "its toolkit may not say that a toggle is off"}
		}
		noteUnconfirmed(c, unconfirmed)
	}
	if err != nil || alreadySet {
		return nil, err
	}
	spot, err := c.Act(engine.Action{Target: target, Need: ui.Requirements{Enabled: true, Toggle: true},
		Do: func(ctx context.Context, app *engine.App, spot ui.Spot) error {
			box, err := checkBoxOf(ctx, app, *spot.Element)
			if err != nil || box.Is(want) {
				return err // the state may have changed since the check above
			}
			if box.Ref != spot.Element.Ref {
				if spot, err = app.Elements.Reach(ctx, box, ui.Requirements{Enabled: true}); err != nil {
					return err
				}
			}
			return app.Click(ctx, spot, SingleClick)
		}})
	recordNativeClick(c, target, spot, err)
	if err != nil {
		return nil, err
	}
	c.Row.Result = "now " + string(want)
	check := func(control ui.Element) error {
		box, err := askCheckBox(c, control)
		if err == nil && !box.Is(want) {
			return engine.Unmet("it is not %s", want)
		}
		return err
	}
	// Some apps update the items of a menu only when it opens, so a closed menu cannot fail the step.
	checkHidden := func(control ui.Element) error {
		if !control.Is(want) {
			return &ui.Unconfirmed{Reason: "it is now hidden, and is not " + string(want)}
		}
		return nil
	}
	return nil, awaitEffect(c, target, spot, effect{wanted: "it to be " + string(want), check: check, checkHidden: checkHidden})
}

// checkBoxOf returns the check box of a row or a cell, and any other control itself.
func checkBoxOf(ctx context.Context, app *engine.App, control ui.Element) (ui.Element, error) {
	if app.CheckBoxOf == nil || !isItem(control) {
		return control, nil
	}
	box, err := app.CheckBoxOf(ctx, control)
	if err != nil || box == nil {
		return control, err
	}
	return *box, nil
}

func askCheckBox(c *engine.Call, control ui.Element) (ui.Element, error) {
	app := c.Apps().Current()
	if app.CheckBoxOf == nil || !isItem(control) {
		return control, nil
	}
	return engine.Ask(c, app, func(ctx context.Context) (ui.Element, error) { return checkBoxOf(ctx, app, control) })
}

func isItem(control ui.Element) bool {
	return slices.Contains([]string{"cell", "row", "listitem", "checkbox", "radio"}, control.Role)
}
