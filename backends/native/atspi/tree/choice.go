package tree

import (
	"context"
	"slices"
	"strings"

	"kasmstar/backends/ui"
)

// offersChoices reports whether a node is a menu, a list of options, or a GTK 3
// popover, whose items are plain buttons.
func offersChoices(n *Node) bool {
	if n.Role == Menu && n.Parent.Role == ComboBox && n.Above(isDocument) != nil {
		return false // a browser shows a copy of a page's options
	}
	if n.Role == ToggleButton {
		return slices.ContainsFunc(n.Children, (*Node).InButtonMenu)
	}
	return n.IsMenu() || n.IsComboList() || n.Role == MenuBar || n.States.Has(Modal) && !n.IsWindow() && n.Role == Panel
}

// IsComboList reports whether a node is the list of a combo box, in a window that is not below that box.
func (n *Node) IsComboList() bool {
	return n.Has(CombosAreBoxes) && n.Is(Table, TreeTable) && n.Top().Role == Window
}

func isChoice(n *Node) bool {
	return n.owner == nil && (n.IsControl() && n.Role != ListBox || n.Is(ListItem, TableCell))
}

// byChoice finds an item of the topmost open menu, else of the menu bar.
func (s *search) byChoice(pool []*Node, name matcher) []*Node {
	items := s.visible(Keep(pool, func(n *Node) bool { return isChoice(n) && n.Above(offersChoices) != nil }))
	offered := Keep(items, func(n *Node) bool { return n.Above(offersChoices).Role != MenuBar })
	if len(offered) > 0 {
		// A submenu comes after its parent in tree order.
		topmost := slices.MaxFunc(offered, func(a, b *Node) int {
			return a.Above(offersChoices).order - b.Above(offersChoices).order
		}).Above(offersChoices)
		offered = Keep(offered, func(n *Node) bool { return n.Above(offersChoices) == topmost })
	} else if offered = Keep(items, func(n *Node) bool { return n.Top().States.Has(Active) }); len(offered) == 0 {
		offered = items
	}
	exact := Keep(offered, func(n *Node) bool {
		return n.named(name) || slices.ContainsFunc(n.parts, func(part *Node) bool { return part.named(name) })
	})
	if len(exact) > 0 {
		return exact
	}
	// Manuals leave out an item's dots, and apps add and drop them between versions.
	return Keep(offered, func(n *Node) bool {
		bare := strings.TrimRight(n.Name(), ".… ")
		return n.Kind() != "option" && bare != "" && (name(bare) || name(bare+"..."))
	})
}

// Options finds, by name, the items of a list or of any other group.
func (t *Tree) Options(ctx context.Context, list *Node, name ui.Pattern) ([]*Node, error) {
	s := &search{Tree: t, ctx: ctx}
	return s.elementsNamed(s.candidates([]*Node{list}), equalTo(&name)), s.err
}
