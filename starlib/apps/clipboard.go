package apps

import (
	"context"
	"fmt"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report"
	"kasmstar/starlib/kit"
	"kasmstar/starlib/resources"
)

// ClipboardBuiltins declares clipboard.*.
func ClipboardBuiltins() []engine.Builtin {
	return kit.Group("clipboard",
		kit.Define(decl.Signature{
			Name: "clipboard.get", Effect: decl.Reads, Offer: decl.Offered, Returns: decl.String, MustUse: true,
			Doc:     `Returns the clipboard's text, or "" when it holds none.`,
			Example: `expect_equal(clipboard.get(), "42")`,
		}, func(c *engine.Call) (starlark.Value, error) {
			clipboard, app, err := currentClipboard(c)
			if err != nil {
				return nil, err
			}
			// The app may not have handled a Copy yet.
			if err := c.Send(app, 0, app.Settle); err != nil && app.Alive() {
				return nil, err
			}
			text, err := engine.Ask(c, app, clipboard.Clipboard)
			c.Row.Result = describeLength(text)
			return starlark.String(text), err
		}),
		kit.Define(decl.Signature{
			Name: "clipboard.set", Effect: decl.Acts, Offer: decl.Offered,
			Doc:     "Copies text to the clipboard. It stays there until an app copies something else or the scenario ends.",
			Params:  []decl.Param{kit.Required("text", kit.InputTextType, "The text to copy.")},
			Example: `clipboard.set("Grüße")`,
		}, func(c *engine.Call) (starlark.Value, error) {
			clipboard, app, err := currentClipboard(c)
			if err != nil {
				return nil, err
			}
			text := c.Text("text")
			c.ConcealClipboard(app, text)
			c.Row.Result = describeLength(text)
			return nil, c.Send(app, 0, func(ctx context.Context) error { return clipboard.SetClipboard(ctx, text) })
		}),
	)
}

// describeLength returns what the record holds in place of clipboard text. The clipboard may be a person's own, so its
// content is not recorded.
func describeLength(text string) string {
	return fmt.Sprintf("%d characters", utf8.RuneCountInString(text))
}

// currentClipboard returns the current app's private clipboard, or else its desktop's.
func currentClipboard(c *engine.Call) (ui.Clipboard, *engine.App, error) {
	current := c.Apps().Current()
	if current == nil || current.Clipboard == nil {
		return resources.CurrentDisplay(c)
	}
	c.Row.Backend = report.Backend(current.Mechanisms().Input)
	app, err := c.Apps().Require()
	return current.Clipboard, app, err
}
