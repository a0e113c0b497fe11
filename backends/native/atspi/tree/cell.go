package tree

import (
	"context"
	"slices"

	"kasmstar/backends/ui"
)

// cellsOf returns the cells of a row, which for a row without cells is the row itself.
func cellsOf(row *Node) []*Node {
	if row.Role == TableRow && len(row.Children) > 0 {
		return Keep(row.Children, func(n *Node) bool { return !n.Hidden })
	}
	return []*Node{row}
}

// IsHeaderRow reports whether a row that is made of widgets has the table's headers.
func (n *Node) IsHeaderRow() bool { return cellsOf(n)[0].Is(TableColumnHeader, ColumnHeader) }

// ownParts returns a node and what is in it, apart from the rows of a tree that are nested there.
func (t *Tree) ownParts(n *Node) []*Node {
	return append([]*Node{n}, Keep(t.Below(n), func(part *Node) bool {
		return !part.Hidden && (n.Role != TreeItem || part.Role != TreeItem && part.Above(isRow) == n)
	})...)
}

// RowTexts returns the texts by which each row can be found: those of its cells, and of the labels in them.
func (t *Tree) RowTexts(ctx context.Context, rows []*Node) ([][]string, error) {
	texts, err := t.Cells(ctx, rows)
	for i := 0; i < len(rows) && err == nil; i++ {
		for _, part := range t.ownParts(rows[i]) {
			if part.isLabel() || part == rows[i] && part.name != "" {
				texts[i] = append(texts[i], part.name)
			}
		}
	}
	return texts, err
}

// Expander returns the part of a row or cell that says whether it is expanded, or nil.
func (t *Tree) Expander(n *Node) *Node {
	parts := t.ownParts(n)
	if i := slices.IndexFunc(parts, func(part *Node) bool { return part.States.Has(Expandable | Expanded) }); i >= 0 {
		return parts[i]
	}
	return nil
}

// Indent returns a number that is greater for a row of a tree than for its parent. The row must have been laid out.
func (t *Tree) Indent(ctx context.Context, row *Node) (int, error) {
	if !row.Has(TreesOnlyIndent) {
		depth := 0
		for n := row; n != nil; n = n.Parent {
			depth++
		}
		return depth, nil
	}
	labels := Keep(t.Below(row), func(n *Node) bool { return n.isLabel() && !n.Hidden })
	if len(labels) == 0 {
		return 0, nil
	}
	err := t.Source.Load(ctx, labels[:1], Extents)
	return labels[0].Box.X, err
}

// CellsIn returns some columns of a row that is made of widgets. In a tree, a cell's expander stands for the cell.
func (t *Tree) CellsIn(row *Node, at ui.CellAddress, columns []int) (found []Ref) {
	cells := cellsOf(row)
	for _, column := range columns {
		if column >= len(cells) {
			continue
		}
		cell := cells[column]
		if expander := t.Expander(cell); expander != nil && at.RowPath != nil {
			cell = expander
		}
		found = append(found, cell.Ref)
	}
	return found
}
