package native

// This file handles right-to-left layouts. AT-SPI does not report a widget's direction.

import (
	"context"
	"errors"
	"math"
	"slices"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// followDirection returns the point to click in a control of which only one side takes the click. at is the point for a
// left-to-right layout.
func (l *look) followDirection(ctx context.Context, n *tree.Node, need ui.Requirements, at ui.Point) (ui.Point, error) {
	area := l.clickArea(n, need)
	if need.Offset != nil || area.W == n.Rect.W {
		return at, nil
	}
	opposite := area
	opposite.X = 2*n.Rect.X + n.Rect.W - area.X - area.W
	moved := ui.Point{X: opposite.Center().X, Y: at.Y}
	switch field := l.Field(n); {
	case field != n:
		// The arrows are on the side that the field leaves free.
		if err := l.Load(ctx, []*tree.Node{field}, tree.Position); err != nil || field.Rect.Empty() ||
			field.Rect.Center().X <= n.Rect.Center().X {
			return at, err
		}
	case n.Role == tree.SpinButton && n.Has(tree.SpinButtonsHideLayout):
		if mirrored, err := l.hasMinusAtLeft(ctx, n.Rect); err != nil || !mirrored {
			return at, err
		}
	case n.Role == tree.SpinButton:
		if arrows := 5 * n.Rect.H / 2; at.X-n.Rect.X > arrows {
			return at, nil
		}
		first, err := l.snapshotOf(n).FirstCharacter(ctx, n)
		if err != nil || !n.Box.Contains(first.Center()) {
			return at, err
		}
		moved.X = n.Rect.X + (first.Center().X-n.Box.X)*n.Rect.W/n.Box.W
	default:
		if mirrored, err := l.isDrawnAtRight(ctx, n, area, opposite); err != nil || !mirrored {
			return at, err
		}
	}
	return moved, l.ensureUncovered(ctx, n, moved)
}

// isDrawnAtRight reports whether a control's indicator is in the right one of two areas at its ends.
func (l *look) isDrawnAtRight(ctx context.Context, n *tree.Node, left, right ui.Rect) (bool, error) {
	screen, err := l.app.display.Capture(ctx)
	if err != nil {
		return false, err
	}
	isBlank := func(area ui.Rect) bool {
		const border = 3 // a focus frame or a grid line
		return drawnPart(screen, ui.Rect{X: area.X + border, Y: area.Y + area.H/4, W: area.W - 2*border, H: area.H / 2}).Empty()
	}
	_, hidingPane, err := l.visiblePart(ctx, n, l.scrollPanes(n), right)
	if err != nil || hidingPane != nil || isBlank(right) {
		return false, err
	}
	if isBlank(left) {
		return true, nil
	}
	// Its text fills it. That text takes clicks too, except in a cell, where the order of the columns shows the direction.
	if n.Role != tree.TableCell {
		return false, nil
	}
	i := slices.Index(n.Parent.Children, n)
	cells := tree.Keep(n.Parent.Children[max(0, i-1):min(i+2, len(n.Parent.Children))], func(c *tree.Node) bool { return c.Role == n.Role })
	err = l.Load(ctx, cells, tree.Position)
	cells = tree.Keep(cells, func(c *tree.Node) bool { return !c.Rect.Empty() && c.Rect.Y == n.Rect.Y })
	return len(cells) > 1 && cells[0].Rect.X > cells[1].Rect.X, err
}

// hasMinusAtLeft reports whether the second square from the left of a spin button shows a minus sign and nothing else.
func (l *look) hasMinusAtLeft(ctx context.Context, box ui.Rect) (bool, error) {
	screen, err := l.app.display.Capture(ctx)
	if err != nil {
		return false, err
	}
	sign := drawnPart(screen, ui.Rect{X: box.X + box.H*6/5, Y: box.Y + box.H/4, W: box.H * 7 / 10, H: box.H / 2})
	return !sign.Empty() && sign.W >= 4*sign.H, nil
}

// scrollEitherWay moves a node sideways by a distance, with a scroll bar whose values may run from right to left.
func (l *look) scrollEitherWay(ctx context.Context, n *tree.Node, bar *scrollBar, distance int, watched []*tree.Node) error {
	start := n.Rect
	moveTo := func(value float64) error {
		before := n.Rect
		if err := l.snapshotOf(n).MoveScrollBar(ctx, bar.node, value); err != nil {
			return err
		}
		return l.awaitMove(ctx, n, before, watched)
	}
	for _, sign := range []float64{1, -1} {
		to := math.Round(min(max(bar.Now+sign*float64(distance)/l.pixelsPerUnit(n), bar.Min), bar.Max))
		if to == bar.Now {
			continue
		}
		if err := moveTo(to); err != nil || (start.X-n.Rect.X)*distance > 0 {
			return err
		}
		if err := moveTo(bar.Now); err != nil && !errors.Is(err, errOutOfView) {
			return err
		}
	}
	return errOutOfView
}
