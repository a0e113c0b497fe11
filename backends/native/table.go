package native

import (
	"context"
	"math"

	"kasmstar/backends/fault"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// Table reads the cells of some rows of a table, list or tree. The zero span is
// every row.
func (a *App) Table(ctx context.Context, element ui.Element, span ui.Span) ([][]string, error) {
	if span == (ui.Span{}) {
		span.End = math.MaxInt32
	}
	rows, err := a.table(ctx, element, span)
	return rows, a.translateBusError(ctx, err)
}

func (a *App) table(ctx context.Context, element ui.Element, span ui.Span) ([][]string, error) {
	l, n, err := a.locate(ctx, element)
	if err != nil {
		return nil, err
	}
	if n, err = l.readableTable(ctx, n); err != nil {
		return nil, err
	}
	if n.Interfaces.Has(tree.HasTable) {
		return l.snapshotOf(n).Rows(ctx, n, span)
	}
	if list := l.recyclingList(n); list != nil {
		return l.recycledRows(ctx, n, list, span)
	}
	rows, err := l.Rows(ctx, n)
	return rows[min(span.Start, len(rows)):min(max(span.Start, span.End), len(rows))], err
}

// readableTable returns the table, list or tree that a node stands for, or an error if it has no rows to read.
func (l *look) readableTable(ctx context.Context, n *tree.Node) (*tree.Node, error) {
	element := l.Summary(n)
	if n.Role == tree.ScrollPane && len(n.Children) > 0 {
		n = n.Children[0]
	}
	err := l.Load(ctx, []*tree.Node{n}, tree.Abilities)
	switch {
	case err != nil || n.Interfaces.Has(tree.HasTable):
	case !n.Is(tree.Table, tree.TreeTable, tree.TreeView, tree.List, tree.ListBox):
		err = fault.New(fault.Scenario, "%s is not a table, a list or a tree", element)
	case n.Partial:
		err = fault.New(fault.Scenario, "%s has too many items to read one by one, and does not report them as table rows", element)
	case n.RawName == "GtkTreeView":
		err = fault.New(fault.Scenario, "GTK 4 does not publish the rows of a GtkTreeView")
	}
	return n, err
}
