package native

import (
	"context"
	"errors"
	"slices"

	"kasmstar/backends/native/atspi"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// focus implements ui.Abilities.Focus.
func (a *App) focus(ctx context.Context, element ui.Element) (ui.FocusResult, error) {
	note, err := a.moveFocus(ctx, element)
	return ui.FocusResult{ReadBack: a.readFocus, Note: note}, a.translateBusError(ctx, err)
}

func (a *App) moveFocus(ctx context.Context, element ui.Element) (note string, err error) {
	l, n, err := a.locate(ctx, element)
	if err != nil {
		return "", err
	}
	if err := l.checkUsable(ctx, n, ui.Requirements{Enabled: true}); err != nil {
		return "", err
	}
	taker := l.focusTaker(n)
	if taker == nil || l.snapshotOf(n) == nil {
		return "", ui.Obstructed("it cannot take the focus")
	}
	if err := l.ensureMapped(ctx, n); err != nil {
		return "", err
	}
	// Qt does not scroll to the focus. The keyboard also reaches what cannot be scrolled into view.
	if _, err := l.scrollIntoView(ctx, n, ui.Requirements{}); errors.Is(err, errScrolling) {
		return "", err
	}
	if window, paired := l.windowOf[n.Top()]; paired && !window.Active && !l.hasPopup() {
		a.markInputSent()
		if err := a.activate(ctx, window); err != nil {
			return "", err
		}
	} else if l.hasFocus(n) {
		return "it had the focus already", nil
	}
	a.markInputSent()
	if accepted, err := l.snapshotOf(n).GrabFocus(ctx, taker); err != nil || accepted {
		return "", err
	}
	if isRow(n) && !n.Has(tree.RecyclesRows) {
		return "", ui.Obstructed("it cannot take the focus") // Tab stops at a view, and not at its items
	}
	err = a.withoutHeldKeys(ctx, func() (err error) {
		note, err = l.tabTo(ctx, n, element)
		return err
	})
	return note, a.failAfterInput(ctx, err, "moving the focus with Tab")
}

// focusTaker returns the node that takes the focus for a control, or nil if it takes none.
func (l *look) focusTaker(n *tree.Node) *tree.Node {
	if n.Has(tree.CurrentTabIsFocused) && n.Role == tree.PageTab {
		if !n.States.Has(tree.Selected) {
			return nil
		}
		n = n.Parent
	}
	for _, part := range slices.Concat([]*tree.Node{l.Field(n), n}, n.Parts()) {
		if part.States.Has(tree.Focusable) {
			return part
		}
	}
	if n.Role == tree.ComboBox {
		return n // the button that takes its focus may not be listed
	}
	return nil
}

func (l *look) hasFocus(n *tree.Node) bool {
	if n.Has(tree.CurrentTabIsFocused) && n.Role == tree.PageTab {
		return n.States.Has(tree.Focused) && n.Parent.States.Has(tree.Focused)
	}
	return l.IsFocused(n)
}

// focusedNode returns the innermost node of a window that has the focus, or nil.
func (l *look) focusedNode(window *tree.Node) *tree.Node {
	for _, n := range slices.Backward(l.Below(window)) {
		if n.States.Has(tree.Focused) && !n.Hidden {
			return n
		}
	}
	return nil
}

// lookAt takes a new look, and returns an element's node in it.
func (a *App) lookAt(ctx context.Context, element ui.Element) (*look, *tree.Node, error) {
	l, err := a.takeLook(ctx, atspi.Scope{Hidden: element.Hidden, Thorough: true})
	if err != nil {
		return nil, nil, err
	}
	if n := l.Lookup(tree.ParseRef(element.Ref)); n != nil {
		return l, n, nil
	}
	return a.locate(ctx, element) // it may be a row that is off screen
}

func (a *App) readFocus(ctx context.Context, element ui.Element) error {
	l, n, err := a.lookAt(ctx, element)
	if err != nil || l.hasFocus(n) {
		return a.translateBusError(ctx, err)
	}
	if other := l.focusedNode(n.Top()); other != nil {
		return ui.Obstructed("the focus is on %s", ui.Element{Role: other.Kind(), Name: other.Name()})
	}
	return ui.Obstructed("it does not report the focus")
}
