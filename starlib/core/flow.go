package core

import (
	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/starlib/kit"
)

func flowBuiltins() []engine.Builtin {
	return kit.Group("Structure",
		kit.Define(decl.Signature{
			Name: "step", Effect: decl.Arranges, Returns: decl.Any,
			Structure: decl.NamesStep, Callback: &decl.Callback{Param: "fn", Result: decl.ResultUnchecked},
			Doc: "Runs a function as a named step with an outcome of its own, and returns its result.",
			Params: []decl.Param{
				kit.Required("name", kit.NonBlankString, "What the record calls it."), kit.Required("fn", decl.Function, "What it does."),
				kit.Keyword("needs", decl.OneOrList(decl.String), starlark.None,
					"Earlier steps. Unless each passed, this one is blocked and not run."),
				kit.Keyword("keep_going", decl.Bool, starlark.False, "Lets a failure end only this step. The run still fails."),
			},
			Example: `step("Pay", lambda: click("Pay", expect = "Paid"), needs = ["Log in"])`,
		}, func(c *engine.Call) (starlark.Value, error) {
			return c.Flow().Step(c.Text("name"), c.Function("fn"), c.Texts("needs"), c.Bool("keep_going"))
		}),
		defineEnding("skip", fault.Skipped, "Ends the enclosing step, or the scenario, as skipped. That never counts against a run.",
			`skip("no printer is set up")`),
		defineEnding("block", fault.Blocked, "Ends the enclosing step, or the scenario, as blocked: its outcome is unknown.",
			`block("the licence has run out")`),
		kit.Define(decl.Signature{
			Name: "defer", Effect: decl.Arranges,
			Callback: &decl.Callback{Param: "fn", Result: decl.ResultDropped, CaptureAdvice: "pass it as an argument: defer(fn, value)"},
			Doc:      "Has a function called when the scenario ends, however it does: last first, and before the apps close.",
			Params:   []decl.Param{kit.Required("fn", decl.Function, "What to call."), kit.Rest("args", decl.Any, "Its arguments.")},
			Example:  `defer(screenshot, "at the end")`,
		}, func(c *engine.Call) (starlark.Value, error) {
			c.Flow().Defer(c.Function("fn"), c.Rest)
			return nil, nil
		}),
		kit.Define(decl.Signature{
			Name: "retry", Effect: decl.Arranges, Returns: decl.Any,
			Callback: &decl.Callback{Param: "fn"},
			Doc: "Calls a function again when it fails, and returns its result. A pass after a failure is a concern. " +
				"A crash or a scenario error is never retried.",
			Params: []decl.Param{
				kit.Required("fn", decl.Function, "What to try."),
				kit.Optional("times", decl.IntBetween(1, 1000), starlark.MakeInt(3), "The most tries in all."),
			},
			Example: `retry(lambda: click("Sync", expect = "Up to date"), times = 2)`,
		}, func(c *engine.Call) (starlark.Value, error) { return c.Flow().Retry(c.Function("fn"), c.Int("times")) }),
		kit.Define(decl.Signature{
			Name: "on_popup", Effect: decl.Arranges,
			Callback: &decl.Callback{
				Param: "fn", Result: decl.ResultDropped, CaptureAdvice: "bind it as a default: lambda value = value: ...",
			},
			Doc: "From now on, calls a function whenever a target shows while a step is about to look or act. " +
				"The function must make it go.",
			Params:  []decl.Param{kit.TargetParam("What to watch for."), kit.Required("fn", decl.Function, "How to get rid of it.")},
			Example: `on_popup("Accept cookies", lambda: click("Accept cookies"))`,
		}, func(c *engine.Call) (starlark.Value, error) {
			c.Apps().OnPopup(c.Target("target"), c.Function("fn"))
			return nil, nil
		}),
	)
}

// defineEnding declares a builtin that ends the enclosing step or scenario with a fault of the given kind.
func defineEnding(name string, kind fault.Kind, doc, example string) engine.Builtin {
	return kit.Define(decl.Signature{
		Name: name, Effect: decl.Notes, Doc: doc, Example: example,
		Params: []decl.Param{kit.Required("reason", kit.NonBlankString, "Why.")},
	}, func(c *engine.Call) (starlark.Value, error) { return nil, fault.New(kind, "%s", c.Text("reason")) })
}
