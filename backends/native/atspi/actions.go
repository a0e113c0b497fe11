package atspi

import (
	"context"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
)

// Actions lists the names of a node's actions.
func (s *Snapshot) Actions(ctx context.Context, n *tree.Node) ([]string, error) {
	if err := s.Load(ctx, []*tree.Node{n}, tree.Abilities); err != nil || !n.Interfaces.Has(tree.HasAction) {
		return nil, err
	}
	count := 0
	if err := s.app.callAll(ctx, property(n.Ref, action, "NActions", "i", func(r *wire.Reader) { count = r.Int() })); err != nil {
		return nil, err
	}
	names := make([]string, min(max(0, count), maxManaged))
	calls := make([]wire.Call, len(names))
	for i := range names {
		calls[i] = method(n.Ref, action, "GetName", "s", func(r *wire.Reader) { names[i] = r.Text() }, wire.Int(i))
	}
	return names, s.app.callAll(ctx, calls...)
}

// Do asks a node to perform one of its actions.
func (s *Snapshot) Do(ctx context.Context, n *tree.Node, index int) error {
	return s.command(ctx, method(n.Ref, action, "DoAction", "b", nil, wire.Int(index)))
}

// SetText replaces a node's text.
func (s *Snapshot) SetText(ctx context.Context, n *tree.Node, content string) error {
	return s.command(ctx, method(n.Ref, editableText, "SetTextContents", "b", nil, wire.String(content)))
}

// SetValue sets the value of a slider or another range.
func (s *Snapshot) SetValue(ctx context.Context, n *tree.Node, number float64) error {
	if n.Has(tree.ValuesCannotBeSet) {
		return s.stepToValue(ctx, n, number)
	}
	return s.command(ctx, setValue(n, number))
}

func setValue(n *tree.Node, number float64) wire.Call {
	return method(n.Ref, properties, "Set", "", nil, wire.String(value), wire.String("CurrentValue"), wire.DoubleVariant(number))
}

// command sends a call without waiting, because its handler may open a modal dialog and not return. Qt then never
// replies. GTK 3 stops serving that connection, and hangs permanently if anything else is sent on it. So over a direct
// connection, each command gets a connection of its own.
func (s *Snapshot) command(ctx context.Context, call wire.Call) error {
	a := s.app
	if isToItem(call) {
		clear(a.itemObjects)
		batch, _, err := a.addressItems(ctx, []wire.Call{call})
		if err != nil || len(batch) == 0 {
			return err
		}
		call = batch[0]
	}
	if a.direct == nil || call.Destination != a.BusName {
		if err := a.viaBus.Send(ctx, call); err != nil {
			return a.bus.wrapError(ctx, err)
		}
		return nil
	}
	s.closeCommandConns()
	conn := wire.ToPeer(a.peerAddress)
	a.commandConns = append(a.commandConns, conn)
	call.Destination = ""
	// The first call proves that the app is reading this connection, so the app receives the command before the next look.
	err := conn.Exchange(ctx, []wire.Call{method(tree.Ref{Path: rootPath}, accessible, "GetRole", "u", nil)})
	if err == nil {
		err = conn.Send(ctx, call)
	}
	if err != nil && ctx.Err() == nil {
		return ErrGone
	}
	return err
}

// closeCommandConns closes the connections of earlier commands. It keeps them while a dialog may be open, because a
// command's handler may still be running the dialog's loop.
func (s *Snapshot) closeCommandConns() {
	for _, window := range s.Root.Children {
		if !window.Hidden && (window.States.Has(tree.Modal) || window.Role != tree.Frame) {
			return
		}
	}
	for _, conn := range s.app.commandConns {
		conn.Close()
	}
	s.app.commandConns = nil
}

// Selection returns how many children a node with the Selection interface has selected, and the name of the first.
func (s *Snapshot) Selection(ctx context.Context, n *tree.Node) (count int, name string, err error) {
	child := &tree.Node{}
	err = s.app.callAll(ctx, property(n.Ref, selection, "NSelectedChildren", "i", func(r *wire.Reader) { count = r.Int() }))
	if err == nil && count > 0 {
		err = s.app.callAll(ctx,
			method(n.Ref, selection, "GetSelectedChild", "(so)", func(r *wire.Reader) { child.Ref = s.app.readRef(r) }, wire.Int(0)))
	}
	if err == nil && child.Ref != (tree.Ref{}) {
		err = s.app.callAll(ctx, readName(child))
	}
	return count, child.RawName, err
}

// Range is the state of a slider, a spin button or a scroll bar.
type Range struct{ Min, Max, Now, Step float64 }

// Range reads a node that has the Value interface.
func (s *Snapshot) Range(ctx context.Context, n *tree.Node) (r Range, err error) {
	err = s.app.callAll(ctx,
		readNumber(n, "MinimumValue", &r.Min), readNumber(n, "MaximumValue", &r.Max), readNumber(n, "CurrentValue", &r.Now),
		readNumber(n, "MinimumIncrement", &r.Step))
	return r, err
}

// MoveScrollBar moves a scroll bar, and waits for the app's reply.
func (s *Snapshot) MoveScrollBar(ctx context.Context, bar *tree.Node, to float64) error {
	return s.app.callAll(ctx, setValue(bar, to))
}

// ScrollTo asks the app to scroll a node into view, and reports whether the app accepted.
func (s *Snapshot) ScrollTo(ctx context.Context, n *tree.Node) (accepted bool, err error) {
	const anywhere = 6
	err = s.app.callAll(ctx, method(n.Ref, component, "ScrollTo", "b", func(r *wire.Reader) { accepted = r.Bool() }, wire.Uint(anywhere)))
	return accepted, err
}

// IsPopover reports, for each node, whether GTK 4 draws it in a window of its own.
func (s *Snapshot) IsPopover(ctx context.Context, nodes []*tree.Node) ([]bool, error) {
	const popupLayer = 5
	popovers := make([]bool, len(nodes))
	calls := make([]wire.Call, len(nodes))
	for i, n := range nodes {
		calls[i] = method(n.Ref, component, "GetLayer", "u", func(r *wire.Reader) { popovers[i] = r.Uint() == popupLayer })
	}
	return popovers, s.app.callAll(ctx, calls...)
}
