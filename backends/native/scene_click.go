package native

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"image"
	"image/draw"
	"slices"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/native/atspi"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// reactionTimeout is how long an app's own kind of control gets to show that it was clicked.
const reactionTimeout = 150 * time.Millisecond

// reachedNode is a node that is ready for input, with the look that found it so.
type reachedNode struct {
	*look
	node *tree.Node
}

func (r reachedNode) isAt(at ui.Spot) bool {
	return r.node != nil && at.Element != nil && at.Element.Ref == r.node.Ref.String()
}

// needsEnter reports whether a spot is on the node, and the node shows what was typed into it only after Enter.
func (r reachedNode) needsEnter(at ui.Spot) bool {
	return r.isAt(at) && r.node.Has(tree.SpinButtonsHideText) && r.node.Role == tree.SpinButton
}

// mayIgnoreClick reports whether a spot is on the node, and only the click itself will show whether the node gets it.
func (r reachedNode) mayIgnoreClick(at ui.Spot) bool {
	return r.isAt(at) && r.node.Has(tree.MayIgnoreClicks) &&
		r.node.Is(tree.PushButton, tree.CheckBox, tree.RadioButton, tree.PageTab, tree.MenuItem, tree.ListItem, tree.ComboBox)
}

// clickAndConfirm clicks the node, and fails if there is proof that the click did not reach it.
func (r reachedNode) clickAndConfirm(ctx context.Context, at ui.Point) error {
	err := r.confirmClick(ctx, at)
	if errors.Is(err, atspi.ErrGone) {
		return nil // the click may have ended the app, which the next step reports
	}
	return err
}

func (r reachedNode) confirmClick(ctx context.Context, at ui.Point) error {
	before, err := r.app.display.Capture(ctx)
	if err != nil {
		return err
	}
	// Asking for the focus may disturb the app. It is done at once only if the app is known to use standard controls, and the
	// focus can be put back. Otherwise it is done only if the click seems to have had no effect.
	askAtOnce, pressed, disabled := r.app.reportsPresses && r.focusedNode() != nil, false, false
	rivals := tree.Keep(r.shownIn(r.node.Scene()), func(o *tree.Node) bool {
		return o.Rect.Contains(at) && !o.Contains(r.node) && !r.node.Contains(o)
	})
	err = r.clickWhile(ctx, at, func() (err error) {
		if err = r.snapshotOf(r.node).Refresh(ctx, append(slices.Clone(rivals), r.node)...); err != nil {
			return err
		}
		if pressed = r.node.States.Has(tree.Pressed | tree.Defunct); !pressed && askAtOnce {
			disabled, err = r.refusesFocus(ctx)
		}
		return err
	})
	if err != nil || pressed {
		r.app.reportsPresses = r.app.reportsPresses || r.node.States.Has(tree.Pressed)
		return err
	}
	if i := slices.IndexFunc(rivals, func(o *tree.Node) bool { return o.States.Has(tree.Pressed) }); i >= 0 {
		return fault.New(fault.Failed, "the click did not reach %s: it hit %s, which is drawn in the same place",
			r.Summary(r.node), r.Summary(rivals[i]))
	}
	reacted, err := r.awaitReaction(ctx, before)
	if err == nil && !reacted && !askAtOnce {
		disabled, err = r.refusesFocus(ctx)
	}
	switch {
	case err != nil:
		return err
	case disabled:
		return fault.New(fault.Failed, "the click did not reach %s, which is disabled", r.Summary(r.node))
	}
	return r.checkNoPopupTookClick(ctx, reacted)
}

// checkNoPopupTookClick fails if a pop-up has closed, or if a dialog is open and nothing has happened.
func (r reachedNode) checkNoPopupTookClick(ctx context.Context, reacted bool) error {
	if r.node.Parent.Role == tree.MenuBar {
		return nil
	}
	for _, popup := range r.node.PopupsOver() {
		if err := r.refresh(ctx, popup); err != nil {
			return err
		}
		if !popup.IsOpenPopup() || !reacted && !isSidebar(popup) {
			return fault.New(fault.Failed, "the click did not reach %s, which was behind the %s", r.Summary(r.node), r.Summary(popup))
		}
	}
	return nil
}

// clickWhile clicks, and calls held once the app has handled the press.
func (r reachedNode) clickWhile(ctx context.Context, at ui.Point, held func() error) error {
	display := r.app.display
	if err := display.Move(ctx, at); err != nil {
		return err
	}
	if err := display.ButtonDown(ctx, ui.Left); err != nil {
		return err
	}
	err := r.app.Settle(ctx)
	if err == nil {
		err = held()
	}
	err = cmp.Or(err, display.ButtonUp(context.WithoutCancel(ctx), ui.Left))
	r.app.lastInput, r.app.lastClick = inputStatus{pending: true}, inputStatus{pending: true}
	return err
}

// focusedNode returns the innermost node of the scene that had the focus before the click, or nil.
func (r reachedNode) focusedNode() *tree.Node {
	for _, n := range slices.Backward(r.Below(r.node.Scene())) {
		if n.States.Has(tree.Focused) {
			return n
		}
	}
	return nil
}

// awaitReaction reports whether the screen changes. It ignores a text cursor, and the other buttons, which the pointer may have left.
func (r reachedNode) awaitReaction(ctx context.Context, before *image.RGBA) (bool, error) {
	ignored := tree.Keep(r.shownIn(r.node.Scene()), func(o *tree.Node) bool {
		return !o.Contains(r.node) && !r.node.Contains(o) && (o.IsControl() && !o.IsField() || o.IsField() && o.States.Has(tree.Focused))
	})
	if len(r.node.PopupsOver()) > 0 {
		ignored = append(ignored, r.node) // it may show that the pointer is on it, though a pop-up takes its clicks
	}
	masked := func(screen *image.RGBA) []byte {
		const focusFrame = 4
		copied := &image.RGBA{Pix: slices.Clone(screen.Pix), Stride: screen.Stride, Rect: screen.Rect}
		for _, o := range ignored {
			draw.Draw(copied, o.Rect.Bounds().Inset(-focusFrame), image.Black, image.Point{}, draw.Src)
		}
		return copied.Pix
	}
	unchanged := masked(before)
	for deadline := time.Now().Add(reactionTimeout); time.Now().Before(deadline); {
		if err := ui.Sleep(ctx, stableDelay); err != nil {
			return false, err
		}
		if screen, err := r.app.display.Capture(ctx); err != nil || !bytes.Equal(masked(screen), unchanged) {
			return true, err
		}
	}
	return false, nil
}

// refusesFocus reports whether the node is disabled, which alone makes it refuse the focus. It puts the focus back afterwards.
func (r reachedNode) refusesFocus(ctx context.Context) (bool, error) {
	focused := r.focusedNode()
	windows, err := r.app.settledWindows(ctx)
	if current := currentWindow(windows); err != nil || current == nil || !current.Active || current.ID != r.node.Top().Window.ID {
		return false, err
	}
	asked, err := r.askToFocus(ctx, r.node)
	if err == nil && asked && focused != nil && focused != r.node {
		_, err = r.askToFocus(ctx, focused)
	}
	return asked && r.node.States.Has(tree.Showing) && !r.node.States.Has(tree.Focused), err
}

// askToFocus asks a node to take the focus, and reads its states again. It reports whether the node has such an action.
func (l *look) askToFocus(ctx context.Context, n *tree.Node) (bool, error) {
	snapshot := l.snapshotOf(n)
	actions, err := snapshot.Actions(ctx, n)
	index := slices.Index(actions, "SetFocus")
	if err != nil || index < 0 {
		return false, err
	}
	if err := snapshot.Do(ctx, n, index); err != nil {
		return false, err
	}
	return true, snapshot.Refresh(ctx, n)
}
