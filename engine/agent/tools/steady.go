package tools

import (
	"context"
	"slices"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/locators"
)

// A position or a description holds for one screen and one model. This file
// finds the element that was under the pointer, before the action changes it.

// foresee notes what lies at each position that a call is about to aim at.
func (r *replay) foresee(name string, call engine.Invocation) {
	r.found, r.seen = map[string]ui.Locator{}, nil
	if r.open == nil {
		return
	}
	_, call = withTarget(name, call)
	for _, value := range call.Args {
		if target, ok := value.(engine.Targeter); ok {
			if links := target.Locator().Links; len(links) == 1 && links[0].Kind == ui.ByPoint && links[0].Source == "" && target.Locator().Offset == nil {
				aside(r.session, func(c *engine.Call) { r.found[value.String()] = locatorAt(c, links[0].Point) })
			}
		}
	}
}

// aimed notes what lies where the model has pointed.
func (r *replay) aimed(c *engine.Call, spot ui.Spot) {
	params := c.Builtin.Params
	described := c.Builtin.Name == "vision.click" || len(params) > 0 && needsModel(c.Value(params[0].Name))
	if described && r.open != nil && r.seen == nil {
		r.seen = new(locatorAt(c, spot.Point))
	}
}

// locatorAt returns a locator for the smallest element at a point, or for the point itself.
func locatorAt(c *engine.Call, at ui.Point) ui.Locator {
	point := ui.Locator{}.Then(ui.Link{Kind: ui.ByPoint, Point: at})
	app := c.Apps().Current()
	if app == nil || !app.Alive() {
		return point
	}
	top, err := engine.Ask(c, app, func(ctx context.Context) (*ui.Element, error) { return app.Elements.ElementAt(ctx, at) })
	if err != nil || top == nil {
		return point
	}
	tree, _ := engine.Ask(c, app, app.Elements.Tree)
	node, ok := locators.Meant(tree, top.Ref)
	if !ok || node.Rect.Empty() {
		return point
	}
	locator, _ := locators.For(tree, node.Ref)
	if !wholeIsOneSpot(node.Role) {
		locator.Offset = &ui.Point{X: max(0, at.X-node.Rect.X), Y: max(0, at.Y-node.Rect.Y)}
	}
	return locator
}

// wholeIsOneSpot reports whether it makes no difference where an element is hit.
func wholeIsOneSpot(role string) bool {
	return ui.IsControl(role) && !slices.Contains([]string{"slider", "spinbutton", "listbox"}, role) || role == "cell" || role == "label"
}

// withTarget rewrites the actions that take coordinates as those that take a target.
func withTarget(name string, call engine.Invocation) (string, engine.Invocation) {
	plain, ok := map[string]string{"xtest.click": "click", "xtest.move": "hover"}[name]
	var at ui.Point
	if !ok || len(call.Args) != 2 || starlark.AsInt(call.Args[0], &at.X) != nil || starlark.AsInt(call.Args[1], &at.Y) != nil {
		return name, call
	}
	call.Args = starlark.Tuple{fixed{ui.Locator{}.Then(ui.Link{Kind: ui.ByPoint, Point: at})}}
	return plain, call
}

// steadied returns an action with what was under the pointer as its target.
func (r *replay) steadied(name string, call engine.Invocation) (string, engine.Invocation) {
	if plain, aimed := withTarget(name, call); plain != name && r.found[aimed.Args[0].String()].Subject().Kind != ui.ByPoint && len(r.found) > 0 {
		name, call = plain, aimed
	}
	call.Args = slices.Clone(call.Args)
	for i, value := range call.Args {
		if _, isTarget := value.(engine.Targeter); isTarget && r.found[value.String()].Links != nil {
			call.Args[i] = fixed{r.found[value.String()]}
		}
	}
	if r.seen != nil && len(call.Args) > 0 {
		if call.Args[0] = (fixed{*r.seen}); name == "vision.click" {
			name = "click"
		}
	}
	return name, call
}

// fixed is a locator that is only there to be written out.
type fixed struct{ locator ui.Locator }

func (f fixed) Locator() ui.Locator   { return f.locator }
func (f fixed) String() string        { return f.locator.String() }
func (f fixed) Type() string          { return "locator" }
func (f fixed) Freeze()               {}
func (f fixed) Truth() starlark.Bool  { return true }
func (f fixed) Hash() (uint32, error) { return starlark.String(f.String()).Hash() }
