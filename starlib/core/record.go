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
			Doc: "Saves a screenshot of the screen, the page or one element. " +
				"It is cropped to 16,000 pixels wide, 60,000 high and 80 million in total.",
			Params: []decl.Param{
				kit.Optional("label", decl.String, starlark.String("screen"),
					"A label for the screenshot, which becomes part of its file name."),
				kit.Keyword("target", engine.TargetType, starlark.None,
					"The element to capture. In a page, it may be larger than the viewport."),
				kit.Keyword("full_page", decl.Bool, starlark.False, "Whether to capture the whole scrollable page."),
			},
			Example: `screenshot("after saving")`,
		}, screenshot),
		kit.Define(decl.Signature{
			Name: "print", Effect: decl.Notes, Prints: true,
			Doc: "Prints values to the console and to the record.",
			Params: []decl.Param{
				kit.Rest("values", decl.Any, "The values to print."),
				kit.Keyword("sep", decl.String, starlark.String(" "), "The separator between the values."),
			},
			Example: `print("rows:", 3)`,
		}, func(c *engine.Call) (starlark.Value, error) {
			c.Row.Result = kit.JoinValues(c.Rest, c.Text("sep"))
			return nil, nil
		}),
		kit.Define(decl.Signature{
			Name: "concern", Effect: decl.Notes,
			Doc: "Flags something for a person to review, without failing the scenario. " +
				"If the run passes, its verdict is pass-with-concerns.",
			Params:  []decl.Param{kit.Required("text", kit.NonBlankString, "What the person should review.")},
			Example: `concern("the search took over 3 seconds")`,
		}, func(c *engine.Call) (starlark.Value, error) {
			c.Record().Event(report.Concern{Text: c.Text("text")})
			return nil, nil
		}),
		kit.Define(decl.Signature{
			Name: "bug", Effect: decl.Notes, Offer: decl.Offered,
			Doc: "Files a bug in the report. A bug does not change the verdict, so a run with bugs can pass.",
			Params: []decl.Param{
				kit.Required("title", kit.NonBlankString, "A one-line summary of the bug."),
				kit.Optional("severity", decl.OneOf("severity", "low", "medium", "high", "critical"), starlark.String("medium"),
					"The bug's severity."),
				kit.Optional("detail", decl.String, starlark.String(""), "How to reproduce the bug."),
			},
			Example: `bug("The title has a typo", severity = "low")`,
		}, bug),
		kit.Define(decl.Signature{
			Name: "sleep", Effect: decl.Notes, Offer: decl.Offered, OnlyWaits: true,
			Doc: "Pauses for a fixed time. A crash or a hang during the pause still ends the run. " +
				"To wait for a condition, use expect instead.",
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
