package native

import (
	"context"
	"math"
	"slices"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/native/atspi"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

const (
	// mostWidgets is how many rows a GTK 4 list makes widgets for. With fewer, it has no others.
	mostWidgets = 200
	// reliableRun is how many rows after the first on view surely have widgets.
	reliableRun = 80
	// mostRecycled is the most rows that one read scrolls through.
	mostRecycled = 5000
)

// recycler returns the GTK 4 list of a table, if that has rows with no widgets.
func (l *look) recycler(table *tree.Node) *tree.Node {
	for _, n := range append([]*tree.Node{table}, table.Children...) {
		if n.Recycles() && (len(n.Children) >= mostWidgets || l.source(n).ListsOnlyMapped() && l.overflows(n)) {
			return n
		}
	}
	return nil
}

// overflows reports whether the pane around a list shows a vertical bar.
func (l *look) overflows(list *tree.Node) bool {
	panes := l.panes(list)
	return len(panes) > 0 && slices.ContainsFunc(scrollBars(panes[0]), func(bar *tree.Node) bool { return bar.States.Has(tree.Vertical) })
}

// listView is where a recycling list has been scrolled to.
type listView struct {
	*look
	bar   *slider
	rows  []*tree.Node // from the first on view
	first int          // that row's index
	total int
	pitch float64
}

func (a *App) viewList(ctx context.Context, ref tree.Ref) (*listView, error) {
	l, err := a.look(ctx, atspi.Scope{})
	if err != nil {
		return nil, err
	}
	list := l.Lookup(ref)
	if list == nil {
		return nil, ui.Obstructed("gone")
	}
	v, panes := &listView{look: l}, l.panes(list)
	if err := l.Load(ctx, append(slices.Clone(list.Children), list), tree.Visibility); err != nil {
		return nil, err
	}
	if len(panes) > 0 {
		if v.bar, _, err = l.sliders(ctx, panes[0]); err != nil {
			return nil, err
		}
	}
	shown := tree.Keep(list.Children, func(row *tree.Node) bool { return !row.Hidden && !row.OutOfView })
	if v.bar == nil || len(shown) < 2 {
		return nil, ui.Obstructed("too few of its rows are on view to count them")
	}
	v.pitch = float64(shown[1].Box.Y - shown[0].Box.Y)
	for i, row := range shown {
		if v.pitch <= 0 || row.Box.Y != shown[0].Box.Y+i*int(v.pitch) {
			return nil, fault.New(fault.Scenario, "a GTK 4 list of %d rows or more can be read only if its rows are of one height", mostWidgets)
		}
	}
	middle := float64(shown[0].Box.Center().Y - list.Box.Y)
	v.first = int((v.bar.Now + middle) / v.pitch)
	v.total = int(math.Round((v.bar.Max + float64(list.Box.H)) / v.pitch))
	v.rows = list.Children[slices.Index(list.Children, shown[0]):]
	v.rows = v.rows[:min(len(v.rows), reliableRun)]
	return v, nil
}

func (v *listView) slide(ctx context.Context, to float64) error {
	if err := v.source(v.bar.node).MoveScrollBar(ctx, v.bar.node, min(to, v.bar.Max)); err != nil {
		return err
	}
	return ui.Sleep(ctx, stillTime)
}

// restore scrolls back to the view, also after a read that ran out of time and will be made again.
func (v *listView) restore(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = v.slide(ctx, v.bar.Now) // the next step says if the app has gone
}

// recycledRows reads a long GTK 4 list by scrolling through it, and then back.
func (l *look) recycledRows(ctx context.Context, table, list *tree.Node, span ui.Span) ([][]string, error) {
	a := l.app
	defer a.sent()
	rows, err := l.Cells(ctx, tree.Keep(table.Children, func(n *tree.Node) bool { return table != list && n.Role == tree.TableRow }))
	if err != nil {
		return nil, err
	}
	next, end := max(0, span.Start-len(rows)), span.End-len(rows)
	rows = rows[min(span.Start, len(rows)):]
	v, err := a.viewList(ctx, list.Ref)
	if err != nil {
		return nil, err
	}
	defer v.restore(ctx)
	if end = min(end, v.total); end-next > mostRecycled {
		return nil, fault.New(fault.Scenario, "the list has about %d rows, and GTK 4 must scroll through them: choose at most %d with rows=", v.total, mostRecycled)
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
		if next >= v.first+len(v.rows) && len(v.rows) < reliableRun {
			break // the count from the bar can be a page too high
		}
		if next < v.first || next >= v.first+len(v.rows) {
			return nil, ui.Obstructed("it does not scroll to row %d", next)
		}
	}
	return rows, nil
}

// scrollTo brings a row near the top. The bar moves before the rows do, so a
// view counts only if they have not moved since.
func (v *listView) scrollTo(ctx context.Context, list tree.Ref, row int) (*listView, error) {
	if err := v.slide(ctx, float64(row)*v.pitch); err != nil {
		return nil, err
	}
	for {
		after, err := v.app.viewList(ctx, list)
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
