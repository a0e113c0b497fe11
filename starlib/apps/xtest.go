package apps

import (
	"context"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report"
	"kasmstar/starlib/elements"
	"kasmstar/starlib/kit"
	"kasmstar/starlib/resources"
)

var (
	pixelType = decl.IntBetween(0, 1<<15-1)
	xParam    = kit.Required("x", pixelType, "Pixels from the screen's left edge.")
	yParam    = kit.Required("y", pixelType, "Pixels from the screen's top edge.")

	buttonOrKeyType = decl.Type{Name: "button or key", Accepts: decl.String.Accepts, Validate: func(value starlark.Value) error {
		if isButton(decl.TextOf(value)) {
			return nil
		}
		_, err := ui.ParseKey(decl.TextOf(value))
		return err
	}}
	buttonOrKeyParam = kit.Required("button_or_key", buttonOrKeyType,
		`A mouse button ("left", "middle" or "right"), or a key such as "shift", "a" or "ArrowLeft".`)
)

func isButton(name string) bool {
	return slices.Contains([]ui.Button{ui.Left, ui.Middle, ui.Right}, ui.Button(name))
}

func xtestBuiltins() []engine.Builtin {
	return kit.Group("xtest",
		kit.Define(decl.Signature{
			Name: "xtest.click", Effect: decl.Acts, Offer: decl.Offered, ReplayAs: "click",
			Doc:     "Clicks at screen coordinates immediately, without waiting for an element or checking what is there.",
			Params:  []decl.Param{xParam, yParam, elements.ButtonParam, elements.ClickCountParam},
			Example: `xtest.click(400, 300)`,
		}, func(c *engine.Call) (starlark.Value, error) {
			c.Row.Rung = report.RungLiteral
			return nil, sendToPixel(c, "clicked", func(ctx context.Context, display ui.Display, at ui.Point) error {
				return display.Click(ctx, at, ui.Click{Button: ui.Button(c.Text("button")), Count: c.Int("count")})
			})
		}),
		kit.Define(decl.Signature{
			Name: "xtest.move", Effect: decl.Acts, Offer: decl.Offered, ReplayAs: "hover",
			Doc:     "Moves the mouse pointer to screen coordinates.",
			Params:  []decl.Param{xParam, yParam},
			Example: `xtest.move(400, 300)`,
		}, func(c *engine.Call) (starlark.Value, error) {
			return nil, sendToPixel(c, "moved to", func(ctx context.Context, display ui.Display, at ui.Point) error {
				return display.Move(ctx, at)
			})
		}),
		kit.Define(decl.Signature{
			Name: "xtest.down", Effect: decl.Acts, Offer: decl.Offered,
			Doc:     "Presses a mouse button or a key, and holds it down until xtest.up or the end of the scenario.",
			Params:  []decl.Param{buttonOrKeyParam},
			Example: `xtest.down("shift")`,
		}, func(c *engine.Call) (starlark.Value, error) {
			return nil, sendButtonOrKey(c, "held", ui.Display.ButtonDown, ui.Display.KeyDown)
		}),
		kit.Define(decl.Signature{
			Name: "xtest.up", Effect: decl.Acts, Offer: decl.Offered,
			Doc:     "Releases a mouse button or a key.",
			Params:  []decl.Param{buttonOrKeyParam},
			Example: `xtest.up("shift")`,
		}, func(c *engine.Call) (starlark.Value, error) {
			return nil, sendButtonOrKey(c, "let go", ui.Display.ButtonUp, ui.Display.KeyUp)
		}),
	)
}

func sendToPixel(c *engine.Call, verb string, send func(context.Context, ui.Display, ui.Point) error) error {
	spot := ui.Spot{Point: ui.Point{X: c.Int("x"), Y: c.Int("y")}}
	c.Row.Result = fmt.Sprint(verb, " ", kit.DescribeSpot(spot))
	return sendToDesktop(c, spot, func(ctx context.Context, display ui.Display) error { return send(ctx, display, spot.Point) })
}

func sendButtonOrKey(
	c *engine.Call, verb string,
	button func(ui.Display, context.Context, ui.Button) error, key func(ui.Display, context.Context, ui.Key) error,
) error {
	name := c.Text(buttonOrKeyParam.Name)
	c.Row.Result = verb
	return sendToDesktop(c, ui.Spot{}, func(ctx context.Context, display ui.Display) error {
		if isButton(name) {
			return button(display, ctx, ui.Button(name))
		}
		parsed, _ := ui.ParseKey(name) // already validated by the parameter's type
		return key(display, ctx, parsed)
	})
}

// sendToDesktop sends input directly to the display, and waits until the app with the keyboard focus has read it.
func sendToDesktop(c *engine.Call, spot ui.Spot, send func(context.Context, ui.Display) error) error {
	display, app, err := resources.CurrentDisplay(c)
	if err != nil {
		return err
	}
	return c.SendTo(app, spot, 0, func(ctx context.Context) error {
		if err := send(ctx, display); err != nil {
			return err
		}
		return display.Settle(ctx)
	})
}
