package tree

import "slices"

// hidesName reports whether a node's name is only for a screen reader, and so must not stand in for its text. Where a toolkit
// gives a text as the name, as Qt does for a label, the two cannot be told apart.
func (n *Node) hidesName() bool {
	switch {
	case n.IsWindow():
		return false
	case n.isLabel():
		return n.Has(LabelsHaveText) && n.Known&Content != 0 && n.Interfaces.Has(HasText) && n.Text == ""
	case n.Role == Panel:
		return !n.Has(PanelsDrawNames) && !slices.ContainsFunc(n.Children, func(c *Node) bool { return c.isLabel() && c.name == n.name })
	case n.Role == Icon && n.Parent.Is(LayeredPane, List, Table):
		return false // an item of an icon view has a caption
	}
	return n.Is(Filler, Frame, ScrollPane, Viewport, DrawingArea) || slices.Contains(kindsWithHiddenNames, n.Kind())
}

var kindsWithHiddenNames = []string{
	"img", "list", "listbox", "table", "tree", "treegrid", "toolbar", "menubar", "tablist", "progressbar",
	"meter", "scrollbar", "separator",
}

// showsMoreThanText reports whether a node may show words that are not in its description's text. joined says that the text
// was made from its descendants.
func (t *Tree) showsMoreThanText(n *Node, joined bool) bool {
	switch {
	case n.Role == DrawingArea || n.MayHaveUnreadRows():
		return true
	case joined:
		return slices.ContainsFunc(t.Below(n), (*Node).MayHaveUnreadRows)
	}
	return !n.IsControl() && n.Text == "" && slices.ContainsFunc(t.Below(n), func(inner *Node) bool {
		return inner.owner == nil && !inner.Hidden && inner.name != "" && inner.name != n.name
	})
}
