package starlib

import (
	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/engine/decl"
)

func flowBuiltins() []engine.Builtin {
	return group("Structure",
		define(decl.Signature{
			Name: "step", Effect: decl.Arranges, Returns: decl.Any,
			Doc: "Runs a function as a named step with an outcome of its own, and returns its result.",
			Params: []decl.Param{
				required("name", wordsType, "What the record calls it."), required("fn", decl.Function, "What it does."),
				keyword("needs", decl.OneOrList(decl.String), starlark.None, "Earlier steps. Unless each passed, this one is blocked and not run."),
				keyword("keep_going", decl.Bool, starlark.False, "Lets a failure end only this step. The run still fails."),
			},
			Example: `step("Pay", lambda: click("Pay", expect = "Paid"), needs = ["Log in"])`,
		}, func(c *engine.Call) (starlark.Value, error) {
			return c.Flow().Step(c.Text("name"), c.Function("fn"), c.Texts("needs"), c.Bool("keep_going"))
		}),
		ending("skip", fault.Skipped, "Ends the enclosing step, or the scenario, as skipped. That never counts against a run.", `skip("no printer is set up")`),
		ending("block", fault.Blocked, "Ends the enclosing step, or the scenario, as blocked: its outcome is unknown.", `block("the licence has run out")`),
		define(decl.Signature{
			Name: "defer", Effect: decl.Arranges,
			Doc:     "Has a function called when the scenario ends, however it does: last first, and before the apps close.",
			Params:  []decl.Param{required("fn", decl.Function, "What to call."), rest("args", decl.Any, "Its arguments.")},
			Example: `defer(screenshot, "at the end")`,
		}, func(c *engine.Call) (starlark.Value, error) {
			c.Flow().Defer(c.Function("fn"), c.Rest)
			return nil, nil
		}),
		define(decl.Signature{
			Name: "retry", Effect: decl.Arranges, Returns: decl.Any,
			Doc:     "Calls a function again when it fails, and returns its result. A pass after a failure is a concern. A crash or a scenario error is never retried.",
			Params:  []decl.Param{required("fn", decl.Function, "What to try."), optional("times", decl.IntBetween(1, 1000), starlark.MakeInt(3), "The most tries in all.")},
			Example: `retry(lambda: click("Sync", expect = "Up to date"), times = 2)`,
		}, func(c *engine.Call) (starlark.Value, error) { return c.Flow().Retry(c.Function("fn"), c.Int("times")) }),
		define(decl.Signature{
			Name: "on_popup", Effect: decl.Arranges,
			Doc:     "From now on, calls a function whenever a target shows while a step is about to look or act. The function must make it go.",
			Params:  []decl.Param{targetParam("What to watch for."), required("fn", decl.Function, "How to get rid of it.")},
			Example: `on_popup("Accept cookies", lambda: click("Accept cookies"))`,
		}, func(c *engine.Call) (starlark.Value, error) {
			c.Apps().OnPopup(c.Target("target"), c.Function("fn"))
			return nil, nil
		}),
	)
}

func ending(name string, kind fault.Kind, doc, example string) engine.Builtin {
	return define(decl.Signature{
		Name: name, Effect: decl.Notes, Doc: doc, Example: example, Params: []decl.Param{required("reason", wordsType, "Why.")},
	}, func(c *engine.Call) (starlark.Value, error) { return nil, fault.New(kind, "%s", c.Text("reason")) })
}
