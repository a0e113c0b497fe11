package replay

import (
	"cmp"
	"context"
	"slices"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/engine/locators"
)

// A position or a description holds for one screen and one model. This file
// finds the element that was under the pointer, before the action changes it.

// BeforeCall notes what lies at each position that a call is about to aim at.
func (r *Builder) BeforeCall(builtin decl.Signature, call engine.Invocation) {
	r.found, r.seen = map[string]ui.Locator{}, nil
	if r.open == nil {
		return
	}
	call, _ = withPointTarget(builtin, call)
	for _, value := range call.Args {
		if target, ok := value.(engine.Targeter); ok {
			if links := target.Locator().Links; len(links) == 1 && links[0].Kind == ui.ByPoint && links[0].Source == "" && target.Locator().Offset == nil {
				// It fails only in a stopped run, and the call that follows reports that.
				_ = r.session.WithCall("a look", func(c *engine.Call) error {
					r.found[value.String()] = locatorAt(c, links[0].Point)
					return nil
				})
			}
		}
	}
}

// BeforeInput notes what lies where the model has pointed.
func (r *Builder) BeforeInput(c *engine.Call, spot ui.Spot) {
	params := c.Builtin.Params
	described := len(params) > 0 && (params[0].ForModel || needsModel(c.Value(params[0].Name)))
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

// withPointTarget replaces a call's x and y with one target, for the builtin that ReplayAs names.
func withPointTarget(builtin decl.Signature, call engine.Invocation) (_ engine.Invocation, replaced bool) {
	var at ui.Point
	if builtin.ReplayAs == "" || len(call.Args) != 2 || starlark.AsInt(call.Args[0], &at.X) != nil || starlark.AsInt(call.Args[1], &at.Y) != nil {
		return call, false
	}
	call.Args = starlark.Tuple{locatorLiteral{ui.Locator{}.Then(ui.Link{Kind: ui.ByPoint, Point: at})}}
	return call, true
}

// withLocators returns an action with what was under the pointer as its target.
func (r *Builder) withLocators(builtin decl.Signature, call engine.Invocation) (string, engine.Invocation) {
	name := builtin.Name
	if aimed, ok := withPointTarget(builtin, call); ok && r.found[aimed.Args[0].String()].Subject().Kind != ui.ByPoint && len(r.found) > 0 {
		name, call = builtin.ReplayAs, aimed
	}
	call.Args = slices.Clone(call.Args)
	for i, value := range call.Args {
		if _, isTarget := value.(engine.Targeter); isTarget && r.found[value.String()].Links != nil {
			call.Args[i] = locatorLiteral{r.found[value.String()]}
		}
	}
	if r.seen != nil && len(call.Args) > 0 {
		call.Args[0], name = locatorLiteral{*r.seen}, cmp.Or(builtin.ReplayAs, name)
	}
	return name, call
}

// locatorLiteral is a locator that is only there to be written out.
type locatorLiteral struct{ locator ui.Locator }

func (f locatorLiteral) Locator() ui.Locator   { return f.locator }
func (f locatorLiteral) String() string        { return f.locator.String() }
func (f locatorLiteral) Type() string          { return "locator" }
func (f locatorLiteral) Freeze()               {}
func (f locatorLiteral) Truth() starlark.Bool  { return true }
func (f locatorLiteral) Hash() (uint32, error) { return starlark.String(f.String()).Hash() }
