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
	// maxScrolls limits the scrolls of one attempt, across all the panes around a node.
	maxScrolls = 12
	// maxPages limits the search for a widget that reports no position.
	maxPages = 4000
	// layoutTimeout is how long a scroll or a new dialog may take to show.
	layoutTimeout      = 300 * time.Millisecond
	layoutPollInterval = 4 * time.Millisecond
)

var (
	errOutOfView = ui.Obstructed("cannot be scrolled into view")
	errScrolling = ui.Obstructed("scrolling into view")
)

// scrollIntoView scrolls until a node is visible, and returns the point to send input to.
func (l *look) scrollIntoView(ctx context.Context, n *tree.Node, need ui.Requirements) (ui.Point, error) {
	if n.Has(tree.IsInScene) && n.Scene() != n {
		return l.scrollInScene(ctx, n, need)
	}
	panes := l.scrollPanes(n)
	for round := 0; ; round++ {
		if err := l.Load(ctx, append(slices.Clone(panes), n), tree.Position); err != nil {
			return ui.Point{}, err
		}
		goal := l.clickArea(n, need)
		view, hidingPane, err := l.visiblePart(ctx, n, panes, goal)
		if err != nil {
			return ui.Point{}, err
		}
		if hidingPane == nil {
			return l.pointIn(n, view)
		}
		if round == maxScrolls {
			return ui.Point{}, errOutOfView
		}
		l.app.lastLook = nil
		if err := l.scroll(ctx, n, hidingPane, panes, goal); err != nil {
			// At the end of the scroll range, a partly visible node is the best possible.
			if part := goal.Intersect(hidingPane.Rect); errors.Is(err, errOutOfView) && !part.Empty() {
				return l.pointIn(n, part)
			}
			return ui.Point{}, err
		}
		if n.Has(tree.RecyclesRows) || n.Above(func(a *tree.Node) bool { return a.Partial }) != nil {
			// Recycled rows may have been given other content.
			l.app.desktop.changed.Fire()
			return ui.Point{}, errScrolling
		}
	}
}

func (l *look) pointIn(n *tree.Node, part ui.Rect) (ui.Point, error) {
	width, height := l.app.display.Size()
	if n.Rect.Empty() {
		return ui.Point{}, ui.Obstructed("it has no size")
	}
	if xWindow, paired := l.windowOf[n.Top()]; paired && !l.inPopup(n) && !n.IsWindow() {
		if part = part.Intersect(xWindow.Rect); part.Empty() {
			return ui.Point{}, ui.Obstructed("outside its window")
		}
	}
	if part = part.Intersect(ui.Rect{W: width, H: height}); part.Empty() {
		return ui.Point{}, ui.Obstructed("off the screen")
	}
	return part.Center(), nil
}

// scrollPanes returns the containers that can hide a node by scrolling, innermost first.
func (l *look) scrollPanes(n *tree.Node) []*tree.Node {
	var panes []*tree.Node
	for ; !n.IsWindow() && !l.popovers[n] && !n.Is(tree.PopupMenu) &&
		(!n.IsMenu() || n.Has(tree.ItemsAreTransient) && n.Role == tree.List || len(panes) == 0 && n.Role == tree.Menu); n = n.Parent {
		parent := n.Parent
		if parent.Role == tree.Menu && n.Has(tree.SubmenuIsItsItem) {
			break // its box is that of the item that opened it
		}
		inView := parent.Has(tree.HasNoScrollPanes) && (parent.States.Has(tree.ManagesDescendants) || len(scrollBars(parent)) > 0)
		if inView || parent.Is(tree.ScrollPane, tree.DocumentWeb) {
			panes = append(panes, parent)
		}
	}
	return panes
}

// scrollBars returns a pane's own bars. Qt wraps each in a container.
func scrollBars(pane *tree.Node) (bars []*tree.Node) {
	for _, child := range pane.Children {
		if child.Role == tree.Filler && len(child.Children) == 1 && child.Has(tree.HasNoScrollPanes) {
			child = child.Children[0]
		}
		if child.Role == tree.ScrollBar {
			bars = append(bars, child)
		}
	}
	return bars
}

// visiblePart returns the visible part of a goal, or else the pane that hides it.
func (l *look) visiblePart(ctx context.Context, n *tree.Node, panes []*tree.Node, goal ui.Rect) (ui.Rect, *tree.Node, error) {
	for _, pane := range panes {
		viewport, err := l.viewport(ctx, pane, n)
		if err != nil {
			return goal, nil, err
		}
		if n.Rect.Empty() && !n.OutOfView && !n.Is(tree.TableCell, tree.Icon) {
			break // GTK 3 marks every cell as showing, but gives a box only to a visible one
		}
		part := goal.Intersect(viewport)
		if part.Empty() || 2*part.H <= min(goal.H, viewport.H) || 2*part.W <= min(goal.W, viewport.W) && part.W < 40 {
			return goal, pane, nil
		}
		goal = part
	}
	return goal, nil, nil
}

// viewport returns the area in which a pane shows its content, without its headers and scroll bars.
func (l *look) viewport(ctx context.Context, pane, n *tree.Node) (ui.Rect, error) {
	area := pane.Rect.Bounds()
	var edges []*tree.Node
	if pane.Has(tree.HasNoScrollPanes) {
		edges = tree.Keep(scrollBars(pane), func(bar *tree.Node) bool { return !bar.Hidden && bar != n })
	}
	table := n.Above(func(a *tree.Node) bool { return a.States.Has(tree.ManagesDescendants) })
	if table != nil && pane.Contains(table) && n.Role == tree.TableCell {
		isVisibleHeader := func(c *tree.Node) bool { return c.Role == tree.TableColumnHeader && !c.Hidden && !c.OutOfView }
		if i := slices.IndexFunc(table.Children, isVisibleHeader); i >= 0 {
			edges = append(edges, table.Children[i])
		}
	}
	// A GTK 4 column view draws its row of headers inside the pane, over the rows that have scrolled away.
	if list := n.Above((*tree.Node).Recycles); list != nil && list.Parent.Role == tree.TreeTable && list.Parent.Parent == pane {
		edges = tree.Keep(list.Parent.Children, func(c *tree.Node) bool { return c.Role == tree.TableRow })
	}
	err := l.Load(ctx, edges, tree.Position)
	for _, edge := range edges {
		switch box := edge.Rect; {
		case box.Empty():
		case edge.Role != tree.ScrollBar:
			area.Min.Y = max(area.Min.Y, box.Y+box.H)
		case box.H > box.W && box.Center().X < pane.Rect.Center().X:
			area.Min.X = max(area.Min.X, box.X+box.W) // a right-to-left layout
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
	if n.Has(tree.ScrollsOnRequest) {
		if accepted, err := l.snapshotOf(n).ScrollTo(ctx, n); err != nil {
			return err
		} else if accepted && l.awaitMove(ctx, n, before, watched) == nil {
			return nil
		}
	}
	vertical, horizontal, err := l.readScrollBars(ctx, pane)
	switch {
	case err != nil:
		return err
	case n.Rect.Empty() && n.Has(tree.ItemsAreTransient):
		return l.wheelTowardItem(ctx, n, pane)
	case n.Rect.Empty() && n.Has(tree.NoBoxOutOfView):
		return l.scrollUntilVisible(ctx, n, vertical, horizontal, pane, watched)
	case n.Rect.Empty():
		return l.scrollTowardRow(ctx, n, vertical, pane)
	}
	viewport, err := l.viewport(ctx, pane, n)
	if err != nil {
		return err
	}
	bar, distance := vertical, goal.Center().Y-viewport.Center().Y
	sideways := 2*goal.Intersect(ui.Rect{X: goal.X, Y: viewport.Y, W: goal.W, H: viewport.H}).H > min(goal.H, viewport.H)
	if sideways {
		bar, distance = horizontal, goal.Center().X-viewport.Center().X
	}
	if bar == nil {
		return l.scrollByWheel(ctx, n, pane, viewport, distance, sideways, watched)
	}
	if sideways && n.Has(tree.MirrorsScrollValues) {
		return l.scrollEitherWay(ctx, n, bar, distance, watched)
	}
	to := min(max(bar.Now+float64(distance)/l.pixelsPerUnit(n), bar.Min), bar.Max)
	if err := l.snapshotOf(n).MoveScrollBar(ctx, bar.node, math.Round(to)); err != nil {
		return err
	}
	return l.awaitMove(ctx, n, before, watched)
}

// pixelsPerUnit returns how many pixels content moves for each unit of a scroll bar's value.
func (l *look) pixelsPerUnit(n *tree.Node) float64 { return max(1, l.app.scales[n.Top().Window.ID]) }

// scrollBar is a scroll bar whose value can be set.
type scrollBar struct {
	node *tree.Node
	atspi.Range
}

func (l *look) readScrollBars(ctx context.Context, pane *tree.Node) (vertical, horizontal *scrollBar, err error) {
	for _, bar := range scrollBars(pane) {
		settable := append([]*tree.Node{bar}, bar.Children...) // GTK 4 keeps the value one level down
		if err := l.Load(ctx, settable, tree.Abilities|tree.Extents); err != nil {
			return nil, nil, err
		}
		settable = tree.Keep(settable, func(n *tree.Node) bool { return n.Interfaces.Has(tree.HasValue) && !n.Has(tree.ValuesCannotBeSet) })
		if len(settable) == 0 {
			continue
		}
		s := &scrollBar{node: settable[0]}
		if s.Range, err = l.snapshotOf(bar).Range(ctx, s.node); err != nil {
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

// awaitMove waits until a scroll has moved a node. No toolkit sends an event for that.
func (l *look) awaitMove(ctx context.Context, n *tree.Node, before ui.Rect, watched []*tree.Node) error {
	for deadline := time.Now().Add(layoutTimeout); ; {
		if err := l.app.Settle(ctx); err != nil {
			return err
		}
		if err := l.refresh(ctx, watched...); err != nil || n.Rect != before {
			return err
		}
		if time.Now().After(deadline) {
			return errOutOfView
		}
		if err := ui.Sleep(ctx, layoutPollInterval); err != nil {
			return err
		}
	}
}

// scrollUntilVisible pages through a pane until a node shows. GTK 3 gives no position
// for a node that is out of view.
func (l *look) scrollUntilVisible(
	ctx context.Context, n *tree.Node, vertical, horizontal *scrollBar, pane *tree.Node, watched []*tree.Node,
) error {
	snapshot := l.snapshotOf(n)
	setValue := func(bar *scrollBar, to float64) error {
		if bar == nil {
			return nil
		}
		return snapshot.MoveScrollBar(ctx, bar.node, to)
	}
	across, down := horizontal.clone(), vertical.clone()
	if err := l.jumpToward(ctx, n, pane, down, across); err != nil {
		return err
	}
	pages := 0
	for _, x := range across.positions(pane.Box.W) {
		if err := setValue(horizontal, x); err != nil {
			return err
		}
		for _, y := range down.positions(pane.Box.H) {
			if pages++; pages > maxPages {
				break
			}
			if err := setValue(vertical, y); err != nil {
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
	for _, bar := range []*scrollBar{vertical, horizontal} {
		if bar != nil {
			if err := setValue(bar, bar.Now); err != nil {
				return err
			}
		}
	}
	return errOutOfView
}

func (s *scrollBar) clone() *scrollBar {
	if s == nil {
		return nil
	}
	return new(*s)
}

// positions lists scroll values that together show all the content: forward from
// the current value, and then backward.
func (s *scrollBar) positions(page int) []float64 {
	if s == nil {
		return []float64{0}
	}
	step := max(1, float64(page)*2/3)
	positions := []float64{s.Now}
	for at := s.Now; at < s.Max && len(positions) < maxPages; {
		at = min(at+step, s.Max)
		positions = append(positions, at)
	}
	for at := s.Now; at > s.Min && len(positions) < 2*maxPages; {
		at = max(at-step, s.Min)
		positions = append(positions, at)
	}
	return positions
}

// scrollTowardRow scrolls a GTK 4 list toward a row that it has not laid out.
func (l *look) scrollTowardRow(ctx context.Context, n *tree.Node, bar *scrollBar, pane *tree.Node) error {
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
	if err := l.snapshotOf(n).MoveScrollBar(ctx, bar.node, min(max(bar.Now+float64(distance), bar.Min), bar.Max)); err != nil {
		return err
	}
	return ui.Sleep(ctx, stableDelay)
}

// scrollByWheel scrolls a pane that publishes no scroll bars, such as a Qt table. It
// measures how far one notch goes, and then turns the remaining notches.
func (l *look) scrollByWheel(
	ctx context.Context, n, pane *tree.Node, viewport ui.Rect, distance int, sideways bool, watched []*tree.Node,
) error {
	at := viewport.Center()
	if err := l.ensureUncovered(ctx, pane, at); err != nil || distance == 0 {
		return err
	}
	turn := func(notches int) (moved int, err error) {
		before, dx, dy := n.Rect, 0, notches
		if sideways {
			dx, dy = notches, 0
		}
		l.app.markInputSent()
		if err := l.app.scrollToTarget(ctx, at, dx, dy); err != nil {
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
