package native

import (
	"fmt"
	"time"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// listProgress is the row of a GTK 4 list at which the latest search found its path, or stopped looking for its text.
// It holds until the next input, which may move the rows.
type listProgress struct {
	list   tree.Ref
	wanted string
	row    int
}

// scrollToRow finds the first row at an address in a GTK 4 list. It leaves the list at that row, or else where it was.
func (s *cellSearch) scrollToRow(list *tree.Node, at ui.CellAddress) ([]*tree.Node, error) {
	if at.RowText != nil && !s.exhaustive {
		return nil, nil
	}
	start, err := s.app.readListView(s.ctx, list.Ref)
	if err != nil {
		return nil, err
	}
	walk := &listWalk{cellSearch: s, view: start, list: list.Ref}
	defer func() { s.mayBeIncomplete = false }() // so that the walk is not made twice
	var row *tree.Node
	if at.ByIndex() {
		row, err = walk.rowAt(at.Row, false)
	} else {
		row, err = walk.search(at)
	}
	if err == nil && row != nil {
		s.look = walk.view.look
		return []*tree.Node{row}, nil
	}
	if walk.view != start || err != nil {
		start.restore(s.ctx)
	}
	return nil, err
}

// listWalk scrolls through a GTK 4 list.
type listWalk struct {
	*cellSearch
	view *listView
	list tree.Ref
	// texts holds the texts of the rows of the view textsOf.
	texts   [][]string
	textsOf *listView
}

// rowAt returns the row with an index, or nil. It scrolls if the row has no widget, or must be on view and is not.
func (w *listWalk) rowAt(index int, onView bool) (*tree.Node, error) {
	current := func() *tree.Node {
		if row := w.view.rowAt(index); row != nil && (!onView || !row.OutOfView) {
			return row
		}
		return nil
	}
	if row := current(); row != nil || index >= w.view.total {
		return row, nil
	}
	view, err := w.view.scrollTo(w.ctx, w.list, index)
	if err != nil {
		return nil, err
	}
	w.view = view
	return current(), nil
}

// search goes through the rows from the top. A search for a text that runs out of time is continued by the next one.
func (w *listWalk) search(at ui.CellAddress) (*tree.Node, error) {
	search, first := ui.RowSearch{Address: at}, 0
	progress := listProgress{list: w.list, wanted: fmt.Sprint(at.RowText, at.RowPath), row: w.app.listProgress.row}
	remember := func(index int) { w.app.listProgress = listProgress{progress.list, progress.wanted, index} }
	if progress == w.app.listProgress && at.RowPath == nil {
		first = progress.row
	} else if progress == w.app.listProgress {
		if row, texts, err := w.readRow(progress.row); err != nil || search.MayBeMeant(texts) {
			return row, err
		}
	}
	w.app.listProgress = listProgress{}
	for index := first; ; index++ {
		if index >= maxRecycledRows || time.Now().After(w.deadline) && w.view.rowAt(index) == nil && index < w.view.total {
			if at.RowPath == nil {
				remember(index)
			}
			shortfall := fmt.Sprintf("has about %d rows, and only the first %d were searched", w.view.total, index)
			w.noteShortfall(w.view.Lookup(w.list), shortfall)
			return nil, nil
		}
		row, texts, err := w.readRow(index)
		if err != nil || row == nil {
			return nil, err
		}
		if row, err = w.matchRow(&search, index, row, texts); err != nil || row != nil {
			if row != nil && at.RowPath != nil {
				remember(index)
			}
			return row, err
		}
	}
}

// matchRow returns a row if it is the one that is meant. Only a row that can be on a path is brought into view to be measured.
func (w *listWalk) matchRow(search *ui.RowSearch, index int, row *tree.Node, texts []string) (*tree.Node, error) {
	indent := 0
	if search.Address.RowPath != nil {
		if expander := w.view.Expander(row); !search.MayBeMeant(texts) && (expander == nil || !expander.States.Has(tree.Expanded)) {
			return nil, nil
		}
		var err error
		if row, err = w.rowAt(index, true); err != nil || row == nil {
			return nil, err
		}
		if indent, err = w.view.Indent(w.ctx, row); err != nil {
			return nil, err
		}
	}
	if !search.Next(texts, indent) {
		return nil, nil
	}
	return row, nil
}

func (w *listWalk) readRow(index int) (*tree.Node, []string, error) {
	row, err := w.rowAt(index, false)
	if err != nil || row == nil {
		return nil, nil, err
	}
	if w.textsOf != w.view {
		if w.texts, err = w.view.RowTexts(w.ctx, w.view.rows); err != nil {
			return nil, nil, err
		}
		w.textsOf = w.view
	}
	return row, w.texts[index-w.view.first], nil
}

// rowAt returns the row with an index, or nil if it has no widget.
func (v *listView) rowAt(index int) *tree.Node {
	if at := index - v.first; at >= 0 && at < len(v.rows) {
		return v.rows[at]
	}
	return nil
}
