package atspi

import (
	"context"
	"slices"

	"kasmstar/backends/native/atspi/tree"
)

// applyQuirks corrects what each toolkit is known to report wrongly about some nodes.
func (s *Snapshot) applyQuirks(ctx context.Context, nodes []*tree.Node) error {
	var mayBeEmpty, views, nameless []*tree.Node
	for _, n := range nodes {
		parent := n.Parent
		switch {
		case n.Toolkit == tree.ATK && n.Role == tree.Viewport && parent.States.Has(tree.Showing) && n.States.Has(tree.Visible):
			n.States |= tree.Showing // GTK 3 tests a viewport's visibility against its own scroll offset
		case n.Toolkit == tree.GTK4 && n.Role == tree.Filler && parent.Role == tree.TableRow && parent.Parent.Role == tree.TreeTable:
			n.Role = tree.TableColumnHeader
		case n.Toolkit == tree.GTK4 && n.Role == tree.PageTab && n.RawName == "Tab":
			n.RawName = "" // its label has the name
		case n.Toolkit == tree.GTK4 && n.Role == tree.PushButton && (n.States.Has(tree.Pressed) || s.app.toggles[n.Ref]):
			n.States |= tree.Checkable // a toggle that is off looks like a plain button
			s.app.toggles[n.Ref] = true
		case n.Toolkit == tree.GTK4 && n.RawName == "" && n.Is(tree.MenuItem, tree.CheckMenuItem, tree.RadioMenuItem):
			nameless = append(nameless, n)
		case n.Toolkit == tree.Qt && n.Role == tree.PageTabList:
			n.RawName = "" // Qt reports the current tab's name
		case n.Toolkit == tree.Qt && n.Role == tree.PageTab && n.States.Has(tree.Focused) && !n.States.Has(tree.Selectable|tree.Checkable):
			n.States |= tree.Selected // a tab bar reports its current tab as focused, wherever the keyboard focus is
		case n.Toolkit == tree.Qt && parent.Role == tree.ComboBox && n.IsMenu():
			// A closed list reports that it is showing, but has no size.
			if mayBeEmpty = append(mayBeEmpty, n); !s.scope.Popups {
				n.Known |= tree.Extents
			}
		case n.Toolkit == tree.Qt && n.States.Has(tree.ManagesDescendants) && !n.States.Has(tree.Focusable):
			views = append(views, n) // a Qt 5 table, list or tree reports no states of its own, but a hidden one has no size
		case n.Role == tree.MenuBar && parent.Role == tree.RootPane:
			mayBeEmpty = append(mayBeEmpty, n) // LibreOffice has a second menu bar, with no height
		}
	}
	if err := s.nameAfterLabels(ctx, nameless); err != nil {
		return err
	}
	err := s.Load(ctx, slices.Concat(mayBeEmpty, views), tree.Extents)
	mayBeEmpty = append(mayBeEmpty, tree.Keep(views, func(n *tree.Node) bool { return n.Interfaces.Has(tree.HasTable) })...)
	for _, n := range mayBeEmpty {
		if n.Box.Empty() {
			n.States &^= tree.Showing | tree.Visible
		}
	}
	return err
}

// nameAfterLabels names menu items after their labels. From GTK 4.14, an item's text is only in a label that is outside
// the tree.
func (s *Snapshot) nameAfterLabels(ctx context.Context, items []*tree.Node) error {
	if err := s.Load(ctx, items, tree.Relations); err != nil || len(items) == 0 {
		return err
	}
	labels := make([]tree.Ref, len(items))
	for i, item := range items {
		if len(item.Labelling) > 0 {
			labels[i] = item.Labelling[0]
		}
	}
	texts, err := s.cellTexts(ctx, labels)
	for i, text := range texts {
		items[i].RawName = text
	}
	return err
}
