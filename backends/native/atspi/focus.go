package atspi

import (
	"context"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
)

// AwaitEvents returns once the events that the app has sent so far have arrived, if anything listens for them.
func (a *App) AwaitEvents(ctx context.Context) { a.bus.syncEvents(a.Peer)(ctx) }

// markFocusedCombo gives the state Focused to a combo box whose unlisted button has it. path is what last announced the focus.
func (s *Snapshot) markFocusedCombo(ctx context.Context, path string) error {
	const maxLevels = 3
	button := &tree.Node{Ref: tree.Ref{Bus: s.app.BusName, Path: path}}
	if path == "" || s.seen[button.Ref] || s.scope.Shallow || !s.app.Toolkit.Has(tree.CombosHideFocus) {
		return nil
	}
	err := s.app.callAll(ctx, readRole(button), readState(button))
	if err != nil || button.Role != tree.ToggleButton || !button.States.Has(tree.Focused) {
		return err
	}
	owner := button.Ref
	for level := 0; level < maxLevels && !s.seen[owner] && owner != (tree.Ref{}); level++ {
		parent := property(owner, accessible, "Parent", "(so)", func(r *wire.Reader) { owner = s.app.readRef(r) })
		if err := s.app.callAll(ctx, parent); err != nil {
			return err
		}
	}
	if combo := findBelow(s.Root, owner); combo != nil && combo.Role == tree.ComboBox {
		combo.States |= tree.Focused
	}
	return nil
}

func findBelow(n *tree.Node, ref tree.Ref) *tree.Node {
	if n.Ref == ref {
		return n
	}
	for _, child := range n.Children {
		if found := findBelow(child, ref); found != nil {
			return found
		}
	}
	return nil
}
