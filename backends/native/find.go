package native

import (
	"cmp"
	"context"
	"slices"
	"time"

	"kasmstar/backends/native/atspi"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// maxSampledMatches is the most matches that a caller asks for only to list some in a message, where their order is no result.
const maxSampledMatches = 20

// Supports implements ui.Elements.
func (a *App) Supports(kind ui.LinkKind) bool { return !kind.NeedsDOM() }

// Find evaluates a locator, and describes the first limit matches.
func (a *App) Find(ctx context.Context, target ui.Locator, limit int) (ui.Found, error) {
	scope := atspi.Scope{Hidden: wantsHidden(target), NoCells: !mayBeInTable(target), Recent: !dependsOnOrder(target)}
	scope.Recent = scope.Recent && !target.Uses(isCell) && !target.Negates()
	if dependsOnOrder(target) || limit > maxSampledMatches {
		if err := a.awaitLayout(ctx); err != nil {
			return ui.Found{}, a.translateBusError(ctx, err)
		}
	}
	found, err := a.find(ctx, target, limit, scope)
	return found, a.translateBusError(ctx, err)
}

func (a *App) find(ctx context.Context, target ui.Locator, limit int, scope atspi.Scope) (ui.Found, error) {
	l, err := a.takeLook(ctx, scope)
	if err != nil {
		return ui.Found{}, err
	}
	if !l.readable && needsElements(target) {
		return ui.Found{}, a.noElementsError(l)
	}
	var shortfall string
	if target.Uses(isCell) {
		if l, target, shortfall, err = l.resolveCells(ctx, target); err != nil {
			return ui.Found{}, err
		}
	}
	result, err := l.Find(ctx, target)
	if err != nil {
		return ui.Found{}, err
	}
	verified, err := l.verifyMatches(ctx, result.Nodes)
	if err != nil {
		return ui.Found{}, err
	}
	if !verified {
		scope.Thorough = true
		return a.find(ctx, target, limit, scope)
	}
	var searched map[*tree.Node]int
	if len(result.Nodes) == 0 {
		if result, searched, err = l.findInAllRows(ctx, target, result); err != nil {
			return ui.Found{}, err
		}
	}
	var unproven string
	if len(result.Nodes) > 0 && len(result.Unproven) > 0 {
		if result, unproven, err = l.proveNegation(ctx, target, result); err != nil {
			return ui.Found{}, err
		}
	}
	if limit > 0 {
		if result.Nodes, err = l.InReadingOrder(ctx, result.Nodes); err != nil {
			return ui.Found{}, err
		}
	}
	a.noteMatchedDialogs(result.Nodes)
	found := ui.Found{Count: len(result.Nodes), NoScope: result.NoScope, Unproven: unproven}
	if found.Partial, err = l.describeUnread(ctx, target, result.Unread, searched); err != nil {
		return ui.Found{}, err
	}
	found.Partial = cmp.Or(found.Partial, shortfall)
	found.Elements, err = l.Describe(ctx, result.Nodes[:min(max(0, limit), len(result.Nodes))])
	a.lastLook, l.ended = l, time.Now()
	return found, err
}

// verifyMatches reports whether a look's matches hold without a thorough read. A snapshot
// that may be incomplete can speed a look up, but never decides its result.
func (l *look) verifyMatches(ctx context.Context, matches []*tree.Node) (bool, error) {
	if len(matches) == 0 || !l.mayBeIncomplete {
		return !l.mayBeIncomplete, nil
	}
	for snapshot, nodes := range l.groupBySnapshot(matches) {
		if snapshot == nil {
			continue
		}
		if same, err := snapshot.VerifyMatches(ctx, nodes); err != nil || !same {
			return false, err
		}
	}
	return true, nil
}

// dependsOnOrder reports whether a locator picks a match by index. No toolkit sends
// an event when it reorders children.
func dependsOnOrder(target ui.Locator) bool {
	return slices.ContainsFunc(target.Links, func(link ui.Link) bool {
		return link.Kind == ui.Nth || link.Other != nil && dependsOnOrder(*link.Other)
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

// mayBeInTable reports whether a locator needs table cells to be read. It is false for
// one that asks only for windows and for controls that are never cells.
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

// Tree lists the elements in tree order, hidden ones too.
func (a *App) Tree(ctx context.Context) ([]ui.Node, error) {
	l, err := a.takeLook(ctx, atspi.Scope{Hidden: true})
	if err != nil {
		return nil, a.translateBusError(ctx, err)
	}
	nodes, err := l.List(ctx)
	return nodes, a.translateBusError(ctx, err)
}

// ElementAt returns the innermost element at a point, or nil.
func (a *App) ElementAt(ctx context.Context, at ui.Point) (*ui.Element, error) {
	element, err := a.elementAt(ctx, at)
	return element, a.translateBusError(ctx, err)
}

func (a *App) elementAt(ctx context.Context, at ui.Point) (*ui.Element, error) {
	l, err := a.takeLook(ctx, atspi.Scope{})
	if err != nil {
		return nil, err
	}
	window, err := a.display.WindowAt(ctx, at)
	if err != nil || window == nil || !l.ownsWindow(window.ID) {
		return nil, err
	}
	scope := l.nodeOfWindow(window.ID)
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
