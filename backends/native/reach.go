package native

import (
	"context"
	"time"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// autoReleaseTimeout is longer than a key that comes up by itself stays down, as on a calculator.
const autoReleaseTimeout = 250 * time.Millisecond

// Reach scrolls an element into view if necessary. It returns where to send input, or
// an obstacle if something is in the way.
func (a *App) Reach(ctx context.Context, element ui.Element, need ui.Requirements) (ui.Spot, error) {
	spot, err := a.reach(ctx, element, need)
	return spot, a.translateBusError(ctx, err)
}

func (a *App) reach(ctx context.Context, element ui.Element, need ui.Requirements) (ui.Spot, error) {
	l, n, err := a.locate(ctx, element)
	if err != nil {
		return ui.Spot{}, err
	}
	if need.Editable && l.WrappedField(n) != nil {
		field := l.WrappedField(n)
		described, err := l.Describe(ctx, []*tree.Node{field})
		if err != nil {
			return ui.Spot{}, err
		}
		n, element = field, described[0]
	}
	if err := l.closeCompletions(ctx, n); err != nil {
		return ui.Spot{}, err
	}
	if err := l.checkUsable(ctx, n, need); err != nil {
		return ui.Spot{}, err
	}
	if err := l.ensureMapped(ctx, n); err != nil {
		return ui.Spot{}, err
	}
	at, err := l.scrollIntoView(ctx, n, need)
	if err != nil {
		return ui.Spot{}, err
	}
	if err := l.awaitStable(ctx, n); err != nil {
		return ui.Spot{}, err
	}
	if err := l.ensureUncovered(ctx, n, at); err != nil {
		return ui.Spot{}, err
	}
	if at, err = l.followDirection(ctx, n, need, at); err != nil {
		return ui.Spot{}, err
	}
	a.reached = reachedNode{l, n}
	element.Rect, element.States = n.Rect, l.Summary(n).States
	return ui.Spot{Point: at, Element: &element}, nil
}

// checkUsable returns an obstacle if the node cannot take input, regardless of its position.
func (l *look) checkUsable(ctx context.Context, n *tree.Node, need ui.Requirements) error {
	if err := l.Load(ctx, []*tree.Node{n}, tree.Visibility|tree.Position); err != nil {
		return err
	}
	switch {
	case n.Hidden:
		return ui.Obstructed("hidden")
	case need.Enabled && !n.IsEnabled():
		return ui.Obstructed("disabled")
	case need.Editable && !l.IsEditable(n) && !n.Is(tree.Slider, tree.Dial):
		return ui.Obstructed("not editable")
	case n.IsChecked() && l.app.mayAutoRelease(n, l.began):
		// Another click now would only release the key.
		return ui.Obstructed("still pressed from the last click")
	}
	if err := l.checkNotBlocked(n); err != nil {
		return err
	}
	switch modal, err := l.hiddenModal(ctx, n.Top()); {
	case modal != nil:
		return ui.Obstructed("behind the modal %s", l.Summary(modal))
	case err != nil || !n.Has(tree.PopupsAreInside):
		return err
	}
	return l.checkNotDimmed(ctx, n)
}

// mayAutoRelease reports whether a toggle that was just switched on may still come up by itself.
// It uses the time when the state was read, because a look can take longer than the key stays down.
func (a *App) mayAutoRelease(n *tree.Node, seen time.Time) bool {
	at, toggled := a.toggledAt[n.Ref.String()]
	if toggled && a.lastInput.handledAt.After(at) && a.lastInput.handledAt.Sub(at) < focusTimeout {
		at = a.lastInput.handledAt // a busy app starts its timer late
	}
	return toggled && seen.Sub(at) < autoReleaseTimeout
}

// ensureMapped restores a window that is minimised or on another workspace. It returns an obstacle until the window shows.
func (l *look) ensureMapped(ctx context.Context, n *tree.Node) error {
	xWindow, paired := l.windowOf[n.Top()]
	if !paired && !isPopupWindow(n.Top()) {
		return ui.Obstructed("its window is not on the screen yet")
	}
	if !paired || xWindow.Mapped {
		return nil
	}
	l.app.markInputSent()
	if err := l.app.display.Activate(ctx, xWindow.ID); err != nil {
		return err
	}
	return ui.Obstructed("its window is minimised")
}

// clickArea returns the part of a node that responds to a click.
func (l *look) clickArea(n *tree.Node, need ui.Requirements) ui.Rect {
	box := n.Rect
	if need.Offset != nil {
		at := box.PointAt(need.Offset)
		return ui.Rect{X: at.X, Y: at.Y, W: 1, H: 1}
	}
	lineHeight := 20 * max(1, int(l.app.scales[n.Top().Window.ID]))
	switch {
	case n.Role == tree.SpinButton && (n.States.Has(tree.Vertical) || n.Has(tree.SpinButtonsHideText)):
	case n.Role == tree.SpinButton, n.Role == tree.ComboBox && need.Editable:
		box.W = max(min(box.W, lineHeight), box.W-2*box.H) // clear of its arrows, and of any padding or icon before its text
	case n.Role == tree.ComboBox && l.Field(n) != n:
		box.X, box.W = box.X+box.W-min(box.W, lineHeight), min(box.W, lineHeight)
	case n.Has(tree.OnlyIndicatorTakesClicks) && n.Is(tree.CheckBox, tree.RadioButton):
		box.W = min(box.W, lineHeight) // the space after its text ignores clicks
		if len(n.Children) > 0 {
			box.H = min(box.H, lineHeight)
		}
	case n.Has(tree.ItemsHaveIndicators) && need.Toggle && n.Is(tree.ListItem, tree.TableCell, tree.TreeItem):
		box.W = min(box.W, lineHeight)
	case n.Has(tree.ExpandersAreToggles) && n.Role == tree.ToggleButton && n.States.Has(tree.Expandable),
		n.Is(tree.ToggleButton, tree.PushButton) && n.States.Has(tree.Expanded) && box.H > 3*lineHeight:
		// An expander's box includes its content, and in GTK 3 also space after its label that ignores clicks.
		box.W, box.H = min(box.W, lineHeight), min(box.H, lineHeight)
	case n.Has(tree.ExpandersAreButtons) && n.Role == tree.PushButton && n.States.Has(tree.Expandable|tree.Collapsed|tree.Expanded):
		box.H = min(box.H, lineHeight) // only the title at the top of an expander takes clicks
	}
	return box
}
