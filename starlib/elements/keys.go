package elements

import (
	"context"
	"fmt"
	"time"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
	"kasmstar/engine"
)

// typingAllowance returns the extra time that an app may take to handle a typed text.
func typingAllowance(text string) time.Duration {
	allowed := time.Duration(utf8.RuneCountInString(text)) * 50 * time.Millisecond
	// Typing a character that the keyboard layout lacks makes every program on the desktop reload the keymap.
	if utf8.RuneCountInString(text) < len(text) {
		allowed += 20 * time.Second
	}
	return allowed
}

// sendKeys sends keyboard input to the current app once the app can accept it.
func sendKeys(c *engine.Call, extra time.Duration, send func(context.Context, *engine.App) error) error {
	return c.Wait(engine.Goal{Wanted: "a window that accepts keyboard input", Look: func() error {
		app, err := c.Apps().CurrentOrScreen()
		if err != nil {
			return err
		}
		return c.SendTo(app, ui.Spot{}, extra, func(ctx context.Context) error { return send(ctx, app) })
	}})
}

func typeText(c *engine.Call) (starlark.Value, error) {
	text := c.Text("text")
	c.Row.Result = "typed"
	if c.Env().Redactor().Holds(text) {
		concealFocusedField(c, text)
	}
	err := sendKeys(c, typingAllowance(text), func(ctx context.Context, app *engine.App) error {
		return settleAfterTyping(ctx, app, app.Type(ctx, text))
	})
	return nil, noteInputMethod(c, false, err)
}

// settleAfterTyping waits for an app to handle the keys that were sent, so that the next step does not report it as hung.
// err is the error from sending them.
func settleAfterTyping(ctx context.Context, app *engine.App, err error) error {
	if err != nil {
		return err
	}
	if app.Settle(ctx) != nil && app.Alive() {
		return ctx.Err() // the next step detects any other error, and can retry
	}
	return nil
}

// concealFocusedField hides the focused field in screenshots, before a secret is typed into it.
func concealFocusedField(c *engine.Call, text string) {
	app, err := c.Apps().CurrentOrScreen()
	if err != nil {
		return // sendKeys reports the error
	}
	c.ConcealInput(app, nil, text)
	tree, _ := engine.Ask(c, app, app.Elements.Tree)
	for _, node := range tree {
		if node.Is(ui.Focused) && !node.Hidden && (node.Is(ui.Editable) || node.Role == "terminal") {
			c.ConcealInput(app, &node.Element, text)
			return
		}
	}
	c.Record().Note(fmt.Sprintf("row %d typed a secret where no field could be found, so screenshots may show it", c.Row.N))
}

func pressKey(c *engine.Call) (starlark.Value, error) {
	chord, _ := ui.ParseChord(c.Text("key")) // already validated by the parameter's type
	c.Row.Result = "pressed"
	return nil, sendKeys(c, 0, func(ctx context.Context, app *engine.App) error { return app.Press(ctx, chord) })
}
