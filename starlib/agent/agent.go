// Package agent declares the builtins that give the model a goal to work towards.
package agent

import (
	"go.starlark.net/starlark"

	"kasmstar/engine"
	"kasmstar/engine/agent"
	"kasmstar/engine/agent/replay"
	"kasmstar/engine/decl"
	"kasmstar/report"
	"kasmstar/starlib/kit"
)

var outcomeType = decl.Struct("outcome", "verdict", "summary")

// taskParams are the parameters that agent.run and plan share.
var taskParams = []decl.Param{
	kit.OptionalKeyword("policy", decl.String, "Rules for the agent to follow, in plain words."),
	kit.OptionalKeyword("skill", decl.Type{Name: "path", Accepts: decl.String.Accepts, File: true},
		"A text file of rules for the agent. The path is resolved as in load."),
	kit.OptionalKeyword("tools", decl.OneOrList(decl.String),
		"Limits the agent to these tools or modules. It cannot add any that tools.allow does not permit."),
	kit.OptionalKeyword("max_steps", decl.IntBetween(1, 100_000), "The maximum number of model turns."),
}

// Builtins declares agent.run and plan.
func Builtins() []engine.Builtin {
	return kit.Group("Agent",
		kit.Define(decl.Signature{
			Name: "agent.run", Effect: decl.Acts, NeverLeftOut: true, Returns: outcomeType,
			Doc: "Lets an AI agent work towards a goal, using the builtins as its tools. Its actions are saved to replay.star. " +
				"It has no time limit of its own unless you give a timeout. " +
				`Its verdict, "goal-met" or "goal-not-met", is only the model's opinion, so follow the call with an assertion.`,
			Params:  append([]decl.Param{kit.Required("goal", kit.NonBlankString, "What the agent should achieve.")}, taskParams...),
			Example: `agent.run("Add two pears to the basket", max_steps = 10, expect = "Pear x 2")`,
		}, agentRun),
		kit.Define(decl.Signature{
			Name: "plan", Effect: decl.Arranges, Returns: decl.Any,
			Callback: &decl.Callback{Param: "fn"},
			Doc: "Runs scripted steps, and falls back to the AI agent if one fails. It returns the function's result. " +
				"A fallback is always a concern. The step's failure still counts unless the agent meets the goal.",
			Params: append([]decl.Param{
				kit.Required("fn", decl.Function,
					"The function that runs the scripted steps."), kit.Required("fallback", kit.NonBlankString,
					"The goal of those steps, which the agent gets if one fails."),
			}, taskParams...),
			Example: `plan(lambda: click("Log in"), fallback = "Log in")`,
		}, plan),
	)
}

func agentRun(c *engine.Call) (starlark.Value, error) {
	task := agent.Task{
		Goal: c.Text("goal"), Policy: c.Text("policy"), Tools: c.Texts("tools"),
		MaxSteps: c.Int("max_steps"), Timeout: c.Duration("timeout", 0),
	}
	if c.Has("tools") {
		task.Tools = append(task.Tools, "bug") // the agent may always file a bug
	}
	if c.Has("skill") {
		task.Skill = c.Env().Resolve(c.Text("skill"))
	}
	segment := replay.Begin(c, task.Goal)
	before := engine.SessionOf(c).Mark()
	outcome, err := agent.Run(c, task)
	value := outcomeType.New(starlark.String(outcome.Verdict), starlark.String(outcome.Summary))
	if err != nil && engine.SessionOf(c).Mark() == before {
		segment.Drop()
		return nil, err
	}
	segment.Expect(c.Value("expect"))
	segment.End(value)
	c.Row.Backend, c.Row.Result, c.Row.Target = report.ViaVision, outcome.Verdict+": "+outcome.Summary, nil
	return value, err
}

func plan(c *engine.Call) (starlark.Value, error) {
	return agent.Plan(c, c.Function("fn"), c.Text("fallback"), func(goal string) (bool, starlark.Value, error) {
		call := engine.Invocation{Args: starlark.Tuple{starlark.String(goal)}, Action: "agent.run(" + c.Value("fallback").String() + ")"}
		for _, p := range taskParams {
			call.Kwargs = append(call.Kwargs, starlark.Tuple{starlark.String(p.Name), c.Value(p.Name)})
		}
		_, outcome, err := engine.SessionOf(c).Invoke("agent.run", call)
		if err != nil {
			return false, nil, err
		}
		verdict, _ := outcome.(starlark.HasAttrs).Attr("verdict")
		return verdict == starlark.String(agent.GoalMet), outcome, nil
	})
}
