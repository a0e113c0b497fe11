package native

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// Until GTK 4.12 a list makes at most fullList widgets. A grid makes fullGridLines for each column that it may have, and one
// more. Either also keeps the widgets of its focused and its selected item.
const (
	fullList      = maxRowWidgets + 5
	fullGridLines = 32
	keptWidgets   = 2
)

// undrawnRows says how much of a GTK 4 list or grid has widgets, as in "draws 205 of its 600 rows". It returns "" if all of it
// has. Without measure, it does not work out the length of a list that has all the widgets that it may have.
func (l *look) undrawnRows(ctx context.Context, list *tree.Node, measure bool) (string, error) {
	rows := tree.Keep(list.Children, func(n *tree.Node) bool { return n.Is(tree.ListItem, tree.TableRow, tree.TableCell) })
	onlyMapped := list.Has(tree.OmitsUndrawn)
	if len(rows) == 0 || !onlyMapped && !mayBeFull(list, len(rows)) {
		return "", nil
	}
	if isBox, err := l.isListBox(ctx, list); err != nil || isBox {
		return "", err
	}
	unit := "rows"
	if list.Role == tree.Table {
		unit = "items"
	}
	unknown := fmt.Sprintf("draws only %d %s at a time", len(rows), unit)
	if !measure && !onlyMapped && list.Role == tree.List {
		return unknown, nil
	}
	if err := l.Load(ctx, rows[:1], tree.Identity); err != nil {
		return "", err
	}
	if total, err := strconv.Atoi(rows[0].Attrs["setsize"]); err == nil && total > len(rows) {
		return fmt.Sprintf("draws %d of its %d %s", len(rows), total, unit), nil
	} else if err == nil {
		return "", nil
	}
	least, most, err := l.estimateRows(ctx, list, rows)
	switch {
	case err != nil:
		return "", err
	case least > len(rows):
		return fmt.Sprintf("draws %d of about %d %s", len(rows), most, unit), nil
	case most < len(rows) && !onlyMapped:
		return unknown, nil
	}
	return "", nil
}

// mayBeFull reports whether a list or grid has as many widgets as it ever makes.
func mayBeFull(list *tree.Node, widgets int) bool {
	if list.Role == tree.Table {
		return widgets > fullGridLines && (widgets-1)%fullGridLines <= keptWidgets
	}
	return widgets >= fullList
}

func paneAround(list *tree.Node) *tree.Node {
	return list.Above(func(n *tree.Node) bool { return n.Role == tree.ScrollPane })
}

// isListBox reports whether a list is scrolled by a viewport, and so has a widget for every row.
func (l *look) isListBox(ctx context.Context, list *tree.Node) (bool, error) {
	pane := paneAround(list)
	if list.Recycles() || pane == nil {
		return false, nil
	}
	err := l.Load(ctx, []*tree.Node{list, pane}, tree.Extents)
	return list.Box.H > pane.Box.H || list.Box.W > pane.Box.W, err
}

// estimateRows works out from the scroll range how many rows a list has, or items a grid. It returns 0 if it cannot.
func (l *look) estimateRows(ctx context.Context, list *tree.Node, rows []*tree.Node) (least, most int, err error) {
	pane := paneAround(list)
	if pane == nil {
		return 0, 0, nil
	}
	if err := l.Load(ctx, append(slices.Clone(rows), list), tree.Extents); err != nil {
		return 0, 0, err
	}
	bar, horizontal, err := l.readScrollBars(ctx, pane)
	var boxes []ui.Rect // only the rows on screen have one
	for _, row := range rows {
		if !row.Box.Empty() {
			boxes = append(boxes, row.Box)
		}
	}
	if err != nil || len(boxes) == 0 {
		return 0, 0, err
	}
	page := list.Box.H
	if runsSideways(list, boxes) {
		bar, page = horizontal, list.Box.W
		for i, box := range boxes {
			boxes[i] = ui.Rect{X: box.Y, Y: box.X, W: box.H, H: box.W}
		}
	}
	// The bar's maximum is the length of all the content, or of a page if that is longer.
	if bar == nil || bar.Max <= float64(page) {
		return len(boxes), len(boxes), nil
	}
	least, most = itemsIn(bar.Max, boxes)
	return least, most, nil
}

// runsSideways reports whether a list or grid scrolls horizontally, given the boxes of some consecutive items.
func runsSideways(list *tree.Node, boxes []ui.Rect) bool {
	if len(boxes) < 2 {
		return false
	}
	first, second, last := boxes[0], boxes[1], boxes[len(boxes)-1]
	if list.Role == tree.Table {
		return second.Y > first.Y && last.X >= first.X+first.W
	}
	return second.Y == first.Y
}

// itemsIn returns how many items fill a length, if they are laid out in lines as some consecutive ones are.
func itemsIn(length float64, boxes []ui.Rect) (least, most int) {
	lines := slices.CompactFunc(slices.Clone(boxes), func(a, b ui.Rect) bool { return a.Y == b.Y })
	perLine := (len(boxes) + len(lines) - 1) / len(lines)
	first, last := lines[0], lines[len(lines)-1]
	padding := 0 // a box leaves it out
	if len(lines) > 1 {
		padding = max(0, lines[1].Y-first.Y-first.H)
	}
	lineHeight := float64(last.Y+last.H+padding-first.Y) / float64(len(lines))
	if lineHeight <= 0 {
		return 0, 0
	}
	most = int(math.Round(length/lineHeight)) * perLine
	return most - perLine + 1, most
}
