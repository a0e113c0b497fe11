package starlib

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report/redact"
)

var chordType = decl.Type{Name: "keys", Accepts: decl.String.Accepts, Validate: func(value starlark.Value) error {
	_, err := ui.ParseChord(decl.TextOf(value))
	return err
}}

// entryType is the type of what can be entered into a field.
var entryType = decl.Type{Name: "string or number", Accepts: []string{"string", "secret", "int", "float"}, Validate: func(value starlark.Value) error {
	text, isString := value.(starlark.String)
	if isString && strings.Contains(string(text), redact.Placeholder) {
		return errors.New("formatting a secret gives " + redact.Placeholder + ": join it with + instead")
	}
	if !utf8.ValidString(string(text)) {
		return errors.New("it is not valid UTF-8; a slice may have cut a character in two")
	}
	return nil
}}

func formBuiltins() []engine.Builtin {
	return group("Keys and forms",
		define(decl.Signature{
			Name: "type_text", Effect: decl.Acts, Offer: decl.Offered,
			Doc:     "Types into whatever has the focus, with real key events: any Unicode, on any layout.",
			Params:  []decl.Param{required("text", entryType, "What to type. A line break is Enter and a tab is Tab.")},
			Example: `type_text("Grüße\n")`,
		}, typeText),
		define(decl.Signature{
			Name: "press_key", Effect: decl.Acts, Offer: decl.Offered,
			Doc:     "Presses a key, with modifiers if they are joined to it by plus signs.",
			Params:  []decl.Param{required("key", chordType, `A character or a name such as "Enter", "F5" or "ctrl+shift+s".`)},
			Example: `press_key("ctrl+s")`,
		}, pressKey),
		define(decl.Signature{
			Name: "fill", Effect: decl.Acts, Offer: decl.Offered,
			Doc: "Replaces a field's content and reads it back: a masked field by length, a numeric one by value.",
			Params: []decl.Param{
				targetParam("The field."), required("value", entryType, "Its new content."),
				keyword("verify", decl.Bool, starlark.True, "Whether to read it back. Turn it off for a field that reformats its input."),
			},
			Example: `fill(by.label("Name"), "Zoë")`,
		}, fill),
		define(decl.Signature{
			Name: "select", Effect: decl.Acts, Offer: decl.Offered,
			Doc:     "Picks an option of a combo box or list.",
			Params:  []decl.Param{targetParam("The control."), required("option", engine.PatternType, "The option's text.")},
			Example: `select(by.label("Size"), "Large")`,
		}, selectOption),
		define(decl.Signature{
			Name: "set_checked", Effect: decl.Acts, Offer: decl.Offered,
			Doc:     "Clicks a check box, switch or radio button unless it is already as wanted, and makes sure that it then is.",
			Params:  []decl.Param{targetParam("The control."), optional("on", decl.Bool, starlark.True, "Whether it should be checked.")},
			Example: `set_checked("Remember me")`,
		}, setChecked),
	)
}

func fill(c *engine.Call) (starlark.Value, error) {
	target, text := c.Target("target"), c.Text("value")
	spot, err := c.Act(engine.Action{Target: target, Need: ui.Need{Enabled: true, Editable: true}, Extra: typingTime(text),
		Do: func(ctx context.Context, app *engine.App, field ui.Spot) error {
			if c.Env().Redactor().Holds(text) {
				app.Conceal(field.Element)
			}
			return typed(ctx, app, app.Fill(ctx, field, text))
		}})
	c.Row.Result = "filled " + place(spot)
	if err != nil || !c.Bool("verify") {
		return nil, err
	}
	if spot.Element == nil {
		c.Row.Result += "; pixels cannot be read back"
		return nil, nil
	}
	return nil, confirm(c, target, spot, fmt.Sprintf("the field to hold %q", text), func(field ui.Element) error {
		switch {
		case holdsEntry(field, text):
			return nil
		case field.Masked:
			return engine.Unmet("it holds %d masked characters", utf8.RuneCountInString(field.Value))
		}
		return &engine.NotYet{Reason: "another content", Seen: fmt.Sprintf("it holds %q", field.Value)}
	})
}

func selectOption(c *engine.Call) (starlark.Value, error) {
	target, option := c.Target("target"), c.Pattern("option")
	var elements ui.Elements
	opened := false
	spot, err := c.Act(engine.Action{Target: target, Need: ui.Need{Enabled: true},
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
			return app.Click(ctx, control, singleClick)
		}})
	if err == nil && opened {
		outline := c.Row.Target
		c.Allow(c.Timeout())
		err = clickOn(c, ui.By(ui.Choice, option), singleClick)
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
	return nil, confirm(c, target, spot, readBack.Wanted, func(control ui.Element) error { return readBack.Check(control, findOption) })
}

func setChecked(c *engine.Call) (starlark.Value, error) {
	target, want := c.Target("target"), ui.Unchecked
	if c.Bool("on") {
		want = ui.Checked
	}
	already := false
	err := c.WaitFor(target, "one match for "+target.String(), func(control ui.Element, _ *engine.App) error {
		// A toggle button that is off may not say that it is one.
		already = control.Is(want) || want == ui.Unchecked && control.Role == "button" && !control.Is(ui.Checked)
		switch {
		case control.Ref == "":
			return fault.New(fault.Scenario, "set_checked cannot tell the state of a match in pixels: use click")
		case !already && want == ui.Unchecked && control.Role == "radio":
			return fault.New(fault.Scenario, "%s is a radio button, which is unchecked by checking another", control)
		case !control.Is(ui.Checked) && !control.Is(ui.Unchecked) && control.Role != "checkbox" && control.Role != "button":
			return fault.New(fault.Scenario, "%s cannot be checked", control)
		}
		return nil
	})
	c.Row.Result = "already " + string(want)
	if err != nil || already {
		return nil, err
	}
	spot, err := c.Act(engine.Action{Target: target, Need: ui.Need{Enabled: true},
		Do: func(ctx context.Context, app *engine.App, spot ui.Spot) error {
			if spot.Element.Is(want) {
				return nil // it changed while it was being reached
			}
			return app.Click(ctx, spot, singleClick)
		}})
	recordNativeClick(c, target, spot, err)
	if err != nil {
		return nil, err
	}
	c.Row.Result = "now " + string(want)
	return nil, confirm(c, target, spot, "it to be "+string(want), func(control ui.Element) error {
		if !control.Is(want) {
			return engine.Unmet("it is not %s", want)
		}
		return nil
	})
}
