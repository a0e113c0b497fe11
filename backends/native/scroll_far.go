package native

// This file scrolls far to a widget that has no position while it is out of view. GTK 3 lays all of a pane's content out again
// at each scroll, so paging through it would take a time that grows with the square of its size.

import (
	"context"
	"math"
	"slices"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

const (
	// minFarPages is the length of a pane, in pages, up to which paging is as quick as estimating.
	minFarPages = 4
	maxJumps    = 24
)

// jumpSearch is the scrolling of one bar toward a node. Each jump narrows the values between which the node can be.
type jumpSearch struct {
	bar       *scrollBar
	low, high float64
	// centre returns the middle of a box along the bar, and length its size.
	centre, length func(ui.Rect) float64
}

func newJumpSearch(bar *scrollBar, vertical bool) *jumpSearch {
	s := &jumpSearch{bar: bar, length: func(r ui.Rect) float64 { return float64(r.W) }}
	s.centre = func(r ui.Rect) float64 { return float64(r.Center().X) }
	if vertical {
		s.centre, s.length = func(r ui.Rect) float64 { return float64(r.Center().Y) }, func(r ui.Rect) float64 { return float64(r.H) }
	}
	if bar != nil {
		s.low, s.high = bar.Min-1, bar.Max+1
	}
	return s
}

// jumpToward scrolls to where a node should be, going by its siblings that are in view. It updates the bars' values. It gives up
// quietly, and then the caller pages through the pane from there.
func (l *look) jumpToward(ctx context.Context, n, pane *tree.Node, vertical, horizontal *scrollBar) error {
	if pane.Box.Empty() || len(vertical.positions(pane.Box.H))*len(horizontal.positions(pane.Box.W)) <= minFarPages {
		return nil
	}
	var path []*tree.Node // from the node up to the pane's content
	for inner := n; inner != pane && inner.Role != tree.Viewport; inner = inner.Parent {
		path = append(path, inner)
	}
	snapshot := l.snapshotOf(n)
	var unplaced *tree.Node
	var searches []*jumpSearch
	for range maxJumps {
		if err := snapshot.Refresh(ctx, path...); err != nil {
			return err
		}
		placed := slices.IndexFunc(path, func(inner *tree.Node) bool { return !inner.Box.Empty() })
		if placed <= 0 || path[placed].Partial {
			return nil
		}
		if path[placed-1] != unplaced {
			unplaced, searches = path[placed-1], []*jumpSearch{newJumpSearch(vertical, true), newJumpSearch(horizontal, false)}
		}
		// A table lists its headers among its cells.
		siblings := tree.Keep(unplaced.Parent.Children, func(sibling *tree.Node) bool {
			return !sibling.Hidden && (sibling.Role == tree.TableColumnHeader) == (unplaced.Role == tree.TableColumnHeader)
		})
		if err := snapshot.Refresh(ctx, siblings...); err != nil {
			return err
		}
		at := slices.IndexFunc(searches, func(s *jumpSearch) bool { return s.advance(siblings, unplaced, pane.Box) })
		if at < 0 {
			return l.pageAcross(ctx, n, pane, horizontal)
		}
		if err := snapshot.MoveScrollBar(ctx, searches[at].bar.node, searches[at].bar.Now); err != nil {
			return err
		}
	}
	return nil
}

// pageAcross looks for a node beside the view. The cells of a grid do not say in which column it is.
func (l *look) pageAcross(ctx context.Context, n, pane *tree.Node, bar *scrollBar) error {
	if bar == nil {
		return nil
	}
	snapshot := l.snapshotOf(n)
	for _, x := range bar.positions(pane.Box.W)[1:] {
		if err := snapshot.MoveScrollBar(ctx, bar.node, x); err != nil {
			return err
		}
		if err := snapshot.Refresh(ctx, n); err != nil {
			return err
		}
		if !n.Box.Empty() {
			bar.Now = x
			break
		}
	}
	return nil
}

// advance sets the bar's value to the next one to try, and reports whether there is one.
func (s *jumpSearch) advance(siblings []*tree.Node, target *tree.Node, view ui.Rect) bool {
	if s.bar == nil {
		return false
	}
	distance, known := s.estimate(siblings, target, view)
	if !known || math.Abs(distance) < s.length(view)/2 {
		return false // it is not out of view along this bar
	}
	if distance > 0 {
		s.low = s.bar.Now
	} else {
		s.high = s.bar.Now
	}
	to := math.Round(min(max(s.bar.Now+distance, s.bar.Min), s.bar.Max))
	if to <= s.low || to >= s.high { // the siblings differ in size
		to = math.Round((s.low + s.high) / 2)
	}
	if to <= s.low || to >= s.high {
		return false
	}
	s.bar.Now = to
	return true
}

// estimate returns how far a target is from the middle of the view, if all its siblings are spaced as those in view are.
func (s *jumpSearch) estimate(siblings []*tree.Node, target *tree.Node, view ui.Rect) (distance float64, known bool) {
	first, last, index := -1, -1, slices.Index(siblings, target)
	for i, sibling := range siblings {
		if !sibling.Box.Empty() {
			if last = i; first < 0 {
				first = i
			}
		}
	}
	if first < 0 || first < index && index < last {
		return 0, false
	}
	step := s.length(siblings[first].Box)
	if last > first {
		step = (s.centre(siblings[last].Box) - s.centre(siblings[first].Box)) / float64(last-first)
	}
	return s.centre(siblings[first].Box) + step*float64(index-first) - s.centre(view), step != 0
}
