package atspi

import (
	"context"
	"slices"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
)

// estimateVisibility decides from its states whether a node is hidden. confirmVisibility decides the cases that states
// cannot, and runs only for the few nodes that a locator matches.
func (s *Snapshot) estimateVisibility(n *tree.Node) {
	parent := n.Parent
	switch showing := n.States.Has(tree.Showing); {
	case parent.Hidden:
		n.Hidden = true
	case s.app.Toolkit.Has(tree.OmitsInvisible):
		// GTK 4 lists no invisible widget, and does not set Showing on visible ones.
	case showing:
		n.OutOfView = parent.OutOfView
	case n.Has(tree.ItemsAreTransient):
		n.OutOfView = n.Is(tree.TableCell, tree.ListItem, tree.TreeItem, tree.TableColumnHeader)
		n.Hidden = !n.OutOfView
	case n.Has(tree.IsInScene):
		n.OutOfView = n.States.Has(tree.Visible)
		n.Hidden = !n.OutOfView
	case s.app.Toolkit.Has(tree.OnlyItemsScrollAway):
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
	case n.Is(tree.Menu, tree.PopupMenu), parent.Is(tree.Menu, tree.PopupMenu), n.InButtonMenu(),
		parent.Role == tree.PageTab && !parent.States.Has(tree.Selected),
		parent.Role == tree.ToggleButton && parent.States.Has(tree.Expandable) && !parent.States.Has(tree.Expanded):
		return false
	}
	return n.Above(scrolls) != nil
}

func scrolls(n *tree.Node) bool {
	return n.Is(tree.Viewport, tree.DocumentWeb) || n.Role == tree.LayeredPane && n.Parent.Role == tree.ScrollPane ||
		n.States.Has(tree.ManagesDescendants)
}

// confirmVisibility makes the extra calls that decide whether nodes are hidden.
func (s *Snapshot) confirmVisibility(ctx context.Context, nodes []*tree.Node) error {
	nodes = tree.Keep(nodes, func(n *tree.Node) bool { return !n.Hidden })
	if s.app.Toolkit.Has(tree.OmitsInvisible) {
		return s.confirmMapped(ctx, nodes)
	}
	outOfView := tree.Keep(nodes, func(n *tree.Node) bool { return n.OutOfView && !n.Has(tree.ItemsAreTransient) })
	asked := slices.Clone(outOfView)
	for _, n := range outOfView {
		if _, container, pane := scrollAncestors(n); pane != nil {
			asked = append(asked, container, pane)
		}
	}
	if err := s.Load(ctx, asked, tree.Extents); err != nil {
		return err
	}
	for _, n := range outOfView {
		if s.app.Toolkit.Has(tree.OnlyItemsScrollAway) {
			n.Hidden = n.Box.Empty() // a hidden row or column
		} else if outer, container, pane := scrollAncestors(n); pane != nil && pane.Role == tree.ScrollPane {
			n.Hidden = !overflowsPane(outer, container, pane)
		}
	}
	return nil
}

// scrollAncestors returns the outermost node around n that is out of view, the showing container of that node, and the
// pane that scrolls them.
func scrollAncestors(n *tree.Node) (outer, container, pane *tree.Node) {
	for outer = n; outer.Parent.OutOfView; {
		outer = outer.Parent
	}
	if container = outer.Parent; container.Role == tree.PageTab {
		container = container.Parent // a tab's box covers only its label
	}
	if pane = outer.Above(scrolls); pane != nil && pane.Role == tree.Viewport {
		pane = pane.Parent // a viewport that has scrolled reports no box
	}
	return outer, container, pane
}

// overflowsPane reports whether a container extends outside its pane on the side where a child would be. GTK 3 reports
// the same states for a scrolled-out widget and an unmapped one, so only geometry tells them apart.
func overflowsPane(child, container, pane *tree.Node) bool {
	box, view := container.Box, pane.Box
	before := box.X < view.X || box.Y < view.Y
	after := box.X+box.W > view.X+view.W || box.Y+box.H > view.Y+view.H
	if container.Role == tree.ListBox && child.Parent == container {
		at := slices.Index(container.Children, child)
		showing := func(n *tree.Node) bool { return n.States.Has(tree.Showing) }
		before = before && !slices.ContainsFunc(container.Children[:at], showing)
		after = after && !slices.ContainsFunc(container.Children[at:], showing)
	}
	return before || after
}

// confirmMapped asks each widget whether it contains its own centre. That is the only call that GTK 4 answers
// differently for a widget on a hidden page.
func (s *Snapshot) confirmMapped(ctx context.Context, nodes []*tree.Node) error {
	nodes = tree.Keep(nodes, func(n *tree.Node) bool { return !n.IsWindow() })
	if err := s.Load(ctx, nodes, tree.Extents); err != nil {
		return err
	}
	if s.app.Toolkit.Has(tree.OmitsUndrawn) {
		// From GTK 4.14, Contains gives the wrong answer for nearly every widget.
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
	if err := s.app.callAll(ctx, calls...); err != nil {
		return err
	}
	// Two kinds of node fail that test, yet are as visible as their container: an empty label, and anything that a list
	// has scrolled away.
	containers := map[*tree.Node]*tree.Node{}
	var asked []*tree.Node
	for _, n := range nodes {
		if row := listRow(n); n.Hidden && row != nil && row != n {
			containers[n] = row
		} else if n.Hidden && (row == n || n.Role == tree.Label && n.Box.W == 0 && n.Box.H > 0) {
			containers[n] = n.Parent
		} else {
			continue
		}
		asked = append(asked, containers[n])
	}
	if err := s.Load(ctx, asked, tree.Visibility); err != nil {
		return err
	}
	for n, container := range containers {
		row := listRow(n)
		n.OutOfView = !container.Hidden && row != nil && (row == n || row.OutOfView)
		n.Hidden = container.Hidden || container == row && !row.OutOfView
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
