package core

import (
	"time"

	"go.starlark.net/starlark"

	"kasmstar/engine"
	"kasmstar/engine/config"
	"kasmstar/engine/decl"
	"kasmstar/engine/run/live"
	"kasmstar/starlib/kit"
)

// HumanBuiltins declares human.*.
func HumanBuiltins() []engine.Builtin {
	ask := kit.Define(decl.Signature{
		Name: "human.ask", Effect: decl.Notes, Returns: decl.String,
		Doc: "Asks a person at the live view, and returns the answer, which is empty if they only press Resume. " +
			"With nobody there, or no answer in time, it ends the step or the scenario as block does.",
		Params: []decl.Param{
			kit.Required("question", kit.NonBlankString, "What to ask, or what the person should do."),
			engine.TimeoutParam,
		},
		Example: `code = human.ask("Which code did the phone show?", timeout = "2m")`,
	}, func(c *engine.Call) (starlark.Value, error) {
		answer, err := live.Ask(c, c.Text("question"))
		c.Row.Result = answer
		return starlark.String(answer), err
	})
	ask.Timeout = func(t config.Timing) time.Duration { return t.Human }
	return kit.Group("People", ask)
}
