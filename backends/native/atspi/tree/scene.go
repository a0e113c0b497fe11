package tree

import "strings"

// Scene returns the window or the widget that draws a node that IsInScene.
func (n *Node) Scene() *Node {
	for n.Parent.Has(IsInScene) {
		n = n.Parent
	}
	return n
}

// IsScenePopup reports whether the node is a dialog, a drawer or a menu that is drawn over the rest of its scene.
func (n *Node) IsScenePopup() bool {
	return n.Has(PopupsAreInside) && n.Is(Dialog, Alert, PopupMenu) && n.Parent == n.Scene()
}

// hasTitle reports whether the node is a window, or a dialog that looks like one.
func (n *Node) hasTitle() bool {
	return n.IsWindow() || n.RawName != "" && n.IsScenePopup() && !n.IsMenu()
}

// IsOpenPopup reports whether the node is a pop-up that has not finished closing. A drawer leaves its window before that.
func (n *Node) IsOpenPopup() bool {
	return n.IsScenePopup() && (n.States.Has(Showing) || !n.Box.Empty())
}

// Layer returns the pop-up that is or holds a node, or else its scene.
func (n *Node) Layer() *Node {
	scene := n.Scene()
	for n != scene && !n.IsScenePopup() {
		n = n.Parent
	}
	return n
}

// PopupsOver returns the open pop-ups that may be over a node: those opened later, and any menu that is still closing.
func (n *Node) PopupsOver() []*Node {
	layer := n.Layer()
	return Keep(n.Scene().Children, func(p *Node) bool {
		return n != n.Scene() && p.IsOpenPopup() && (p.order > layer.order || p.IsMenu() && !layer.IsMenu())
	})
}

// withoutMnemonic gives a text as it is drawn: "&Save" as "Save", and "R&&D" as "R&D".
var withoutMnemonic = strings.NewReplacer("&&", "&", "& ", "& ", "&", "").Replace

// namesItsLabel reports whether the node is a combo box whose name is not just its value.
func (n *Node) namesItsLabel() bool {
	if n.Role != ComboBox || !n.Has(CombosHoldFields) {
		return n.Role == ComboBox && n.Has(ComboValueIsLabel)
	}
	return len(n.parts) == 0 || n.parts[0].name != n.name
}
