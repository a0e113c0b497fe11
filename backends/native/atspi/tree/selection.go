package tree

import (
	"slices"
	"strings"
)

// holders returns the nodes that may have an option's selected state: the option, and the cell or row around it in a list.
func (n *Node) holders(list *Node) []*Node {
	holders := slices.Clone(n.Parts())
	// In GTK 3, a tab's children are its page.
	for outer := n.Parent; outer != nil && outer != list && !isPane(outer) && outer.Role != PageTab; outer = outer.Parent {
		if isItem(outer) || isRow(outer) {
			holders = append(holders, outer)
		}
	}
	return holders
}

// isSelected reports whether a node is selected, or is a cell or a text of a selected item.
func (n *Node) isSelected() bool {
	if n.States.Has(Selected) || !n.Has(OnlyWrappersAreSelected) || !n.Is(TableCell, ListItem) && !n.isLabel() {
		return n.States.Has(Selected)
	}
	return slices.ContainsFunc(n.holders(nil), func(h *Node) bool { return h.States.Has(Selected) })
}

// IsChosen reports whether an option of a list is selected or checked.
func (n *Node) IsChosen(list *Node) bool {
	return slices.ContainsFunc(n.holders(list), func(h *Node) bool { return h.States.Has(Selected) || h.IsChecked() })
}

// CanBeChosen reports whether IsChosen would be true of an option that a click has chosen.
func (n *Node) CanBeChosen(list *Node) bool {
	return slices.ContainsFunc(n.holders(list), func(h *Node) bool {
		// A menu's item is selectable, but is selected only while the pointer is on it.
		return h.States.Has(Selectable) && !h.Is(Menu, MenuItem) || h.Is(PageTab, RadioButton, CheckBox)
	})
}

// MayBeDisabled reports whether the node is an item of a Qt view that is not selectable. Qt reports a disabled item only so.
func (n *Node) MayBeDisabled() bool {
	return n.Has(DisabledItemsLookEnabled) && n.Parent.Interfaces.Has(HasTable) &&
		n.Is(ListItem, TableCell, TreeItem) && !n.States.Has(Selectable)
}

// ClickWouldDeselect reports whether an option is chosen, in a list where each click toggles one.
func (n *Node) ClickWouldDeselect(list *Node) bool {
	return n.IsChosen(list) && (n.Role == CheckBox || n.Has(ClicksToggleItems) && n.States.Has(Multiselectable))
}

// ChosenBeside returns the text of another option of a list that is chosen, or "".
func (t *Tree) ChosenBeside(option, list *Node) string {
	for _, n := range t.Below(list) {
		sameKind := slices.ContainsFunc(option.holders(list), func(h *Node) bool { return h.Role == n.Role })
		if sameKind && !n.Hidden && (n.States.Has(Selected) || n.Is(RadioButton, CheckBox) && n.IsChecked()) {
			if n.Name() != "" {
				return n.Name()
			}
			return strings.Join(t.ShownLabels(n), " ")
		}
	}
	return ""
}

// OtherChoices returns the names of the other items in an item's menu.
func (t *Tree) OtherChoices(item *Node) (names []string) {
	if menu := item.Above(offersChoices); menu != nil {
		for _, n := range t.Below(menu) {
			if !item.Contains(n) && n.name != "" {
				names = append(names, n.name)
			}
		}
	}
	return names
}

// ShownLabels returns the texts of the labels in a node, apart from those in a list that it opens.
func (t *Tree) ShownLabels(n *Node) (texts []string) {
	for _, inner := range t.Below(n) {
		if inner.isLabel() && !inner.Hidden && inner.name != "" && inner.Above(isPane) == n.Above(isPane) {
			texts = append(texts, inner.name)
		}
	}
	return texts
}
