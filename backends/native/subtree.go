package native

import (
	"context"
	"fmt"

	"kasmstar/backends/native/atspi"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// subtree implements ui.Abilities.Subtree.
func (a *App) subtree(ctx context.Context, root *ui.Element) (ui.Subtree, error) {
	subtree, err := a.readSubtree(ctx, root)
	return subtree, a.translateBusError(ctx, err)
}

func (a *App) readSubtree(ctx context.Context, root *ui.Element) (ui.Subtree, error) {
	if err := a.awaitLayout(ctx); err != nil {
		return ui.Subtree{}, err
	}
	l, top, err := a.lookAtRoot(ctx, root)
	if err != nil {
		return ui.Subtree{}, err
	}
	if !l.readable || l.snapshotOf(top) == nil {
		return ui.Subtree{}, a.noElementsError(l)
	}
	inside, err := l.Visible(ctx, l.Below(top))
	if err != nil {
		return ui.Subtree{}, err
	}
	containers := tree.Keep(append([]*tree.Node{top}, inside...), (*tree.Node).MayHaveUnreadRows)
	partial, err := l.describeUnread(ctx, ui.Locator{Exhaustive: true}, containers, nil)
	if err != nil || partial != "" {
		return ui.Subtree{Partial: partial}, err
	}
	if len(inside) >= ui.MaxSubtreeNodes {
		return ui.Subtree{Partial: fmt.Sprintf("it has more than %d elements", ui.MaxSubtreeNodes)}, nil
	}
	nodes, err := l.Subtree(ctx, top, inside)
	return ui.Subtree{Nodes: nodes}, err
}

// lookAtRoot is lookAt, with nil for the current window.
func (a *App) lookAtRoot(ctx context.Context, root *ui.Element) (*look, *tree.Node, error) {
	if root != nil {
		return a.lookAt(ctx, *root)
	}
	l, err := a.takeLook(ctx, atspi.Scope{Thorough: true})
	if err != nil {
		return nil, nil, err
	}
	if window := currentWindow(l.windows); window != nil {
		return l, l.nodeOfWindow(window.ID), nil
	}
	return nil, nil, ui.Obstructed("%s has no window", a.Name())
}
