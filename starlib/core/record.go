package core

import (
	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report"
	"kasmstar/starlib/kit"
)

func recordBuiltins() []engine.Builtin {
	return kit.Group("Record",
		kit.Define(decl.Signature{
			Name: "screenshot", Effect: decl.Notes, Offer: decl.Offered, ReturnsPicture: true,
			Doc: "Keeps a picture of the screen, of the page or of one element. " +
				"A picture is cut at 16,000 pixels across, 60,000 down or 80 million in all.",
			Params: []decl.Param{
				kit.Optional("label", decl.String, starlark.String("screen"), "What it shows. It becomes part of the file's name."),
				kit.Keyword("target", engine.TargetType, starlark.None,
					"The element to show, in a page even if it is larger than the viewport."),
				kit.Keyword("full_page", decl.Bool, starlark.False, "Whether to show all that the page scrolls through."),
			},
			Example: `screenshot("after saving")`,
		}, screenshot),
		kit.Define(decl.Signature{
			Name: "print", Effect: decl.Notes, Prints: true,
			Doc: "Writes values into the record and to the console.",
			Params: []decl.Param{
				kit.Rest("values", decl.Any, "What to write."),
				kit.Keyword("sep", decl.String, starlark.String(" "), "What to put between them."),
			},
			Example: `print("rows:", 3)`,
		}, func(c *engine.Call) (starlark.Value, error) {
			c.Row.Result = kit.JoinValues(c.Rest, c.Text("sep"))
			return nil, nil
		}),
		kit.Define(decl.Signature{
			Name: "concern", Effect: decl.Notes,
			Doc:     "Records something that a person should look at. A run that passes then has the verdict pass-with-concerns.",
			Params:  []decl.Param{kit.Required("text", kit.NonBlankString, "What it is.")},
			Example: `concern("the search took over 3 seconds")`,
		}, func(c *engine.Call) (starlark.Value, error) {
			c.Record().Event(report.Concern{Text: c.Text("text")})
			return nil, nil
		}),
		kit.Define(decl.Signature{
			Name: "bug", Effect: decl.Notes, Offer: decl.Offered,
			Doc: "Files a finding. Bugs stand apart from the verdict: a run with bugs can pass.",
			Params: []decl.Param{
				kit.Required("title", kit.NonBlankString, "What is wrong, in a line."),
				kit.Optional("severity", decl.OneOf("severity", "low", "medium", "high", "critical"), starlark.String("medium"),
					"How bad it is."),
				kit.Optional("detail", decl.String, starlark.String(""), "How to see it."),
			},
			Example: `bug("The title has a typo", severity = "low")`,
		}, bug),
		kit.Define(decl.Signature{
			Name: "sleep", Effect: decl.Notes, Offer: decl.Offered, OnlyWaits: true,
			Doc:     "Pauses. A crash or a hang still ends the run. To wait for something, use expect.",
			Params:  []decl.Param{kit.Required("duration", decl.Duration, `Seconds, or a string such as "500ms".`)},
			Example: `sleep("200ms")`,
		}, func(c *engine.Call) (starlark.Value, error) {
			return nil, c.Sleep(c.Duration("duration", 0))
		}),
	)
}

func screenshot(c *engine.Call) (starlark.Value, error) {
	var file report.File
	var err error
	switch label := c.Text("label"); {
	case c.Has("target") && c.Bool("full_page"):
		err = fault.New(fault.Scenario, "screenshot takes target = or full_page = True, not both")
	case c.Has("target"):
		file, err = c.ScreenshotOf(label, c.Target("target"))
	case c.Bool("full_page"):
		file, err = c.ScreenshotOfPage(label)
	default:
		file, _, err = c.Screenshot(label)
	}
	c.Row.Result = string(file)
	return nil, err
}

func bug(c *engine.Call) (starlark.Value, error) {
	finding := report.Bug{
		Title: c.Text("title"), Severity: report.Word(c.Text("severity")), Detail: c.Text("detail"), Group: c.Row.Group, Row: c.Row.N,
	}
	if app := c.Apps().Current(); app != nil && app.Alive() && c.Env().Config().Findings.Screenshot {
		var err error
		if finding.Screenshot, _, err = c.Screenshot("bug"); err != nil {
			c.Record().Note("a bug has no screenshot: " + err.Error())
		}
	}
	c.Record().Event(finding)
	c.Row.Result = "filed"
	return nil, nil
}
