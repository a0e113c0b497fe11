package tree

import "kasmstar/backends/ui"

// canonicalRoles maps an AT-SPI role's number to the role that elements report.
var canonicalRoles = func() []string {
	roles := make([]string, len(roleNames))
	for i, name := range roleNames {
		roles[i] = "generic"
		if role, known := ui.CanonicalRole(name); known {
			roles[i] = role
		}
	}
	return roles
}()

// Kind returns the role that the node reports.
func (n *Node) Kind() string {
	switch {
	case n.IsWindow() && (n.Role == Alert || n.IsDialog):
		return "dialog"
	case n.Is(FileChooser, ColorChooser, FontChooser, Frame) && !n.IsWindow():
		return "group" // the widget inside the dialog, or a border
	case n.Role == Menu && n.Parent != nil && n.Parent.Is(MenuBar, Menu), n.Role == Menu && n.InButtonMenu():
		return "menuitem" // GTK 3 makes one object of a submenu and the item that opens it
	case n.Is(MenuItem, ListItem, TableCell) && n.Above(isComboBox) != nil:
		return "option"
	case n.Role == ListItem && n.Has(PopupsAreInside) && n.Layer().Role == PopupMenu:
		return "option"
	case n.IsWindow() && n.Is(Filler, Panel):
		return "window" // in Qt any widget can be a window
	case int(n.Role) < len(canonicalRoles):
		return canonicalRoles[n.Role]
	}
	return "generic"
}

func isComboBox(n *Node) bool { return n.Role == ComboBox }

// matchesRole reports whether by.role finds the node. An AT-SPI name matches only that role. An ARIA role matches
// whatever the toolkits use for it.
func (n *Node) matchesRole(role string) bool {
	if role == n.Role.String() || role == n.Kind() {
		return true
	}
	switch role {
	case "window":
		return n.IsWindow()
	case "alertdialog":
		return n.Role == Alert && n.IsWindow()
	case "text box":
		return n.Kind() == "textbox"
	case "searchbox":
		return n.Role == Entry
	case "radio":
		return n.Has(RadiosAreCheckBoxes) && n.Role == CheckBox // early GTK 4 reports a radio button as a check box
	case "switch":
		return n.Is(ToggleButton, CheckBox)
	case "table", "grid":
		return n.Is(Table, TreeTable, TreeView)
	case "tree", "treegrid":
		return n.Is(TreeTable, TreeView)
	case "list", "listbox":
		return n.Is(List, ListBox)
	case "option", "listitem":
		return n.Role == ListItem
	case "menuitem":
		return n.Is(MenuItem, CheckMenuItem, RadioMenuItem)
	case "gridcell":
		return n.Role == TableCell
	case "treeitem":
		return n.Role == TableCell && n.Parent.Is(TreeTable, TreeView)
	}
	return false
}

// IsControl reports whether a person operates the node.
func (n *Node) IsControl() bool { return ui.IsControl(n.Kind()) }

// IsField reports whether the node holds text that is typed into it.
func (n *Node) IsField() bool { return n.Is(Text, Entry, PasswordText, SpinButton) }

// IsMenu reports whether the node is a list of items that pops up.
func (n *Node) IsMenu() bool {
	return n.Is(Menu, PopupMenu) || n.Is(List, ListBox, Table, TreeView) && n.Above(isComboBox) != nil
}

// InButtonMenu reports whether the node is an item that a menu button lists as its own child.
func (n *Node) InButtonMenu() bool {
	return n.Has(MenuButtonsHoldItems) && n.Is(Menu, MenuItem, CheckMenuItem, RadioMenuItem) && n.Parent.Role == ToggleButton
}

// Recycles reports whether the node is a GTK 4 list that has widgets for only some of its rows, and reuses them as it scrolls.
func (n *Node) Recycles() bool {
	// A list box has a widget for every row, and its parent is a viewport.
	return n.Has(RecyclesRows) && n.Is(List, Table) && n.Parent.Is(ScrollPane, TreeTable) && n.RawName != "GtkTreeView"
}

// IsStackPage reports whether the node is GTK 4's placeholder for a page of a stack. It is not a widget, so it has no actions.
func (n *Node) IsStackPage() bool {
	return n.Has(HasStackPages) && n.Role == Panel && n.Known&Abilities != 0 && !n.Interfaces.Has(HasAction)
}

func (n *Node) isLabel() bool { return n.Is(Label, AcceleratorLabel, Static) }

// IsEnabled reports whether the node takes input.
func (n *Node) IsEnabled() bool {
	insensitive := func(n *Node) bool { return n.Parent != nil && !n.States.Has(Sensitive|Enabled) }
	// GTK 4 widgets, and the cells and list items of other toolkits, do not report an ancestor's disabled state.
	inherits := n.Has(IgnoresDisabledAncestors) || n.Is(TableCell, ListItem)
	return !insensitive(n) && (!inherits || n.Above(insensitive) == nil)
}

// IsEditable reports whether the node's text can be changed.
func (t *Tree) IsEditable(n *Node) bool {
	if n.Is(ComboBox, SpinButton) && t.Field(n) != n {
		n = t.Field(n)
	}
	return (n.States.Has(Editable) || n.Has(SpinButtonsLookReadOnly) && n.Role == SpinButton) && !n.States.Has(ReadOnly)
}

// Field returns the text field inside a combo box or a spin button, else the node.
func (t *Tree) Field(n *Node) *Node {
	if n.Is(ComboBox, SpinButton) {
		for _, inner := range t.Below(n) {
			if inner.IsField() && !inner.Hidden && inner.Above(isPane) == n.Above(isPane) {
				return inner
			}
		}
	}
	return n
}

// IsFocused reports whether keys go to the node or to a part of it.
func (t *Tree) IsFocused(n *Node) bool {
	for _, part := range n.parts {
		if part.States.Has(Focused) {
			return true
		}
	}
	return n.States.Has(Focused) || t.Field(n).States.Has(Focused)
}

// TakesText reports whether typing goes into a node's text. It does not while the arrow of a combo box has the focus.
func (t *Tree) TakesText(n *Node) bool {
	field := t.Field(n)
	if n.Role != ComboBox || field == n {
		return t.IsFocused(n)
	}
	return t.IsFocused(field) || n.States.Has(Focused) && !n.Has(CombosHideFocus)
}

// IsChecked reports whether a check box, a toggle or a radio button is on.
func (n *Node) IsChecked() bool {
	return n.States.Has(Checked) || !n.Has(PressedMeansDown) && n.Is(ToggleButton, PushButton) && n.States.Has(Pressed)
}

// states lists a node's states as scenarios name them.
func (t *Tree) states(n *Node) []ui.State {
	states := []ui.State{ui.Disabled}
	if n.IsEnabled() {
		states[0] = ui.Enabled
	}
	add := func(state ui.State, holds bool) {
		if holds {
			states = append(states, state)
		}
	}
	checked := n.toggleInside().IsChecked()
	for _, part := range n.parts {
		checked = checked || part.IsChecked()
	}
	checkable := n.States.Has(Checkable) || n.Is(CheckBox, RadioButton, CheckMenuItem, RadioMenuItem, ToggleButton) ||
		n.Kind() == "switch" || n.toggleInside().mayBeCheckable()
	add(ui.Checked, checked && !n.States.Has(Indeterminate))
	add(ui.Unchecked, checkable && !checked && !n.States.Has(Indeterminate))
	add(ui.Focused, t.IsFocused(n))
	add(ui.Selected, n.isSelected())
	add(ui.Expanded, n.States.Has(Expanded))
	isLeaf := n.Has(LeavesLookCollapsed) && n.Role == TreeItem && !n.States.Has(Expandable)
	add(ui.Collapsed, n.States.Has(Expandable|Collapsed) && !n.States.Has(Expanded) && !isLeaf)
	add(ui.Editable, t.IsEditable(n))
	return states
}

// mayBeCheckable reports whether the toolkit omits the Checkable state for this kind of node. An unchecked one then
// looks the same as one that cannot be checked.
func (n *Node) mayBeCheckable() bool {
	switch {
	case n.Has(ItemsLookPlain):
		return n.Role == MenuItem || n.Has(ItemsHaveIndicators) && n.Is(ListItem, TableCell)
	case n.Has(TogglesLookPlain):
		return n.RawName == "GtkToggleButton"
	default:
		return n.Role == TableCell && n.RawName == "" && len(n.Children) == 0 && !n.Interfaces.Has(HasText|HasImage|HasValue)
	}
}
