package starlib

import (
	"context"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"kasmstar/backends/desktop/x11"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report"
)

var (
	pixelType = decl.IntBetween(0, 1<<15-1)
	xParam    = required("x", pixelType, "Pixels from the screen's left edge.")
	yParam    = required("y", pixelType, "Pixels from the screen's top edge.")

	heldParam = required("button_or_key", decl.Type{Name: "button or key", Accepts: decl.String.Accepts, Validate: func(value starlark.Value) error {
		_, err := ui.ParseKey(decl.TextOf(value))
		if isButton(decl.TextOf(value)) {
			return nil
		}
		return err
	}}, `"left", "middle" or "right" for a mouse button, or a key such as "shift", "a" or "ArrowLeft".`)
)

func isButton(name string) bool {
	return slices.Contains([]ui.Button{ui.Left, ui.Middle, ui.Right}, ui.Button(name))
}

func xtestBuiltins() []engine.Builtin {
	return group("xtest",
		define(decl.Signature{
			Name: "xtest.click", Effect: decl.Acts, Offer: decl.Offered,
			Doc:     "Clicks a pixel of the desktop at once, whatever is there.",
			Params:  []decl.Param{xParam, yParam, buttonParam, countParam},
			Example: `xtest.click(400, 300)`,
		}, func(c *engine.Call) (starlark.Value, error) {
			c.Row.Rung = report.RungLiteral
			return nil, atPixel(c, "clicked", func(ctx context.Context, x *x11.Conn, at ui.Point) error {
				return x.Click(ctx, at, ui.Click{Button: ui.Button(c.Text("button")), Count: c.Int("count")})
			})
		}),
		define(decl.Signature{
			Name: "xtest.move", Effect: decl.Acts, Offer: decl.Offered,
			Doc:     "Moves the pointer to a pixel of the desktop.",
			Params:  []decl.Param{xParam, yParam},
			Example: `xtest.move(400, 300)`,
		}, func(c *engine.Call) (starlark.Value, error) {
			return nil, atPixel(c, "moved to", func(ctx context.Context, x *x11.Conn, at ui.Point) error { return x.Move(ctx, at) })
		}),
		define(decl.Signature{
			Name: "xtest.down", Effect: decl.Acts, Offer: decl.Offered,
			Doc:     "Presses a mouse button or a key and holds it, until xtest.up or the end of the scenario.",
			Params:  []decl.Param{heldParam},
			Example: `xtest.down("shift")`,
		}, func(c *engine.Call) (starlark.Value, error) {
			return nil, buttonOrKey(c, "held", (*x11.Conn).ButtonDown, (*x11.Conn).KeyDown)
		}),
		define(decl.Signature{
			Name: "xtest.up", Effect: decl.Acts, Offer: decl.Offered,
			Doc:     "Lets go of a mouse button or a key.",
			Params:  []decl.Param{heldParam},
			Example: `xtest.up("shift")`,
		}, func(c *engine.Call) (starlark.Value, error) {
			return nil, buttonOrKey(c, "let go", (*x11.Conn).ButtonUp, (*x11.Conn).KeyUp)
		}),
	)
}

func atPixel(c *engine.Call, did string, send func(context.Context, *x11.Conn, ui.Point) error) error {
	spot := ui.Spot{Point: ui.Point{X: c.Int("x"), Y: c.Int("y")}}
	c.Row.Result = fmt.Sprint(did, " ", place(spot))
	return sendToDesktop(c, spot, func(ctx context.Context, x *x11.Conn) error { return send(ctx, x, spot.Point) })
}

func buttonOrKey(c *engine.Call, did string, button func(*x11.Conn, context.Context, ui.Button) error, key func(*x11.Conn, context.Context, ui.Key) error) error {
	name := c.Text(heldParam.Name)
	c.Row.Result = did
	return sendToDesktop(c, ui.Spot{}, func(ctx context.Context, x *x11.Conn) error {
		if isButton(name) {
			return button(x, ctx, ui.Button(name))
		}
		parsed, _ := ui.ParseKey(name) // its type has checked it
		return key(x, ctx, parsed)
	})
}

// sendToDesktop sends input past any app, and waits until the one with the keyboard has read it.
func sendToDesktop(c *engine.Call, spot ui.Spot, send func(context.Context, *x11.Conn) error) error {
	x, app, err := currentDisplay(c)
	if err != nil {
		return err
	}
	return c.SendTo(app, spot, 0, func(ctx context.Context) error {
		if err := send(ctx, x); err != nil {
			return err
		}
		return x.Settle(ctx)
	})
}
