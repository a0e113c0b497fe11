package atspi

import (
	"context"
	"slices"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
)

// judge decides from states whether a node is hidden. What states cannot settle
// is left to confirm, for the few nodes that a locator matches.
func (s *Snapshot) judge(n *tree.Node) {
	parent := n.Parent
	switch showing := n.States.Has(tree.Showing); {
	case parent.Hidden:
		n.Hidden = true
	case s.app.Toolkit == tree.GTK4:
		// It lists no invisible widget, and says that nothing is showing.
	case showing:
		n.OutOfView = parent.OutOfView
	case s.app.Toolkit == tree.Qt:
		n.OutOfView = parent.States.Has(tree.ManagesDescendants)
		n.Hidden = !n.OutOfView
	default:
		n.OutOfView = n.States.Has(tree.Visible) && mayBeScrolledAway(n)
		n.Hidden = !n.OutOfView
	}
}

func mayBeScrolledAway(n *tree.Node) bool {
	parent := n.Parent
	switch {
	case n.Is(tree.Menu, tree.PopupMenu), parent.Is(tree.Menu, tree.PopupMenu),
		parent.Role == tree.PageTab && !parent.States.Has(tree.Selected),
		parent.Role == tree.ToggleButton && parent.States.Has(tree.Expandable) && !parent.States.Has(tree.Expanded):
		return false
	}
	return n.Above(scrolls) != nil
}

func scrolls(n *tree.Node) bool {
	return n.Is(tree.Viewport, tree.DocumentWeb) || n.Role == tree.LayeredPane && n.Parent.Role == tree.ScrollPane || n.States.Has(tree.ManagesDescendants)
}

// confirm settles whether nodes are hidden.
func (s *Snapshot) confirm(ctx context.Context, nodes []*tree.Node) error {
	nodes = tree.Keep(nodes, func(n *tree.Node) bool { return !n.Hidden })
	if s.app.Toolkit == tree.GTK4 {
		return s.confirmMapped(ctx, nodes)
	}
	doubtful := tree.Keep(nodes, func(n *tree.Node) bool { return n.OutOfView })
	asked := slices.Clone(doubtful)
	for _, n := range doubtful {
		if _, holder, pane := wayOut(n); pane != nil {
			asked = append(asked, holder, pane)
		}
	}
	if err := s.Load(ctx, asked, tree.Extents); err != nil {
		return err
	}
	for _, n := range doubtful {
		if s.app.Toolkit == tree.Qt {
			n.Hidden = n.Box.Empty() // a hidden row or column
		} else if outer, holder, pane := wayOut(n); pane != nil && pane.Role == tree.ScrollPane {
			n.Hidden = !spills(outer, holder, pane)
		}
	}
	return nil
}

// wayOut returns the outermost node around n that is out of view, the showing
// container of that, and the pane that scrolls them.
func wayOut(n *tree.Node) (outer, holder, pane *tree.Node) {
	for outer = n; outer.Parent.OutOfView; {
		outer = outer.Parent
	}
	if holder = outer.Parent; holder.Role == tree.PageTab {
		holder = holder.Parent // a tab's box is only its label's
	}
	if pane = outer.Above(scrolls); pane != nil && pane.Role == tree.Viewport {
		pane = pane.Parent // a viewport that has scrolled gives no box
	}
	return outer, holder, pane
}

// spills reports whether a container reaches out of its pane where a child of
// it would be. GTK 3 says the same of a scrolled-out widget and an unmapped one.
func spills(child, holder, pane *tree.Node) bool {
	box, view := holder.Box, pane.Box
	before := box.X < view.X || box.Y < view.Y
	after := box.X+box.W > view.X+view.W || box.Y+box.H > view.Y+view.H
	if holder.Role == tree.ListBox && child.Parent == holder {
		at := slices.Index(holder.Children, child)
		showing := func(n *tree.Node) bool { return n.States.Has(tree.Showing) }
		before = before && !slices.ContainsFunc(holder.Children[:at], showing)
		after = after && !slices.ContainsFunc(holder.Children[at:], showing)
	}
	return before || after
}

// ListsOnlyMapped reports whether the app leaves out the rows that a list has scrolled away.
func (s *Snapshot) ListsOnlyMapped() bool { return s.app.listsOnlyMapped }

// confirmMapped uses the one question that GTK 4 answers differently for a
// widget on a hidden page: whether it contains its own centre.
func (s *Snapshot) confirmMapped(ctx context.Context, nodes []*tree.Node) error {
	nodes = tree.Keep(nodes, func(n *tree.Node) bool { return !n.IsWindow() })
	if err := s.Load(ctx, nodes, tree.Extents); err != nil {
		return err
	}
	if s.ListsOnlyMapped() {
		// From 4.14 its answer to that question is wrong for nearly every widget.
		for _, n := range nodes {
			n.Hidden = n.IsStackPage() && len(n.Children) == 0 || n.Box.Empty() && n.Role != tree.Label
		}
		return nil
	}
	var calls []wire.Call
	for _, n := range nodes {
		n.Hidden = true
		centre := n.Box.Center()
		calls = append(calls, method(n.Ref, component, "Contains", "b", func(r *wire.Reader) { n.Hidden = !r.Bool() },
			wire.Int(centre.X), wire.Int(centre.Y), wire.Uint(windowCoordinates)))
	}
	if err := s.app.ask(ctx, calls...); err != nil {
		return err
	}
	// Two kinds fail that test and are as visible as what holds them: an empty
	// label, and whatever a list has scrolled away.
	holders := map[*tree.Node]*tree.Node{}
	var asked []*tree.Node
	for _, n := range nodes {
		if row := listRow(n); n.Hidden && row != nil && row != n {
			holders[n] = row
		} else if n.Hidden && (row == n || n.Role == tree.Label && n.Box.W == 0 && n.Box.H > 0) {
			holders[n] = n.Parent
		} else {
			continue
		}
		asked = append(asked, holders[n])
	}
	if err := s.Load(ctx, asked, tree.Visibility); err != nil {
		return err
	}
	for n, holder := range holders {
		row := listRow(n)
		n.OutOfView = !holder.Hidden && row != nil && (row == n || row.OutOfView)
		n.Hidden = holder.Hidden || holder == row && !row.OutOfView
	}
	return nil
}

// listRow returns the row that is or holds n in a GTK 4 list that recycles its rows.
func listRow(n *tree.Node) *tree.Node {
	isRow := func(n *tree.Node) bool {
		return n.Parent != nil && n.Parent.Recycles()
	}
	if isRow(n) {
		return n
	}
	return n.Above(isRow)
}
