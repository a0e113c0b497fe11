package engine

import (
	"context"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

// noElements implements ui.Elements for an app that has none, such as a bare screen.
// Its tree is empty, and a search is an error, never an empty result.
type noElements struct{}

func (noElements) noAppError() error {
	return fault.New(fault.Scenario, "elements are found in an app: call launch, attach or browse first")
}

func (noElements) Supports(ui.LinkKind) bool                                { return false }
func (noElements) Tree(context.Context) ([]ui.Node, error)                  { return nil, nil }
func (noElements) ElementAt(context.Context, ui.Point) (*ui.Element, error) { return nil, nil }

func (n noElements) Select(context.Context, ui.Spot, ui.Pattern) (ui.ReadBack, error) {
	return nil, n.noAppError()
}

func (n noElements) Choose(context.Context, ui.Element, ui.Spot, ui.Pattern) (ui.ReadBack, error) {
	return nil, n.noAppError()
}

func (n noElements) Find(context.Context, ui.Locator, int) (ui.Found, error) {
	return ui.Found{}, n.noAppError()
}

func (n noElements) Table(context.Context, ui.Element, ui.Span) ([][]string, error) {
	return nil, n.noAppError()
}

func (n noElements) Reach(context.Context, ui.Element, ui.Requirements) (ui.Spot, error) {
	return ui.Spot{}, n.noAppError()
}
