package native

import (
	"context"
	"math"
	"slices"

	"kasmstar/backends/native/atspi"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// pairWindows finds the X window of each top-level node. AT-SPI does not provide that link.
func (l *look) pairWindows(ctx context.Context, snapshot *atspi.Snapshot, pid int) error {
	tops := tree.Keep(snapshot.Root.Children, func(n *tree.Node) bool { return !n.Hidden })
	free := slices.DeleteFunc(slices.Clone(l.windows), func(w ui.DesktopWindow) bool {
		return l.nodeOfWindow(w.ID) != nil || w.PID != pid && len(l.app.readers) > 1
	})
	if len(tops) > 1 || len(free) > 1 {
		if err := snapshot.Load(ctx, tops, tree.Extents); err != nil {
			return err
		}
	}
	// Windows that look alike are paired in the order of their creation.
	slices.SortFunc(free, func(a, b ui.DesktopWindow) int { return int(a.ID) - int(b.ID) })
	for {
		top, window, best := -1, -1, 0
		for i, n := range tops {
			for j, w := range free {
				if score := matchScore(n, w); score > best {
					top, window, best = i, j, score
				}
			}
		}
		if best == 0 {
			return nil
		}
		if free[window].HidesPosition {
			l.completeWindow(&free[window], tops[top])
		}
		l.windowOf[tops[top]], tops[top].Window = free[window], free[window].Window
		tops[top].IsDialog = isDialog(free[window])
		tops, free = slices.Delete(tops, top, top+1), slices.Delete(free, window, window+1)
	}
}

func isDialog(w ui.DesktopWindow) bool {
	return !w.Popup && (w.Type == "dialog" || w.Modal || w.TransientFor != 0)
}

// matchScore rates how likely it is that a top-level node is the window. Zero means that it is not.
func matchScore(n *tree.Node, w ui.DesktopWindow) int {
	score := 0
	add := func(points int, holds bool) {
		if holds {
			score += points
		}
	}
	if w.Popup != isPopupWindow(n) {
		return 0
	}
	add(1, !w.Popup)
	add(1, !w.Popup && w.Active == n.States.Has(tree.Active))
	add(4, !w.Popup && w.Title == n.RawName)
	if scale, fits := scaleOf(n, w); fits {
		at := scaled(n.Box, scale)
		add(2, true)
		add(4, w.HidesPosition || !n.Has(tree.KnowsNoScreenPosition) && (near(at, w.Rect) || near(at, w.Frame)))
	}
	return score
}

func isPopupWindow(n *tree.Node) bool {
	return n.Is(tree.Menu, tree.PopupMenu, tree.ToolTip) || n.Role == tree.Window && n.RawName == ""
}

func near(a, b ui.Rect) bool { return abs(a.X-b.X) <= 2 && abs(a.Y-b.Y) <= 2 }

func abs(n int) int { return max(n, -n) }

// scaleOf returns the number of pixels per toolkit unit, and whether the node has
// the window's size at that scale.
func scaleOf(n *tree.Node, w ui.DesktopWindow) (scale float64, fits bool) {
	if n.Box.Empty() {
		return 1, false
	}
	// GTK 3 includes the window manager's frame in the box, and GTK 4 excludes its own.
	outlines, step, tolerance := []ui.Rect{w.Frame, w.Rect}, 1.0, 2.0
	switch {
	case n.Has(tree.KnowsNoScreenPosition):
		outlines, tolerance = []ui.Rect{w.VisibleRect()}, 12
	case n.Has(tree.ScalesByFractions):
		outlines, step = []ui.Rect{w.Rect}, 0.05
	case w.HidesPosition:
		outlines = []ui.Rect{w.Rect, w.VisibleRect()} // a browser leaves out its shadow
	}
	for _, outline := range outlines {
		scale = max(1, math.Round(float64(outline.W)/float64(n.Box.W)/step)*step)
		if at := scaled(n.Box, scale); float64(max(abs(at.W-outline.W), abs(at.H-outline.H))) <= tolerance*scale {
			return scale, true
		}
	}
	return math.Round(scale), false
}

func scaled(box ui.Rect, scale float64) ui.Rect {
	times := func(n int) int { return int(math.Round(float64(n) * scale)) }
	return ui.Rect{X: times(box.X), Y: times(box.Y), W: times(box.W), H: times(box.H)}
}

// scale returns the scale of the window that holds a node.
func (l *look) scale(ctx context.Context, n *tree.Node) (float64, error) {
	top := n.Top()
	xWindow, paired := l.windowOf[top]
	if !paired || xWindow.Popup {
		// A pop-up has the scale of the window that opened it.
		for other, window := range l.windowOf {
			if !window.Popup && l.snapshots[other] == l.snapshots[top] {
				return l.scale(ctx, other)
			}
		}
		return 1, nil
	}
	if scale, known := l.app.scales[xWindow.ID]; known && l.app.scaledAt[xWindow.ID] == xWindow.Rect {
		return scale, nil
	}
	err := l.Load(ctx, []*tree.Node{top}, tree.Extents)
	scale, fits := scaleOf(top, xWindow)
	if fits {
		l.app.scales[xWindow.ID], l.app.scaledAt[xWindow.ID] = scale, xWindow.Rect
	} else if before, known := l.app.scales[xWindow.ID]; known {
		scale = before // the window is being resized
	}
	return scale, err
}

// computeRects converts the nodes' toolkit boxes to screen positions.
func (l *look) computeRects(ctx context.Context, snapshot *atspi.Snapshot, nodes []*tree.Node) error {
	nodes = tree.Keep(nodes, func(n *tree.Node) bool {
		placed := n.Known&tree.Position != 0
		n.Known |= tree.Position
		return !placed
	})
	if err := l.findPopovers(ctx, snapshot, nodes); err != nil {
		return err
	}
	var unplaced []*tree.Node
	for _, n := range nodes {
		scale, err := l.scale(ctx, n)
		if err != nil {
			return err
		}
		xWindow, paired := l.windowOf[n]
		switch {
		case paired:
			n.Rect = xWindow.VisibleRect()
		case n.Hidden || n.Box == (ui.Rect{}) || n.Has(tree.RecyclesRows) && n.OutOfView:
			n.Rect = ui.Rect{}
		case n.Has(tree.KnowsNoScreenPosition):
			if n.Rect, err = l.gtk4ScreenRect(ctx, n, scale); err != nil {
				return err
			}
		case l.hidesPositions(n):
			unplaced = append(unplaced, n)
		case n.Has(tree.ScalesFromMonitor) && scale != 1:
			if n.Rect, err = l.scaledFromWindow(ctx, n, scale); err != nil {
				return err
			}
		default:
			n.Rect = scaled(n.Box, scale)
		}
	}
	if err := l.placeInWindows(ctx, snapshot, unplaced); err != nil {
		return err
	}
	return l.correctCanvasOffset(ctx, nodes)
}

// scaledFromWindow returns a node's screen position from its offset in its window, which is the same on every monitor.
func (l *look) scaledFromWindow(ctx context.Context, n *tree.Node, scale float64) (ui.Rect, error) {
	top := n.Top()
	xWindow, paired := l.windowOf[top]
	if !paired {
		return scaled(n.Box, scale), nil
	}
	err := l.Load(ctx, []*tree.Node{top}, tree.Extents)
	at := scaled(ui.Rect{X: n.Box.X - top.Box.X, Y: n.Box.Y - top.Box.Y, W: n.Box.W, H: n.Box.H}, scale)
	at.X, at.Y = at.X+xWindow.Rect.X, at.Y+xWindow.Rect.Y
	return at, err
}

// correctCanvasOffset corrects the positions of widgets that LibreOffice draws itself. They
// omit the height of the GTK menu bar. The error shows as the offset between the root pane
// and the widget that it fills.
func (l *look) correctCanvasOffset(ctx context.Context, nodes []*tree.Node) error {
	isCanvas := func(n *tree.Node) bool { return n.Role == tree.RootPane && n.Has(tree.CanvasIsOffset) && !n.IsWindow() }
	nodes = tree.Keep(nodes, func(n *tree.Node) bool { return !n.Rect.Empty() && n.Above(isCanvas) != nil })
	// A cell is drawn by whatever draws its table.
	drawnBy := func(n *tree.Node) *tree.Node {
		for n.Role == tree.TableCell {
			n = n.Parent
		}
		return n
	}
	var needed []*tree.Node
	for _, n := range nodes {
		needed = append(needed, drawnBy(n), n.Above(isCanvas), n.Above(isCanvas).Parent)
	}
	if err := l.Load(ctx, needed, tree.Identity|tree.Extents); err != nil {
		return err
	}
	for _, n := range nodes {
		canvas := n.Above(isCanvas)
		scale := max(1, l.app.scales[n.Top().Window.ID])
		reported, actual := scaled(canvas.Box, scale), scaled(canvas.Parent.Box, scale)
		if drawnBy(n).Attrs["toolkit"] != "gtk" && reported.W == actual.W && reported.H == actual.H {
			n.Rect.X += actual.X - reported.X
			n.Rect.Y += actual.Y - reported.Y
		}
	}
	return nil
}

// findPopovers records which ancestors of some GTK 4 nodes have a window of their own.
func (l *look) findPopovers(ctx context.Context, snapshot *atspi.Snapshot, nodes []*tree.Node) error {
	if len(nodes) == 0 || !nodes[0].Has(tree.PopoversHaveWindows) || !l.hasPopup() {
		return nil
	}
	var unknown []*tree.Node
	for _, n := range nodes {
		for ; !n.IsWindow(); n = n.Parent {
			if _, known := l.popovers[n]; !known && len(n.Children) > 0 {
				l.popovers[n], unknown = false, append(unknown, n)
			}
		}
	}
	answers, err := snapshot.IsPopover(ctx, unknown)
	for i, n := range unknown {
		l.popovers[n] = answers[i]
	}
	return err
}

// popover returns the GTK 4 popover that is or holds a node, or nil.
func (l *look) popover(n *tree.Node) *tree.Node {
	if l.popovers[n] {
		return n
	}
	return n.Above(func(a *tree.Node) bool { return l.popovers[a] })
}

// gtk4ScreenRect returns the screen position of a GTK 4 node, whose box is relative to its window or popover.
func (l *look) gtk4ScreenRect(ctx context.Context, n *tree.Node, scale float64) (ui.Rect, error) {
	surface := l.popover(n)
	if surface == nil {
		surface = n.Top()
	}
	if err := l.Load(ctx, []*tree.Node{surface}, tree.Extents); err != nil {
		return ui.Rect{}, err
	}
	outline := scaled(surface.Box, scale)
	xWindow, paired := l.windowOf[surface]
	if !surface.IsWindow() {
		xWindow, paired = l.popupOfSize(outline)
	}
	if !paired {
		return ui.Rect{}, nil
	}
	box, err := l.boxInWindow(ctx, n, surface)
	drawn, at := xWindow.VisibleRect(), scaled(box, scale)
	if xWindow.Popup {
		drawn = xWindow.Rect // a popover's box includes its shadow
	}
	at.X += drawn.X + (drawn.W-outline.W)/2 - outline.X
	at.Y += drawn.Y + (drawn.H-outline.H)/2 - outline.Y
	return at, err
}

// boxInWindow returns a GTK 4 node's corrected box. Since GTK 4.14 a stack page reports its
// child's offset, so that offset is counted twice for everything in the page.
func (l *look) boxInWindow(ctx context.Context, n, surface *tree.Node) (ui.Rect, error) {
	box := n.Box
	if n.Has(tree.OmitsAncestorPadding) && surface.IsWindow() && n != surface {
		box.X, box.Y = box.X-surface.Box.X, box.Y-surface.Box.Y
	}
	for page := n; page != surface; {
		if page = page.Parent; !page.IsStackPage() || !page.Interfaces.Has(tree.HasComponent) {
			continue
		}
		if err := l.Load(ctx, []*tree.Node{page, page.Parent}, tree.Extents); err != nil {
			return box, err
		}
		box.X -= page.Box.X - page.Parent.Box.X
		box.Y -= page.Box.Y - page.Parent.Box.Y
	}
	return box, nil
}

func (l *look) popupOfSize(size ui.Rect) (best ui.DesktopWindow, found bool) {
	sizeError := func(w ui.DesktopWindow) int { return abs(w.Rect.W-size.W) + abs(w.Rect.H-size.H) }
	for _, w := range l.windows {
		if w.Popup && w.Type != "tooltip" && (!found || sizeError(w) < sizeError(best)) {
			best, found = w, true
		}
	}
	return best, found
}

// hasPopup reports whether any of the app's windows is a pop-up.
func (l *look) hasPopup() bool {
	return slices.ContainsFunc(l.windows, func(w ui.DesktopWindow) bool { return w.Popup })
}

// ownsWindow reports whether an X window belongs to the app.
func (l *look) ownsWindow(id uint32) bool {
	return slices.ContainsFunc(l.windows, func(w ui.DesktopWindow) bool { return w.ID == id })
}
