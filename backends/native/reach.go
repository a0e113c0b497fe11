package native

import (
	"context"
	"time"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// flashTime outlasts a key that stays down by itself, as a calculator's do.
const flashTime = 250 * time.Millisecond

// Reach scrolls an element into view if it must, and returns where to aim once
// nothing is in the way.
func (a *App) Reach(ctx context.Context, element ui.Element, need ui.Need) (ui.Spot, error) {
	spot, err := a.reach(ctx, element, need)
	return spot, a.explain(ctx, err)
}

func (a *App) reach(ctx context.Context, element ui.Element, need ui.Need) (ui.Spot, error) {
	l, n, err := a.locate(ctx, element)
	if err != nil {
		return ui.Spot{}, err
	}
	if err := l.usable(ctx, n, need); err != nil {
		return ui.Spot{}, err
	}
	if err := l.show(ctx, n); err != nil {
		return ui.Spot{}, err
	}
	at, err := l.reveal(ctx, n, need)
	if err != nil {
		return ui.Spot{}, err
	}
	if err := l.awaitStill(ctx, n); err != nil {
		return ui.Spot{}, err
	}
	if err := l.uncovered(ctx, n, at); err != nil {
		return ui.Spot{}, err
	}
	element.Rect, element.States = n.Rect, l.Summary(n).States
	return ui.Spot{Point: at, Element: &element}, nil
}

// usable says what, wherever it lies, stops a node from taking input.
func (l *look) usable(ctx context.Context, n *tree.Node, need ui.Need) error {
	if err := l.Load(ctx, []*tree.Node{n}, tree.Visibility|tree.Position); err != nil {
		return err
	}
	switch {
	case n.Hidden:
		return ui.Obstructed("hidden")
	case need.Enabled && !n.IsEnabled():
		return ui.Obstructed("disabled")
	case need.Editable && !l.IsEditable(n):
		return ui.Obstructed("not editable")
	case n.IsChecked() && l.app.flashing(n, l.began):
		// Another click now would only let the key up.
		return ui.Obstructed("still down from the last click")
	}
	return l.unblocked(n)
}

// flashing reports whether a toggle that was just switched on may yet come up by
// itself. That goes by when its state was read, as a look can outlast the flash.
func (a *App) flashing(n *tree.Node, seen time.Time) bool {
	at, toggled := a.toggled[n.Ref.String()]
	if toggled && a.input.at.After(at) && a.input.at.Sub(at) < focusTime {
		at = a.input.at // a busy app starts its timer late
	}
	return toggled && seen.Sub(at) < flashTime
}

// show brings back a window that is minimised or on another workspace.
func (l *look) show(ctx context.Context, n *tree.Node) error {
	host, paired := l.hosts[n.Top()]
	if !paired && !isPopupWindow(n.Top()) {
		return ui.Obstructed("its window is not on the screen yet")
	}
	if !paired || host.Mapped {
		return nil
	}
	l.app.sent()
	if err := l.app.display.Activate(ctx, host.ID); err != nil {
		return err
	}
	return ui.Obstructed("its window is minimised")
}

// aim returns the part of a node that takes a click, within the part on view.
func (l *look) aim(n *tree.Node, need ui.Need) ui.Rect {
	box := n.Rect
	if need.Offset != nil {
		at := box.Aim(need.Offset)
		return ui.Rect{X: at.X, Y: at.Y, W: 1, H: 1}
	}
	line := 20 * max(1, int(l.app.scales[n.Top().Window.ID]))
	switch {
	case n.Role == tree.SpinButton && n.States.Has(tree.Vertical):
	case n.Role == tree.SpinButton, n.Role == tree.ComboBox && need.Editable:
		box.W = max(min(box.W, line), box.W-2*box.H) // clear of its arrows, and of any padding or icon before its text
	case n.Role == tree.ComboBox && l.Field(n) != n:
		box.X, box.W = box.X+box.W-min(box.W, line), min(box.W, line)
	case n.Toolkit == tree.Qt && n.Is(tree.CheckBox, tree.RadioButton):
		box.W = min(box.W, line) // the room after its text is dead
		if len(n.Children) > 0 {
			box.H = min(box.H, line)
		}
	case n.Toolkit == tree.ATK && n.Role == tree.ToggleButton && n.States.Has(tree.Expandable),
		n.Is(tree.ToggleButton, tree.PushButton) && n.States.Has(tree.Expanded) && box.H > 3*line:
		// An expander's box takes in what it reveals, and in GTK 3 dead room after its label.
		box.W, box.H = min(box.W, line), min(box.H, line)
	}
	return box
}
