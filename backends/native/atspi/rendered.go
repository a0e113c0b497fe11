package atspi

// This file reads the tables, lists and trees of a toolkit that has the quirk ItemsAreTransient.

import (
	"context"
	"slices"
	"sort"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
	"kasmstar/backends/ui"
)

// maxRenderedItems is the count above which only the items on screen are read. Each costs several trips to the event thread.
const maxRenderedItems = 200

// listRenderedItems returns the children of a table, a list, a tree or an item. It returns false for any other node.
func (s *Snapshot) listRenderedItems(ctx context.Context, n *tree.Node) (refs []tree.Ref, handled bool, err error) {
	switch {
	case !n.Has(tree.ItemsAreTransient):
		return nil, false, nil
	case n.Is(tree.TableCell, tree.ListItem, tree.TableColumnHeader), n.Role == tree.TreeItem && !n.States.Has(tree.Expanded):
		return nil, true, nil // the widgets inside an item are shared by all the items
	case !n.Is(tree.Table, tree.List, tree.TreeView, tree.TreeItem):
		return nil, s.isHeaderPanel(n), nil
	}
	columns := 1
	if n.Role == tree.Table {
		var rows int
		if rows, columns, err = s.tableSize(ctx, n); err != nil {
			return nil, true, err
		}
		s.sizes[n] = gridSize{rows, columns}
		if panel := s.headerPanel(n); panel != nil {
			refs, err = itemRefs(panel.Ref, 0, columns), s.Load(ctx, []*tree.Node{panel}, tree.Extents)
			s.headerHeights[panel.Ref.Path] = panel.Box.H
		}
	}
	first, end := 0, s.counts[n]
	if n.Partial = end > maxRenderedItems && columns > 0; n.Partial && err == nil {
		first, end, err = s.itemsInView(ctx, n, columns)
	}
	return append(refs, itemRefs(n.Ref, first, end)...), true, err
}

// headerPanel returns the panel that draws a table's column headers, or nil. It is in a viewport of its own.
func (s *Snapshot) headerPanel(table *tree.Node) *tree.Node {
	if table.Parent.Role != tree.Viewport {
		return nil
	}
	for _, viewport := range table.Parent.Parent.Children {
		if viewport.Role == tree.Viewport && len(viewport.Children) == 1 && viewport.Children[0].Role == tree.Panel {
			return viewport.Children[0]
		}
	}
	return nil
}

func (s *Snapshot) isHeaderPanel(n *tree.Node) bool {
	return n.Role == tree.Panel && n.Parent.Role == tree.Viewport && slices.ContainsFunc(n.Parent.Parent.Children, func(v *tree.Node) bool {
		return len(v.Children) == 1 && v.Children[0].Role == tree.Table && s.headerPanel(v.Children[0]) == n
	})
}

// itemsInView returns the range of a container's items whose rows are on screen.
func (s *Snapshot) itemsInView(ctx context.Context, n *tree.Node, columns int) (first, end int, err error) {
	view := n.Above(func(a *tree.Node) bool { return a.Role == tree.Viewport || a.IsWindow() })
	if err := s.Load(ctx, []*tree.Node{n, view}, tree.Extents); err != nil || n.Hidden {
		return 0, 0, err
	}
	if n.Role == tree.List {
		// A list gives no box to an item that is scrolled away, but its hit test finds the nearest item.
		shown := n.Box.Intersect(view.Box)
		first, err = s.indexAt(ctx, n, ui.Point{X: shown.X, Y: shown.Y})
		if err == nil {
			end, err = s.indexAt(ctx, n, ui.Point{X: shown.X + shown.W - 1, Y: shown.Y + shown.H - 1})
		}
		return first, min(end+1, first+maxManaged), err
	}
	firstBelow := func(y int) int {
		return sort.Search(s.counts[n]/columns, func(row int) bool {
			var box ui.Rect
			if err == nil {
				err = s.app.callAll(ctx, s.readExtents(itemRefs(n.Ref, row*columns, row*columns+1)[0], &box))
			}
			return box.Y > y
		})
	}
	first, end = max(0, firstBelow(view.Box.Y)-1)*columns, firstBelow(view.Box.Y+view.Box.H)*columns
	return first, min(end, first+maxManaged), err
}

// indexAt returns the index of a list's item at a point, or 0.
func (s *Snapshot) indexAt(ctx context.Context, list *tree.Node, at ui.Point) (index int, err error) {
	items, err := s.childrenAt(ctx, list, []ui.Point{at})
	if err == nil && len(items) > 0 {
		err = s.app.callAll(ctx, method(items[0], accessible, "GetIndexInParent", "i", func(r *wire.Reader) { index = max(0, r.Int()) }))
	}
	return index, err
}

// correctRenderedItem gives an item the role of its place, instead of that of the widget that draws it.
func correctRenderedItem(n *tree.Node) {
	if n.Role == tree.CheckBox {
		n.States |= tree.Checkable
	}
	switch container, _, _ := splitItemPath(n.Ref.Path); {
	case container != n.Parent.Ref.Path:
		n.Role = tree.TableColumnHeader
	case n.Parent.Role == tree.Table:
		n.Role = tree.TableCell
	case n.Parent.Role == tree.List:
		n.Role = tree.ListItem
	default:
		n.Role = tree.TreeItem
	}
}
