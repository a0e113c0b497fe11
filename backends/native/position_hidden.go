package native

// On Wayland an app is not told where its windows are. Its toolkit measures from an origin of its own choice, and may not
// know that a pop-up was moved to fit the screen.

import (
	"cmp"
	"context"
	"slices"

	"kasmstar/backends/native/atspi"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// hidesPositions reports whether the app that has a node is such an app.
func (l *look) hidesPositions(n *tree.Node) bool {
	_, window := l.ownerOf(n)
	return window.HidesPosition
}

// completeWindow adds what a Wayland compositor is not told: whether a window is modal, or a dialog with no parent.
func (l *look) completeWindow(w *ui.DesktopWindow, n *tree.Node) {
	if w.Modal = n.States.Has(tree.Modal); !w.Popup && n.Is(tree.Dialog, tree.Alert, tree.FileChooser) {
		w.Type = "dialog"
		l.app.NoteDialog(w.ID)
	}
}

// isAttachedPopup reports whether a top-level node is a list of completions that the display counts as a part of another window.
func (l *look) isAttachedPopup(top *tree.Node) bool {
	_, paired := l.windowOf[top]
	return !paired && !top.Hidden && top.Has(tree.CompletionsAreAttached) && top.Role == tree.Window && isPopupWindow(top) &&
		slices.ContainsFunc(l.Below(top), func(n *tree.Node) bool { return n.Role == tree.ScrollPane }) && l.hidesPositions(top)
}

// hasGrab reports whether a pop-up holds the input.
func (l *look) hasGrab() bool {
	return slices.ContainsFunc(l.windows, grabsInput) || slices.ContainsFunc(l.Root.Children, l.isAttachedPopup)
}

// ownerOf returns the window from whose corner a node is measured, and its node. For a pop-up, that is the window that opened it.
func (l *look) ownerOf(n *tree.Node) (*tree.Node, ui.DesktopWindow) {
	top := n.Top()
	window, paired := l.windowOf[top]
	if !paired && isPopupWindow(top) {
		if current := currentWindow(l.windows); current != nil {
			window = *current
		}
	} else if !window.Popup {
		return top, window
	}
	for range l.windows {
		if i := slices.IndexFunc(l.windows, func(w ui.DesktopWindow) bool { return w.ID == window.TransientFor }); i >= 0 && window.Popup {
			window = l.windows[i]
		}
	}
	return l.nodeOfWindow(window.ID), window
}

// placeInWindows sets the screen positions of some nodes of such an app.
func (l *look) placeInWindows(ctx context.Context, snapshot *atspi.Snapshot, nodes []*tree.Node) error {
	// A browser has the same bridge as GTK 3, and only a node's attributes tell them apart.
	mayMeasureAlone := func(n *tree.Node) bool { return n.Has(tree.MenusMeasureAlone) && l.popupByDepth(n) != nil }
	var menus []*tree.Node
	for _, n := range nodes {
		for n = n.Above((*tree.Node).IsMenu); n != nil && !slices.Contains(menus, n); n = n.Above((*tree.Node).IsMenu) {
			menus = append(menus, n)
		}
	}
	if err := cmp.Or(l.Load(ctx, tree.Keep(nodes, mayMeasureAlone), tree.Identity), l.Load(ctx, menus, tree.Extents)); err != nil {
		return err
	}
	var inMenus []*tree.Node
	for _, n := range nodes {
		owner, window := l.ownerOf(n)
		if owner == nil {
			n.Rect = ui.Rect{}
			continue
		}
		scale, err := l.scale(ctx, owner)
		if err == nil {
			err = l.Load(ctx, []*tree.Node{owner}, tree.Extents)
		}
		if err != nil {
			return err
		}
		reported, drawn := scaled(owner.Box, scale), window.Rect
		if visible := window.VisibleRect(); abs(reported.W-visible.W) < abs(reported.W-drawn.W) {
			drawn = visible
		}
		offset := ui.Point{X: drawn.X - reported.X, Y: drawn.Y - reported.Y}
		if content := popupContent(n); mayMeasureAlone(n) && n.Attrs["toolkit"] == "gtk" {
			inMenus = append(inMenus, n)
		} else if content != nil && l.hasPopup() && !l.isAttachedPopup(n.Top()) {
			if err := l.Load(ctx, []*tree.Node{content}, tree.Extents); err != nil {
				return err
			}
			offset = l.popupOffset(scaled(content.Box, scale), offset)
		}
		n.Rect = shifted(scaled(n.Box, scale), offset)
	}
	boxes, err := snapshot.BoxesInWindow(ctx, inMenus)
	for i, n := range inMenus {
		popup := l.popupByDepth(n).Rect
		n.Rect = shifted(boxes[i], ui.Point{X: popup.X, Y: popup.Y})
	}
	return err
}

func shifted(box ui.Rect, by ui.Point) ui.Rect {
	box.X, box.Y = box.X+by.X, box.Y+by.Y
	return box
}

// popupByDepth returns the pop-up that draws a node of a menu, or nil. Open menus are nested, each in the one before.
func (l *look) popupByDepth(n *tree.Node) *ui.DesktopWindow {
	depth := 0
	for inner := n; !inner.IsWindow(); inner = inner.Parent {
		// Such a menu has no item that stands for it, so its box is its own.
		isAlone := inner == n && n.Role == tree.Menu && (n.Parent.Role == tree.ComboBox || n.Parent.IsWindow())
		if isAlone || inner.Parent.Role == tree.Menu || inner.InButtonMenu() {
			depth++
		}
	}
	for i, w := range slices.Backward(l.windows) {
		if isMenuWindow(w) {
			if depth--; depth == 0 {
				return &l.windows[i]
			}
		}
	}
	if window, paired := l.windowOf[n.Top()]; paired && window.Popup {
		return &window
	}
	return nil
}

// popupContent returns the node that fills the pop-up in which a node is drawn, or nil.
func popupContent(n *tree.Node) *tree.Node {
	if n.Has(tree.PopupsAreInside) {
		return nil
	}
	for inner := n; !n.IsWindow(); n = n.Parent {
		// Such a menu has the box of the item that opens it.
		if n.IsMenu() && (n.Role != tree.Menu || !n.Has(tree.SubmenuIsItsItem) || n != inner && n.Box.Contains(inner.Box.Center())) {
			return n
		}
	}
	if isPopupWindow(n) {
		return n
	}
	return nil
}

// popupOffset returns what to add to the boxes in a pop-up, given the box of its content and the offset of its window.
// Whether the toolkit knows that the pop-up was moved depends on its version, so both are tried, with each open pop-up.
func (l *look) popupOffset(content ui.Rect, ofWindow ui.Point) ui.Point {
	best, leastError := ofWindow, -1
	for _, w := range l.windows {
		if !w.Popup {
			continue
		}
		drawn := w.VisibleRect()
		for _, offset := range []ui.Point{ofWindow, {X: ofWindow.X + w.Moved.X, Y: ofWindow.Y + w.Moved.Y}} {
			at := shifted(content, offset)
			distance := abs(at.X-drawn.X) + abs(at.Y-drawn.Y) + abs(at.X+at.W-drawn.X-drawn.W) + abs(at.Y+at.H-drawn.Y-drawn.H)
			if leastError >= 0 && distance >= leastError {
				continue
			}
			if best, leastError = offset, distance; content.W == drawn.W && content.H == drawn.H {
				best = ui.Point{X: drawn.X - content.X, Y: drawn.Y - content.Y}
			}
		}
	}
	return best
}
