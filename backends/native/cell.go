package native

import (
	"context"
	"slices"
	"time"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// resolveCells returns a locator in which each Cell link has its Refs. It adds those cells to the look if they are off screen.
// A GTK 4 list has to scroll to a row to have it, and then the look that is returned is a new one.
func (l *look) resolveCells(ctx context.Context, target ui.Locator) (now *look, resolved ui.Locator, shortfall string, err error) {
	search := &cellSearch{look: l, ctx: ctx, exhaustive: target.Exhaustive, deadline: time.Now().Add(maxSearchTime)}
	if deadline, limited := ctx.Deadline(); limited {
		// Stop well before the caller's deadline, at which the app would count as hung.
		search.deadline = time.Now().Add(min(maxSearchTime, time.Until(deadline)*2/3))
	}
	resolved, err = search.resolve(target)
	return search.look, resolved, search.shortfall, err
}

func isCell(kind ui.LinkKind) bool { return kind == ui.Cell }

// cellSearch is one call of resolveCells.
type cellSearch struct {
	*look
	ctx        context.Context
	exhaustive bool
	deadline   time.Time
	shortfall  string
}

func (s *cellSearch) resolve(target ui.Locator) (ui.Locator, error) {
	target.Links = slices.Clone(target.Links)
	for i := range target.Links {
		link := &target.Links[i]
		if link.Other != nil {
			other, err := s.resolve(*link.Other)
			if err != nil {
				return target, err
			}
			link.Other = &other
		}
		if link.Kind != ui.Cell {
			continue
		}
		link.Refs = nil
		tables, err := s.Find(s.ctx, ui.Locator{Links: target.Links[:i], IncludeHidden: target.IncludeHidden})
		if err != nil {
			return target, err
		}
		for _, table := range tables.Nodes {
			cells, err := s.cellsAt(s.Lookup(table.Ref), *link.Cell)
			if err != nil {
				return target, err
			}
			for _, cell := range cells {
				link.Refs = append(link.Refs, cell.String())
			}
		}
	}
	return target, nil
}

func (s *cellSearch) cellsAt(n *tree.Node, at ui.CellAddress) ([]tree.Ref, error) {
	if n == nil {
		return nil, ui.Obstructed("gone")
	}
	n, err := s.readableTable(s.ctx, n)
	if err != nil {
		return nil, err
	}
	if !n.Interfaces.Has(tree.HasTable) {
		return s.widgetCellsAt(n, at)
	}
	cells, shortfall, err := s.snapshotOf(n).CellsAt(s.ctx, n, at, s.deadline)
	s.noteShortfall(n, shortfall)
	if err != nil || !slices.ContainsFunc(cells, func(cell tree.Ref) bool { return s.Lookup(cell) == nil }) {
		return cells, err
	}
	_, err = s.snapshotOf(n).AddChildren(s.ctx, n, cells)
	s.app.offScreen = offScreenRows{rows: map[tree.Ref][]tree.Ref{n.Ref: cells}}
	s.index(s.Root)
	return cells, err
}

func (s *cellSearch) noteShortfall(table *tree.Node, shortfall string) {
	if shortfall != "" {
		s.shortfall = ui.Element{Role: table.Kind(), Name: table.Name()}.String() + " " + shortfall
	}
}

// widgetCellsAt finds cells in a table whose rows are widgets.
func (s *cellSearch) widgetCellsAt(table *tree.Node, at ui.CellAddress) (cells []tree.Ref, err error) {
	if err := s.addItemsOnPath(table, at.RowPath); err != nil {
		return nil, err
	}
	rows, err := s.RowNodes(s.ctx, table)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	firstRow, err := s.Cells(s.ctx, rows[:1])
	if err != nil {
		return nil, err
	}
	columns := at.Columns(firstRow[0])
	if rows[0].IsHeaderRow() {
		if at.ByIndex() && at.Row == 0 {
			return s.CellsIn(rows[0], at, columns), nil
		}
		rows, at.Row = rows[1:], at.Row-1
	}
	list := s.recyclingList(table)
	if list == nil && at.RowPath != nil && len(rows) > 0 && rows[0].Parent.Recycles() && slices.ContainsFunc(rows, isOutOfView) {
		list = rows[0].Parent // only a row that is on view shows how far in it is
	}
	var found []*tree.Node
	if list == nil || at.RowText != nil {
		found, err = s.rowsAmong(rows, at)
	}
	if err == nil && list != nil && len(found) == 0 && len(columns) > 0 {
		found, err = s.scrollToRow(list, at)
	}
	for _, row := range found {
		cells = append(cells, s.CellsIn(row, at, columns)...)
	}
	return cells, err
}

func isOutOfView(n *tree.Node) bool { return n.OutOfView }

// addItemsOnPath adds the items of a path that are off screen, where their parent has too many children to read them all.
func (s *cellSearch) addItemsOnPath(parent *tree.Node, path []ui.Pattern) error {
	if len(path) == 0 {
		return nil
	}
	isNext := func(n *tree.Node) bool { return n.Role == tree.TreeItem && path[0].Equals(n.RawName) }
	if parent.Partial && !slices.ContainsFunc(parent.Children, isNext) {
		added, searched, err := s.snapshotOf(parent).SearchOffScreen(s.ctx, parent, path[0].Equals, s.deadline)
		if err != nil {
			return err
		}
		s.app.offScreen = offScreenRows{rows: map[tree.Ref][]tree.Ref{}}
		for _, item := range added {
			s.app.offScreen.rows[parent.Ref] = append(s.app.offScreen.rows[parent.Ref], item.Ref)
		}
		if s.index(s.Root); len(added) == 0 {
			s.noteShortfall(parent, s.snapshotOf(parent).Shortfall(parent, searched))
		}
	}
	for _, item := range tree.Keep(parent.Children, isNext) {
		if err := s.addItemsOnPath(item, path[1:]); err != nil {
			return err
		}
	}
	return nil
}

func (s *cellSearch) rowsAmong(rows []*tree.Node, at ui.CellAddress) (found []*tree.Node, err error) {
	if at.ByIndex() {
		return rows[min(at.Row, len(rows)):min(at.Row+1, len(rows))], nil
	}
	texts, err := s.RowTexts(s.ctx, rows)
	search := ui.RowSearch{Address: at}
	for i := 0; i < len(rows) && err == nil; i++ {
		indent := 0
		if at.RowPath != nil {
			indent, err = s.Indent(s.ctx, rows[i])
		}
		if search.Next(texts[i], indent) {
			found = append(found, rows[i])
		}
	}
	return found, err
}
