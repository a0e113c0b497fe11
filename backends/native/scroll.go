package native

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"kasmstar/backends/native/atspi"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

const (
	// mostScrolls bounds one attempt, across all the panes around a node.
	mostScrolls = 12
	// mostPages bounds the search for a widget that will not say where it is.
	mostPages = 4000
	// layoutTime is how long a scroll may take to show.
	layoutTime = 300 * time.Millisecond
	layoutPoll = 4 * time.Millisecond
)

var (
	errOutOfView = ui.Obstructed("cannot be scrolled into view")
	errScrolling = ui.Obstructed("scrolling into view")
)

// reveal scrolls until a node can be aimed at, and returns the point.
func (l *look) reveal(ctx context.Context, n *tree.Node, need ui.Need) (ui.Point, error) {
	panes := l.panes(n)
	for round := 0; ; round++ {
		if err := l.Load(ctx, append(slices.Clone(panes), n), tree.Position); err != nil {
			return ui.Point{}, err
		}
		goal := l.aim(n, need)
		view, hiding, err := l.view(ctx, n, panes, goal)
		if err != nil {
			return ui.Point{}, err
		}
		if hiding == nil {
			return l.pointIn(n, view)
		}
		if round == mostScrolls {
			return ui.Point{}, errOutOfView
		}
		l.app.last = nil
		if err := l.scroll(ctx, n, hiding, panes, goal); err != nil {
			// At the end of its range, a part on view is all there will be.
			if part := goal.Intersect(hiding.Rect); errors.Is(err, errOutOfView) && !part.Empty() {
				return l.pointIn(n, part)
			}
			return ui.Point{}, err
		}
		if n.Toolkit == tree.GTK4 || n.Above(func(a *tree.Node) bool { return a.Partial }) != nil {
			// The rows may have been given other content.
			l.app.desk.changed.Fire()
			return ui.Point{}, errScrolling
		}
	}
}

func (l *look) pointIn(n *tree.Node, part ui.Rect) (ui.Point, error) {
	width, height := l.app.display.Size()
	if n.Rect.Empty() {
		return ui.Point{}, ui.Obstructed("it has no size")
	}
	if host, paired := l.hosts[n.Top()]; paired && !l.inPopup(n) && !n.IsWindow() {
		if part = part.Intersect(host.Rect); part.Empty() {
			return ui.Point{}, ui.Obstructed("outside its window")
		}
	}
	if part = part.Intersect(ui.Rect{W: width, H: height}); part.Empty() {
		return ui.Point{}, ui.Obstructed("off the screen")
	}
	return part.Center(), nil
}

// panes returns the containers that can hide a node by scrolling, innermost first.
func (l *look) panes(n *tree.Node) []*tree.Node {
	var panes []*tree.Node
	for ; !n.IsWindow() && !l.popovers[n] && !n.Is(tree.PopupMenu) && (!n.IsMenu() || len(panes) == 0 && n.Role == tree.Menu); n = n.Parent {
		parent := n.Parent
		if parent.Role == tree.Menu && n.Toolkit == tree.ATK {
			break // its box is that of the item that opened it
		}
		inView := parent.Toolkit == tree.Qt && (parent.States.Has(tree.ManagesDescendants) || len(scrollBars(parent)) > 0)
		if inView || parent.Is(tree.ScrollPane, tree.DocumentWeb) {
			panes = append(panes, parent)
		}
	}
	return panes
}

// scrollBars returns a pane's own bars. Qt wraps each in a container.
func scrollBars(pane *tree.Node) (bars []*tree.Node) {
	for _, child := range pane.Children {
		if child.Role == tree.Filler && len(child.Children) == 1 && child.Toolkit == tree.Qt {
			child = child.Children[0]
		}
		if child.Role == tree.ScrollBar {
			bars = append(bars, child)
		}
	}
	return bars
}

// view returns the part of a goal that is on view, or else the pane that hides it.
func (l *look) view(ctx context.Context, n *tree.Node, panes []*tree.Node, goal ui.Rect) (ui.Rect, *tree.Node, error) {
	for _, pane := range panes {
		inside, err := l.inside(ctx, pane, n)
		if err != nil {
			return goal, nil, err
		}
		if n.Rect.Empty() && !n.OutOfView && !n.Is(tree.TableCell, tree.Icon) {
			break // GTK 3 calls any cell showing, and gives a box only to one that is
		}
		part := goal.Intersect(inside)
		if part.Empty() || 2*part.H <= min(goal.H, inside.H) || 2*part.W <= min(goal.W, inside.W) && part.W < 40 {
			return goal, pane, nil
		}
		goal = part
	}
	return goal, nil, nil
}

// inside returns where a pane shows its content: not under its headers or bars.
func (l *look) inside(ctx context.Context, pane, n *tree.Node) (ui.Rect, error) {
	area := pane.Rect.Bounds()
	var edges []*tree.Node
	if pane.Toolkit == tree.Qt {
		edges = tree.Keep(scrollBars(pane), func(bar *tree.Node) bool { return !bar.Hidden && bar != n })
	}
	if table := n.Above(func(a *tree.Node) bool { return a.States.Has(tree.ManagesDescendants) }); table != nil && pane.Contains(table) && n.Role == tree.TableCell {
		if i := slices.IndexFunc(table.Children, func(c *tree.Node) bool { return c.Role == tree.TableColumnHeader && !c.Hidden && !c.OutOfView }); i >= 0 {
			edges = append(edges, table.Children[i])
		}
	}
	err := l.Load(ctx, edges, tree.Position)
	for _, edge := range edges {
		switch box := edge.Rect; {
		case box.Empty():
		case edge.Role != tree.ScrollBar:
			area.Min.Y = max(area.Min.Y, box.Y+box.H)
		case box.H > box.W:
			area.Max.X = min(area.Max.X, box.X)
		default:
			area.Max.Y = min(area.Max.Y, box.Y)
		}
	}
	return ui.RectOf(area), err
}

// scroll moves a pane so that a goal comes nearer its middle.
func (l *look) scroll(ctx context.Context, n, pane *tree.Node, panes []*tree.Node, goal ui.Rect) error {
	watched := append(slices.Clone(panes), n)
	before := n.Rect
	if n.Toolkit == tree.ATK {
		if agreed, err := l.source(n).ScrollTo(ctx, n); err != nil {
			return err
		} else if agreed && l.awaitMove(ctx, n, before, watched) == nil {
			return nil
		}
	}
	vertical, horizontal, err := l.sliders(ctx, pane)
	switch {
	case err != nil:
		return err
	case n.Rect.Empty() && n.Toolkit == tree.ATK:
		return l.sweep(ctx, n, vertical, horizontal, pane, watched)
	case n.Rect.Empty():
		return l.page(ctx, n, vertical, pane)
	}
	inside, err := l.inside(ctx, pane, n)
	if err != nil {
		return err
	}
	bar, distance := vertical, goal.Center().Y-inside.Center().Y
	sideways := 2*goal.Intersect(ui.Rect{X: goal.X, Y: inside.Y, W: goal.W, H: inside.H}).H > min(goal.H, inside.H)
	if sideways {
		bar, distance = horizontal, goal.Center().X-inside.Center().X
	}
	if bar == nil {
		return l.wheel(ctx, n, inside, distance, sideways, watched)
	}
	to := min(max(bar.Now+float64(distance)/l.unit(n), bar.Min), bar.Max)
	if err := l.source(n).MoveScrollBar(ctx, bar.node, math.Round(to)); err != nil {
		return err
	}
	return l.awaitMove(ctx, n, before, watched)
}

// unit returns how many pixels a scroll bar moves its content by for each step.
func (l *look) unit(n *tree.Node) float64 { return max(1, l.app.scales[n.Top().Window.ID]) }

// slider is a scroll bar that can be set.
type slider struct {
	node *tree.Node
	atspi.Range
}

func (l *look) sliders(ctx context.Context, pane *tree.Node) (vertical, horizontal *slider, err error) {
	for _, bar := range scrollBars(pane) {
		settable := append([]*tree.Node{bar}, bar.Children...) // GTK 4 keeps the value one level down
		if err := l.Load(ctx, settable, tree.Abilities|tree.Extents); err != nil {
			return nil, nil, err
		}
		settable = tree.Keep(settable, func(n *tree.Node) bool { return n.Interfaces.Has(tree.HasValue) })
		if len(settable) == 0 {
			continue
		}
		s := &slider{node: settable[0]}
		if s.Range, err = l.source(bar).Range(ctx, s.node); err != nil {
			return nil, nil, err
		}
		switch {
		case s.Max <= s.Min:
		case bar.States.Has(tree.Vertical) || !bar.States.Has(tree.Horizontal) && bar.Box.H > bar.Box.W:
			vertical = s
		default:
			horizontal = s
		}
	}
	return vertical, horizontal, nil
}

// awaitMove waits until a scroll has moved a node. No toolkit says when it has.
func (l *look) awaitMove(ctx context.Context, n *tree.Node, before ui.Rect, watched []*tree.Node) error {
	for deadline := time.Now().Add(layoutTime); ; {
		if err := l.app.Settle(ctx); err != nil {
			return err
		}
		if err := l.refresh(ctx, watched...); err != nil || n.Rect != before {
			return err
		}
		if time.Now().After(deadline) {
			return errOutOfView
		}
		if err := ui.Sleep(ctx, layoutPoll); err != nil {
			return err
		}
	}
}

// sweep pages through a pane until a node shows: GTK 3 gives no position for
// one that is out of view.
func (l *look) sweep(ctx context.Context, n *tree.Node, vertical, horizontal *slider, pane *tree.Node, watched []*tree.Node) error {
	snapshot := l.source(n)
	slide := func(bar *slider, to float64) error {
		if bar == nil {
			return nil
		}
		return snapshot.MoveScrollBar(ctx, bar.node, to)
	}
	pages := 0
	for _, x := range horizontal.stops(pane.Box.W) {
		if err := slide(horizontal, x); err != nil {
			return err
		}
		for _, y := range vertical.stops(pane.Box.H) {
			if pages++; pages > mostPages {
				break
			}
			if err := slide(vertical, y); err != nil {
				return err
			}
			if err := snapshot.Refresh(ctx, n); err != nil {
				return err
			}
			if !n.Box.Empty() {
				return l.refresh(ctx, watched...)
			}
		}
	}
	for _, bar := range []*slider{vertical, horizontal} {
		if bar != nil {
			if err := slide(bar, bar.Now); err != nil {
				return err
			}
		}
	}
	return errOutOfView
}

// stops lists values that between them show everything: onward from where the
// bar is, and then back.
func (s *slider) stops(page int) []float64 {
	if s == nil {
		return []float64{0}
	}
	step := max(1, float64(page)*2/3)
	stops := []float64{s.Now}
	for at := s.Now; at < s.Max && len(stops) < mostPages; {
		at = min(at+step, s.Max)
		stops = append(stops, at)
	}
	for at := s.Now; at > s.Min && len(stops) < 2*mostPages; {
		at = max(at-step, s.Min)
		stops = append(stops, at)
	}
	return stops
}

// page scrolls a GTK 4 list toward a row that it has not laid out.
func (l *look) page(ctx context.Context, n *tree.Node, bar *slider, pane *tree.Node) error {
	row := n
	for !row.Parent.Is(tree.List, tree.Table) && row.Parent != pane {
		row = row.Parent
	}
	rows := row.Parent.Children
	if err := l.Load(ctx, rows, tree.Visibility); err != nil {
		return err
	}
	shown := tree.Keep(rows, func(r *tree.Node) bool { return !r.Hidden && !r.OutOfView })
	if bar == nil || len(shown) == 0 {
		return errOutOfView
	}
	middle := shown[len(shown)/2]
	distance := (slices.Index(rows, row) - slices.Index(rows, middle)) * max(middle.Box.H, pane.Box.H/len(shown))
	if err := l.refresh(ctx, middle); err != nil {
		return err
	}
	if err := l.source(n).MoveScrollBar(ctx, bar.node, min(max(bar.Now+float64(distance), bar.Min), bar.Max)); err != nil {
		return err
	}
	return ui.Sleep(ctx, stillTime)
}

// wheel scrolls a pane that shows no bars, as Qt's tables do not. It learns how
// far one notch goes, and then turns the rest.
func (l *look) wheel(ctx context.Context, n *tree.Node, inside ui.Rect, distance int, sideways bool, watched []*tree.Node) error {
	at := inside.Center()
	if err := l.uncovered(ctx, n, at); err != nil || distance == 0 {
		return err
	}
	turn := func(notches int) (moved int, err error) {
		before, dx, dy := n.Rect, 0, notches
		if sideways {
			dx, dy = notches, 0
		}
		l.app.sent()
		if err := l.app.display.Scroll(ctx, at, dx, dy); err != nil {
			return 0, err
		}
		err = l.awaitMove(ctx, n, before, watched)
		return abs(n.Rect.X-before.X) + abs(n.Rect.Y-before.Y), err
	}
	direction := distance / abs(distance)
	notch, err := turn(direction)
	if err != nil || notch == 0 || abs(distance)/notch < 2 {
		return err
	}
	if _, err = turn(direction * (abs(distance)/notch - 1)); errors.Is(err, errOutOfView) {
		return nil // the first notch reached the end
	}
	return err
}
