package native

import (
	"context"
	"time"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

const (
	// maxSearchTime limits the search of the rows that are off screen, for all the containers of one lookup.
	maxSearchTime = 10 * time.Second
	// maxRememberedRows limits the rows that later looks read again.
	maxRememberedRows = 100
)

// offScreenRows is what the last search of the rows off screen found. Later looks for the same locator read only these rows.
type offScreenRows struct {
	locator string
	rows    map[tree.Ref][]tree.Ref // by container
}

// findInAllRows evaluates a locator again after adding the rows off screen that it may match. It returns how many children of
// each container it searched. Unless the locator is exhaustive, it adds only the rows that the last search found.
func (l *look) findInAllRows(ctx context.Context, target ui.Locator, miss tree.Result) (tree.Result, map[*tree.Node]int, error) {
	a := l.app
	containers := tree.Keep(miss.Unread, func(n *tree.Node) bool { return n.Partial })
	if len(containers) == 0 || !target.Exhaustive && a.offScreen.locator != target.String() {
		return miss, nil, nil
	}
	var searched map[*tree.Node]int
	var err error
	if target.Exhaustive {
		searched, err = l.searchOffScreen(ctx, target, containers)
	} else {
		err = l.addRememberedRows(ctx)
	}
	if err != nil {
		return miss, nil, err
	}
	result, err := l.Find(ctx, target)
	return result, searched, err
}

// proveNegation evaluates a locator again after adding the rows off screen that could make a negated filter drop a match. It
// also says which rows it could not search.
func (l *look) proveNegation(ctx context.Context, target ui.Locator, first tree.Result) (tree.Result, string, error) {
	searched, err := l.searchOffScreen(ctx, target, tree.Keep(first.Unproven, func(n *tree.Node) bool { return n.Partial }))
	if err != nil {
		return first, "", err
	}
	result, err := l.Find(ctx, target)
	if err != nil || len(result.Nodes) == 0 {
		return result, "", err
	}
	shortfall, err := l.describeUnread(ctx, target.Exhaustively(), result.Unproven, searched)
	return result, shortfall, err
}

func (l *look) searchOffScreen(ctx context.Context, target ui.Locator, containers []*tree.Node) (map[*tree.Node]int, error) {
	// Stop well before the caller's deadline, at which the app would count as hung.
	allowed := maxSearchTime
	if deadline, limited := ctx.Deadline(); limited {
		allowed = min(allowed, time.Until(deadline)*2/3)
	}
	deadline := time.Now().Add(allowed)
	searched := map[*tree.Node]int{}
	found := offScreenRows{locator: target.String(), rows: map[tree.Ref][]tree.Ref{}}
	total := 0
	for _, n := range containers {
		added, count, err := l.snapshotOf(n).SearchOffScreen(ctx, n, l.RowFilter(n, target), deadline)
		if err != nil {
			return nil, err
		}
		searched[n], total = count, total+len(added)
		for _, row := range added {
			found.rows[n.Ref] = append(found.rows[n.Ref], row.Ref)
		}
	}
	if l.app.offScreen = found; total > maxRememberedRows {
		l.app.offScreen = offScreenRows{}
	}
	l.index(l.Root)
	return searched, nil
}

func (l *look) addRememberedRows(ctx context.Context) error {
	for container, rows := range l.app.offScreen.rows {
		if n := l.Lookup(container); n != nil && n.Partial {
			if _, err := l.snapshotOf(n).AddChildren(ctx, n, rows); err != nil {
				return err
			}
		}
	}
	l.index(l.Root)
	return nil
}

// describeUnread says which rows of some containers a search left out, or returns "" if it left out none.
func (l *look) describeUnread(
	ctx context.Context, target ui.Locator, containers []*tree.Node, searched map[*tree.Node]int,
) (string, error) {
	for _, n := range containers {
		var shortfall string
		var err error
		element := ui.Element{Role: n.Kind(), Name: n.Name()}
		switch {
		case n.Partial:
			shortfall = l.snapshotOf(n).Shortfall(n, searched[n])
		case n.Has(tree.MakesRowsOnDemand):
			shortfall, err = l.unmadeRows(ctx, n)
		case n.HidesItsRows():
			element.Role, shortfall = "tree", "is a GtkTreeView, whose rows GTK 4 does not publish"
		default:
			shortfall, err = l.undrawnRows(ctx, n, target.Exhaustive)
		}
		if n.Parent.Role == tree.TreeTable {
			element = ui.Element{Role: "table", Name: n.Parent.Name()} // the list is a part of a GTK 4 column view
		}
		if err != nil || shortfall != "" {
			return element.String() + " " + shortfall, err
		}
	}
	return "", nil
}
