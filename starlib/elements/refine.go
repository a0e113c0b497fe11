package elements

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/starlib/kit"
)

func refinementSignature(name, doc, example string, params ...decl.Param) decl.Signature {
	return decl.Signature{
		Name: "locator." + name, Method: true, Doc: doc, Example: example, Params: params, Returns: locatorType, MustUse: true,
	}
}

func fixedLink(link ui.Link) linkFunc {
	return func(*engine.Call) (ui.Link, error) { return link, nil }
}

// defineRelation declares a locator method that selects a match by its position relative to another target.
func defineRelation(kind ui.LinkKind, doc string) engine.Builtin {
	example := `click(by.role("textbox").` + string(kind) + `("Name"))`
	signature := refinementSignature(string(kind), doc, example, kit.TargetParam("The element to measure the distance from."))
	return defineLink(signature, func(c *engine.Call) (ui.Link, error) {
		return ui.Link{Kind: kind, Other: new(c.Target("target"))}, nil
	})
}

func refinementBuiltins() []engine.Builtin {
	return []engine.Builtin{
		defineLink(refinementSignature("nth",
			"Narrows the locator to the match at an index, in reading order.", `click(by.role("button", "Edit").nth(2))`,
			kit.Required("index", decl.Int, "The index, from 0. A negative index counts from the end.")),
			func(c *engine.Call) (ui.Link, error) { return ui.Link{Kind: ui.Nth, Index: c.Int("index")}, nil }),
		defineLink(refinementSignature("first", "Narrows the locator to its first match.", `click(by.role("link").first())`),
			fixedLink(ui.Link{Kind: ui.Nth})),
		defineLink(refinementSignature("last", "Narrows the locator to its last match.", `click(by.role("link").last())`),
			fixedLink(ui.Link{Kind: ui.Nth, Index: -1})),
		defineLink(refinementSignature("parent",
			"Locates the parent element of each match.", `click(by.text("Pear").parent().role("button"))`),
			fixedLink(ui.Link{Kind: ui.Parent})),
		kit.Define(refinementSignature("filter", "Narrows the locator to the matches that satisfy every argument.",
			`click(by.role("row").filter(text = "Pear"))`,
			kit.Keyword("text", kit.NameType, starlark.None, "Text that the element must contain."),
			kit.Keyword("has", engine.TargetType, starlark.None, "A target that must be inside the element."),
			kit.Keyword("state", kit.StateType, starlark.None, "A state that the element must have."),
			kit.Keyword("not_text", kit.NameType, starlark.None, "Text that the element must not contain."),
			decl.Param{
				Name: "has_not", Type: engine.TargetType, Default: starlark.None, Passing: decl.Keyword,
				Suspect: suspectSelector, Doc: "A target that must not be inside the element.",
			}), filter),
		cellBuiltin(),
		defineRelation(ui.Near, "Narrows the locator to the match that is nearest to another element."),
		defineRelation(ui.RightOf, "Narrows the locator to the nearest match to the right of another element, in the same row."),
		defineRelation(ui.Below, "Narrows the locator to the nearest match below another element, in the same column."),
		kit.Define(refinementSignature("include_hidden", "Makes the locator match hidden elements too.",
			`expect(by.role("menuitem", "Quit").include_hidden())`),
			func(c *engine.Call) (starlark.Value, error) {
				withHidden := receiverLocator(c)
				withHidden.IncludeHidden = true
				return &locatorValue{env: c.Env(), locator: withHidden}, nil
			}),
		kit.Define(refinementSignature("at", "Makes actions use a position inside the element instead of its centre.",
			`click(by.role("slider").at(-5, 8))`,
			kit.Required("x", decl.Int, "Pixels from the left edge. A negative number counts from the right edge."),
			kit.Required("y", decl.Int, "Pixels from the top edge. A negative number counts from the bottom edge.")),
			func(c *engine.Call) (starlark.Value, error) {
				withOffset := receiverLocator(c)
				withOffset.Offset = &ui.Point{X: c.Int("x"), Y: c.Int("y")}
				return &locatorValue{env: c.Env(), locator: withOffset}, nil
			}),
	}
}

func filter(c *engine.Call) (starlark.Value, error) {
	with := ui.Link{Kind: ui.Filter, State: ui.State(c.Text("state")), Pattern: kit.OptionalPattern(c, "text")}
	if c.Has("has") {
		with.Other = new(c.Target("has"))
	}
	without := ui.Link{Kind: ui.Filter, Not: true, Pattern: kit.OptionalPattern(c, "not_text")}
	if c.Has("has_not") {
		without.Other = new(c.Target("has_not"))
	}
	isEmpty := func(l ui.Link) bool { return l.Pattern == nil && l.Other == nil && l.State == "" }
	links := slices.DeleteFunc([]ui.Link{with, without}, isEmpty)
	if len(links) == 0 {
		return nil, fault.New(fault.Scenario, "filter needs text=, has= or state=, or else not_text= or has_not=")
	}
	return &locatorValue{env: c.Env(), locator: receiverLocator(c).Then(links...)}, nil
}

// suspectSelector warns about a name that looks like a selector. Nothing has it, so every element would pass has_not.
func suspectSelector(value starlark.Value) *decl.Warning {
	// On a desktop, a name that starts with a dot is a hidden file's.
	if name, ok := value.(starlark.String); ok && !strings.HasPrefix(string(name), ".") {
		return decl.SelectorWarning(string(name))
	}
	return nil
}
