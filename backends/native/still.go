package native

import (
	"context"
	"time"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

const (
	// frameTime is how long after reading input an app may still lay itself out.
	frameTime = 18 * time.Millisecond
	// stillTime is two frames, in which an animation shows.
	stillTime = 34 * time.Millisecond
	// restTime is asked of an element that has been seen to move.
	restTime = 120 * time.Millisecond
	// mostSurveyed bounds the neighbours that are noted while one element is watched.
	mostSurveyed  = 150
	mostSightings = 20_000
)

// lastPosition is where an element was seen, and when it counts as still if it is
// there again.
type lastPosition struct {
	rect    ui.Rect
	stillAt time.Time
	moved   bool
	// steady is set once a click on it has been seen not to move it.
	steady bool
}

// awaitStill returns once a node has been seen in the same place twice: some
// frames apart, and the second time after the layout that earlier input caused.
// An earlier action's sighting counts, so that most wait for one frame or none.
func (l *look) awaitStill(ctx context.Context, n *tree.Node) error {
	a := l.app
	if a.lastPositions[n.Ref].rect != n.Rect {
		if err := l.survey(ctx, n); err != nil {
			return err
		}
	}
	seen, again := a.lastPositions[n.Ref], a.clickedLast == n.Ref.String()
	due := seen.stillAt
	if laidOut := a.input.at.Add(frameTime); laidOut.After(due) && (!again || !seen.steady) {
		due = laidOut
	}
	if due.After(l.began) {
		if err := l.lookAgain(ctx, n, due); err != nil {
			return err
		}
	}
	seen.steady = seen.steady || again && !seen.moved
	a.lastPositions[n.Ref] = seen
	return nil
}

// lookAgain says if a node has moved or changed by some time.
func (l *look) lookAgain(ctx context.Context, n *tree.Node, due time.Time) error {
	a, rect, states := l.app, n.Rect, n.States
	if err := ui.Sleep(ctx, time.Until(due)); err != nil {
		return err
	}
	// The round trip through its queue gives a starved app the time to draw.
	windows, err := a.settledWindows(ctx)
	if err != nil {
		return err
	}
	l.follow(windows)
	if err := l.refresh(ctx, n); err != nil {
		return err
	}
	const telling = tree.Defunct | tree.Sensitive | tree.Showing
	if n.Rect == rect && (n.States^states)&telling == 0 {
		return nil
	}
	a.lastPositions[n.Ref], a.last = lastPosition{rect: n.Rect, stillAt: time.Now().Add(restTime), moved: true}, nil
	a.desk.changed.Fire()
	return ui.Obstructed("moving")
}

// survey notes where a node is, and the controls of its window too.
func (l *look) survey(ctx context.Context, n *tree.Node) error {
	a := l.app
	if len(a.lastPositions) > mostSightings {
		clear(a.lastPositions)
	}
	others := tree.Keep(l.Below(n.Top()), func(o *tree.Node) bool { return !o.Hidden && !o.OutOfView && o.IsControl() })
	nodes := append([]*tree.Node{n}, others[:min(len(others), mostSurveyed)]...)
	now := time.Now()
	err := l.Load(ctx, nodes, tree.Position)
	for _, node := range nodes {
		before, known := a.lastPositions[node.Ref]
		wait := stillTime
		if before.moved && now.Before(before.stillAt) {
			wait = restTime
		}
		if before.rect != node.Rect {
			a.lastPositions[node.Ref] = lastPosition{rect: node.Rect, stillAt: now.Add(wait), moved: known}
		}
	}
	return err
}
