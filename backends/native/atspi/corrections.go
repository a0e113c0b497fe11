package atspi

import (
	"context"
	"slices"

	"kasmstar/backends/native/atspi/tree"
)

// applyQuirks corrects what each toolkit is known to report wrongly about some nodes.
func (s *Snapshot) applyQuirks(ctx context.Context, nodes []*tree.Node) error {
	if err := s.correctWidgets(ctx, nodes); err != nil {
		return err
	}
	var mayBeEmpty, views, nameless []*tree.Node
	for _, n := range nodes {
		parent := n.Parent
		switch {
		case n.Has(tree.ViewportsHideWhenScrolled) && n.Role == tree.Viewport &&
			parent.States.Has(tree.Showing) && n.States.Has(tree.Visible):
			n.States |= tree.Showing
		case n.Has(tree.HeadersAreFillers) && n.Role == tree.Filler && parent.Role == tree.TableRow && parent.Parent.Role == tree.TreeTable:
			n.Role = tree.TableColumnHeader
		case n.Has(tree.TooltipsLackRole) && n.RawName == "GtkTooltipWindow":
			n.Role = tree.ToolTip
		case n.Has(tree.TabsAreNamedTab) && n.Role == tree.PageTab && n.RawName == "Tab":
			n.RawName = ""
		case n.Has(tree.TogglesLookPlain) && n.Role == tree.PushButton && (n.States.Has(tree.Pressed) || s.app.toggles[n.Ref]):
			n.States |= tree.Checkable
			s.app.toggles[n.Ref] = true
		case n.Has(tree.MenuItemsLackNames) && n.RawName == "" && n.Is(tree.MenuItem, tree.CheckMenuItem, tree.RadioMenuItem):
			nameless = append(nameless, n)
		case n.Has(tree.TabListIsNamedAfterTab) && n.Role == tree.PageTabList:
			n.RawName = ""
		case n.Has(tree.CurrentTabIsFocused) && n.Role == tree.PageTab && n.States.Has(tree.Focused) &&
			!n.States.Has(tree.Selectable|tree.Checkable):
			n.States |= tree.Selected
		case n.Has(tree.ClosedListsShow) && parent.Role == tree.ComboBox && n.IsMenu():
			if mayBeEmpty = append(mayBeEmpty, n); !s.scope.Popups {
				n.Known |= tree.Extents
			}
		case n.Has(tree.HiddenViewsShow) && n.States.Has(tree.ManagesDescendants) && !n.States.Has(tree.Focusable):
			views = append(views, n)
		case n.Has(tree.DockedDialogsKeepRole) && n.Role == tree.Dialog && parent.Role == tree.Frame && !parent.IsWindow():
			n.Role = tree.Panel
		case n.Has(tree.HasSecondMenuBar) && n.Role == tree.MenuBar && parent.Role == tree.RootPane:
			mayBeEmpty = append(mayBeEmpty, n)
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

// nameAfterLabels names menu items after their labels.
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
