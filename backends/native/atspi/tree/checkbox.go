package tree

import "context"

// isToggleCell reports whether a node is a cell that draws only a check box. It needs the node's Abilities.
func (n *Node) isToggleCell() bool {
	return n.Has(ChecksAreCells) && n.Role == TableCell && n.RawName == "" && len(n.Children) == 0 &&
		n.Known&Abilities != 0 && !n.Interfaces.Has(HasText|HasImage|HasValue)
}

// toggleInside returns the one check box that a cell draws beside its text, else the node.
func (n *Node) toggleInside() *Node {
	if toggles := Keep(n.Children, (*Node).isToggleCell); n.Role == TableCell && len(toggles) == 1 {
		return toggles[0]
	}
	return n
}

// CheckBoxOf returns the check box that belongs to a cell or a row: the only one inside it, else the only one in its row.
// For any other node it returns nil.
func (t *Tree) CheckBoxOf(ctx context.Context, n *Node) (*Node, error) {
	if !n.Is(TableCell, TableRow, ListItem) {
		return nil, nil
	}
	s := &search{Tree: t, ctx: ctx}
	boxesIn := func(cells []*Node) []*Node {
		var inside []*Node
		for _, cell := range cells {
			inside = append(append(inside, cell), t.Below(cell)...)
		}
		s.load(inside, Abilities)
		return s.visible(Keep(inside, func(o *Node) bool { return o.isToggleCell() || o.Role == CheckBox }))
	}
	boxes := boxesIn([]*Node{n})
	if len(boxes) == 0 && n.Role == TableCell {
		row := []*Node{n.Parent}
		if !n.Parent.Is(TableRow, TableCell) {
			// The table lists its cells with no rows between.
			s.load(n.Parent.Children, Extents)
			row = Keep(n.Parent.Children, func(o *Node) bool { return o.Role == TableCell && !o.Box.Empty() && o.Box.Y == n.Box.Y })
		}
		boxes = boxesIn(row)
	}
	if len(boxes) != 1 || boxes[0] == n {
		return nil, s.err
	}
	return boxes[0], s.err
}
