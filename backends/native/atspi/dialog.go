package atspi

import (
	"context"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
)

// ReadSmall reads what is below a node of a shallow snapshot, and reports whether that was all of it. It gives up when there
// are more than limit nodes.
func (s *Snapshot) ReadSmall(ctx context.Context, n *tree.Node, limit int) (bool, error) {
	for level := []*tree.Node{n}; len(level) > 0; {
		for _, parent := range level {
			if limit -= s.counts[parent]; limit < 0 || parent.States.Has(tree.ManagesDescendants) {
				return false, nil
			}
		}
		if err := s.descend(ctx, level); err != nil {
			return false, err
		}
		var next []*tree.Node
		for _, parent := range level {
			next = append(next, tree.Keep(parent.Children, func(child *tree.Node) bool { return !child.Hidden })...)
		}
		level = next
	}
	return true, nil
}

// DialogsInside adds to a window of a shallow snapshot the dialogs that libadwaita draws inside it, and returns them. The
// window's only child holds the content, and then the dialogs.
func (s *Snapshot) DialogsInside(ctx context.Context, window *tree.Node) ([]*tree.Node, error) {
	if !window.Has(tree.DialogsMayBeInside) || s.counts[window] != 1 {
		return nil, nil
	}
	host := &tree.Node{}
	first := method(window.Ref, accessible, "GetChildAtIndex", "(so)", func(r *wire.Reader) { host.Ref = s.app.readRef(r) }, wire.Int(0))
	if err := s.app.callAll(ctx, first); err != nil || host.Ref == (tree.Ref{}) {
		return nil, err
	}
	var refs []tree.Ref
	if err := s.app.callAll(ctx, s.app.readChildren(host.Ref, func(children []tree.Ref) { refs = children })); err != nil || len(refs) < 2 {
		return nil, err
	}
	topmost := &tree.Node{Ref: refs[len(refs)-1]}
	if err := s.app.callAll(ctx, readRole(topmost)); err != nil || !topmost.Is(tree.Alert, tree.Dialog) {
		return nil, err
	}
	return s.AddChildren(ctx, window, refs[1:])
}
