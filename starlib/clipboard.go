package starlib

import (
	"context"
	"fmt"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report"
)

// board is a desktop's clipboard, or the one that a headless browser keeps to itself.
type board interface {
	Clipboard(ctx context.Context) (string, error)
	SetClipboard(ctx context.Context, text string) error
}

func clipboardBuiltins() []engine.Builtin {
	return group("clipboard",
		define(decl.Signature{
			Name: "clipboard.get", Effect: decl.Reads, Offer: decl.Offered, Returns: decl.String, MustUse: true,
			Doc:     `Returns the clipboard's text, or "" when it holds none.`,
			Example: `expect_equal(clipboard.get(), "42")`,
		}, func(c *engine.Call) (starlark.Value, error) {
			clipboard, app, err := currentBoard(c)
			if err != nil {
				return nil, err
			}
			text, err := engine.Ask(c, app, clipboard.Clipboard)
			c.Row.Result = characters(text)
			return starlark.String(text), err
		}),
		define(decl.Signature{
			Name: "clipboard.set", Effect: decl.Acts, Offer: decl.Offered,
			Doc:     "Puts text on the clipboard, where it stays until an app copies something or the scenario ends.",
			Params:  []decl.Param{required("text", entryType, "The text.")},
			Example: `clipboard.set("Grüße")`,
		}, func(c *engine.Call) (starlark.Value, error) {
			clipboard, app, err := currentBoard(c)
			if err != nil {
				return nil, err
			}
			text := c.Text("text")
			if c.Session.Options().Redactor.Holds(text) {
				app.Conceal(nil)
			}
			c.Row.Result = characters(text)
			return nil, c.Send(app, 0, func(ctx context.Context) error { return clipboard.SetClipboard(ctx, text) })
		}),
	)
}

// characters stands for a text in the record, which a person's own clipboard has no place in.
func characters(text string) string {
	return fmt.Sprintf("%d characters", utf8.RuneCountInString(text))
}

func currentBoard(c *engine.Call) (board, *engine.App, error) {
	if onHeadlessPage(c.Session) {
		app, tab, err := currentTab(c)
		c.Row.Backend = report.ViaCDP
		return tab, app, err
	}
	return currentDisplay(c)
}
