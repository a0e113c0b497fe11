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
			Doc: "Runs a function as a named test step, and returns the function's result. The report shows the step with its own outcome.",
			Params: []decl.Param{
				kit.Required("name", kit.NonBlankString, "The step's name in the report."),
				kit.Required("fn", decl.Function, "The function to run."),
				kit.Keyword("needs", decl.OneOrList(decl.String), starlark.None,
					"The names of earlier steps that must have passed. Otherwise this step does not run, and is marked as blocked."),
				kit.Keyword("keep_going", decl.Bool, starlark.False,
					"If True, a failure ends only this step and the scenario continues. The run still fails."),
			},
			Example: `step("Pay", lambda: click("Pay", expect = "Paid"), needs = ["Log in"])`,
		}, func(c *engine.Call) (starlark.Value, error) {
			return c.Flow().Step(c.Text("name"), c.Function("fn"), c.Texts("needs"), c.Bool("keep_going"))
		}),
		defineEnding("skip", fault.Skipped, "Skips the rest of the enclosing step, or of the scenario if there is no step. "+
			"A skip never fails a run.",
			`skip("no printer is set up")`),
		defineEnding("block", fault.Blocked, "Ends the enclosing step, or the scenario if there is no step, and marks it as blocked. "+
			"Blocked means that its outcome is unknown.",
			`block("the licence has run out")`),
		kit.Define(decl.Signature{
			Name: "defer", Effect: decl.Arranges,
			Callback: &decl.Callback{Param: "fn", Result: decl.ResultDropped, CaptureAdvice: "pass it as an argument: defer(fn, value)"},
			Doc: "Registers a clean-up function that runs when the scenario ends, even after a failure. " +
				"Deferred functions run in reverse order, before the apps close.",
			Params: []decl.Param{
				kit.Required("fn", decl.Function, "The clean-up function."),
				kit.Rest("args", decl.Any, "The arguments to call it with."),
			},
			Example: `defer(screenshot, "at the end")`,
		}, func(c *engine.Call) (starlark.Value, error) {
			c.Flow().Defer(c.Function("fn"), c.Rest)
			return nil, nil
		}),
		kit.Define(decl.Signature{
			Name: "retry", Effect: decl.Arranges, Returns: decl.Any,
			Callback: &decl.Callback{Param: "fn"},
			Doc: "Retries a function until it passes, and returns its result. A pass after a failure is a concern. " +
				"A crash or a scenario error is never retried.",
			Params: []decl.Param{
				kit.Required("fn", decl.Function, "The function to run."),
				kit.Optional("times", decl.IntBetween(1, 1000), starlark.MakeInt(3),
					"The maximum number of attempts, including the first."),
			},
			Example: `retry(lambda: click("Sync", expect = "Up to date"), times = 2)`,
		}, func(c *engine.Call) (starlark.Value, error) { return c.Flow().Retry(c.Function("fn"), c.Int("times")) }),
		kit.Define(decl.Signature{
			Name: "on_popup", Effect: decl.Arranges,
			Callback: &decl.Callback{
				Param: "fn", Result: decl.ResultDropped, CaptureAdvice: "bind it as a default: lambda value = value: ...",
			},
			Doc: "Registers a handler for a pop-up that may appear at any time, such as a cookie banner. " +
				"From now on, the handler runs if the target is visible when a step is about to search or act. " +
				"The handler must make the target disappear.",
			Params: []decl.Param{
				kit.TargetParam("The pop-up to watch for."),
				kit.Required("fn", decl.Function, "The function that dismisses it."),
			},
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
		Params: []decl.Param{kit.Required("reason", kit.NonBlankString, "The reason, which the report shows.")},
	}, func(c *engine.Call) (starlark.Value, error) { return nil, fault.New(kind, "%s", c.Text("reason")) })
}
