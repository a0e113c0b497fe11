package native

import (
	"context"
	"slices"
	"time"

	"kasmstar/backends/native/atspi"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// Supports implements ui.Elements.
func (a *App) Supports(kind ui.LinkKind) bool { return !kind.NeedsDOM() }

// Find evaluates a locator, and describes the first limit matches.
func (a *App) Find(ctx context.Context, target ui.Locator, limit int) (ui.Found, error) {
	found, err := a.find(ctx, target, limit, atspi.Scope{Hidden: wantsHidden(target), NoCells: !mayBeInTable(target), Recent: !goesByOrder(target)})
	return found, a.explain(ctx, err)
}

func (a *App) find(ctx context.Context, target ui.Locator, limit int, scope atspi.Scope) (ui.Found, error) {
	l, err := a.look(ctx, scope)
	if err != nil {
		return ui.Found{}, err
	}
	if !l.readable && needsElements(target) {
		return ui.Found{}, a.unreadable(l)
	}
	result, err := l.Find(ctx, target)
	if err != nil {
		return ui.Found{}, err
	}
	sound, err := l.vouch(ctx, result.Nodes)
	if err != nil {
		return ui.Found{}, err
	}
	if !sound {
		scope.Thorough = true
		return a.find(ctx, target, limit, scope)
	}
	elements, err := l.Describe(ctx, result.Nodes[:min(max(0, limit), len(result.Nodes))])
	a.last, l.ended = l, time.Now()
	return ui.Found{Count: len(result.Nodes), Elements: elements, NoScope: result.NoScope}, err
}

// vouch reports whether a look's matches stand without a thorough read. What an
// app was trusted for can speed a look up, and never decides it.
func (l *look) vouch(ctx context.Context, matches []*tree.Node) (bool, error) {
	if len(matches) == 0 || !l.trusting {
		return !l.trusting, nil
	}
	for snapshot, nodes := range l.bySource(matches) {
		if snapshot == nil {
			continue
		}
		if same, err := snapshot.VerifyMatches(ctx, nodes); err != nil || !same {
			return false, err
		}
	}
	return true, nil
}

// goesByOrder reports whether a locator counts its way to a match. No toolkit
// announces that it has put children in another order.
func goesByOrder(target ui.Locator) bool {
	return slices.ContainsFunc(target.Links, func(link ui.Link) bool {
		return link.Kind == ui.Nth || link.Other != nil && goesByOrder(*link.Other)
	})
}

func wantsHidden(target ui.Locator) bool {
	for _, link := range target.Links {
		if link.Other != nil && wantsHidden(*link.Other) {
			return true
		}
	}
	return target.IncludeHidden
}

// mayBeInTable is false for a locator that asks only for windows and for controls
// that are never cells, and can be spared reading those.
func mayBeInTable(target ui.Locator) bool {
	return slices.ContainsFunc(target.Links, func(link ui.Link) bool {
		switch link.Kind {
		case ui.ByWindow, ui.Nth, ui.Choice:
			return false
		case ui.ByRole:
			return !slices.Contains([]string{"button", "push button", "dialog", "window", "menuitem", "tab", "slider", "status"}, link.Role)
		}
		return true
	})
}

// needsElements reports whether a locator asks about more than windows.
func needsElements(target ui.Locator) bool {
	for _, link := range target.Links {
		ofWindows := link.Kind == ui.ByRole && (link.Role == "window" || link.Role == "dialog")
		if link.Kind != ui.ByWindow && link.Kind != ui.Nth && !ofWindows {
			return true
		}
	}
	return false
}

// Tree lists the elements in reading order, hidden ones too.
func (a *App) Tree(ctx context.Context) ([]ui.Node, error) {
	l, err := a.look(ctx, atspi.Scope{Hidden: true})
	if err != nil {
		return nil, a.explain(ctx, err)
	}
	nodes, err := l.List(ctx)
	return nodes, a.explain(ctx, err)
}

// ElementAt returns the innermost element at a point, or nil.
func (a *App) ElementAt(ctx context.Context, at ui.Point) (*ui.Element, error) {
	element, err := a.elementAt(ctx, at)
	return element, a.explain(ctx, err)
}

func (a *App) elementAt(ctx context.Context, at ui.Point) (*ui.Element, error) {
	l, err := a.look(ctx, atspi.Scope{})
	if err != nil {
		return nil, err
	}
	window, err := a.display.WindowAt(ctx, at)
	if err != nil || window == nil || !l.owns(window.ID) {
		return nil, err
	}
	scope := l.hosted(window.ID)
	if scope == nil {
		scope = l.Root // a menu belongs to the window that it came from
	}
	n, err := l.At(ctx, scope, at)
	if err != nil || n == nil {
		return nil, err
	}
	elements, err := l.Describe(ctx, []*tree.Node{n})
	return &elements[0], err
}
