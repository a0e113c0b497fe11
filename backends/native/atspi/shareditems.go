package atspi

import (
	"context"
	"slices"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
	"kasmstar/backends/ui"
)

// sharesItems reports whether a node is an open menu whose items may also be in other menus.
func sharesItems(n *tree.Node) bool {
	return n.Has(tree.MenusShareItems) && n.Is(tree.Menu, tree.PopupMenu) && !n.Hidden
}

// placeSharedItems corrects the items of open menus that report their place in another menu.
func (s *Snapshot) placeSharedItems(ctx context.Context, nodes []*tree.Node) error {
	itemsOf := map[*tree.Node][]*tree.Node{}
	for _, n := range nodes {
		if sharesItems(n.Parent) && n.Is(tree.MenuItem, tree.CheckMenuItem, tree.RadioMenuItem) {
			itemsOf[n.Parent] = append(itemsOf[n.Parent], n)
		}
	}
	for menu, items := range itemsOf {
		if err := s.Load(ctx, append(slices.Clone(items), menu), tree.Extents); err != nil {
			return err
		}
		elsewhere := tree.Keep(items, func(n *tree.Node) bool {
			return !n.States.Has(tree.Showing) || !menu.Box.Contains(n.Box.Center())
		})
		if len(elsewhere) == 0 {
			continue
		}
		boxes, err := s.hitItems(ctx, menu)
		if err != nil {
			return err
		}
		for _, n := range elsewhere {
			if box, drawn := boxes[n.Ref]; drawn {
				n.Box, n.Placed, n.States = box, true, n.States|tree.Showing|tree.Visible
			}
		}
	}
	return nil
}

// hitItems finds the boxes of a menu's items by hit testing. It probes two lines, because a long menu has two columns.
func (s *Snapshot) hitItems(ctx context.Context, menu *tree.Node) (map[tree.Ref]ui.Rect, error) {
	boxes := map[tree.Ref]ui.Rect{}
	var calls []wire.Call
	half := menu.Box.W / 2
	for y := menu.Box.Y; y < menu.Box.Y+menu.Box.H; y += probeStep {
		for _, x := range []int{menu.Box.X, menu.Box.X + half} {
			calls = append(calls, method(menu.Ref, component, "GetAccessibleAtPoint", "(so)", func(r *wire.Reader) {
				ref, probed := s.app.readRef(r), ui.Rect{X: x, Y: y - probeStep/2, W: half, H: probeStep}
				boxes[ref] = ui.RectOf(boxes[ref].Bounds().Union(probed.Bounds()))
			}, wire.Int(x+half/2), wire.Int(y), s.coordinates()))
		}
	}
	return boxes, s.app.callAll(ctx, calls...)
}

// readPlacedState reads the states of a Placed node, apart from its visibility.
func readPlacedState(n *tree.Node) wire.Call {
	const visibility = tree.Showing | tree.Visible
	kept := n.States & visibility
	n.States = tree.Defunct
	return method(n.Ref, accessible, "GetState", "au", func(r *wire.Reader) { n.States = readStates(r)&^visibility | kept })
}
