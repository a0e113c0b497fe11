// Package vision declares the builtins that read the screen with OCR or a model.
package vision

import (
	"errors"
	"fmt"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report"
	"kasmstar/starlib/elements"
	"kasmstar/starlib/kit"
	"kasmstar/starlib/pixels"
)

var (
	findResultType = decl.Type{Name: "sighting", Accepts: []string{"sighting"}, Fields: []string{"found", "x", "y", "note"}}
	auditType      = decl.Struct("audit", "attempted", "found", "in_bbox", "median_px", "systematic")
	describeType   = decl.Type{
		Name: "style or function", Accepts: append([]string{"string"}, decl.Function.Accepts...),
		Choices: []string{"role", "name", "description"},
	}
	descriptionParam = decl.Param{Name: "description", Type: kit.NonBlankString, ForModel: true, Doc: "A description of what to find."}
	sentenceParam    = decl.Param{
		Name: "sentence", Type: kit.NonBlankString, ForModel: true, Doc: "A statement that should be true of the screen.",
	}
)

// Builtins declares vision.* and observe.
func Builtins() []engine.Builtin {
	return kit.Group("vision",
		kit.Define(decl.Signature{
			Name: "vision.find", Effect: decl.Reads, Offer: decl.Offered, Returns: findResultType, Params: []decl.Param{descriptionParam},
			Doc: "Asks the vision model once to locate something on the screen. " +
				"The result has found, x, y and note, and can be used as a target.",
			Example: "disc = vision.find(\"the red disc\")\nif disc.found:\n    click(disc)",
		}, visionFind),
		kit.Define(decl.Signature{
			Name: "vision.click", Effect: decl.Acts, Offer: decl.Offered, Params: []decl.Param{descriptionParam}, ReplayAs: "click",
			Doc: "Clicks something that the vision model locates from a description. " +
				"It never clicks if the model finds nothing, or if the answer is unreadable or off the screen.",
			Example: `vision.click("the red disc", expect = by.ocr("Hit"))`,
		}, func(c *engine.Call) (starlark.Value, error) {
			target := ui.Locator{}.Then(ui.Link{Kind: ui.BySight, Source: c.Text("description")})
			return nil, elements.ClickTarget(c, target, elements.SingleClick)
		}),
		kit.Define(decl.Signature{
			Name: "vision.judge", Effect: decl.Reads, Returns: decl.Any, MustUse: true, Params: []decl.Param{sentenceParam},
			Doc: "Asks the vision model once whether a statement about the screen is true, and returns True or False. " +
				"If there is no model or no usable answer, it returns None and records a concern.",
			Example: "if vision.judge(\"a tutorial covers the map\"):\n    press_key(\"escape\")",
		}, visionJudge),
		kit.Define(decl.Signature{
			Name: "vision.read_text", Effect: decl.Reads, Offer: decl.Offered, Returns: decl.String,
			Doc: "Reads the text in a target with OCR, and returns one line for each row of text. It needs tesseract, but no model.",
			Params: []decl.Param{
				kit.Optional("target", engine.TargetType, starlark.None, "The element to read. The default is the current window."),
				engine.TimeoutParam,
			},
			Example: `expect_contains(vision.read_text(), "Score")`,
		}, visionReadText),
		kit.Define(decl.Signature{
			Name: "vision.rendered", Effect: decl.Reads, Returns: decl.Bool, MustUse: true,
			Doc: "Returns whether anything is drawn in a target, or False if it is blank (all one colour). It needs no model.",
			Params: []decl.Param{
				kit.Optional("target", engine.TargetType, starlark.None, "The element to check. The default is the current window."),
				engine.TimeoutParam,
			},
			Example: "eventually(vision.rendered)",
		}, func(c *engine.Call) (starlark.Value, error) {
			rendered, err := pixels.IsRendered(c, optionalTarget(c))
			c.Row.Result = starlark.Bool(rendered).String()
			return starlark.Bool(rendered), err
		}),
		kit.Define(decl.Signature{
			Name: "vision.audit", Effect: decl.Reads, Returns: auditType,
			Doc: "Measures how accurately the vision model locates the current app's controls. " +
				"It compares the model's answers with the positions that the app reports, and clicks nothing.",
			Params: []decl.Param{
				kit.Optional("describe", describeType, starlark.String("role"),
					"How to describe each control to the model: by its role and name, by its name, or by its description. "+
						"A function gets the control as read returns it, and returns the description."),
				kit.Keyword("limit", decl.IntBetween(1, 1000), starlark.MakeInt(25), "The maximum number of controls to ask about."),
			},
			Example: "print(vision.audit().systematic)",
		}, visionAudit),
		kit.Define(decl.Signature{
			Name: "observe", Effect: decl.Checks, Returns: decl.Bool, Params: []decl.Param{sentenceParam},
			Doc: "Makes a soft assertion that the vision model judges from the screen. It asks the model once. " +
				"If the answer is no, the scenario continues and is marked as failed.",
			Example: `observe("no text is cut off")`,
		}, func(c *engine.Call) (starlark.Value, error) {
			reason, err := pixels.JudgeOnce(c, c.Text("sentence"))
			passed, err := c.Check(c.Text("sentence"), reason, err)
			return starlark.Bool(passed), err
		}),
	)
}

// findResult is the value that vision.find returns. It can be used as a target.
type findResult struct {
	kit.Opaque
	answer report.Grounding
}

func (s *findResult) Type() string         { return findResultType.Name }
func (s *findResult) String() string       { return s.Locator().String() }
func (s *findResult) Truth() starlark.Bool { return starlark.Bool(s.answer.Found) }
func (s *findResult) AttrNames() []string  { return append([]string(nil), findResultType.Fields...) }

func (s *findResult) Locator() ui.Locator {
	return ui.Locator{}.Then(ui.Link{Kind: ui.BySight, Source: s.answer.Description, Index: s.answer.ID})
}

func (s *findResult) Attr(name string) (starlark.Value, error) {
	coordinate := func(n *int) starlark.Value {
		if n == nil {
			return starlark.None
		}
		return starlark.MakeInt(*n)
	}
	return starlark.StringDict{
		"found": s.Truth(), "x": coordinate(s.answer.X), "y": coordinate(s.answer.Y), "note": starlark.String(s.answer.Note),
	}[name], nil
}

func visionFind(c *engine.Call) (starlark.Value, error) {
	answer, err := pixels.Find(c, c.Text("description"))
	if c.Row.Result = "not found: " + answer.Note; answer.Found {
		c.Row.Result = fmt.Sprintf("found at %d,%d", *answer.X, *answer.Y)
	}
	return &findResult{answer: answer}, err
}

func visionJudge(c *engine.Call) (starlark.Value, error) {
	reason, err := pixels.JudgeOnce(c, c.Text("sentence"))
	if _, unjudged := errors.AsType[*engine.Unjudged](err); unjudged {
		return nil, c.Assert(c.Text("sentence"), "", err)
	}
	if fault.Is(err, fault.Failed) && fault.Of(err).Code == pixels.CodeDenied {
		c.Row.Result = err.Error()
		return starlark.False, nil
	}
	c.Row.Result = reason
	return starlark.True, err
}

func optionalTarget(c *engine.Call) *ui.Locator {
	if !c.Has("target") {
		return nil
	}
	return new(c.Target("target"))
}

func visionReadText(c *engine.Call) (starlark.Value, error) {
	text, err := pixels.ReadText(c, optionalTarget(c))
	c.Row.Result = fmt.Sprintf("read %q", text)
	return starlark.String(text), err
}

func visionAudit(c *engine.Call) (starlark.Value, error) {
	options := pixels.AuditOptions{Style: c.Text("describe"), Limit: c.Int("limit")}
	options.Describe = func(control ui.Element) (string, error) {
		switch {
		case options.Style == "description":
			return control.Description, nil
		case options.Style == "name" || control.Name == "":
			return control.Name, nil
		}
		return "the " + control.String(), nil
	}
	if fn := c.Function("describe"); fn != nil {
		options.Style = "function"
		options.Describe = func(control ui.Element) (string, error) {
			description, err := c.Flow().CallFunction(fn, elements.ElementValue(control))
			if err != nil {
				return "", err
			}
			return decl.TextOf(description), nil
		}
	}
	audit, err := pixels.Audit(c, options)
	c.Row.Result = fmt.Sprintf("%d of %d controls hit, %d found, a median of %g pixels from the centre",
		audit.InBBox, audit.Attempted, audit.Found, audit.MedianPx)
	if audit.Systematic != "" {
		c.Row.Result += "; " + audit.Systematic
	}
	return auditType.New(starlark.MakeInt(audit.Attempted), starlark.MakeInt(audit.Found), starlark.MakeInt(audit.InBBox),
		starlark.Float(audit.MedianPx), starlark.String(audit.Systematic)), err
}
