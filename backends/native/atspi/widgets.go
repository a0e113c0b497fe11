package atspi

// This file holds the corrections that need more than one node's own facts, for Swing and for GTK 2.

import (
	"cmp"
	"context"
	"html"
	"regexp"
	"slices"
	"strings"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
	"kasmstar/backends/ui"
)

var (
	lineBreakTag = regexp.MustCompile(`(?i)<(br|/?p|/?div|li|tr|td|/?h\d)\b[^>]*>`)
	otherMarkup  = regexp.MustCompile(`(?is)<style.*?</style>|<[^>]*>`)
)

var menuItemRoles = map[tree.Role]tree.Role{tree.CheckBox: tree.CheckMenuItem, tree.RadioButton: tree.RadioMenuItem}

// withoutMarkup returns the text that a name in HTML shows. It returns any other name as it is.
func withoutMarkup(name string) string {
	const start = "<html>"
	if !strings.EqualFold(name[:min(len(name), len(start))], start) {
		return name
	}
	shown := otherMarkup.ReplaceAllString(lineBreakTag.ReplaceAllString(name, " "), "")
	return strings.Join(strings.Fields(html.UnescapeString(shown)), " ")
}

// correctWidgets applies the corrections of this file to one level of nodes.
func (s *Snapshot) correctWidgets(ctx context.Context, nodes []*tree.Node) error {
	var rootPanes, menuItems, pages, tabLists []*tree.Node
	var calls []wire.Call
	indexes := map[*tree.Node]int{}
	for _, n := range nodes {
		parent := n.Parent
		s.correctNameAndMenuItem(n)
		switch {
		case n.Has(tree.ItemsAreTransient) && isItemRef(n.Ref):
			correctRenderedItem(n)
		case n.Has(tree.EditorsShareNames) && n.Role == tree.Text && !n.IsWindow() &&
			(parent.Role == tree.ComboBox || parent.Parent.Role == tree.SpinButton):
			n.RawName = ""
		case n.Has(tree.ScrollBarsHaveButtons) && parent.Role == tree.ScrollBar:
			n.States |= tree.Defunct
		case n.Has(tree.BoxesFollowOwners) && parent.Role == tree.PageTab && n.States.Has(tree.Showing):
			pages, tabLists = append(pages, n), append(tabLists, parent.Parent)
		case n.Has(tree.WindowsHaveNoBox) && n.Role == tree.RootPane && parent.IsWindow():
			rootPanes = append(rootPanes, n)
		case n.Has(tree.PopupsAreListedTwice) && n.Role == tree.PopupMenu && parent.Role != tree.ComboBox && !s.ownersRead:
			s.postponed = append(s.postponed, tree.Node{Ref: n.Ref, Parent: parent})
			n.States |= tree.Defunct
			delete(s.seen, n.Ref)
		case n.Has(tree.MenuItemsNeverShow) && parent.Role == tree.Menu && parent.States.Has(tree.Selected) &&
			n.States.Has(tree.Visible):
			menuItems = append(menuItems, n)
		}
		isSubmenu := n.Role == tree.Menu && parent.Is(tree.MenuBar, tree.Menu) && s.scope.Popups && !parent.Hidden
		isChoice := n.Is(tree.PageTab, tree.ListItem) && parent.Is(tree.PageTabList, tree.List)
		if n.Has(tree.OnlyParentsKnowSelection) && (isSubmenu || isChoice) {
			calls = append(calls, method(parent.Ref, selection, "IsChildSelected", "b", func(r *wire.Reader) {
				if n.States |= tree.Selectable; r.Bool() {
					n.States |= tree.Selected
				}
			}, wire.Int(indexes[parent])))
		}
		indexes[parent]++
	}
	if len(pages)+len(rootPanes)+len(menuItems)+len(calls) == 0 {
		return nil
	}
	err := s.loadWith(ctx, slices.Concat(rootPanes, menuItems, tabLists), tree.Extents, calls...)
	for i, n := range pages {
		s.origins[n.Ref] = ui.Point{X: tabLists[i].Box.X, Y: tabLists[i].Box.Y}
	}
	for _, n := range rootPanes {
		n.Parent.Box, n.Parent.Known = n.Box, n.Parent.Known|tree.Extents
	}
	for _, n := range menuItems {
		// A submenu opens some time after it is selected. Until then, its items may have the boxes of the last time.
		if slices.ContainsFunc(s.scope.PopupBoxes, func(popup ui.Rect) bool { return !n.Box.Empty() && spans(popup, n.Box) }) {
			n.States |= tree.Showing
		}
	}
	return err
}

func (s *Snapshot) correctNameAndMenuItem(n *tree.Node) {
	if n.Has(tree.NamesMayBeHTML) {
		n.RawName = withoutMarkup(n.RawName)
	}
	if n.Has(tree.BoxesFollowOwners) && n.Parent.Role == tree.Menu {
		// The item has no box until its pop-up is found, which the app may list later than the item.
		s.origins[n.Ref] = ui.Point{X: 2 * minCoordinate}
	}
	if n.Has(tree.MenuItemsLookLikeButtons) && n.Parent.Is(tree.Menu, tree.PopupMenu) {
		n.Role = cmp.Or(menuItemRoles[n.Role], n.Role)
	}
}

// spans reports whether a box lies within a pop-up from side to side. A long menu may have scrolled it above or below.
func spans(popup, box ui.Rect) bool { return box.X >= popup.X && box.X+box.W <= popup.X+popup.W }

// addPostponedPopups adds the pop-ups that no combo box has listed. Those of a menu stay empty, since the menu has listed their items.
func (s *Snapshot) addPostponedPopups(ctx context.Context) error {
	s.ownersRead = true
	for _, popup := range s.postponed {
		if err := s.placeInPopup(ctx, popup.Ref, popup.Parent); err != nil {
			return err
		}
		if _, err := s.AddChildren(ctx, popup.Parent, []tree.Ref{popup.Ref}); err != nil {
			return err
		}
		popup.Parent.Children = slices.DeleteFunc(popup.Parent.Children, func(n *tree.Node) bool {
			return n.Ref == popup.Ref && len(tree.Keep(n.Children, func(item *tree.Node) bool { return item.Role != tree.Separator })) == 0
		})
	}
	return nil
}

// placeInPopup records that a pop-up and its items are measured from the corner of the panel that the pop-up fills.
func (s *Snapshot) placeInPopup(ctx context.Context, popup tree.Ref, panel *tree.Node) error {
	var items []tree.Ref
	err := s.loadWith(ctx, []*tree.Node{panel}, tree.Extents, s.app.readChildren(popup, func(children []tree.Ref) { items = children }))
	for _, ref := range append(items, popup) {
		s.origins[ref] = ui.Point{X: panel.Box.X, Y: panel.Box.Y}
	}
	return err
}

// linkToLabels gives some controls the relation that only their labels have.
func (s *Snapshot) linkToLabels(ctx context.Context, controls []*tree.Node) error {
	var labels []*tree.Node
	for level := s.Root.Children; len(level) > 0; {
		var next []*tree.Node
		for _, n := range level {
			mayBeLabelled := func(control *tree.Node) bool { return control.Role == tree.ComboBox || control.RawName == n.RawName }
			if next = append(next, n.Children...); n.Role == tree.Label && slices.ContainsFunc(controls, mayBeLabelled) {
				labels = append(labels, n)
			}
		}
		level = next
	}
	err := s.loadWith(ctx, labels, tree.Relations)
	for _, label := range labels {
		for _, control := range controls {
			if slices.Contains(label.Labelling, control.Ref) {
				control.Labelling = append(control.Labelling, label.Ref)
			}
		}
	}
	return err
}
