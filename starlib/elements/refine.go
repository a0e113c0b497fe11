package elements

import (
	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/starlib/kit"
)

func refinement(name, doc, example string, params ...decl.Param) decl.Signature {
	return decl.Signature{Name: "locator." + name, Method: true, Doc: doc, Example: example, Params: params, Returns: locatorType, MustUse: true}
}

func fixed(link ui.Link) linkMaker { return func(*engine.Call) (ui.Link, error) { return link, nil } }

func relation(kind ui.LinkKind, doc string) engine.Builtin {
	example := `click(by.role("textbox").` + string(kind) + `("Name"))`
	return linking(refinement(string(kind), doc, example, kit.TargetParam("What to measure from.")), func(c *engine.Call) (ui.Link, error) {
		return ui.Link{Kind: kind, Other: new(c.Target("target"))}, nil
	})
}

func refinements() []engine.Builtin {
	return []engine.Builtin{
		linking(refinement("nth", "Keeps one match, in reading order.", `click(by.role("button", "Edit").nth(2))`,
			kit.Required("index", decl.Int, "Which one, from 0. A negative one counts from the end.")),
			func(c *engine.Call) (ui.Link, error) { return ui.Link{Kind: ui.Nth, Index: c.Int("index")}, nil }),
		linking(refinement("first", "Keeps the first match.", `click(by.role("link").first())`), fixed(ui.Link{Kind: ui.Nth})),
		linking(refinement("last", "Keeps the last match.", `click(by.role("link").last())`), fixed(ui.Link{Kind: ui.Nth, Index: -1})),
		linking(refinement("parent", "Goes to each match's parent.", `click(by.text("Pear").parent().role("button"))`), fixed(ui.Link{Kind: ui.Parent})),
		linking(refinement("filter", "Keeps the matches that agree with every argument.", `click(by.role("row").filter(text = "Pear"))`,
			kit.Keyword("text", kit.NameType, starlark.None, "Text that it contains."),
			kit.Keyword("has", engine.TargetType, starlark.None, "Something inside it."),
			kit.Keyword("state", kit.StateType, starlark.None, "A state that it is in.")), filterLink),
		relation(ui.Near, "Keeps the match nearest to another target."),
		relation(ui.RightOf, "Keeps the nearest match to the right of another target, in its row."),
		relation(ui.Below, "Keeps the nearest match below another target, in its column."),
		kit.Define(refinement("include_hidden", "Searches hidden elements too.", `expect(by.role("menuitem", "Quit").include_hidden())`),
			func(c *engine.Call) (starlark.Value, error) {
				wider := base(c)
				wider.IncludeHidden = true
				return &locator{env: c.Env(), locator: wider}, nil
			}),
		kit.Define(refinement("at", "Aims at an offset in the match instead of at its centre.", `click(by.role("slider").at(-5, 8))`,
			kit.Required("x", decl.Int, "Pixels from the left edge, or from the right if negative."),
			kit.Required("y", decl.Int, "Pixels from the top edge, or from the bottom if negative.")),
			func(c *engine.Call) (starlark.Value, error) {
				aimed := base(c)
				aimed.Offset = &ui.Point{X: c.Int("x"), Y: c.Int("y")}
				return &locator{env: c.Env(), locator: aimed}, nil
			}),
	}
}

func filterLink(c *engine.Call) (ui.Link, error) {
	link := ui.Link{Kind: ui.Filter, State: ui.State(c.Text("state"))}
	if c.Has("text") {
		link.Pattern = new(c.Pattern("text"))
	}
	if c.Has("has") {
		link.Other = new(c.Target("has"))
	}
	if link.Pattern == nil && link.Other == nil && link.State == "" {
		return link, fault.New(fault.Scenario, "filter needs text=, has= or state=")
	}
	return link, nil
}
