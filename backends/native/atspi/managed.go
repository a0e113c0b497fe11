package atspi

import (
	"context"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
	"kasmstar/backends/ui"
)

const (
	// probeStep is less than the height of any row that a person can read.
	probeStep = 8
	// maxHeaders limits the column headers that are read for a container that is too big to walk.
	maxHeaders = 64
)

// childrenOnScreen returns the children that a huge container is showing. It finds them by hit testing, because a
// spreadsheet can have more cells than a child index can count.
func (s *Snapshot) childrenOnScreen(ctx context.Context, n *tree.Node) ([]tree.Ref, error) {
	n.Partial = true
	if err := s.Load(ctx, []*tree.Node{n}, tree.Extents); err != nil || n.Hidden {
		return nil, err
	}
	headers, err := s.columnHeaders(ctx, n, maxHeaders)
	if err != nil {
		return nil, err
	}
	// Probe along the left side and along a diagonal. The diagonal crosses every row, unless the cells do not fill the box.
	var line []ui.Point
	box := n.Box
	for y := 1; y < box.H; y += probeStep {
		line = append(line,
			ui.Point{X: box.X + min(box.W-1, 1+y%64), Y: box.Y + y}, ui.Point{X: box.X + 1 + y*(box.W-2)/box.H, Y: box.Y + y})
	}
	rows, err := s.lineCentres(ctx, n, line, func(cell ui.Rect) int { return cell.Intersect(box).Center().Y })
	if err != nil || len(rows) == 0 {
		return headers, err
	}
	line = nil
	for x := 1; x < box.W; x += probeStep {
		line = append(line, ui.Point{X: box.X + x, Y: rows[len(rows)/2]})
	}
	columns, err := s.lineCentres(ctx, n, line, func(cell ui.Rect) int { return cell.Intersect(box).Center().X })
	if err != nil {
		return nil, err
	}
	var grid []ui.Point
	for _, y := range rows {
		for _, x := range columns {
			grid = append(grid, ui.Point{X: x, Y: y})
		}
	}
	cells, err := s.childrenAt(ctx, n, grid)
	if err == nil && n.Is(tree.List, tree.ListBox) && len(columns) > 1 {
		cells, err = s.childrenAmong(ctx, n, cells)
	}
	return append(headers, cells...), err
}

// childrenAmong returns some children and those between them. The items of an icon view need not line up in columns, so hit
// testing misses some.
func (s *Snapshot) childrenAmong(ctx context.Context, n *tree.Node, some []tree.Ref) ([]tree.Ref, error) {
	if len(some) < 2 {
		return some, nil
	}
	indexOf := func(ref tree.Ref, into *int) wire.Call {
		return method(ref, accessible, "GetIndexInParent", "i", func(r *wire.Reader) { *into = r.Int() })
	}
	first, last := -1, -1
	err := s.app.callAll(ctx, indexOf(some[0], &first), indexOf(some[len(some)-1], &last))
	if err != nil || first < 0 || last < first || last-first > maxManaged {
		return some, err
	}
	all, err := s.childrenFrom(ctx, n, first, last-first+1)
	return append(all, some...), err // the caller drops the repeats
}

// lineCentres returns one coordinate for each row or column that the points hit.
func (s *Snapshot) lineCentres(ctx context.Context, n *tree.Node, points []ui.Point, middle func(ui.Rect) int) ([]int, error) {
	refs, err := s.childrenAt(ctx, n, points)
	if err != nil {
		return nil, err
	}
	boxes := make([]ui.Rect, len(refs))
	calls := make([]wire.Call, len(refs))
	for i, ref := range refs {
		calls[i] = s.readExtents(ref, &boxes[i])
	}
	if err := s.app.callAll(ctx, calls...); err != nil {
		return nil, err
	}
	var lines []int
	for _, box := range boxes {
		if at := middle(box); !box.Intersect(n.Box).Empty() && (len(lines) == 0 || at >= lines[len(lines)-1]+probeStep/2) {
			lines = append(lines, at)
		}
	}
	return lines, nil
}

// childrenAt returns the distinct children at some points.
func (s *Snapshot) childrenAt(ctx context.Context, n *tree.Node, points []ui.Point) ([]tree.Ref, error) {
	found := make([]tree.Ref, len(points))
	calls := make([]wire.Call, len(points))
	for i, at := range points {
		calls[i] = method(n.Ref, component, "GetAccessibleAtPoint", "(so)", func(r *wire.Reader) { found[i] = s.app.readRef(r) },
			wire.Int(at.X), wire.Int(at.Y), s.coordinates())
	}
	err := s.app.callAll(ctx, calls...)
	var refs []tree.Ref
	seen := map[tree.Ref]bool{{}: true, n.Ref: true}
	for _, ref := range found {
		if !seen[ref] {
			seen[ref] = true
			refs = append(refs, ref)
		}
	}
	return refs, err
}

// columnHeaders returns the headers of a table's first columns. A missing header is a zero Ref.
func (s *Snapshot) columnHeaders(ctx context.Context, n *tree.Node, limit int) ([]tree.Ref, error) {
	if !n.Interfaces.Has(tree.HasTable) || n.Is(tree.List, tree.ListBox) {
		return nil, nil
	}
	rows, columns, err := s.tableSize(ctx, n)
	s.sizes[n] = gridSize{rows, columns}
	if n.Has(tree.ItemsAreTransient) {
		if panel := s.headerPanel(n); panel != nil {
			return itemRefs(panel.Ref, 0, min(columns, limit)), err
		}
		return nil, err
	}
	headers := make([]tree.Ref, min(columns, limit))
	calls := make([]wire.Call, len(headers))
	for i := range headers {
		calls[i] = method(n.Ref, table, "GetColumnHeader", "(so)", func(r *wire.Reader) { headers[i] = s.app.readRef(r) }, wire.Int(i))
	}
	if err != nil {
		return nil, err
	}
	return headers, s.app.callAll(ctx, calls...)
}

func (s *Snapshot) tableSize(ctx context.Context, n *tree.Node) (rows, columns int, err error) {
	err = s.app.callAll(ctx,
		property(n.Ref, table, "NRows", "i", func(r *wire.Reader) { rows = max(0, r.Int()) }),
		property(n.Ref, table, "NColumns", "i", func(r *wire.Reader) { columns = max(0, r.Int()) }))
	return rows, columns, err
}
