package native

import (
	"context"
	"errors"
	"fmt"
	"time"

	"kasmstar/backends/native/atspi"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// maxQuickTreeNodes limits QuickTree, which makes several calls for each node.
const maxQuickTreeNodes = 1000

// maxOutlineNodes limits an outline. A larger look is outlined at once, because each snapshot would otherwise keep one in memory.
const maxOutlineNodes = 4000

var errTreeTooLarge = errors.New("the app shows too many elements to read before each action")

// Layout implements ui.Snapshots.
func (a *App) Layout() string {
	var layout []byte
	for _, w := range a.settled {
		layout = fmt.Append(layout, w.ID, w.Rect.X, w.Rect.Y, w.Rect.W, w.Rect.H, " ")
	}
	return string(layout)
}

// Outdated implements ui.Snapshots. An app may draw long after it has announced a change.
func (a *App) Outdated() <-chan struct{} { return nil }

// IsDrawing implements ui.Snapshots. A toolkit draws in the frame in which it lays its widgets out.
func (a *App) IsDrawing() bool {
	return a.lastInput.pending || time.Since(a.lastInput.handledAt) < layoutDelay+a.display.QuickCaptureDelay()
}

// QuickTree implements ui.Snapshots. It takes a look of its own, so that the action decides by the same facts as without it.
func (a *App) QuickTree(ctx context.Context) (ui.DeferredTree, error) {
	if a.lastLook != nil {
		a.isTreeLarge = a.lastLook.isLarge()
	}
	if a.isTreeLarge {
		return nil, errTreeTooLarge
	}
	l, err := a.takeLook(ctx, atspi.Scope{Recent: true})
	if err != nil {
		return nil, err
	}
	if a.isTreeLarge = l.isLarge(); a.isTreeLarge {
		return nil, errTreeTooLarge
	}
	nodes, err := l.ListVisible(ctx)
	return ui.TreeOf(nodes), err
}

func (a *App) outline(ctx context.Context, mayRead bool) (_ ui.DeferredTree, err error) {
	l := a.lastLook
	if l == nil && mayRead && !a.isTreeLarge {
		l, err = a.takeLook(ctx, atspi.Scope{Recent: true})
	}
	if l == nil {
		return nil, err
	}
	if len(l.Nodes) <= maxOutlineNodes {
		return func() ([]ui.Node, bool) { return l.Outline(maxOutlineNodes) }, nil
	}
	nodes, isPartial := l.Outline(maxOutlineNodes)
	return func() ([]ui.Node, bool) { return nodes, isPartial }, nil
}

func (l *look) isLarge() bool {
	return len(tree.Keep(l.Nodes, func(n *tree.Node) bool { return !n.Hidden })) > maxQuickTreeNodes
}

// QuickCapture implements ui.Snapshots.
func (a *App) QuickCapture(ctx context.Context) (ui.DeferredPicture, error) {
	return a.display.QuickCapture(ctx)
}
