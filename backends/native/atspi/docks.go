package atspi

import (
	"context"

	"kasmstar/backends/native/atspi/tree"
)

// hideParkedDocks hides the docks that are behind another dock's tab.
func (s *Snapshot) hideParkedDocks(ctx context.Context, nodes []*tree.Node) error {
	var docks, asked []*tree.Node
	for _, n := range nodes {
		if n.Has(tree.ParksCoveredDocks) && n.Is(tree.Frame, tree.Panel) && n.States.Has(tree.Showing) &&
			(n.Parent.Role == tree.Frame || n.Parent.IsWindow()) {
			docks, asked = append(docks, n), append(asked, n, n.Parent)
		}
	}
	err := s.Load(ctx, asked, tree.Extents)
	for _, n := range docks {
		if n.Box.X+n.Box.W < n.Parent.Box.X && n.Box.Y+n.Box.H < n.Parent.Box.Y {
			n.States &^= tree.Showing | tree.Visible
		}
	}
	return err
}
