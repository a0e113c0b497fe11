package native

// This file holds the input and the checks that only Swing's quirks need.

import (
	"cmp"
	"context"
	"slices"
	"time"

	"kasmstar/backends/native/atspi"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// hasMenuInside reports whether a window has an open menu or drop-down list that may have no window of its own.
func (l *look) hasMenuInside(top *tree.Node) bool {
	return top.Has(tree.PopupsMayBeInside) && slices.ContainsFunc(l.Below(top), func(n *tree.Node) bool {
		return !n.Hidden && (n.Role == tree.PopupMenu || n.Parent.Role == tree.Menu)
	})
}

// wheelTowardItem scrolls a list toward an item that has no position, by the number of rows between it and those in view.
func (l *look) wheelTowardItem(ctx context.Context, n, pane *tree.Node) error {
	const rowsPerNotch = 3
	items := n.Parent.Children
	if n.Role == tree.TreeItem {
		items = l.Below(n.Above(func(a *tree.Node) bool { return a.Role != tree.TreeItem }))
	}
	if err := l.refresh(ctx, items...); err != nil {
		return err
	}
	shown := tree.Keep(items, func(item *tree.Node) bool { return !item.Rect.Intersect(pane.Rect).Empty() })
	if len(shown) == 0 {
		return errOutOfView
	}
	middle, at := shown[len(shown)/2], pane.Rect.Center()
	rows := l.snapshotOf(n).ItemRow(n) - l.snapshotOf(n).ItemRow(middle)
	if err := l.ensureUncovered(ctx, pane, at); err != nil || rows == 0 {
		return err
	}
	l.app.markInputSent()
	if err := l.app.scrollToTarget(ctx, at, 0, rows/abs(rows)*max(1, abs(rows)/rowsPerNotch)); err != nil {
		return err
	}
	return l.awaitMove(ctx, middle, middle.Rect, []*tree.Node{middle, n})
}

// has reports whether any of the app's processes has a quirk.
func (a *App) has(quirk tree.Quirk) bool { //nolint:unparam // different quirks of one toolkit have the same value
	return slices.ContainsFunc(a.readers, func(reader *atspi.App) bool { return reader.Toolkit.Has(quirk) })
}

// doubleClickTime returns how far apart two clicks must be to stay single.
func (a *App) doubleClickTime() time.Duration {
	if a.has(tree.DoubleClicksAreSlow) {
		return 510 * time.Millisecond
	}
	return ui.DoubleClickTime
}

// scrollToTarget is turnWheel for bringing a target into view.
func (a *App) scrollToTarget(ctx context.Context, at ui.Point, dx, dy int) error {
	return a.withoutHeldKeys(ctx, func() error { return a.turnWheel(ctx, at, dx, dy) })
}

// turnWheel turns the wheel by notches, in the way that the app understands.
func (a *App) turnWheel(ctx context.Context, at ui.Point, dx, dy int) error {
	if dx == 0 || !a.has(tree.ShiftScrollsSideways) {
		return a.display.Scroll(ctx, at, dx, dy)
	}
	if err := cmp.Or(a.display.Scroll(ctx, at, 0, dy), a.display.KeyDown(ctx, ui.Shift)); err != nil {
		return err
	}
	return cmp.Or(a.display.Scroll(ctx, at, 0, dx), a.display.KeyUp(context.WithoutCancel(ctx), ui.Shift))
}
