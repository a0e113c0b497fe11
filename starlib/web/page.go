package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/engine/script"
	"kasmstar/starlib/kit"
	"kasmstar/starlib/resources"
)

var (
	dialogType         = decl.Struct("dialog", "type", "message", "accepted")
	consoleMessageType = decl.Struct("message", "level", "text")
)

const (
	confirmPageExample = "browse(\"data:text/html,<button onclick='document.title = confirm(`Sure?`)'>Delete</button>\")\n"
	helloPageExample   = "browse(\"data:text/html,<title>Hello</title>\")\n"
)

// pageBuiltins declares the web.* builtins that work inside a tab.
func pageBuiltins() []engine.Builtin {
	return kit.Group("web", slices.Concat([]engine.Builtin{
		kit.Define(decl.Signature{
			Name: "web.eval", Alias: "cdp.eval", Effect: decl.Acts, Pollable: true, Offer: decl.Restricted, Returns: decl.Any,
			Doc: "Runs JavaScript in the page, and returns its result as a JSON-compatible value. " +
				"If the result is a promise, it is awaited. If it is a function, it is called.",
			Params: []decl.Param{
				kit.Required("js", decl.Text, "A JavaScript expression, statements, or a function."),
				kit.Rest("args", decl.Any, "The function's arguments. They are passed as data, and never run as code."),
			},
			Example: helloPageExample + `expect_equal(web.eval("(mark) => document.title + mark", "!"), "Hello!")`,
		}, evalScript),
		kit.Define(decl.Signature{
			Name: "web.on_dialog", Alias: "cdp.on_dialog", Effect: decl.Acts, Passive: true, Offer: decl.Offered,
			Doc: "Sets how to answer every later JavaScript dialog (alert, confirm, prompt and beforeunload), in every tab.",
			Params: []decl.Param{
				kit.Optional("accept", decl.Bool, starlark.True, "True to press OK, or False to press Cancel."),
				kit.OptionalKeyword("text", decl.Text, "The text to enter in a prompt. The default is the prompt's own default text."),
			},
			Example: confirmPageExample + "web.on_dialog(accept = True)\nclick(\"Delete\", expect = until(title = \"true\"))",
		}, onDialog),
		kit.Define(decl.Signature{
			Name: "web.dialogs", Alias: "cdp.dialogs", Effect: decl.Reads, Offer: decl.Offered, Returns: decl.ListOf(dialogType),
			MustUse: true, ListsEvents: true,
			Doc:     "Lists the JavaScript dialogs that the current tab has opened, oldest first.",
			Example: confirmPageExample + "click(\"Delete\")\nexpect_equal(web.dialogs()[0].message, \"Sure?\")",
		}, listDialogs),
		kit.Define(decl.Signature{
			Name: "web.console", Alias: "cdp.console", Effect: decl.Reads, Offer: decl.Offered, Returns: decl.ListOf(consoleMessageType),
			MustUse: true, ListsEvents: true,
			Doc: "Lists the latest 1,000 console messages of the current tab, including uncaught errors and failed requests.",
			Params: []decl.Param{
				kit.Optional("level", decl.OneOf("level", "debug", "log", "info", "warning", "error"), starlark.None,
					"Lists only the messages of this level."),
			},
			Example: helloPageExample + `expect_equal(web.console("error"), [])`,
		}, listConsole),
	}, pageTransferBuiltins(), routeBuiltins(), requestBuiltins(), cookieBuiltins(), stateBuiltins())...)
}

// runInPage sends a script or a command to the current tab once, and decodes its JSON result.
func runInPage(c *engine.Call, send func(context.Context, *web.Tab) (json.RawMessage, error)) (starlark.Value, error) {
	app, tab, err := resources.CurrentTab(c)
	if err != nil {
		return nil, err
	}
	var result json.RawMessage
	err = c.SendTo(app, ui.Spot{}, 0, func(ctx context.Context) (err error) {
		result, err = send(ctx, tab)
		return resources.ObstacleToFailure(err)
	})
	if err != nil {
		return nil, err
	}
	value, err := script.DecodeJSON(string(result))
	if err != nil {
		return nil, fault.New(fault.Scenario, "the result cannot be read: %w", err)
	}
	c.Row.Result = value.String()
	return value, nil
}

func encodeJSON(value starlark.Value) (json.RawMessage, error) {
	encoded, err := script.EncodeJSON(value)
	if err != nil {
		return nil, fault.New(fault.Scenario, "only JSON-serialisable values can be passed to a page: %w", err)
	}
	return json.RawMessage(encoded), nil
}

func evalScript(c *engine.Call) (starlark.Value, error) {
	args := make([]json.RawMessage, len(c.Rest))
	for i, arg := range c.Rest {
		var err error
		if args[i], err = encodeJSON(arg); err != nil {
			return nil, err
		}
	}
	return runInPage(c, func(ctx context.Context, tab *web.Tab) (json.RawMessage, error) {
		result, err := tab.Eval(ctx, c.Text("js"), args)
		if !errors.Is(err, context.DeadlineExceeded) {
			return result, err
		}
		// If the page still responds, the timeout came from the script's promise and not from a hang.
		pingCtx, cancel := context.WithTimeout(c.Context(), c.Env().Config().Timing.Hang/10)
		defer cancel()
		if tab.Settle(pingCtx) == nil {
			return nil, fault.New(fault.Failed, "the script's promise did not settle in time")
		}
		return nil, err
	})
}

func onDialog(c *engine.Call) (starlark.Value, error) {
	answer := &web.DialogAnswer{Accept: c.Bool("accept")}
	if c.Has("text") {
		answer.Text = new(c.Text("text"))
	}
	if c.Row.Result = "dialogs will be dismissed"; answer.Accept {
		c.Row.Result = "dialogs will be accepted"
	}
	return nil, resources.SetRules(c, func(rules *web.Rules) { rules.Dialog = answer })
}

// settledTab returns the current tab once it has handled its input, and has therefore sent the events that the input caused.
func settledTab(c *engine.Call) (*web.Tab, error) {
	app, tab, err := resources.CurrentTab(c)
	if err != nil {
		return nil, err
	}
	return tab, resources.ObstacleToFailure(c.Send(app, 0, tab.Settle))
}

func listDialogs(c *engine.Call) (starlark.Value, error) {
	tab, err := settledTab(c)
	if err != nil {
		return nil, err
	}
	c.Apps().Current().NoteDialogsRead()
	dialogs := tab.Dialogs()
	c.Row.Result = fmt.Sprintf("%d so far", len(dialogs))
	return kit.ListOf(dialogs, func(d ui.PageDialog) starlark.Value {
		return dialogType.New(starlark.String(d.Kind), starlark.String(d.Message), starlark.Bool(d.Accepted))
	}), nil
}

func listConsole(c *engine.Call) (starlark.Value, error) {
	tab, err := settledTab(c)
	if err != nil {
		return nil, err
	}
	if !c.Has("level") || c.Text("level") == "error" {
		c.Apps().Current().NoteErrorsRead()
	}
	lines := slices.DeleteFunc(tab.Console(), func(line web.ConsoleLine) bool { return c.Has("level") && line.Level != c.Text("level") })
	c.Row.Result = fmt.Sprintf("%d so far", len(lines))
	return kit.ListOf(lines, func(line web.ConsoleLine) starlark.Value {
		return consoleMessageType.New(starlark.String(line.Level), starlark.String(line.Text))
	}), nil
}
