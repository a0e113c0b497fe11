package native

import (
	"context"
	"time"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

const (
	// layoutDelay is how long after reading input an app may still change its layout.
	layoutDelay = 18 * time.Millisecond
	// stableDelay is two frames, which is enough for an animation to show.
	stableDelay = 34 * time.Millisecond
	// stableDelayAfterMove replaces stableDelay for an element that has been seen to move.
	stableDelayAfterMove = 120 * time.Millisecond
	// maxRecordedControls limits the other controls whose positions are recorded along with a target's.
	maxRecordedControls  = 150
	maxRecordedPositions = 20_000
)

// lastPosition is where an element was last seen. The element is stable if it is in the
// same place at stableAt or later.
type lastPosition struct {
	rect     ui.Rect
	stableAt time.Time
	moved    bool
	// unmovedByClick is set once a click on the element has been seen not to move it.
	unmovedByClick bool
}

// awaitStable returns once a node has been seen in the same place twice, some frames
// apart. The second time must be after the layout that earlier input caused. A position
// recorded by an earlier action counts, so most actions wait for one frame or none.
func (l *look) awaitStable(ctx context.Context, n *tree.Node) error {
	a := l.app
	if a.lastPositions[n.Ref].rect != n.Rect {
		if err := l.recordPositions(ctx, n); err != nil {
			return err
		}
	}
	seen, sameTarget := a.lastPositions[n.Ref], a.lastClickedRef == n.Ref.String()
	due := seen.stableAt
	if laidOut := a.lastInput.handledAt.Add(layoutDelay); laidOut.After(due) && (!sameTarget || !seen.unmovedByClick) {
		due = laidOut
	}
	if due.After(l.began) {
		if err := l.checkUnchangedAt(ctx, n, due); err != nil {
			return err
		}
	}
	seen.unmovedByClick = seen.unmovedByClick || sameTarget && !seen.moved
	a.lastPositions[n.Ref] = seen
	return nil
}

// awaitLayout waits for the layout that the latest input has caused, because reading order comes from positions.
func (a *App) awaitLayout(ctx context.Context) error {
	if a.lastInput.pending {
		if err := a.Settle(ctx); err != nil {
			return err
		}
	}
	return ui.Sleep(ctx, stableDelay-time.Since(a.lastInput.handledAt))
}

// checkUnchangedAt waits until due, and returns an obstacle if the node has moved or changed state.
func (l *look) checkUnchangedAt(ctx context.Context, n *tree.Node, due time.Time) error {
	a, rect, states := l.app, n.Rect, n.States
	if err := ui.Sleep(ctx, time.Until(due)); err != nil {
		return err
	}
	// A round trip through the app's event queue gives a CPU-starved app time to draw.
	windows, err := a.settledWindows(ctx)
	if err != nil {
		return err
	}
	l.updateWindows(windows)
	if err := l.refresh(ctx, n); err != nil {
		return err
	}
	const relevantStates = tree.Defunct | tree.Sensitive | tree.Showing
	if n.Rect == rect && (n.States^states)&relevantStates == 0 {
		return nil
	}
	a.lastPositions[n.Ref], a.lastLook = lastPosition{rect: n.Rect, stableAt: time.Now().Add(stableDelayAfterMove), moved: true}, nil
	a.desktop.changed.Fire()
	return ui.Obstructed("moving")
}

// recordPositions records the position of a node, and of the other controls in its window.
func (l *look) recordPositions(ctx context.Context, n *tree.Node) error {
	a := l.app
	if len(a.lastPositions) > maxRecordedPositions {
		clear(a.lastPositions)
	}
	others := tree.Keep(l.Below(n.Top()), func(o *tree.Node) bool { return !o.Hidden && !o.OutOfView && o.IsControl() })
	nodes := append([]*tree.Node{n}, others[:min(len(others), maxRecordedControls)]...)
	now := time.Now()
	err := l.Load(ctx, nodes, tree.Position)
	for _, node := range nodes {
		before, known := a.lastPositions[node.Ref]
		wait := stableDelay
		if before.moved && now.Before(before.stableAt) {
			wait = stableDelayAfterMove
		}
		if before.rect != node.Rect {
			a.lastPositions[node.Ref] = lastPosition{rect: node.Rect, stableAt: now.Add(wait), moved: known}
		}
	}
	return err
}
