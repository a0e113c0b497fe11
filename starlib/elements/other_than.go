package elements

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/starlib/kit"
)

// otherThanValue is the value that other_than returns.
type otherThanValue struct {
	kit.Opaque
	unwanted starlark.Value
}

var otherThanType = decl.Type{Name: "other_than", Accepts: []string{"other_than"}}

func (o *otherThanValue) Type() string   { return otherThanType.Name }
func (o *otherThanValue) String() string { return "other_than(" + o.unwanted.String() + ")" }

func (o *otherThanValue) Inner() starlark.Value { return o.unwanted }

func (o *otherThanValue) Around(inner starlark.Value) starlark.Value {
	return &otherThanValue{unwanted: inner}
}

func (o *otherThanValue) Unused() error {
	return fault.New(fault.Scenario, "%s only describes a value: write expect(target, text = %[1]s)", o)
}

func otherThanBuiltins() []engine.Builtin {
	unwantedType := decl.Type{
		Name: "string, regexp, number or list", Item: &engine.PatternType,
		Accepts: slices.Concat(engine.PatternType.Accepts, decl.Number.Accepts, []string{"list", "tuple"}),
	}
	return kit.Group("Assert", kit.Define(decl.Signature{
		Name: "other_than", Returns: otherThanType, MustUse: true,
		Doc: "Negates text=, contains=, matches=, value=, count=, url=, title= or a value in attrs=. " +
			"The assertion passes only if the element or page is present and could be read.",
		Params:  []decl.Param{kit.Required("value", unwantedType, "The value that must not match, in any form that the keyword accepts.")},
		Example: `expect(by.role("status"), text = other_than("Loading"))`,
	}, func(c *engine.Call) (starlark.Value, error) {
		unwanted := c.Value("value")
		if list, ok := unwanted.(*starlark.List); ok {
			unwanted = starlark.NewList(decl.Items(list)) // the scenario may go on to change its list
		}
		return &otherThanValue{unwanted: unwanted}, nil
	}))
}

// negatable returns a type that also accepts other_than of one of its values.
func negatable(base decl.Type) decl.Type {
	either := base
	either.Accepts, either.Wrapper = slices.Concat(base.Accepts, otherThanType.Accepts), otherThanType.Name
	either.Validate = func(value starlark.Value) error {
		inner, negated := unwrap(value)
		err := base.Check(inner)
		if err != nil && negated {
			return fmt.Errorf("in other_than: %w", err)
		}
		return err
	}
	return either
}

// unwrap returns the value inside an other_than and true, or else the value itself and false.
func unwrap(value starlark.Value) (inner starlark.Value, negated bool) {
	if other, ok := value.(*otherThanValue); ok {
		return other.unwanted, true
	}
	return value, false
}

// isNegated reports whether a value is an other_than, or is a list or dict that holds one.
func isNegated(value starlark.Value) bool {
	items := decl.Items(value)
	if dict, ok := value.(*starlark.Dict); ok {
		for _, item := range dict.Entries() {
			items = append(items, item)
		}
	}
	return slices.ContainsFunc(items, func(item starlark.Value) bool { return item.Type() == otherThanType.Name })
}

// whyTextIsUnread says why an element's text is no evidence of what it does not show, or returns "".
func whyTextIsUnread(e ui.Element) string {
	switch {
	case e.Masked && e.Value != "":
		return "masked characters, which cannot be read"
	case e.TextUnread:
		return "content that cannot all be read as text"
	case e.Ref == "" && e.Text == "" && !e.Rect.Empty():
		return "no text, because it is only an area of the screen"
	}
	return ""
}

// warningIfPartlyDrawn returns a look that also warns if the text that a target must not contain may be in rows that a page has
// not drawn. A search with not_text gives that warning.
func warningIfPartlyDrawn(look func(*engine.Call) (string, error), target ui.Locator, part ui.Pattern) func(*engine.Call) (string, error) {
	return func(c *engine.Call) (string, error) {
		seen, err := look(c)
		if err == nil && !target.Uses(ui.LinkKind.IsPixelLink) && c.Apps().Current().Page != nil {
			_, err = c.Find(target.Then(ui.Link{Kind: ui.Filter, Not: true, Pattern: &part}), 0)
		}
		return seen, err
	}
}

// onceLoaded returns a condition that also needs the current page, if there is one, to have arrived. Until then, everything
// in it is other than what it will be.
func onceLoaded(condition engine.Condition) engine.Condition {
	look := condition.Look
	condition.Look = func(c *engine.Call) (string, error) {
		app := c.Apps().Current()
		if app == nil || app.Page == nil || !app.Alive() {
			return look(c)
		}
		content, err := engine.Ask(c, app, app.Page.Content)
		switch {
		case err != nil:
			return "", err
		case content.Unreachable:
			return "", engine.Unmet("%s could not be loaded", app.Page.URL())
		case content.Loading:
			return "", engine.Unmet("the page is still loading")
		}
		seen, err := look(c)
		if err == nil && (app.Page.Document() != content.Document || c.FoundWhileLoading()) {
			return "", engine.Unmet("the page is still loading")
		}
		return seen, err
	}
	return condition
}
