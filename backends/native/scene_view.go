package native

// This file finds where a node of a scene is in view. A scene does not report its views, so the area of each is worked out
// from what is around it.

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

const (
	// minRun is how many like controls in a line are taken for the rows of a view.
	minRun = 4
	// minShown is how many pixels of a node must be in view for a click.
	minShown = 6
	// rowBuffer is how far beyond its edges a view makes rows, unless the app has changed that.
	rowBuffer = 320
)

// scrollInScene is scrollIntoView for a node of a scene.
func (l *look) scrollInScene(ctx context.Context, n *tree.Node, need ui.Requirements) (ui.Point, error) {
	if _, err := l.scrollIntoView(ctx, n.Scene(), ui.Requirements{}); err != nil {
		return ui.Point{}, err
	}
	if err := l.Load(ctx, l.shownIn(n.Scene()), tree.Position); err != nil {
		return ui.Point{}, err
	}
	if n.Rect.Empty() {
		return l.pointIn(n, n.Rect)
	}
	certain, goal := l.certainView(n), l.clickArea(n, need)
	likely, err := l.likelyView(ctx, n, certain)
	if err != nil {
		return ui.Point{}, err
	}
	likely = besideScrollBars(n, likely)
	if at, shown := aimInView(n, goal, likely, certain); shown {
		return l.pointIn(n, at)
	}
	if likely.Empty() {
		likely = certain
	}
	if likely.Empty() {
		likely = n.Layer().Rect // an outer view has scrolled the inner one away
	}
	// A view that cannot scroll toward the node hides nothing on that side.
	if err = l.scrollToward(ctx, n, goal, likely); errors.Is(err, errOutOfView) {
		if at, shown := aimInView(n, goal, certain, certain); shown {
			return l.pointIn(n, at)
		}
	}
	return ui.Point{}, err
}

// besideScrollBars returns a view without the scroll bars of the panes around a node. They lie over the content, and take
// its clicks even when they are not drawn.
func besideScrollBars(n *tree.Node, view ui.Rect) ui.Rect {
	for inner := n; inner != n.Layer() && n.Role != tree.ScrollBar; inner = inner.Parent {
		if !clipsContent(inner.Parent) {
			continue
		}
		for _, bar := range scrollBars(inner.Parent) {
			if bar.Hidden || bar.Rect.Intersect(view).Empty() {
				continue
			}
			if gaps := gapsIn(view, []ui.Rect{bar.Rect}, bar.Rect.H > bar.Rect.W); len(gaps) > 0 {
				view = slices.MaxFunc(gaps, func(a, b ui.Rect) int { return a.W*a.H - b.W*b.H })
			}
		}
	}
	return view
}

// aimInView returns the part of a goal to click, and whether enough of it is in view.
func aimInView(n *tree.Node, goal, likely, certain ui.Rect) (ui.Rect, bool) {
	if likely.Contains(goal.Center()) && n.Role != tree.List || likely.Contains(n.Rect.Center()) && goal != n.Rect {
		return goal.Intersect(certain), certain.Contains(goal.Center())
	}
	part := goal.Intersect(likely)
	return part, part.W >= minShown && part.H >= minShown
}

// shownIn returns a node and its descendants that are not hidden.
func (l *look) shownIn(n *tree.Node) []*tree.Node {
	return append(tree.Keep(l.Below(n), func(o *tree.Node) bool { return !o.Hidden }), n)
}

func isBar(n *tree.Node) bool { return n.Is(tree.ToolBar, tree.MenuBar, tree.PageTabList) }

// clipsContent reports whether a node of a scene is a view whose box is known.
func clipsContent(n *tree.Node) bool {
	return n.Role == tree.List && !n.Implied || n.Role == tree.ScrollPane || n.IsMenu() && !n.Implied ||
		n.Role == tree.Panel && len(scrollBars(n)) > 0
}

// certainView returns the area outside which a node is not drawn: that of its scene and of the views around it, without
// the headers and the footers, under which content scrolls.
func (l *look) certainView(n *tree.Node) ui.Rect {
	view := n.Scene().Rect
	for inner := n; inner != n.Layer(); inner = inner.Parent {
		outer := inner.Parent
		if clipsContent(outer) {
			view = view.Intersect(outer.Rect)
		}
		if isBar(inner) || n.Role == tree.ScrollBar || !outer.Is(tree.Frame, tree.Filler, tree.Panel) {
			continue
		}
		area := view.Bounds()
		for _, bar := range outer.Children {
			box := bar.Rect
			switch {
			case bar.Hidden || !isBar(bar) || box.W < outer.Rect.W || box.H > outer.Rect.H/3:
			case box.Center().Y < outer.Rect.Y+outer.Rect.H/4 && box.Y <= area.Min.Y+box.H:
				area.Min.Y = max(area.Min.Y, box.Y+box.H)
			case box.Y+box.H == outer.Rect.Y+outer.Rect.H:
				area.Max.Y = min(area.Max.Y, box.Y)
			}
		}
		view = ui.RectOf(area)
	}
	return view
}

// rowsAround returns the rows of the innermost view that holds a node and has no box, or nil.
func rowsAround(n *tree.Node) []*tree.Node {
	if n.Implied {
		return n.Children
	}
	for ; n != n.Layer(); n = n.Parent {
		if n.Parent.Implied {
			return n.Parent.Children
		}
		if run := runOf(n); run != nil {
			return run
		}
	}
	return nil
}

// runOf returns the siblings around a node that look like the rows of a view: many like controls, in one line.
func runOf(n *tree.Node) []*tree.Node {
	if !n.Is(tree.PushButton, tree.CheckBox, tree.RadioButton, tree.Label, tree.Panel) || isBar(n.Parent) {
		return nil
	}
	siblings := tree.Keep(n.Parent.Children, func(o *tree.Node) bool { return !o.Hidden })
	for _, inLine := range []func(ui.Rect) bool{
		func(box ui.Rect) bool { return box.X == n.Rect.X },
		func(box ui.Rect) bool { return box.Y == n.Rect.Y },
	} {
		like := func(o *tree.Node) bool { return o.Role == n.Role && o.Rect.H == n.Rect.H && inLine(o.Rect) }
		start := max(0, slices.Index(siblings, n))
		end := start
		for start > 0 && like(siblings[start-1]) {
			start--
		}
		for end < len(siblings) && like(siblings[end]) {
			end++
		}
		if end-start >= minRun {
			return siblings[start:end]
		}
	}
	return nil
}

func boundsOf(nodes []*tree.Node) (box ui.Rect) {
	for _, n := range nodes {
		box = ui.RectOf(box.Bounds().Union(n.Rect.Bounds()))
	}
	return box
}

// likelyView returns the part of the certain view in which the rows around a node are drawn.
func (l *look) likelyView(ctx context.Context, n *tree.Node, certain ui.Rect) (ui.Rect, error) {
	rows := rowsAround(n)
	if rows == nil {
		return certain, nil
	}
	all := boundsOf(rows)
	sideways, view := all.H <= rows[0].Rect.H && len(rows) > 1, all.Intersect(certain)
	if bar := barAfter(rows, sideways); bar != nil {
		return withSpanOf(view, bar.Rect, sideways).Intersect(view), nil
	}
	screen, err := l.app.display.Capture(ctx)
	if err != nil {
		return view, err
	}
	// Of the gaps between the other controls, the view is the one in which most is drawn.
	var best ui.Rect
	for _, gap := range gapsIn(view, neighbours(n.Layer(), rows, n.Rect, sideways), sideways) {
		const border = 3
		var drawn ui.Rect
		for _, row := range rows {
			inside := ui.Rect{X: row.Rect.X + border, Y: row.Rect.Y + border, W: row.Rect.W - 2*border, H: row.Rect.H - 2*border}
			drawn = ui.RectOf(drawn.Bounds().Union(drawnPart(screen, inside.Intersect(gap)).Bounds()))
		}
		if drawn = withSpanOf(gap, drawn, sideways); drawn.W*drawn.H > best.W*best.H {
			best = drawn
		}
	}
	return best, nil
}

// withSpanOf returns a box with the top and bottom of another, or with its left and right.
func withSpanOf(box, other ui.Rect, sideways bool) ui.Rect {
	if sideways {
		return ui.Rect{X: other.X, Y: box.Y, W: other.W, H: box.H}
	}
	return ui.Rect{X: box.X, Y: other.Y, W: box.W, H: other.H}
}

// barAfter returns the scroll bar or indicator that follows some rows and runs along them. It is as long as their view.
func barAfter(rows []*tree.Node, sideways bool) *tree.Node {
	last, all := rows[len(rows)-1], boundsOf(rows)
	if last.Parent.Implied {
		last = last.Parent
	}
	for _, next := range last.Parent.Children[slices.Index(last.Parent.Children, last)+1:] {
		if !next.Is(tree.ScrollBar, tree.Unknown) {
			break
		}
		if !next.Hidden && next.Rect.W > next.Rect.H == sideways && !withSpanOf(all, next.Rect, sideways).Intersect(all).Empty() {
			return next
		}
	}
	return nil
}

// neighbours returns the boxes below a node that are in line with a target and overlap some rows, which are therefore not drawn there.
func neighbours(n *tree.Node, rows []*tree.Node, target ui.Rect, sideways bool) (boxes []ui.Rect) {
	overlaps := func(box ui.Rect) bool {
		inLine := withSpanOf(box, target, sideways).Contains(target.Center())
		return inLine && slices.ContainsFunc(rows, func(row *tree.Node) bool { return !row.Rect.Intersect(box).Empty() })
	}
	all := boundsOf(rows)
	for _, other := range n.Children {
		switch {
		case other.Hidden, other.IsScenePopup(), other.Is(tree.ScrollBar, tree.ToolTip), slices.Contains(rows, other):
		case other.Contains(rows[0]):
			boxes = append(boxes, neighbours(other, rows, target, sideways)...)
		case other.Implied || runOf(other) != nil:
			// The rows of another view may be clipped too. They count only if that view starts later.
			if theirs := boundsOf(rowsAround(other)); overlaps(theirs) && (theirs.Y > all.Y || sideways && theirs.X > all.X) {
				boxes = append(boxes, theirs)
			}
		case other.IsControl() || isBar(other) || clipsContent(other) || other.Role == tree.Label && other.Name() != "":
			if overlaps(other.Rect) {
				boxes = append(boxes, other.Rect)
			}
		default:
			boxes = append(boxes, neighbours(other, rows, target, sideways)...)
		}
	}
	return boxes
}

// gapsIn returns the bands of an area that no box reaches into.
func gapsIn(area ui.Rect, boxes []ui.Rect, sideways bool) []ui.Rect {
	gaps := []ui.Rect{area}
	for _, box := range boxes {
		var rest []ui.Rect
		for _, gap := range gaps {
			before, after := gap.Bounds(), gap.Bounds()
			if sideways {
				before.Max.X, after.Min.X = min(before.Max.X, box.X), max(after.Min.X, box.X+box.W)
			} else {
				before.Max.Y, after.Min.Y = min(before.Max.Y, box.Y), max(after.Min.Y, box.Y+box.H)
			}
			rest = append(rest, ui.RectOf(before), ui.RectOf(after))
		}
		gaps = slices.DeleteFunc(rest, ui.Rect.Empty)
	}
	return gaps
}

// unmadeRows says that a list of a scene may have more rows than it has made, or returns "" if it has made them all.
func (l *look) unmadeRows(ctx context.Context, list *tree.Node) (string, error) {
	if err := l.Load(ctx, l.shownIn(list.Scene()), tree.Position); err != nil {
		return "", err
	}
	rows := tree.Keep(list.Children, func(row *tree.Node) bool { return !row.Hidden && !row.Is(tree.ScrollBar, tree.Unknown) })
	if len(rows) == 0 {
		return "", nil
	}
	certain := l.certainView(rows[0])
	view, err := l.likelyView(ctx, rows[0], certain)
	if view.Empty() {
		view = certain
	}
	all, shown := boundsOf(rows).Bounds(), view.Bounds()
	beyond := max(shown.Min.X-all.Min.X, shown.Min.Y-all.Min.Y, all.Max.X-shown.Max.X, all.Max.Y-shown.Max.Y)
	if err != nil || float64(beyond+rows[0].Rect.H) < rowBuffer*l.pixelsPerUnit(list) {
		return "", err
	}
	return fmt.Sprintf("creates its rows as it scrolls, and has only %d now", len(rows)), nil
}
