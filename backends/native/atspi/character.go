package atspi

import (
	"context"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
	"kasmstar/backends/ui"
)

// FirstCharacter returns the box of the first character of a node's text, in the toolkit's coordinates. It is zero if unknown.
func (s *Snapshot) FirstCharacter(ctx context.Context, n *tree.Node) (box ui.Rect, err error) {
	if !n.Interfaces.Has(tree.HasText) {
		return box, nil
	}
	err = s.app.callAll(ctx, method(n.Ref, text, "GetCharacterExtents", "iiii", func(r *wire.Reader) {
		box = ui.Rect{X: r.Int(), Y: r.Int(), W: r.Int(), H: r.Int()}
	}, wire.Int(0), s.coordinates()))
	return box, err
}
