package native

import (
	"context"
	"image"
	"slices"
	"time"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// paintDelay is how long after it has handled input an app has drawn the result.
const paintDelay = 100 * time.Millisecond

// mayHideCheck reports whether a node may be checked although its states do not say so.
func mayHideCheck(n *tree.Node) bool {
	return n.Has(tree.PopoverItemsHideChecks) && n.Is(tree.CheckBox, tree.RadioButton) && !n.Hidden &&
		!n.States.Has(tree.Checked|tree.Indeterminate) &&
		n.Above(func(a *tree.Node) bool { return a.Role == tree.Panel && a.States.Has(tree.Modal) }) != nil
}

// readPaintedChecks marks the items of popovers as checked if they are drawn so.
func (l *look) readPaintedChecks(ctx context.Context, nodes []*tree.Node) error {
	items := tree.Keep(nodes, mayHideCheck)
	if len(items) == 0 {
		return nil
	}
	screen, err := l.app.display.Capture(ctx)
	for _, item := range items {
		if err == nil && showsCheck(screen, item.Rect) {
			item.States |= tree.Checked
		}
	}
	return err
}

// showsCheck reports whether an item has one square indicator at its ends, with a mark in the middle.
func showsCheck(screen *image.RGBA, item ui.Rect) bool {
	const minIndicator = 12
	box := item.Bounds().Inset(item.H / 8).Intersect(screen.Rect) // without a focus ring
	shapes := shapesIn(screen, box)
	if len(shapes) < 2 {
		return false
	}
	indicators := slices.DeleteFunc([]image.Rectangle{shapes[0], shapes[len(shapes)-1]}, func(shape image.Rectangle) bool {
		atEnd := min(shape.Min.X-box.Min.X, box.Max.X-shape.Max.X) < item.H
		return !atEnd || shape.Dy() < max(minIndicator, item.H*2/5) || abs(shape.Dx()-shape.Dy()) > 2
	})
	if len(indicators) != 1 {
		return false
	}
	const minMarkContrast = 60
	return len(columnRuns(screen, indicators[0].Inset(indicators[0].Dx()/5+1), minMarkContrast)) > 0
}

// shapesIn returns the boxes of what is drawn in a box, from left to right.
func shapesIn(screen *image.RGBA, box image.Rectangle) []image.Rectangle {
	const minOutlineContrast = 12
	return columnRuns(screen, box, minOutlineContrast)
}

// columnRuns returns a box for each run of columns in which some pixel differs from the top left one.
func columnRuns(screen *image.RGBA, box image.Rectangle, contrast int) []image.Rectangle {
	var runs []image.Rectangle
	background := screen.RGBAAt(box.Min.X, box.Min.Y)
	for x := box.Min.X; x < box.Max.X; x++ {
		for y := box.Min.Y; y < box.Max.Y; y++ {
			c := screen.RGBAAt(x, y)
			if max(abs(int(c.R)-int(background.R)), abs(int(c.G)-int(background.G)), abs(int(c.B)-int(background.B))) < contrast {
				continue
			}
			pixel := image.Rect(x, y, x+1, y+1)
			if last := len(runs) - 1; last >= 0 && runs[last].Max.X >= x {
				runs[last] = runs[last].Union(pixel)
			} else {
				runs = append(runs, pixel)
			}
		}
	}
	return runs
}
