package starlib

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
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

// typingTime is how much longer than usual an app may take over a text.
func typingTime(text string) time.Duration {
	allowed := time.Duration(utf8.RuneCountInString(text)) * 50 * time.Millisecond
	// A character that the layout lacks has every program on the desktop read the keymap again.
	if utf8.RuneCountInString(text) < len(text) {
		allowed += 20 * time.Second
	}
	return allowed
}

// sendKeys sends keyboard input to the current app once it can take it.
func sendKeys(c *engine.Call, extra time.Duration, send func(context.Context, *engine.App) error) error {
	return c.Wait(engine.Goal{Wanted: "a window that takes keys", Look: func() error {
		app, err := c.Screen()
		if err != nil {
			return err
		}
		return c.SendTo(app, ui.Spot{}, extra, func(ctx context.Context) error { return send(ctx, app) })
	}})
}

func typeText(c *engine.Call) (starlark.Value, error) {
	text := c.Text("text")
	c.Row.Result = "typed"
	if c.Session.Options().Redactor.Holds(text) {
		concealFocused(c)
	}
	return nil, sendKeys(c, typingTime(text), func(ctx context.Context, app *engine.App) error {
		return typed(ctx, app, app.Type(ctx, text))
	})
}

// typed waits for an app to work through the keys that were sent, so that the
// next step does not take it for hung.
func typed(ctx context.Context, app *engine.App, err error) error {
	if err != nil {
		return err
	}
	if app.Settle(ctx) != nil && app.Alive() {
		return ctx.Err() // any other trouble is the next step's to find, and to retry
	}
	return nil
}

// concealFocused has the field that is about to get a secret painted over.
func concealFocused(c *engine.Call) {
	app, err := c.Screen()
	if err != nil {
		return // sending the keys reports it
	}
	app.Conceal(nil)
	tree, _ := engine.Ask(c, app, app.Tree)
	for _, node := range tree {
		if node.Is(ui.Focused) && !node.Hidden && (node.Is(ui.Editable) || node.Role == "terminal") {
			app.Conceal(&node.Element)
			return
		}
	}
	c.Session.Note(fmt.Sprintf("row %d typed a secret where no field could be found, so screenshots may show it", c.Row.N))
}

func pressKey(c *engine.Call) (starlark.Value, error) {
	chord, _ := ui.ParseChord(c.Text("key")) // its type has checked it
	c.Row.Result = "pressed"
	return nil, sendKeys(c, 0, func(ctx context.Context, app *engine.App) error { return app.Press(ctx, chord) })
}

func fill(c *engine.Call) (starlark.Value, error) {
	target, text := c.Target("target"), c.Text("value")
	spot, err := c.Act(engine.Action{Target: target, Need: ui.Need{Enabled: true, Editable: true}, Extra: typingTime(text),
		Do: func(ctx context.Context, app *engine.App, field ui.Spot) error {
			if c.Session.Options().Redactor.Holds(text) {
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

func holdsEntry(field ui.Element, text string) bool {
	if field.Masked {
		// Some toolkits show a character outside the basic plane as two dots.
		shown := utf8.RuneCountInString(field.Value)
		return shown == utf8.RuneCountInString(text) || shown == len(utf16.Encode([]rune(text)))
	}
	lines := strings.NewReplacer("\r\n", "\n", "\u2029", "\n", "\u00a0", " ")
	return lines.Replace(field.Value) == lines.Replace(text) || field.Numeric && sameNumber(field.Value, text)
}

func sameNumber(a, b string) bool {
	parse := func(text string) float64 {
		n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil {
			return math.NaN()
		}
		return n
	}
	return parse(a) == parse(b)
}

// confirm waits until the element that an action used shows its effect. The
// effect may rename the element or close its window, so it is known by its Ref
// where the target no longer finds it.
func confirm(c *engine.Call, target ui.Locator, spot ui.Spot, wanted string, agrees func(ui.Element) error) error {
	backend := c.Row.Backend
	defer func() { c.Row.Backend = backend }()
	c.Allow(max(c.Timeout(), time.Second))
	err := c.Wait(engine.Goal{Wanted: wanted, Look: func() error {
		element, err := findAgain(c, target, spot.Element.Ref)
		if err != nil || element == nil {
			return err
		}
		return agrees(*element)
	}})
	if engine.TimeRanOut(err) {
		failure := fault.Of(err)
		failure.Err = fmt.Errorf("the input was sent once, and did not take: %w", failure.Err)
	}
	return err
}

// findAgain returns the element that a target found before, or what has taken
// its place. It is nil when the action has made it go away.
func findAgain(c *engine.Call, target ui.Locator, ref string) (*ui.Element, error) {
	const most = 8
	matches, err := c.Find(target, most)
	if err != nil {
		return nil, err
	}
	for i := range matches.Elements {
		if matches.Elements[i].Ref == ref {
			return &matches.Elements[i], nil
		}
	}
	tree, err := engine.Ask(c, matches.App, matches.App.Tree)
	for i := range tree {
		if tree[i].Ref == ref && !tree[i].Hidden {
			return &tree[i].Element, nil
		}
	}
	if matches.Count == 1 {
		return &matches.Elements[0], nil
	}
	c.Row.Result += "; it went away before it could be read back"
	return nil, err
}

func selectOption(c *engine.Call) (starlark.Value, error) {
	target, option := c.Target("target"), c.Pattern("option")
	opened := false
	spot, err := c.Act(engine.Action{Target: target, Need: ui.Need{Enabled: true},
		Do: func(ctx context.Context, app *engine.App, control ui.Spot) error {
			err := ui.ErrOpenFirst
			if control.Element != nil {
				err = app.Select(ctx, control, option)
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
	if err != nil || spot.Element == nil || spot.Element.Role != "combobox" {
		return nil, err
	}
	return nil, confirm(c, target, spot, "the control to show "+option.String(), func(control ui.Element) error {
		// A page's own control may show more than the option, such as an arrow.
		changed := control.Value != spot.Element.Value
		if option.Equals(control.Value) || changed && option.Within(control.Value) || control.Value == "" {
			return nil
		}
		return engine.Unmet("it shows %q", control.Value)
	})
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
