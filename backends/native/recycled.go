package native

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/native/atspi"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

const (
	// maxRowWidgets is how many rows a GTK 4 list creates widgets for. A list with fewer widgets has no other rows.
	maxRowWidgets = 200
	// reliableRows is how many rows, from the first visible one, are certain to have widgets.
	reliableRows = 80
	// maxRecycledRows limits the rows that one read scrolls through.
	maxRecycledRows = 5000
)

var errFewRows = ui.Obstructed("too few of its rows are visible to count them")

// recyclingList returns the GTK 4 list of a table if some of its rows have no widgets, or else nil.
func (l *look) recyclingList(table *tree.Node) *tree.Node {
	for _, n := range append([]*tree.Node{table}, table.Children...) {
		if n.Recycles() && (len(n.Children) >= maxRowWidgets || n.Has(tree.OmitsUndrawn) && l.hasVerticalScrollBar(n)) {
			return n
		}
	}
	return nil
}

// hasVerticalScrollBar reports whether the pane around a list has a vertical scroll bar.
func (l *look) hasVerticalScrollBar(list *tree.Node) bool {
	panes := l.scrollPanes(list)
	return len(panes) > 0 && slices.ContainsFunc(scrollBars(panes[0]), func(bar *tree.Node) bool { return bar.States.Has(tree.Vertical) })
}

// listView is a recycling list at one scroll position.
type listView struct {
	*look
	bar       *scrollBar
	rows      []*tree.Node // from the first visible row
	first     int          // that row's index
	total     int
	rowHeight float64
}

func (a *App) readListView(ctx context.Context, ref tree.Ref) (*listView, error) {
	l, err := a.takeLook(ctx, atspi.Scope{})
	if err != nil {
		return nil, err
	}
	list := l.Lookup(ref)
	if list == nil {
		return nil, ui.Obstructed("gone")
	}
	v, panes := &listView{look: l}, l.scrollPanes(list)
	if err := l.Load(ctx, append(slices.Clone(list.Children), list), tree.Visibility); err != nil {
		return nil, err
	}
	if len(panes) > 0 {
		if v.bar, _, err = l.readScrollBars(ctx, panes[0]); err != nil {
			return nil, err
		}
	}
	shown := tree.Keep(list.Children, func(row *tree.Node) bool { return !row.Hidden && !row.OutOfView })
	if v.bar == nil || len(shown) < 2 {
		return nil, errFewRows
	}
	v.rowHeight = float64(shown[1].Box.Y - shown[0].Box.Y)
	for i, row := range shown {
		if v.rowHeight <= 0 || row.Box.Y != shown[0].Box.Y+i*int(v.rowHeight) {
			return nil, fault.New(fault.Scenario,
				"a GTK 4 list of %d rows or more can be read only if its rows are of one height", maxRowWidgets)
		}
	}
	middle := float64(shown[0].Box.Center().Y - list.Box.Y)
	v.first = int((v.bar.Now + middle) / v.rowHeight)
	v.total = int(math.Round((v.bar.Max + float64(list.Box.H)) / v.rowHeight))
	v.rows = list.Children[slices.Index(list.Children, shown[0]):]
	v.rows = v.rows[:min(len(v.rows), reliableRows)]
	return v, nil
}

func (v *listView) setScrollValue(ctx context.Context, to float64) error {
	if err := v.snapshotOf(v.bar.node).MoveScrollBar(ctx, v.bar.node, min(to, v.bar.Max)); err != nil {
		return err
	}
	return ui.Sleep(ctx, stableDelay)
}

// restore scrolls back to the view's position. It runs even after a timeout, because that read will be retried.
func (v *listView) restore(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = v.setScrollValue(ctx, v.bar.Now) // if the app has ended, the next step reports that
}

// recycledRows reads a long GTK 4 list by scrolling through it, and then back.
func (l *look) recycledRows(ctx context.Context, table, list *tree.Node, span ui.Span) ([][]string, error) {
	a := l.app
	defer a.markInputSent()
	rows, err := l.Cells(ctx, tree.Keep(table.Children, func(n *tree.Node) bool { return table != list && n.Role == tree.TableRow }))
	if err != nil {
		return nil, err
	}
	next, end := max(0, span.Start-len(rows)), span.End-len(rows)
	rows = rows[min(span.Start, len(rows)):]
	v, err := a.readListView(ctx, list.Ref)
	if err != nil {
		return nil, err
	}
	defer v.restore(ctx)
	if end = min(end, v.total); end-next > maxRecycledRows {
		return nil, fault.New(fault.Scenario,
			"the list has about %d rows, and GTK 4 must scroll through them: choose at most %d with rows=", v.total, maxRecycledRows)
	}
	for next < end {
		if skip := next - v.first; skip >= 0 && skip < len(v.rows) {
			texts, err := v.Cells(ctx, v.rows[skip:min(len(v.rows), end-v.first)])
			if err != nil {
				return nil, err
			}
			rows, next = append(rows, texts...), next+len(texts)
			continue
		}
		if v, err = v.scrollTo(ctx, list.Ref, next); err != nil {
			return nil, err
		}
		isNearEnd := float64(v.total-next-1)*v.rowHeight <= float64(v.Lookup(list.Ref).Box.H)
		if isNearEnd && next >= v.first+len(v.rows) && len(v.rows) < reliableRows {
			break // the row count derived from the scroll bar can be a page too high
		}
		if next < v.first || next >= v.first+len(v.rows) {
			return nil, ui.Obstructed("it does not scroll to row %d", next)
		}
	}
	return rows, nil
}

// scrollTo brings a row near the top. The scroll bar moves before the rows do, so a
// view is accepted only if its first row has not moved since it was read.
func (v *listView) scrollTo(ctx context.Context, list tree.Ref, row int) (*listView, error) {
	if err := v.setScrollValue(ctx, float64(row)*v.rowHeight); err != nil {
		return nil, err
	}
	for nudged := false; ; {
		after, err := v.app.readListView(ctx, list)
		if errors.Is(err, errFewRows) && !nudged {
			// After a long jump the list may draw nothing until it scrolls again.
			nudged, err = true, v.setScrollValue(ctx, min(float64(row)*v.rowHeight, v.bar.Max)-1)
			if err == nil {
				continue
			}
		}
		if err != nil {
			return nil, err
		}
		first := after.rows[0]
		box := first.Box
		if err := after.refresh(ctx, first); err != nil || first.Box == box {
			return after, err
		}
	}
}
