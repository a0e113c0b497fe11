package tree

import (
	"slices"

	"kasmstar/backends/ui"
)

// MayHaveUnreadRows reports whether the node is a container whose Children may be only some of its rows.
func (n *Node) MayHaveUnreadRows() bool {
	return n.Partial || n.ScrollsItsRows() || n.HidesItsRows() || n.Has(MakesRowsOnDemand) && n.Role == List
}

// ScrollsItsRows reports whether the node is a GTK 4 list, grid or list box that is all the content of a scroll pane.
// Unlike Recycles it allows a wrapper between the two, such as libadwaita's clamp.
func (n *Node) ScrollsItsRows() bool {
	if !n.Has(RecyclesRows) || !n.Is(List, Table) {
		return false
	}
	return n.Recycles() || !n.IsWindow() && len(n.Parent.Children) == 1 && n.Parent.Parent.Role == ScrollPane
}

// HidesItsRows reports whether the node is GTK 4's GtkTreeView, which publishes only the buttons of its header.
func (n *Node) HidesItsRows() bool {
	if !n.Has(TreeViewsHideRows) || !n.Is(Filler, Panel) {
		return false
	}
	startsWithBox := func(n *Node) bool { return len(n.Children) > 0 && n.Children[0].Is(Filler, Panel) }
	isHeader := func(n *Node) bool { return n.Role == PushButton && startsWithBox(n) && startsWithBox(n.Children[0]) }
	return n.RawName == "GtkTreeView" ||
		n.Parent.Role == ScrollPane && len(n.Children) > 0 && len(Keep(n.Children, isHeader)) == len(n.Children)
}

// noteUnread records the containers in the scopes whose unread rows could change what a link matched. A link that matched
// only outside a container is taken to be about something else.
func (s *search) noteUnread(scopes []*Node, link ui.Link, matches []*Node) {
	for _, n := range s.containers {
		if n.isIn(scopes) && (len(matches) == 0 || slices.ContainsFunc(matches, n.holds)) && s.mayMatchRow(n, link) {
			s.unread = append(s.unread, n)
		}
	}
}

// rulesOutUnread reports whether, from a link on, it no longer matters which rows the earlier links missed. Either they have
// picked out the scope that is meant, or the link measures a distance, which a row that is off screen does not have.
func rulesOutUnread(previous, link ui.Link, matches []*Node) bool {
	if link.Kind.Refines() {
		return link.Kind == ui.Near || link.Kind == ui.RightOf || link.Kind == ui.Below
	}
	return len(matches) > 0 && (previous.Pattern != nil || previous.Kind.Refines())
}

// noteFilteredOut records the containers in the nodes that a filter dropped for their text, to which an unread row may add.
func (s *search) noteFilteredOut(before []*Node, link ui.Link, after []*Node) {
	for _, n := range s.containers {
		s.noteUnread(Keep(before, func(outer *Node) bool { return outer.Contains(n) && !slices.Contains(after, outer) }), link, nil)
	}
}

func (n *Node) isIn(scopes []*Node) bool {
	return slices.ContainsFunc(scopes, func(scope *Node) bool { return scope.Contains(n) })
}

func (n *Node) holds(other *Node) bool { return other != n && n.Contains(other) }

// mayMatchRow reports whether a link could match a row of a container, or something in one. The rows that were read show
// what the others are made of.
func (s *search) mayMatchRow(container *Node, link ui.Link) bool {
	sample := s.Below(container)
	if container.HidesItsRows() {
		sample = nil
	}
	switch link.Kind {
	case ui.ByName, ui.ByText, ui.Filter:
		return true
	case ui.Choice:
		return container.IsMenu()
	case ui.ByRole:
		return slices.ContainsFunc(slices.Concat(sample, container.rowKinds()), func(n *Node) bool { return n.matchesRole(link.Role) })
	case ui.ByLabel:
		return slices.ContainsFunc(sample, func(n *Node) bool { return n.IsControl() && takesLabel(n) })
	case ui.ByID:
		s.load(sample, Identity)
		return slices.ContainsFunc(sample, func(n *Node) bool { return equalTo(link.Pattern)(n.identifier()) || n.identifiesRow() })
	case ui.ByDescription:
		s.load(sample, Description)
		return slices.ContainsFunc(sample, func(n *Node) bool { return n.Description != "" })
	}
	return false
}

// identifiesRow reports whether a node has an id that another row need not share. The ids of GTK 4 and Qt name a template's
// widget or a class, and so are the same in each row.
func (n *Node) identifiesRow() bool { return n.Has(IDsArePerObject) && n.identifier() != "" }

// rowKinds returns a node of each role that a container makes on demand, even if none is on screen.
func (n *Node) rowKinds() []*Node {
	roles := []Role{TableCell}
	switch {
	case n.HidesItsRows():
		roles = []Role{TableCell, TableRow, TreeItem}
	case !n.Partial:
		return nil
	case n.Is(List, ListBox):
		roles = []Role{ListItem}
	case n.Has(MakesRowHeaders) && n.Role == Table:
		roles = []Role{TableCell, TableRowHeader}
	}
	kinds := make([]*Node, len(roles))
	for i, role := range roles {
		kinds[i] = &Node{Toolkit: n.Toolkit, Parent: n, Role: role}
	}
	return kinds
}

// RowFilter returns a test of the texts of a container's cell, which is false only if the cell cannot affect a locator's
// result. It returns nil if any cell can.
func (t *Tree) RowFilter(container *Node, target ui.Locator) func(text string) bool {
	patterns, enough := t.rowPatterns(container, target)
	if !enough {
		return nil
	}
	return func(text string) bool {
		return slices.ContainsFunc(patterns, func(p ui.Pattern) bool {
			// A filter's text can span several cells.
			return p.OccursIn(text) || p.Regexp == nil && ui.Plain(text).OccursIn(p.Text) && target.Uses(isFilter)
		})
	}
}

func isFilter(kind ui.LinkKind) bool { return kind == ui.Filter }

// rowPatterns returns the patterns of a locator, and whether every cell that it can match has one of them in its text.
func (t *Tree) rowPatterns(container *Node, target ui.Locator) (patterns []ui.Pattern, enough bool) {
	for i, link := range target.Links {
		next := ui.Link{}
		if i+1 < len(target.Links) {
			next = target.Links[i+1]
		}
		switch {
		case link.Kind == ui.ByID, link.Kind == ui.ByDescription:
			return nil, false
		case link.Pattern != nil:
			patterns = append(patterns, *link.Pattern)
		case link.Kind == ui.ByRole && (next.Kind != ui.Filter || next.Pattern == nil || next.Not) &&
			(&search{Tree: t}).mayMatchRow(container, link):
			return nil, false
		}
		if link.Other != nil {
			inner, enough := t.rowPatterns(container, *link.Other)
			if !enough {
				return nil, false
			}
			patterns = append(patterns, inner...)
		}
	}
	return patterns, true
}
