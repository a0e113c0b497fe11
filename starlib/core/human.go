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
		Doc: "Asks a person a question in the live view, and returns the answer. The answer is empty if they only press Resume. " +
			"If there is no live view that takes input, or nobody answers in time, the step or the scenario ends as blocked.",
		Params: []decl.Param{
			kit.Required("question", kit.NonBlankString, "The question, or an instruction for the person."),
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
