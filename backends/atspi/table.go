package atspi

import (
	"context"
	"slices"
	"strings"

	"kasmstar/backends/atspi/tree"
	"kasmstar/backends/atspi/wire"
	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

const (
	// mostCells is the most that one read of a table takes.
	mostCells = 250_000
	// mostColumns is where a table is taken for a spreadsheet, whose columns
	// never end: they are read this far, and the empty ones at the right dropped.
	mostColumns = 256
)

// Rows reads some rows of a node that has the Table interface, asking for those
// cells alone. Headers that have any text are the first row.
func (s *Snapshot) Rows(ctx context.Context, n *tree.Node, span ui.Span) ([][]string, error) {
	rows, allColumns, err := s.tableSize(ctx, n)
	if err != nil {
		return nil, err
	}
	columns := min(allColumns, mostColumns)
	refs, err := s.columnHeaders(ctx, n, columns)
	if err != nil {
		return nil, err
	}
	header, err := s.cellTexts(ctx, refs)
	if err != nil {
		return nil, err
	}
	var result [][]string
	start, end := span.Start, span.End
	if slices.ContainsFunc(header, func(title string) bool { return title != "" }) {
		if start == 0 && end > 0 {
			result = append(result, header)
		}
		start, end = max(0, start-1), end-1
	}
	end = min(end, rows)
	if (end-start)*columns > mostCells {
		return nil, fault.New(fault.Scenario, "the table has %d rows of %d columns, and at most %d cells are read at once: choose some with rows=", rows, columns, mostCells)
	}
	// In pieces, as an app keeps a cell that it has named for only so long.
	for piece := max(1, mostManaged/max(1, columns)); start < end && columns > 0; start += piece {
		texts, err := s.cells(ctx, n, start, min(end, start+piece), columns)
		if err != nil {
			return nil, err
		}
		result = slices.AppendSeq(result, slices.Chunk(texts, columns))
	}
	if allColumns > mostColumns {
		trimColumns(result)
	}
	return result, nil
}

func (s *Snapshot) cells(ctx context.Context, n *tree.Node, start, end, columns int) ([]string, error) {
	refs := make([]tree.Ref, (end-start)*columns)
	calls := make([]wire.Call, len(refs))
	for i := range refs {
		calls[i] = method(n.Ref, table, "GetAccessibleAt", "(so)", func(r *wire.Reader) { refs[i] = s.app.readRef(r) },
			wire.Int(start+i/columns), wire.Int(i%columns))
	}
	if err := s.app.ask(ctx, calls...); err != nil {
		return nil, err
	}
	return s.cellTexts(ctx, refs)
}

// cellTexts returns what is written in each cell, or in the parts of one.
func (s *Snapshot) cellTexts(ctx context.Context, refs []tree.Ref) ([]string, error) {
	nodes := make([]*tree.Node, len(refs))
	var calls []wire.Call
	for i, ref := range refs {
		if nodes[i] = (&tree.Node{Ref: ref}); ref == (tree.Ref{}) {
			nodes[i].Known = tree.Everything
		} else {
			calls = append(calls, readName(nodes[i]))
		}
	}
	if err := s.app.ask(ctx, calls...); err != nil {
		return nil, err
	}
	if err := s.Load(ctx, nodes, tree.Content); err != nil {
		return nil, err
	}
	texts := make([]string, len(nodes))
	parts := make([][]tree.Ref, len(nodes))
	calls = nil
	for i, n := range nodes {
		// A spreadsheet names a cell after its address, so an empty text stands.
		if texts[i] = n.Text; !n.Interfaces.Has(tree.HasText) {
			texts[i] = n.RawName
		}
		if texts[i] == "" && !n.Interfaces.Has(tree.HasText) && n.Ref != (tree.Ref{}) || strings.Contains(n.Text, "\ufffc") {
			calls = append(calls, method(n.Ref, accessible, "GetChildren", "a(so)", func(r *wire.Reader) {
				r.EachStruct(func() { parts[i] = append(parts[i], s.app.readRef(r)) })
			}))
		}
	}
	if err := s.app.ask(ctx, calls...); err != nil || len(calls) == 0 {
		return texts, err
	}
	inner, err := s.cellTexts(ctx, slices.Concat(parts...))
	if err != nil {
		return nil, err
	}
	for i := range texts {
		if count := len(parts[i]); count > 0 {
			texts[i], inner = embed(texts[i], inner[:count]), inner[count:]
		}
	}
	return texts, nil
}

// embed puts the texts of a cell's parts where the cell marks them, else after it.
func embed(text string, parts []string) string {
	for _, part := range parts {
		if strings.Contains(text, "\ufffc") {
			text = strings.Replace(text, "\ufffc", part, 1)
		} else {
			text = strings.TrimSpace(text + " " + part)
		}
	}
	return text
}

func trimColumns(rows [][]string) {
	width := 0
	for _, row := range rows {
		for i, cell := range row {
			if cell != "" {
				width = max(width, i+1)
			}
		}
	}
	for i := range rows {
		rows[i] = rows[i][:width]
	}
}
