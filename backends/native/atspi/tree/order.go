package tree

// This file sorts matches into reading order. Toolkits list a container's children in the order of creation, or in its reverse.

import (
	"context"
	"image"
	"slices"
)

// maxOverlap is how far neighbours may overlap, as those that share a border do.
const maxOverlap = 4

// branch is a child of a container, with the matches that it is or holds.
type branch struct {
	node    *Node
	matches []*Node
	box     image.Rectangle
}

// InReadingOrder sorts the result of Find.
func (t *Tree) InReadingOrder(ctx context.Context, nodes []*Node) ([]*Node, error) {
	s := &search{Tree: t, ctx: ctx}
	return s.inReadingOrder(nodes), s.err
}

func (s *search) inReadingOrder(nodes []*Node) []*Node {
	if len(nodes) < 2 {
		return nodes
	}
	return s.readThrough(inOrder(slices.Clone(nodes)))
}

// readThrough sorts nodes that are in tree order. It finishes each container before it starts the next.
func (s *search) readThrough(nodes []*Node) []*Node {
	if len(nodes) < 2 || s.err != nil {
		return nodes
	}
	container := nodes[0]
	for !container.Contains(nodes[len(nodes)-1]) {
		container = container.Parent
	}
	if isDocument(container) || container.Above(isDocument) != nil {
		return nodes
	}
	var sorted []*Node
	if nodes[0] == container {
		sorted, nodes = []*Node{container}, nodes[1:]
	}
	var branches []branch
	for _, child := range container.Children {
		count := 0
		for count < len(nodes) && child.Contains(nodes[count]) {
			count++
		}
		if count > 0 {
			branches, nodes = append(branches, branch{node: child, matches: nodes[:count]}), nodes[count:]
		}
	}
	if len(branches) > 1 && container != s.Root && !listsInOrder(container) {
		branches = s.byPlace(branches)
	}
	for _, b := range branches {
		sorted = append(sorted, s.readThrough(b.matches)...)
	}
	return sorted
}

// listsInOrder reports whether a container lists its children in reading order, even those that are scrolled away.
func listsInOrder(n *Node) bool {
	return n.Is(Table, TreeTable, TreeView, TreeItem, TableRow, TableCell, List, ListBox, Menu, PopupMenu, MenuBar, PageTabList) ||
		n.States.Has(ManagesDescendants) || n.Role == Filler && n.Has(BoxesListInOrder) && !n.Has(BoxesArePanels)
}

func (s *search) byPlace(branches []branch) []branch {
	nodes := make([]*Node, len(branches))
	for i, b := range branches {
		nodes[i] = b.node
	}
	s.load(nodes, Position)
	var placed []branch
	for _, b := range branches {
		if b.box = b.node.Rect.Bounds(); b.box.Empty() { // a wrapper that is no widget
			for _, rect := range s.rects(b.matches) {
				b.box = b.box.Union(rect.Bounds())
			}
		}
		if !b.box.Empty() && !s.isCollapsed(b) {
			placed = append(placed, b)
		}
	}
	sorted := arrange(placed, func() bool { return s.isMirrored(nodes[0].Top()) })
	// A branch with no place, such as one that is scrolled away, keeps its turn. The rest show whether the toolkit lists backwards.
	if len(sorted) > 1 && sorted[0].node.order > sorted[len(sorted)-1].node.order {
		slices.Reverse(branches)
	}
	hasPlace := map[*Node]bool{}
	for _, b := range placed {
		hasPlace[b.node] = true
	}
	for i, b := range branches {
		if hasPlace[b.node] {
			branches[i], sorted = sorted[0], sorted[1:]
		}
	}
	return branches
}

// isCollapsed reports whether a branch is a label or a status bar with no text, which has shrunk to its padding and draws nothing.
func (s *search) isCollapsed(b branch) bool {
	n := b.matches[0]
	return len(b.matches) == 1 && (n.isLabel() || n.Kind() == "status") && n.name == "" && b.box.Dx() < b.box.Dy()/2
}

// arrange splits boxes into rows, each row into columns, and so on. Boxes that overlap keep their order.
func arrange(branches []branch, isMirrored func() bool) []branch {
	groups := splitAtGaps(branches, func(box image.Rectangle) (int, int) { return box.Min.Y, box.Max.Y })
	if len(groups) < 2 {
		if groups = splitAtGaps(branches, func(box image.Rectangle) (int, int) { return box.Min.X, box.Max.X }); len(groups) < 2 {
			return branches
		}
		if isMirrored() {
			slices.Reverse(groups)
		}
	}
	var sorted []branch
	for _, group := range groups {
		slices.SortFunc(group, func(a, b branch) int { return a.node.order - b.node.order })
		sorted = append(sorted, arrange(group, isMirrored)...)
	}
	return sorted
}

// splitAtGaps groups the branches whose spans along one axis overlap.
func splitAtGaps(branches []branch, span func(image.Rectangle) (start, end int)) (groups [][]branch) {
	reached := 0
	for _, b := range slices.SortedStableFunc(slices.Values(branches), func(a, b branch) int {
		first, _ := span(a.box)
		second, _ := span(b.box)
		return first - second
	}) {
		start, end := span(b.box)
		if len(groups) == 0 || start >= reached-min(maxOverlap, (end-start)/2) {
			groups, reached = append(groups, nil), end
		}
		groups[len(groups)-1], reached = append(groups[len(groups)-1], b), max(reached, end)
	}
	return groups
}
