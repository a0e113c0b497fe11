package atspi

import (
	"cmp"
	"slices"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// lacksList reports whether a node is a row of a list that the toolkit leaves out.
func lacksList(n *tree.Node) bool {
	return n.Has(tree.IsInScene) && n.Role == tree.ListItem && n.Parent.Role != tree.List && n.States.Has(tree.Visible)
}

// addLists puts each run of rows into a list of its own, in the order in which they are drawn. A view lists its rows in the
// order in which it made them, with its section headings among them.
func (s *Snapshot) addLists(level []*tree.Node) []*tree.Node {
	var result, lists []*tree.Node
	var list *tree.Node
	rowsOf := map[*tree.Node][]*tree.Node{}
	for _, n := range level {
		if !lacksList(n) {
			if result = append(result, n); n.States.Has(tree.Visible) && n.Role != tree.Label {
				list = nil
			}
			continue
		}
		if list == nil || list.Parent != n.Parent || !continues(rowsOf[list], n.Box) {
			list = &tree.Node{
				Ref: tree.Ref{Bus: n.Ref.Bus, Path: n.Ref.Path + "/list"}, Toolkit: n.Toolkit, Parent: n.Parent, Role: tree.List,
				States: tree.Enabled | tree.Visible, Implied: true, Known: tree.Everything &^ tree.Position,
			}
			result, lists, s.counts[list] = append(result, list), append(lists, list), 0
		}
		n.Parent, rowsOf[list] = list, append(rowsOf[list], n)
		list.Box = ui.RectOf(list.Box.Bounds().Union(n.Box.Bounds()))
		list.States |= n.States & tree.Showing
	}
	for _, list := range lists {
		result = append(result, slices.SortedStableFunc(slices.Values(rowsOf[list]), func(a, b *tree.Node) int {
			return cmp.Or(a.Box.Y-b.Box.Y, a.Box.X-b.Box.X)
		})...)
	}
	return result
}

// continues reports whether a box is another row of a list, or another cell of a grid.
func continues(rows []*tree.Node, box ui.Rect) bool {
	inLine := false
	for _, row := range rows {
		if row.Box.Contains(box.Center()) {
			return false
		}
		inLine = inLine || row.Box.X == box.X
	}
	first, last := rows[0].Box, rows[len(rows)-1].Box
	beside := func(other ui.Rect) bool {
		return other.Y == box.Y && other.H == box.H && max(other.X, box.X)-min(other.X+other.W, box.X+box.W) <= box.H
	}
	return inLine || beside(last) || beside(first) && first.Y == last.Y
}
