package atspi

import (
	"context"
	"fmt"
	"slices"
	"time"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
)

const (
	// maxSearchedCells limits the search of a container that is too big to walk.
	maxSearchedCells = 20_000
	// searchBatch is how many cells are searched between two checks of the time.
	searchBatch = 500
	// quietSearch is the count above which events are off during a search. GTK 3 announces each cell that it makes, which
	// takes longer than making it.
	quietSearch = 4000
)

// SearchOffScreen reads the children of a Partial container in order, and adds those with a text that passes a test. A nil
// test adds them all. It returns the added nodes, and how many children it had searched at the limit or the deadline.
func (s *Snapshot) SearchOffScreen(
	ctx context.Context, n *tree.Node, wanted func(string) bool, deadline time.Time,
) (added []*tree.Node, searched int, err error) {
	search := func() error {
		added, searched, err = s.searchChildren(ctx, n, wanted, deadline)
		return err
	}
	switch {
	case s.isSpreadsheet(n):
	case s.app.Toolkit.Has(tree.AnnouncesNewCells) && s.counts[n] > quietSearch && s.app.bus.syncEvents(s.app.Peer)(ctx):
		err = s.app.bus.WithoutEvents(ctx, search)
	default:
		err = search()
	}
	return added, searched, err
}

func (s *Snapshot) searchChildren(
	ctx context.Context, n *tree.Node, wanted func(string) bool, deadline time.Time,
) (added []*tree.Node, searched int, err error) {
	if err := s.Load(ctx, n.Children, tree.Content); err != nil {
		return nil, 0, err
	}
	// Most toolkits name a cell after its text, which saves two calls of every four.
	withTexts := slices.ContainsFunc(n.Children, func(cell *tree.Node) bool { return cell.Text != "" && cell.Text != cell.RawName })
	place := map[tree.Ref]int{}
	for end := min(s.counts[n], maxSearchedCells); searched < end && time.Now().Before(deadline); {
		refs, err := s.childrenFrom(ctx, n, searched, min(searchBatch, end-searched))
		if err != nil {
			return nil, 0, err
		}
		for _, ref := range refs {
			place[ref] = searched - end // negative, so that the children beyond the search sort last
			searched++
		}
		if refs, err = s.cellsWithText(ctx, refs, wanted, withTexts); err != nil {
			return nil, 0, err
		}
		nodes, err := s.AddChildren(ctx, n, refs)
		if err != nil {
			return nil, 0, err
		}
		added = append(added, nodes...)
	}
	slices.SortStableFunc(n.Children, func(a, b *tree.Node) int { return place[a.Ref] - place[b.Ref] })
	return added, searched, nil
}

// AddChildren adds children to a node, unless it has them or they have gone. It returns the added nodes.
func (s *Snapshot) AddChildren(ctx context.Context, n *tree.Node, refs []tree.Ref) ([]*tree.Node, error) {
	before := len(n.Children)
	children := s.newChildren(n, refs)
	if err := s.identify(ctx, children); err != nil {
		return nil, err
	}
	if err := s.applyQuirks(ctx, children); err != nil {
		return nil, err
	}
	err := s.descend(ctx, s.attach(children))
	return slices.Clone(n.Children[before:]), err
}

// Shortfall says what a search of a Partial container's first children left out, as in "has 900 rows, and only those on
// screen were searched". It returns "" if the search left out nothing.
func (s *Snapshot) Shortfall(n *tree.Node, searched int) string {
	count, size, unit := s.counts[n], s.sizes[n].rows, "rows"
	switch {
	case s.isSpreadsheet(n):
		return "is too large to search, apart from the cells on screen"
	case searched >= count:
		return ""
	case size == 0:
		size, unit = count, "items"
	}
	if searched == 0 {
		return fmt.Sprintf("has %d %s, and only those on screen were searched", size, unit)
	}
	return fmt.Sprintf("has %d %s, and only the first %d and those on screen were searched", size, unit, (searched*size+count/2)/count)
}

// isSpreadsheet reports whether a container has so many columns that its first children are only a few rows.
func (s *Snapshot) isSpreadsheet(n *tree.Node) bool {
	return s.counts[n] < 0 || s.sizes[n].columns > maxColumns
}

func (s *Snapshot) childrenFrom(ctx context.Context, n *tree.Node, first, count int) ([]tree.Ref, error) {
	if n.Has(tree.ItemsAreTransient) {
		return itemRefs(n.Ref, first, first+count), nil
	}
	refs := make([]tree.Ref, count)
	calls := make([]wire.Call, count)
	for i := range refs {
		calls[i] = method(n.Ref, accessible, "GetChildAtIndex", "(so)", func(r *wire.Reader) { refs[i] = s.app.readRef(r) },
			wire.Int(first+i))
	}
	return refs, s.app.callAll(ctx, calls...)
}

// cellsWithText returns the cells whose name passes a test, or the name of a part. withTexts tests their texts too.
func (s *Snapshot) cellsWithText(ctx context.Context, refs []tree.Ref, wanted func(string) bool, withTexts bool) ([]tree.Ref, error) {
	refs = slices.DeleteFunc(refs, func(ref tree.Ref) bool { return ref == tree.Ref{} })
	if wanted == nil || len(refs) == 0 {
		return refs, nil
	}
	cells := make([]*tree.Node, len(refs))
	calls := make([]wire.Call, len(refs))
	for i, ref := range refs {
		cells[i] = &tree.Node{Ref: ref, Toolkit: s.app.Toolkit}
		calls[i] = readName(cells[i])
	}
	var facts tree.Facts
	if withTexts {
		facts = tree.Content
	}
	if err := s.loadWith(ctx, cells, facts, calls...); err != nil {
		return nil, err
	}
	// A GTK 3 cell with several renderers has no name, and a child for each.
	parts := make([][]tree.Ref, len(cells))
	calls = nil
	for i, cell := range cells {
		if cell.RawName == "" && s.app.Toolkit.Has(tree.CellsHaveParts) {
			calls = append(calls, s.app.readChildren(cell.Ref, func(children []tree.Ref) { parts[i] = children }))
		}
	}
	if err := s.app.callAll(ctx, calls...); err != nil {
		return nil, err
	}
	wantedParts, err := s.cellsWithText(ctx, slices.Concat(parts...), wanted, withTexts)
	passes := func(text string) bool { return text != "" && wanted(text) }
	var kept []tree.Ref
	for i, cell := range cells {
		hasWantedPart := slices.ContainsFunc(parts[i], func(part tree.Ref) bool { return slices.Contains(wantedParts, part) })
		if passes(cell.RawName) || passes(cell.Text) || hasWantedPart {
			kept = append(kept, cell.Ref)
		}
	}
	return kept, err
}
