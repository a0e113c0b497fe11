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
	app, err := c.Apps().CurrentOrScreen()
	if err != nil {
		return // sending the keys reports it
	}
	app.Conceal(nil)
	tree, _ := engine.Ask(c, app, app.Elements.Tree)
	for _, node := range tree {
		if node.Is(ui.Focused) && !node.Hidden && (node.Is(ui.Editable) || node.Role == "terminal") {
			app.Conceal(&node.Element)
			return
		}
	}
	c.Record().Note(fmt.Sprintf("row %d typed a secret where no field could be found, so screenshots may show it", c.Row.N))
}

func pressKey(c *engine.Call) (starlark.Value, error) {
	chord, _ := ui.ParseChord(c.Text("key")) // its type has checked it
	c.Row.Result = "pressed"
	return nil, sendKeys(c, 0, func(ctx context.Context, app *engine.App) error { return app.Press(ctx, chord) })
}
