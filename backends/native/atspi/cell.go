package atspi

import (
	"context"
	"fmt"
	"slices"
	"time"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
	"kasmstar/backends/ui"
)

const (
	relationChildOf = 7
	// rowBatch is how many cells a search for a row reads between two checks of the time.
	rowBatch = 100
	// foundRowsMaxAge limits how long a change that came without input can go unnoticed.
	foundRowsMaxAge = time.Second
)

// foundRows is the result of the latest search for a row. A step looks for its cell several times, and searches only once.
type foundRows struct {
	table  tree.Ref
	wanted string
	rows   []int
	at     time.Time // zero after input
	// unfinished is set if the search ran out of time. The next one continues it.
	unfinished *rowScan
}

// CellsAt returns the cells at an address in a node that has the Table interface. In a large table, a search for a row ends at
// the first match, or at the deadline. In the second case shortfall says what was left out, as Shortfall does.
func (s *Snapshot) CellsAt(
	ctx context.Context, n *tree.Node, at ui.CellAddress, deadline time.Time,
) (cells []tree.Ref, shortfall string, err error) {
	height, width, err := s.tableSize(ctx, n)
	if err != nil {
		return nil, "", err
	}
	headers, firstRow, err := s.headerRow(ctx, n, height, width)
	if err == nil && headers == nil && at.Header != nil {
		var top [][]string
		top, err = s.Rows(ctx, n, ui.Span{End: 1})
		firstRow = slices.Concat(top...)
	}
	columns := slices.DeleteFunc(at.Columns(firstRow), func(column int) bool { return column >= width })
	if err != nil || len(columns) == 0 {
		return nil, "", err
	}
	var rows []int
	switch row := at.Row - min(1, len(headers)); {
	case !at.ByIndex():
		rows, shortfall, err = s.searchRows(ctx, n, at, gridSize{height, width}, deadline)
	case row < 0:
		for _, column := range columns {
			cells = append(cells, headers[column])
		}
	case row < height:
		rows = []int{row}
	}
	if err != nil || len(rows) == 0 {
		return cells, shortfall, err
	}
	cells = make([]tree.Ref, len(rows)*len(columns))
	calls := make([]wire.Call, len(cells))
	for i := range cells {
		calls[i] = s.cellAt(n, rows[i/len(columns)], columns[i%len(columns)], &cells[i])
	}
	return cells, "", s.app.callAll(ctx, calls...)
}

// rowScan is one search for the rows of an address.
type rowScan struct {
	*Snapshot
	table    *tree.Node
	size     gridSize
	columns  ui.Span
	search   ui.RowSearch
	depths   map[tree.Ref]int
	searched int
}

func (s *Snapshot) searchRows(
	ctx context.Context, n *tree.Node, at ui.CellAddress, size gridSize, deadline time.Time,
) (found []int, shortfall string, err error) {
	scan := &rowScan{Snapshot: s, table: n, size: size, columns: ui.Span{End: size.columns}, search: ui.RowSearch{Address: at}}
	if size.columns > maxColumns {
		scan.columns.End = sheetColumns
	}
	last, wanted := s.app.foundRows, fmt.Sprint(at.RowText, at.RowPath)
	// A table that is searched only as far as its first match need not be searched again while that row has the text.
	isCurrent := time.Since(last.at) < foundRowsMaxAge || n.Partial && at.RowText != nil
	if last.table == n.Ref && last.wanted == wanted && len(last.rows) == 1 && last.rows[0] < size.rows && isCurrent {
		_, texts, err := scan.read(ctx, ui.Span{Start: last.rows[0], End: last.rows[0] + 1})
		if err != nil || scan.search.MayBeMeant(texts) {
			return last.rows, "", err
		}
	}
	scan.depths = map[tree.Ref]int{}
	if old := last.unfinished; old != nil && last.table == n.Ref && last.wanted == wanted && old.size == size && !last.at.IsZero() {
		scan.search, scan.depths, scan.searched = old.search, old.depths, old.searched
	}
	s.app.foundRows = foundRows{}
	if found, err = scan.run(ctx, deadline); err != nil {
		return nil, "", err
	}
	s.app.foundRows = foundRows{table: n.Ref, wanted: wanted, rows: found, at: time.Now()}
	if len(found) == 0 && scan.searched < size.rows {
		shortfall = fmt.Sprintf("has %d rows, and only the first %d were searched", size.rows, scan.searched)
		s.app.foundRows.unfinished = scan
	}
	return found, shortfall, err
}

func (s *rowScan) read(ctx context.Context, rows ui.Span) (cells []tree.Ref, texts []string, err error) {
	if cells, err = s.cellRefs(ctx, s.table, rows, s.columns); err == nil {
		texts, err = s.cellTexts(ctx, cells)
	}
	return cells, texts, err
}

func (s *rowScan) run(ctx context.Context, deadline time.Time) (found []int, err error) {
	width := s.columns.End
	for s.searched < s.size.rows && (len(found) == 0 || !s.table.Partial) {
		began := time.Now()
		indents := make([]int, min(max(1, rowBatch/width), s.size.rows-s.searched))
		cells, texts, err := s.read(ctx, ui.Span{Start: s.searched, End: s.searched + len(indents)})
		if err == nil && s.search.Address.RowPath != nil {
			err = s.readIndents(ctx, cells, indents)
		}
		if err != nil {
			return nil, err
		}
		for i, indent := range indents {
			if s.search.Next(texts[i*width:][:width], indent) {
				found = append(found, s.searched)
			}
			s.searched++
		}
		if time.Until(deadline) < time.Since(began) {
			break
		}
	}
	return found, nil
}

// readIndents reads how far in each row of a tree is. cells holds the rows' cells.
func (s *rowScan) readIndents(ctx context.Context, cells []tree.Ref, indents []int) error {
	width, depths := s.columns.End, s.depths
	var calls []wire.Call
	if s.app.Toolkit.Has(tree.TreesOnlyIndent) {
		boxes := make([]ui.Rect, len(indents))
		for row := range boxes {
			calls = append(calls, s.readExtents(cells[row*width], &boxes[row]))
		}
		err := s.app.callAll(ctx, calls...)
		for row, box := range boxes {
			indents[row] = box.X - box.W // in a right-to-left layout only the width changes
		}
		return err
	}
	// Only the cell that has the row's expander knows its parent.
	parents := make([]tree.Ref, len(cells))
	for i, cell := range cells {
		if cell != (tree.Ref{}) {
			calls = append(calls, s.readTreeParent(cell, &parents[i]))
		}
	}
	err := s.app.callAll(ctx, calls...)
	for i, parent := range parents {
		if parent != (tree.Ref{}) {
			depths[cells[i]] = depths[parent] + 1
			indents[i/width] = depths[cells[i]]
		}
	}
	return err
}

func (s *Snapshot) readTreeParent(cell tree.Ref, into *tree.Ref) wire.Call {
	return method(cell, accessible, "GetRelationSet", "a(ua(so))", func(r *wire.Reader) {
		r.EachStruct(func() {
			kind := r.Uint()
			r.EachStruct(func() {
				if ref := s.app.readRef(r); kind == relationChildOf {
					*into = ref
				}
			})
		})
	})
}
