package native

import (
	"context"
	"slices"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// maxSiblings limits the overlap check. A parent with more children is taken to be a list.
const maxSiblings = 40

// updateWindows replaces the look's windows with their current state.
func (l *look) updateWindows(windows []ui.DesktopWindow) {
	l.windows = windows
	for n, xWindow := range l.windowOf {
		if i := slices.IndexFunc(windows, func(w ui.DesktopWindow) bool { return w.ID == xWindow.ID }); i >= 0 {
			updated := windows[i]
			if updated.HidesPosition {
				l.completeWindow(&updated, n)
			}
			l.windowOf[n] = updated
		}
	}
}

// inPopup reports whether a node is drawn in a menu or the like, over its window.
func (l *look) inPopup(n *tree.Node) bool {
	if n.Has(tree.PopupsAreInside) {
		return false // no pop-up has a window
	}
	if n.Has(tree.PopoversHaveWindows) {
		return l.popover(n) != nil
	}
	return isPopupWindow(n.Top()) || n.Role == tree.PopupMenu || n.InButtonMenu() || n.Above((*tree.Node).IsMenu) != nil
}

// isMenuWindow reports whether a window is an open menu or drop-down list, which grabs input.
func isMenuWindow(w ui.DesktopWindow) bool {
	return w.Popup && slices.Contains([]string{"menu", "popup_menu", "dropdown_menu", "combo"}, w.Type)
}

// checkNotBlocked returns an obstacle if a modal window, menu or popover would take the node's input.
func (l *look) checkNotBlocked(n *tree.Node) error {
	if l.inPopup(n) {
		return nil
	}
	top := n.Top()
	for _, other := range l.Root.Children {
		xWindow := l.windowOf[other]
		if other != top && !other.Hidden && !isPopupWindow(other) && (xWindow.Modal || other.States.Has(tree.Modal)) &&
			l.snapshots[other] == l.snapshots[top] && !l.isAboveModal(top, other) {
			return ui.Obstructed("behind the modal %s", l.Summary(other))
		}
	}
	hasMenu := slices.ContainsFunc(l.windows, isMenuWindow) || slices.ContainsFunc(l.Root.Children, l.isAttachedPopup)
	if (hasMenu || l.hasMenuInside(top)) && n.Parent.Role != tree.MenuBar {
		return ui.Obstructed("behind an open menu")
	}
	for _, other := range l.Below(top) {
		if other.Has(tree.PopoversAreModalPanels) && other.Role == tree.Panel && other.States.Has(tree.Modal) &&
			!other.Hidden && !other.Contains(n) {
			return ui.Obstructed("behind an open popover")
		}
	}
	return nil
}

// isAboveModal reports whether a window takes input despite a modal one. It does if it
// was opened from the modal window, or is modal itself and stacked above it.
func (l *look) isAboveModal(window, modal *tree.Node) bool {
	stackIndex := func(n *tree.Node) int {
		return slices.IndexFunc(l.windows, func(w ui.DesktopWindow) bool { return w.ID == l.windowOf[n].ID })
	}
	xWindow := l.windowOf[window]
	if xWindow.ID == 0 || l.windowOf[modal].ID == 0 {
		return false
	}
	return xWindow.TransientFor == l.windowOf[modal].ID ||
		(xWindow.Modal || window.States.Has(tree.Modal)) && l.windowOf[modal].TransientFor != xWindow.ID &&
			stackIndex(window) < stackIndex(modal)
}

// ensureUncovered raises a node's window if necessary. It returns an obstacle if something covers the point.
func (l *look) ensureUncovered(ctx context.Context, n *tree.Node, at ui.Point) error {
	a, own := l.app, n.Top().Window.ID
	cover, err := a.display.WindowAt(ctx, at)
	if err == nil && cover != nil && cover.ID != own && !l.inPopup(n) {
		if cover.Type == "tooltip" || cover.Type == "popover" {
			err = a.display.Move(ctx, at) // moving the pointer dismisses it
		} else {
			err = a.display.Raise(ctx, own)
		}
		a.markInputSent()
	}
	switch {
	case err != nil:
		return err
	case cover == nil, l.inPopup(n) && !cover.Popup && !cover.Overlaid && (!n.Has(tree.PopupsMayBeInside) || cover.ID != own):
		return ui.Obstructed("its window is not on the screen yet")
	case l.inPopup(n) && cover.Type != "tooltip", cover.ID == own:
		return l.checkNotOverlapped(ctx, n, at)
	case cover.Title == "" || cover.Popup:
		return ui.Obstructed("covered by a %s window of %s", cover.Type, ui.Quote(cover.Class))
	}
	return ui.Obstructed("covered by the window %s", ui.Quote(cover.Title))
}

// checkNotOverlapped returns an obstacle if a later node in the same window is drawn over the point.
// It compares boxes, because no toolkit's hit test respects the paint order.
func (l *look) checkNotOverlapped(ctx context.Context, n *tree.Node, at ui.Point) error {
	if n.Has(tree.IsInScene) {
		return l.checkUncoveredInScene(ctx, n, at)
	}
	var later []*tree.Node
	for inner := n; !inner.IsWindow() && !inner.IsMenu() && !l.popovers[inner]; inner = inner.Parent {
		if inner.States.Has(tree.Modal) || inner.InButtonMenu() {
			break
		}
		if siblings := inner.Parent.Children; mayOverlap(inner.Parent) && len(siblings) <= maxSiblings {
			if at := slices.Index(siblings, inner); inner.Has(tree.FirstChildIsOnTop) {
				later = append(later, siblings[:at]...)
			} else {
				later = append(later, siblings[at+1:]...)
			}
		}
	}
	if err := l.checkNoneCovers(ctx, later, at); err != nil {
		return err
	}
	return l.awaitHiddenOverlays(ctx, n, later)
}

// checkNoneCovers returns an obstacle if one of some nodes, or something inside them, takes a click at the point.
func (l *look) checkNoneCovers(ctx context.Context, later []*tree.Node, at ui.Point) error {
	for len(later) > 0 {
		later = tree.Keep(later, func(o *tree.Node) bool {
			return !o.Hidden && !o.OutOfView && !o.IsMenu() && !o.Is(tree.ScrollBar, tree.ToolTip)
		})
		if err := l.Load(ctx, later, tree.Position); err != nil {
			return err
		}
		over, err := l.Visible(ctx, tree.Keep(later, func(o *tree.Node) bool { return o.Rect.Contains(at) }))
		if err != nil {
			return err
		}
		later = nil
		for _, other := range over {
			// An empty container may let clicks through.
			if other.IsControl() || other.Is(tree.Table, tree.List, tree.ScrollPane, tree.InternalFrame) ||
				other.Role == tree.Label && other.Name() != "" {
				return ui.Obstructed("covered by %s", l.Summary(other))
			}
			later = append(later, other.Children...)
		}
	}
	return nil
}

// awaitHiddenOverlays gives the app time for a layout, if one of the nodes that may lie over n has only just been hidden.
func (l *look) awaitHiddenOverlays(ctx context.Context, n *tree.Node, over []*tree.Node) error {
	mayLinger := func(o *tree.Node) bool { // one that was hidden after its state was read has no box
		return o.Has(tree.OverlaysHideLate) && o.Parent.Role == tree.Panel && (o.Hidden || o.Rect.W == 0)
	}
	snapshot := l.snapshotOf(n)
	if snapshot == nil || !slices.ContainsFunc(over, mayLinger) {
		return nil
	}
	if due := snapshot.LastHidden(ctx).Add(stableDelay); due.After(l.began) {
		return l.checkUnchangedAt(ctx, n, due)
	}
	return nil
}

// mayOverlap reports whether to check a node's children for overlaps. It is false for containers
// that lay children side by side, and inside a web page, which has its own paint order.
func mayOverlap(n *tree.Node) bool {
	inPage := n.Role == tree.DocumentWeb || n.Above(func(a *tree.Node) bool { return a.Role == tree.DocumentWeb }) != nil
	if inPage || n.Has(tree.OnlyPanelsOverlap) {
		return !inPage && (n.Role == tree.Panel || n.IsWindow())
	}
	return n.Is(tree.Filler, tree.Panel, tree.LayeredPane, tree.DesktopFrame, tree.RootPane) || n.IsWindow()
}
