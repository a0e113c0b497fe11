package agent

import (
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/engine/run/live"
	"kasmstar/report"
)

func newTool(name, doc string, run func(*engine.Call) (starlark.Value, error), params ...decl.Param) engine.Builtin {
	signature := decl.Signature{Name: name, Doc: doc, Effect: decl.Notes, Offer: decl.Offered, Params: params}
	return engine.Builtin{Signature: signature, Run: run}
}

// controlTools returns the tools with which the model controls the loop itself.
func (l *loop) controlTools() []engine.Builtin {
	itemsType := decl.OneOrList(decl.Type{Name: "item", Accepts: []string{"string", "int"}})
	return []engine.Builtin{
		newTool("finish", "Ends your work on the goal.", l.finish,
			decl.Param{
				Name: "verdict", Type: decl.OneOf("verdict", GoalMet, GoalNotMet),
				Doc: "Whether the app shows that the goal is met.",
			},
			decl.Param{
				Name: "summary", Type: decl.String, Default: starlark.String(""),
				Doc: "What you did and saw, in a sentence or two.",
			}),
		newTool("escalate", "Asks for a person. If none answers, the run ends.", escalate,
			decl.Param{Name: "reason", Type: decl.String, Doc: "What you need from them."}),
		newTool("todo", "Changes your to-do list, which you are shown at every turn.", l.changeTodo,
			decl.Param{Name: "add", Type: decl.OneOrList(decl.String), Default: starlark.None, Doc: "Items to add."},
			decl.Param{Name: "done", Type: itemsType, Default: starlark.None, Doc: "Items to tick off, by number or by text."}),
	}
}

func (l *loop) finish(c *engine.Call) (starlark.Value, error) {
	l.outcome = &Outcome{c.Text("verdict"), c.Text("summary")}
	c.Row.Result = l.outcome.Verdict
	// Once a goal is not met, a later goal that is met does not change the model's verdict.
	if l.record.ModelVerdict != GoalNotMet {
		l.record.ModelVerdict, l.record.ModelSummary = report.Word(l.outcome.Verdict), l.outcome.Summary
	}
	if l.outcome.Verdict == GoalNotMet {
		l.session.Record().Event(report.Concern{Text: strings.TrimSuffix("the agent did not meet its goal: "+l.outcome.Summary, ": ")})
	}
	return nil, nil
}

func escalate(c *engine.Call) (starlark.Value, error) {
	reply, err := live.Escalate(c, c.Text("reason"))
	if c.Row.Result = "A person has checked the app, and resumed the run."; reply != "" {
		c.Row.Result += " They wrote: " + reply
	}
	return nil, err
}
