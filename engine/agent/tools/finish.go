package tools

import (
	"cmp"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report"
)

// finishBuiltin ends an MCP session. The agent has a different finish tool.
var finishBuiltin = engine.Builtin{
	Signature: decl.Signature{
		Name: "finish", Effect: decl.Notes, Offer: decl.Offered,
		Doc: "Ends the session, closes what it started, writes the record and returns the verdict.",
		Params: []decl.Param{
			{
				Name: "verdict", Type: decl.OneOf("verdict", "goal-met", "goal-not-met"), Default: starlark.None,
				Doc: "Your own view. It is advice: the checks decide, and goal-not-met is recorded as a concern.",
			},
			{Name: "summary", Type: decl.String, Default: starlark.None, Doc: "What you did and saw."},
		},
	},
	Run: func(c *engine.Call) (starlark.Value, error) {
		c.Row.Result = strings.TrimSuffix(cmp.Or(c.Text("verdict"), "finished")+": "+c.Text("summary"), ": ")
		if c.Text("verdict") == "goal-not-met" {
			c.Record().Event(report.Concern{Text: "the client finished with " + c.Row.Result})
		}
		return nil, nil
	},
}
