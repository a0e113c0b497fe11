package atspi

import (
	"context"

	"kasmstar/backends/atspi/tree"
)

// correct mends what a toolkit is known to say wrongly about some nodes.
func (s *Snapshot) correct(ctx context.Context, nodes []*tree.Node) error {
	var comboLists []*tree.Node
	for _, n := range nodes {
		parent := n.Parent
		switch {
		case n.Toolkit == tree.ATK && n.Role == tree.Viewport && parent.States.Has(tree.Showing) && n.States.Has(tree.Visible):
			n.States |= tree.Showing // it measures itself against its own scrolling
		case n.Toolkit == tree.GTK4 && n.RawName == "GtkColumnViewTitle":
			n.Role = tree.TableColumnHeader
		case n.Toolkit == tree.GTK4 && n.Role == tree.PageTab && n.RawName == "Tab":
			n.RawName = "" // its label has the name
		case n.Toolkit == tree.GTK4 && n.Role == tree.PushButton && (n.States.Has(tree.Pressed) || s.app.toggles[n.Ref]):
			n.States |= tree.Checkable // while it is off, a toggle is like any button
			s.app.toggles[n.Ref] = true
		case n.Toolkit == tree.Qt && n.Role == tree.PageTabList:
			n.RawName = "" // it is the current tab's
		case n.Toolkit == tree.Qt && parent.Role == tree.ComboBox && n.IsMenu():
			comboLists = append(comboLists, n)
		}
	}
	// A closed list claims to be showing, but has no size.
	if s.scope.Popups {
		if err := s.Load(ctx, comboLists, tree.Extents); err != nil {
			return err
		}
	}
	for _, list := range comboLists {
		if list.Box.Empty() {
			list.States &^= tree.Showing
		}
	}
	return nil
}
