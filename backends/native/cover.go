package native

import (
	"context"
	"slices"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// mostSiblings bounds the check for overlaps: a longer run of children is a list.
const mostSiblings = 40

// follow takes in where the windows are now.
func (l *look) follow(windows []ui.DesktopWindow) {
	l.windows = windows
	for n, host := range l.hosts {
		if i := slices.IndexFunc(windows, func(w ui.DesktopWindow) bool { return w.ID == host.ID }); i >= 0 {
			l.hosts[n] = windows[i]
		}
	}
}

// inPopup reports whether a node is drawn in a menu or the like, over its window.
func (l *look) inPopup(n *tree.Node) bool {
	if n.Toolkit == tree.GTK4 {
		return l.popover(n) != nil
	}
	return isPopupWindow(n.Top()) || n.Role == tree.PopupMenu || n.Above((*tree.Node).IsMenu) != nil
}

func grabs(w ui.DesktopWindow) bool {
	return w.Popup && slices.Contains([]string{"menu", "popup_menu", "dropdown_menu", "combo"}, w.Type)
}

// unblocked says if a modal window or an open menu would swallow a node's input.
func (l *look) unblocked(n *tree.Node) error {
	if l.inPopup(n) {
		return nil
	}
	top := n.Top()
	for _, other := range l.Root.Children {
		host := l.hosts[other]
		if other != top && !other.Hidden && !isPopupWindow(other) && (host.Modal || other.States.Has(tree.Modal)) &&
			l.snapshots[other] == l.snapshots[top] && !l.outranks(top, other) {
			return ui.Obstructed("behind the modal %s", l.Summary(other))
		}
	}
	if slices.ContainsFunc(l.windows, grabs) && n.Parent.Role != tree.MenuBar {
		return ui.Obstructed("behind an open menu")
	}
	for _, other := range l.Below(top) {
		if other.Toolkit == tree.ATK && other.Role == tree.Panel && other.States.Has(tree.Modal) && !other.Hidden && !other.Contains(n) {
			return ui.Obstructed("behind an open popover")
		}
	}
	return nil
}

// outranks reports whether a window takes input despite a modal one: it was
// opened from that one, or is modal itself and above it.
func (l *look) outranks(window, modal *tree.Node) bool {
	stacked := func(n *tree.Node) int {
		return slices.IndexFunc(l.windows, func(w ui.DesktopWindow) bool { return w.ID == l.hosts[n].ID })
	}
	host := l.hosts[window]
	if host.ID == 0 || l.hosts[modal].ID == 0 {
		return false
	}
	return host.TransientFor == l.hosts[modal].ID ||
		(host.Modal || window.States.Has(tree.Modal)) && l.hosts[modal].TransientFor != host.ID && stacked(window) < stacked(modal)
}

// uncovered raises a node's window if it must, and says what still covers a point of it.
func (l *look) uncovered(ctx context.Context, n *tree.Node, at ui.Point) error {
	a, own := l.app, n.Top().Window.ID
	cover, err := a.display.WindowAt(ctx, at)
	if err == nil && cover != nil && cover.ID != own && !l.inPopup(n) {
		if cover.Type == "tooltip" || cover.Type == "popover" {
			err = a.display.Move(ctx, at) // it gives way to the pointer
		} else {
			err = a.display.Raise(ctx, own)
		}
		a.sent()
	}
	switch {
	case err != nil:
		return err
	case cover == nil, l.inPopup(n) && !cover.Popup:
		return ui.Obstructed("its window is not on the screen yet")
	case l.inPopup(n) && cover.Type != "tooltip", cover.ID == own:
		return l.unoverlapped(ctx, n, at)
	case cover.Title == "" || cover.Popup:
		return ui.Obstructed("covered by a %s window of %s", cover.Type, ui.Quote(cover.Class))
	}
	return ui.Obstructed("covered by the window %s", ui.Quote(cover.Title))
}

// unoverlapped says if something later in the same window is drawn over a point.
// No toolkit's hit test minds the order of painting, so this goes by geometry.
func (l *look) unoverlapped(ctx context.Context, n *tree.Node, at ui.Point) error {
	var later []*tree.Node
	for inner := n; !inner.IsWindow() && !inner.IsMenu() && !l.popovers[inner]; inner = inner.Parent {
		if inner.States.Has(tree.Modal) {
			break
		}
		if siblings := inner.Parent.Children; mayOverlap(inner.Parent) && len(siblings) <= mostSiblings {
			later = append(later, siblings[slices.Index(siblings, inner)+1:]...)
		}
	}
	for len(later) > 0 {
		later = tree.Keep(later, func(o *tree.Node) bool { return !o.Hidden && !o.OutOfView && !o.IsMenu() && o.Role != tree.ScrollBar })
		if err := l.Load(ctx, later, tree.Position); err != nil {
			return err
		}
		over, err := l.Visible(ctx, tree.Keep(later, func(o *tree.Node) bool { return o.Rect.Contains(at) }))
		if err != nil {
			return err
		}
		later = nil
		for _, other := range over {
			// An empty container may well let clicks through.
			if other.IsControl() || other.Is(tree.Table, tree.List, tree.ScrollPane) || other.Role == tree.Label && other.Name() != "" {
				return ui.Obstructed("covered by %s", l.Summary(other))
			}
			later = append(later, other.Children...)
		}
	}
	return nil
}

// mayOverlap is false for containers that lay their children side by side, and
// inside a web page, whose order of painting is its own.
func mayOverlap(n *tree.Node) bool {
	inPage := n.Role == tree.DocumentWeb || n.Above(func(a *tree.Node) bool { return a.Role == tree.DocumentWeb }) != nil
	if inPage || n.Toolkit == tree.ATK {
		return !inPage && (n.Role == tree.Panel || n.IsWindow())
	}
	return n.Is(tree.Filler, tree.Panel, tree.LayeredPane) || n.IsWindow()
}
