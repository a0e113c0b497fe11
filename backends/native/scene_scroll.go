package native

import (
	"context"
	"errors"
	"slices"
	"time"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

const (
	// A notch of the wheel flicks a view, and flicks it further the sooner it follows another. After slowNotch it goes the least
	// distance, about 72 units. A faster one could carry a list so far that it drops the row that is wanted.
	slowNotch, fastNotch = 260 * time.Millisecond, 110 * time.Millisecond
	// fastDistance is the least distance, in units, that is covered with fast notches.
	fastDistance = 600
	// barSteps is how many steps of its scroll bar take a view through its content.
	barSteps = 10
)

// shortfall returns how far a view must scroll to show a goal.
func shortfall(goal, view ui.Rect) (distance int, sideways bool) {
	beyond := func(at, from, length int) int { return max(0, at-from-length+1) + min(0, at-from) }
	if distance = beyond(goal.Center().Y, view.Y, view.H); distance != 0 {
		return distance, false
	}
	return beyond(goal.Center().X, view.X, view.W), true
}

// scrollToward scrolls a view of a scene toward a goal. It returns errScrolling once the view has stopped, because it may have made
// other rows, and errOutOfView if it did not move.
func (l *look) scrollToward(ctx context.Context, n *tree.Node, goal, view ui.Rect) error {
	start := n.Rect
	distance, sideways := shortfall(goal, view)
	step, err := l.scrollStep(ctx, n, view, distance, sideways)
	if err != nil {
		return err
	}
	l.app.markInputSent()
	for left, end := distance, time.Now().Add(time.Second); left*distance > 0 && !n.Rect.Empty() && time.Now().Before(end); {
		before := n.Rect
		if err := step(abs(left)); err != nil {
			return err
		}
		if err := l.awaitMove(ctx, n, before, []*tree.Node{n}); errors.Is(err, errOutOfView) {
			break
		} else if err != nil {
			return err
		}
		left = distance + n.Rect.Y - start.Y
		if sideways {
			left = distance + n.Rect.X - start.X
		}
	}
	if n.Rect == start {
		return errOutOfView
	}
	for before, end := (ui.Rect{}), time.Now().Add(focusTimeout); n.Rect != before && time.Now().Before(end); {
		before = n.Rect
		if err := ui.Sleep(ctx, 2*stableDelay); err != nil {
			return err
		}
		if err := l.refresh(ctx, n); err != nil {
			return err
		}
	}
	l.app.desktop.changed.Fire()
	return errScrolling
}

// scrollStep returns a function that scrolls a view a little in the direction of a distance. It is given the distance that is left.
func (l *look) scrollStep(ctx context.Context, n *tree.Node, view ui.Rect, distance int, sideways bool) (func(int) error, error) {
	if bar := l.fineBar(n, view, sideways); bar != nil {
		name := "Increase"
		if distance < 0 {
			name = "Decrease"
		}
		actions, err := l.snapshotOf(bar).Actions(ctx, bar)
		if index := slices.Index(actions, name); err != nil || index >= 0 {
			return func(int) error { return l.snapshotOf(bar).Do(ctx, bar, index) }, err
		}
	}
	if err := l.awaitSlowNotch(ctx); err != nil {
		return nil, err
	}
	at, dx, dy := l.wheelPoint(n, view, sideways), 0, max(-1, min(distance, 1))
	if sideways {
		dx, dy = dy, dx
	}
	return func(left int) error {
		if err := l.app.scrollToTarget(ctx, at, dx, dy); err != nil {
			return err
		}
		if float64(left) > fastDistance*l.pixelsPerUnit(n) {
			return ui.Sleep(ctx, fastNotch)
		}
		return ui.Sleep(ctx, slowNotch)
	}, l.ensureUncovered(ctx, n.Layer(), at)
}

// awaitSlowNotch waits until a notch would go the least distance. A view that is moving times a notch from the latest press as
// well, and it still moves, too little to be seen, at the end of a rebound. A notch just after a click would flick it at full speed.
func (l *look) awaitSlowNotch(ctx context.Context) error {
	if l.app.lastInput.pending {
		return ui.Sleep(ctx, slowNotch)
	}
	return ui.Sleep(ctx, slowNotch-time.Since(l.app.lastInput.handledAt))
}

// fineBar returns the scroll bar of the view around a node, if that view hides it and one step of the bar cannot skip it.
func (l *look) fineBar(n *tree.Node, view ui.Rect, sideways bool) *tree.Node {
	pane := n.Above(func(a *tree.Node) bool { return a.Role == tree.List || clipsContent(a) })
	if pane == nil || pane.Role == tree.List || !pane.Has(tree.IsInScene) || pane.Rect.Contains(n.Rect.Center()) {
		return nil
	}
	content := boundsOf(l.shownIn(pane))
	for _, bar := range scrollBars(pane) {
		along := !bar.Rect.Empty() && bar.Rect.W > bar.Rect.H == sideways
		if along && (sideways && content.W < view.W*barSteps/2 || !sideways && content.H < view.H*barSteps/2) {
			return bar
		}
	}
	return nil
}

// wheelPoint returns a point in a view at which the wheel changes no value, and scrolls no other view. It prefers one in line
// with the node, because what scrolls may be narrower than the view seems.
func (l *look) wheelPoint(n *tree.Node, view ui.Rect, sideways bool) ui.Point {
	takesWheel := tree.Keep(l.shownIn(n.Layer()), func(o *tree.Node) bool {
		return o.Is(tree.ComboBox, tree.SpinButton, tree.Slider) || clipsContent(o) && !o.Contains(n)
	})
	const steps = 8
	for _, area := range []ui.Rect{withSpanOf(n.Rect, view, sideways).Intersect(view), view} {
		for i := 0; i < steps*steps && !area.Empty(); i++ {
			at := ui.Point{X: area.X + (i/steps+steps/2)%steps*area.W/steps + 1, Y: area.Y + (i+steps/2)%steps*area.H/steps + 1}
			if !slices.ContainsFunc(takesWheel, func(o *tree.Node) bool { return o.Rect.Contains(at) }) {
				return at
			}
		}
	}
	return view.Center()
}
