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

// A pixel position is valid for only one screen, and a description needs a model. To replace them with
// locators, this file finds the element under the pointer before the action changes it.

// BeforeCall records a locator for the element at each pixel target of a call.
func (b *Builder) BeforeCall(builtin decl.Signature, call engine.Invocation) {
	b.pointLocators, b.modelLocator = map[string]ui.Locator{}, nil
	if b.current == nil {
		return
	}
	call, _ = withPointTarget(builtin, call)
	for _, value := range call.Args {
		if target, ok := value.(engine.Targeter); ok {
			links := target.Locator().Links
			if len(links) == 1 && links[0].Kind == ui.ByPoint && links[0].Source == "" && target.Locator().Offset == nil {
				// WithCall fails only in a stopped run, which the call that follows reports.
				_ = b.session.WithCall("a read of the app", func(c *engine.Call) error {
					b.pointLocators[value.String()] = locatorAt(c, links[0].Point)
					return nil
				})
			}
		}
	}
}

// BeforeInput records a locator for the element that the model pointed at.
func (b *Builder) BeforeInput(c *engine.Call, spot ui.Spot) {
	params := c.Builtin.Params
	described := len(params) > 0 && (params[0].ForModel || needsModel(c.Value(params[0].Name)))
	if described && b.current != nil && b.modelLocator == nil {
		b.modelLocator = new(locatorAt(c, spot.Point))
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
	node, ok := locators.IntendedTarget(tree, top.Ref)
	if !ok || node.Rect.Empty() {
		return point
	}
	locator, _ := locators.For(tree, node.Ref)
	if !ignoresClickPosition(node.Role) {
		locator.Offset = &ui.Point{X: max(0, at.X-node.Rect.X), Y: max(0, at.Y-node.Rect.Y)}
	}
	return locator
}

// ignoresClickPosition reports whether a click has the same effect anywhere on an element with this role.
func ignoresClickPosition(role string) bool {
	return ui.IsControl(role) && !slices.Contains([]string{"slider", "spinbutton", "listbox"}, role) || role == "cell" || role == "label"
}

// withPointTarget replaces a call's x and y with one target, for the builtin that ReplayAs names.
func withPointTarget(builtin decl.Signature, call engine.Invocation) (_ engine.Invocation, replaced bool) {
	var at ui.Point
	if builtin.ReplayAs == "" || len(call.Args) != 2 ||
		starlark.AsInt(call.Args[0], &at.X) != nil || starlark.AsInt(call.Args[1], &at.Y) != nil {
		return call, false
	}
	call.Args = starlark.Tuple{locatorLiteral{ui.Locator{}.Then(ui.Link{Kind: ui.ByPoint, Point: at})}}
	return call, true
}

// withLocators returns the builtin's name and the call to write for an action, with the recorded locators as its targets.
func (b *Builder) withLocators(builtin decl.Signature, call engine.Invocation) (string, engine.Invocation) {
	name := builtin.Name
	withTarget, ok := withPointTarget(builtin, call)
	if ok && b.pointLocators[withTarget.Args[0].String()].Subject().Kind != ui.ByPoint && len(b.pointLocators) > 0 {
		name, call = builtin.ReplayAs, withTarget
	}
	call.Args = slices.Clone(call.Args)
	for i, value := range call.Args {
		if _, isTarget := value.(engine.Targeter); isTarget && b.pointLocators[value.String()].Links != nil {
			call.Args[i] = locatorLiteral{b.pointLocators[value.String()]}
		}
	}
	if b.modelLocator != nil && len(call.Args) > 0 {
		call.Args[0], name = locatorLiteral{*b.modelLocator}, cmp.Or(builtin.ReplayAs, name)
	}
	return name, call
}

// locatorLiteral wraps a locator as a Starlark value. It is only formatted, never evaluated.
type locatorLiteral struct{ locator ui.Locator }

func (l locatorLiteral) Locator() ui.Locator   { return l.locator }
func (l locatorLiteral) String() string        { return l.locator.String() }
func (l locatorLiteral) Type() string          { return "locator" }
func (l locatorLiteral) Freeze()               {}
func (l locatorLiteral) Truth() starlark.Bool  { return true }
func (l locatorLiteral) Hash() (uint32, error) { return starlark.String(l.String()).Hash() }
