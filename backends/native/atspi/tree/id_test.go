package tree

import (
	"testing"

	"kasmstar/backends/ui"
)

func TestAnIDThatIsAPathMatchesByItsOwnPart(t *testing.T) {
	withID := func(id string, n *Node) *Node { return n.with(func(n *Node) { n.ID = id }) }
	window := func() *Node {
		return withID("QApplication.main", node(Frame, "Shop",
			withID("QApplication.main.cart.pay", node(PushButton, "Pay")),
			withID("shop.help", node(PushButton, "Help")),
			withID("QApplication.main.stock", node(Table, "Stock", withID("QApplication.main.stock", node(TableCell, "Pear"))))))
	}
	tree := buildTree(qtWidgets, false, window())
	wantMatches(t, tree, by(link(ui.ByID, "main")), `window "Shop"`)
	wantMatches(t, tree, by(link(ui.ByID, "main"), link(ui.ByID, "cart.pay")), `button "Pay"`)
	wantMatches(t, tree, by(link(ui.ByID, "QApplication.main.cart.pay")), `button "Pay"`)
	wantMatches(t, tree, by(link(ui.ByID, "stock")), `table "Stock"`)
	wantMatches(t, tree, by(link(ui.ByID, "pay")))
	wantMatches(t, tree, by(link(ui.ByID, "help")))
	wantMatches(t, buildTree(gtk3, false, window()), by(link(ui.ByID, "stock")))
}
