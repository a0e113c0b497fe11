package atspi

import (
	"context"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
)

// TextSelection returns the offsets of the selected part of a node's text. If there is none, both are the caret's.
func (s *Snapshot) TextSelection(ctx context.Context, n *tree.Node) (start, end int, err error) {
	if err := s.Load(ctx, []*tree.Node{n}, tree.Abilities); err != nil || !n.Interfaces.Has(tree.HasText) {
		return 0, 0, err
	}
	count := 0
	err = s.app.callAll(ctx, method(n.Ref, text, "GetNSelections", "i", func(r *wire.Reader) { count = r.Int() }),
		property(n.Ref, text, "CaretOffset", "i", func(r *wire.Reader) { start = r.Int() }))
	end = start
	if err == nil && count > 0 {
		err = s.app.callAll(ctx,
			method(n.Ref, text, "GetSelection", "ii", func(r *wire.Reader) { start, end = r.Int(), r.Int() }, wire.Int(0)))
	}
	return min(start, end), max(start, end), err
}

// SelectText selects a part of a node's text.
func (s *Snapshot) SelectText(ctx context.Context, n *tree.Node, start, end int) error {
	return s.app.callAll(ctx, method(n.Ref, text, "SetSelection", "b", nil, wire.Int(0), wire.Int(start), wire.Int(end)))
}

// GrabFocus asks the app to give a node the keyboard focus, and reports whether the app accepted.
func (s *Snapshot) GrabFocus(ctx context.Context, n *tree.Node) (accepted bool, err error) {
	err = s.app.callAll(ctx, method(n.Ref, component, "GrabFocus", "b", func(r *wire.Reader) { accepted = r.Bool() }))
	return accepted, err
}

// markDateFields takes the Value interface from the date and time fields among some nodes, so that their text is their value.
func (s *Snapshot) markDateFields(ctx context.Context, nodes []*tree.Node) error {
	for _, n := range nodes {
		if !n.Has(tree.DatesAreSpinButtons) || n.Role != tree.SpinButton || !n.Interfaces.Has(tree.HasValue) || n.Number != 0 {
			continue
		}
		if numerals := tree.Numerals(n.Text); len(numerals) == 1 && numerals[0].Value == 0 {
			continue
		}
		limits, err := s.Range(ctx, n)
		if err != nil {
			return err
		}
		if limits.Min == limits.Max {
			n.Interfaces &^= tree.HasValue
		}
	}
	return nil
}
