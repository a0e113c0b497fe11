package atspi

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"kasmstar/backends/fault"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
	"kasmstar/backends/ui"
)

const (
	// maxCells limits one read of a table.
	maxCells = 250_000
	// maxColumns is the count above which a table is treated as a spreadsheet, whose columns are endless.
	maxColumns = 1000
	// sheetColumns is how many columns of a spreadsheet are read at a time. That many empty columns in a row end the read.
	sheetColumns = 26
)

// Rows reads some rows of a node that has the Table interface, and requests only their cells. If any column header has
// text, the headers are the first row.
func (s *Snapshot) Rows(ctx context.Context, n *tree.Node, span ui.Span) ([][]string, error) {
	rows, columns, err := s.tableSize(ctx, n)
	if err != nil {
		return nil, err
	}
	if columns > maxColumns {
		return s.sheetRows(ctx, n, ui.Span{Start: span.Start, End: min(span.End, rows)}, columns)
	}
	_, header, err := s.headerRow(ctx, n, rows, columns)
	if err != nil {
		return nil, err
	}
	var result [][]string
	if header != nil {
		if span.Start == 0 && span.End > 0 {
			result = append(result, header)
		}
		span = ui.Span{Start: max(0, span.Start-1), End: span.End - 1}
	}
	span.End = min(span.End, rows)
	var body [][]string
	read := func() (err error) {
		body, err = s.readCells(ctx, n, span, ui.Span{End: columns})
		return err
	}
	if s.app.Toolkit.Has(tree.AnnouncesNewCells) && (span.End-span.Start)*columns > quietSearch && s.app.bus.syncEvents(s.app.Peer)(ctx) {
		err = s.app.bus.WithoutEvents(ctx, read)
	} else {
		err = read()
	}
	return append(result, body...), err
}

// headerRow returns a table's column headers and their texts, if they make a row above its cells.
func (s *Snapshot) headerRow(ctx context.Context, n *tree.Node, rows, columns int) ([]tree.Ref, []string, error) {
	if columns > maxColumns {
		return nil, nil, nil
	}
	refs, err := s.columnHeaders(ctx, n, columns)
	if err != nil {
		return nil, nil, err
	}
	texts, err := s.cellTexts(ctx, refs)
	var corner tree.Ref
	if err == nil && rows > 0 && len(refs) > 0 {
		err = s.app.callAll(ctx, s.cellAt(n, 0, 0, &corner))
	}
	// In a web page the headers are a row of the table already.
	if err != nil || !slices.ContainsFunc(texts, notEmpty) || corner == refs[0] {
		return nil, nil, err
	}
	return refs, texts, nil
}

func (s *Snapshot) cellAt(n *tree.Node, row, column int, into *tree.Ref) wire.Call {
	if n.Has(tree.ItemsAreTransient) {
		index := row*s.sizes[n].columns + column
		item := itemRefs(n.Ref, index, index+1)[0]
		return method(item, accessible, "GetRole", "u", func(*wire.Reader) { *into = item })
	}
	return method(n.Ref, table, "GetAccessibleAt", "(so)", func(r *wire.Reader) { *into = s.app.readRef(r) },
		wire.Int(row), wire.Int(column))
}

func notEmpty(text string) bool { return text != "" }

// sheetRows reads a spreadsheet's rows up to the last column that has text.
func (s *Snapshot) sheetRows(ctx context.Context, n *tree.Node, rows ui.Span, columns int) ([][]string, error) {
	var result [][]string
	width := 0
	for read := 0; read < min(columns, width+sheetColumns); {
		upTo := min(columns, width+sheetColumns)
		block, err := s.readCells(ctx, n, rows, ui.Span{Start: read, End: upTo})
		if err != nil {
			return nil, err
		}
		if result == nil {
			result = make([][]string, len(block))
		}
		for i, cells := range block {
			result[i] = append(result[i], cells...)
			for column, cell := range cells {
				if notEmpty(cell) {
					width = max(width, read+column+1)
				}
			}
		}
		read = upTo
	}
	for i := range result {
		result[i] = result[i][:width]
	}
	return result, nil
}

// readCells reads a rectangle of cells. It works in batches, because an app keeps a cell's object only for a limited
// time after returning its address.
func (s *Snapshot) readCells(ctx context.Context, n *tree.Node, rows, columns ui.Span) ([][]string, error) {
	width, height := columns.End-columns.Start, rows.End-rows.Start
	if height*columns.End > maxCells {
		return nil, fault.New(fault.Scenario,
			"%d rows were asked for, and at most %d cells are read at once: choose fewer with rows=", height, maxCells)
	}
	if width <= 0 {
		return nil, nil
	}
	var result [][]string
	for start, batch := rows.Start, max(1, maxManaged/width); start < rows.End; start += batch {
		refs, err := s.cellRefs(ctx, n, ui.Span{Start: start, End: min(start+batch, rows.End)}, columns)
		if err != nil {
			return nil, err
		}
		texts, err := s.cellTexts(ctx, refs)
		if err != nil {
			return nil, err
		}
		result = slices.AppendSeq(result, slices.Chunk(texts, width))
	}
	return result, nil
}

// cellRefs returns the addresses of a rectangle of cells, row by row.
func (s *Snapshot) cellRefs(ctx context.Context, n *tree.Node, rows, columns ui.Span) ([]tree.Ref, error) {
	width := columns.End - columns.Start
	refs := make([]tree.Ref, (rows.End-rows.Start)*width)
	calls := make([]wire.Call, len(refs))
	for i := range refs {
		calls[i] = s.cellAt(n, rows.Start+i/width, columns.Start+i%width, &refs[i])
	}
	return refs, s.app.callAll(ctx, calls...)
}

// cellTexts returns the text of each cell, or of the cell's children.
func (s *Snapshot) cellTexts(ctx context.Context, refs []tree.Ref) ([]string, error) {
	nodes := make([]*tree.Node, len(refs))
	var calls []wire.Call
	for i, ref := range refs {
		if nodes[i] = (&tree.Node{Ref: ref, Toolkit: s.app.Toolkit}); ref == (tree.Ref{}) {
			nodes[i].Known = tree.Everything
		} else {
			calls = append(calls, readName(nodes[i]))
		}
	}
	if err := s.app.callAll(ctx, calls...); err != nil {
		return nil, err
	}
	if err := s.Load(ctx, nodes, tree.Content); err != nil {
		return nil, err
	}
	texts := make([]string, len(nodes))
	parts := make([][]tree.Ref, len(nodes))
	calls = nil
	for i, n := range nodes {
		// A spreadsheet names a cell after its address, so an empty text must not fall back to the name.
		if texts[i] = n.Text; !n.Interfaces.Has(tree.HasText) && !n.HoldsParagraphs() {
			texts[i] = n.RawName
		}
		if s.app.Toolkit.Has(tree.NamesMayBeHTML) {
			texts[i] = withoutMarkup(cmp.Or(n.RawName, n.Text))
		} else if texts[i] == "" && !n.Interfaces.Has(tree.HasText) && n.Ref != (tree.Ref{}) || strings.Contains(n.Text, tree.Embedded) {
			calls = append(calls, s.app.readChildren(n.Ref, func(children []tree.Ref) { parts[i] = children }))
		}
	}
	if err := s.app.callAll(ctx, calls...); err != nil || len(calls) == 0 {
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

// embed puts the texts of a cell's children at the cell's placeholders, or else after its text.
func embed(text string, parts []string) string {
	for _, part := range parts {
		if strings.Contains(text, tree.Embedded) {
			text = strings.Replace(text, tree.Embedded, part, 1)
		} else {
			text = strings.TrimSpace(text + " " + part)
		}
	}
	return text
}
