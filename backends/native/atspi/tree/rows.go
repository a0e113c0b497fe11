package tree

import "context"

func isRow(n *Node) bool { return n.Is(TableRow, ListItem, TreeItem) }

// RowNodes returns the visible rows of a table or list that is made of widgets.
func (t *Tree) RowNodes(ctx context.Context, table *Node) ([]*Node, error) {
	rows := Keep(t.Below(table), func(n *Node) bool {
		outer := n.Above(isRow)
		return isRow(n) && (n.Role == TreeItem || outer == nil || !table.Contains(outer))
	})
	if len(rows) == 0 {
		rows = Keep(table.Children, func(n *Node) bool { return n.Role == TableCell })
	}
	return t.Visible(ctx, rows)
}

// Cells returns the texts of each row: one for each cell, or a single text for a row that has no cells.
func (t *Tree) Cells(ctx context.Context, rows []*Node) ([][]string, error) {
	s := &search{Tree: t, ctx: ctx}
	s.load(Keep(s.candidates(rows), showsText), Content|Visibility)
	texts := make([][]string, len(rows))
	for i, row := range rows {
		for _, cell := range cellsOf(row) {
			texts[i] = append(texts[i], s.allText(cell))
		}
	}
	return texts, s.err
}

// Rows reads a table or list that is made of widgets.
func (t *Tree) Rows(ctx context.Context, table *Node) ([][]string, error) {
	rows, err := t.RowNodes(ctx, table)
	if err != nil {
		return nil, err
	}
	return t.Cells(ctx, rows)
}
