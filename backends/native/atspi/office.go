package atspi

import (
	"context"

	"kasmstar/backends/native/atspi/tree"
)

// comboBoxParts counts a field, the GTK combo box that has been replaced, and a button.
const comboBoxParts = 3

// correctOffice corrects the widgets that LibreOffice makes for itself.
func (s *Snapshot) correctOffice(ctx context.Context, nodes []*tree.Node) error {
	var tables []*tree.Node
	for _, n := range nodes {
		switch parent := n.Parent; {
		case n.Has(tree.CombosAreBoxes) && n.Role == tree.ComboBox && !n.States.Has(tree.Visible) &&
			parent.Role == tree.Filler && s.counts[parent] == comboBoxParts:
			parent.Role, parent.RawName = tree.ComboBox, n.RawName
			n.States |= tree.Defunct
		case n.Has(tree.BulkReadIsUnsafe) && n.Role == tree.Table && !n.IsComboList():
			tables = append(tables, n)
		}
	}
	return s.Load(ctx, tables, tree.Abilities) // Scope.NoCells skips only a table whose interfaces are known
}

// isClosedMenu reports whether a node is a menu whose items are all hidden, and so need not be read.
func isClosedMenu(n *tree.Node) bool {
	return n.Has(tree.BulkReadIsUnsafe) && n.Role == tree.Menu && n.Parent.Is(tree.MenuBar, tree.Menu) && !n.States.Has(tree.Selected)
}
