package native

import (
	"context"
	"errors"
	"slices"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// focusTimeout is the minimum time that a clicked field gets to take the keyboard focus.
const focusTimeout = 2 * time.Second

// singleClickRoles lists the roles that treat a double click as two single clicks.
var singleClickRoles = []string{"button", "checkbox", "radio", "switch", "menuitem", "menuitemcheckbox", "menuitemradio"}

// Click clicks with the real pointer.
func (a *App) Click(ctx context.Context, at ui.Spot, how ui.Click) error {
	if at.Element == nil || how.Count > 1 || !slices.Contains(singleClickRoles, at.Element.Role) {
		if err := a.avoidDoubleClick(ctx, at.Point, how.Count > 1); err != nil {
			return err
		}
	}
	if at.Element != nil && at.Point == a.lastClickPoint && at.Element.Ref != a.lastClickedRef {
		// A button that appeared under a stationary pointer ignores clicks until the pointer enters it.
		if err := a.display.Move(ctx, ui.Point{X: max(0, at.X-1), Y: at.Y}); err != nil {
			return err
		}
	}
	a.recordToggle(at.Element)
	a.markInputSent()
	a.lastClick, a.lastClickPoint = a.lastInput, at.Point
	if at.Element != nil {
		a.lastClickedRef = at.Element.Ref
	}
	return a.display.Click(ctx, at.Point, how)
}

// avoidDoubleClick waits until a press cannot be counted together with the previous click.
// GTK measures that time from when it read the click. It also miscounts a double click that
// soon follows a click at any distance, so the caller sets anywhere for a double click.
func (a *App) avoidDoubleClick(ctx context.Context, at ui.Point, anywhere bool) error {
	if a.lastClick.pending {
		if err := a.Settle(ctx); err != nil {
			return err
		}
	}
	wait := a.display.DoubleClickTimeLeft(at)
	if anywhere || max(abs(at.X-a.lastClickPoint.X), abs(at.Y-a.lastClickPoint.Y)) <= ui.DoubleClickDistance {
		wait = max(wait, ui.DoubleClickTime-time.Since(a.lastClick.handledAt))
	}
	if wait <= 0 {
		return nil
	}
	if err := ui.Sleep(ctx, wait); err != nil {
		return err
	}
	return a.Settle(ctx)
}

func (a *App) recordToggle(element *ui.Element) {
	for ref, at := range a.toggledAt {
		if time.Since(at) > focusTimeout {
			delete(a.toggledAt, ref)
		}
	}
	if element != nil && (element.Role == "button" || element.Role == "checkbox") && !element.Is(ui.Checked) {
		a.toggledAt[element.Ref] = time.Now()
	}
}

// Move moves the pointer.
func (a *App) Move(ctx context.Context, to ui.Spot) error {
	a.markInputSent()
	return a.display.Move(ctx, to.Point)
}

// Scroll turns the wheel by notches.
func (a *App) Scroll(ctx context.Context, at ui.Spot, dx, dy int) error {
	a.markInputSent()
	return a.display.Scroll(ctx, at.Point, dx, dy)
}

// Drag presses at one spot and releases at the other, which it locates again during the drag.
func (a *App) Drag(ctx context.Context, from, to ui.Spot) error {
	if err := a.avoidDoubleClick(ctx, from.Point, false); err != nil {
		return err
	}
	defer a.markInputSent()
	return a.display.Drag(ctx, from.Point, func() (ui.Point, error) {
		if to.Element == nil {
			return to.Point, nil
		}
		a.markInputSent()
		return a.dropPoint(ctx, to)
	})
}

// dropPoint locates a drop target again, because scrolling to the source may have moved it.
func (a *App) dropPoint(ctx context.Context, to ui.Spot) (ui.Point, error) {
	offset := ui.Point{X: to.X - to.Element.Rect.X, Y: to.Y - to.Element.Rect.Y}
	var err error
	for range maxScrolls {
		var l *look
		var n *tree.Node
		if l, n, err = a.locate(ctx, *to.Element); err != nil {
			break
		}
		var at ui.Point
		if at, err = l.scrollIntoView(ctx, n, ui.Requirements{Offset: &offset}); !errors.Is(err, errScrolling) {
			return at, a.failAfterInput(ctx, err, "the drop target")
		}
	}
	return ui.Point{}, a.failAfterInput(ctx, err, "the drop target")
}

// failAfterInput turns an obstacle into a failure. Input may have reached the app, so a retry is unsafe.
func (a *App) failAfterInput(ctx context.Context, err error, what string) error {
	err = a.translateBusError(ctx, err)
	if obstacle, is := errors.AsType[*ui.Obstacle](err); is {
		return fault.New(fault.Failed, "%s: %s", what, obstacle.Reason)
	}
	return err
}

// Type sends key events to the app's focused window.
func (a *App) Type(ctx context.Context, text string) error {
	if err := a.ensureKeyboardFocus(ctx); err != nil {
		return err
	}
	l, keys, err := a.findKeypad(ctx, text)
	if err != nil {
		return a.translateBusError(ctx, err)
	}
	defer a.markInputSent()
	if len(keys) > 0 {
		return a.typeOnKeypad(ctx, l, keys, text)
	}
	return a.typeText(ctx, text)
}

// typeText types text. After a long text it waits for the app to catch up, which
// would otherwise use up the next step's timeout.
func (a *App) typeText(ctx context.Context, text string) error {
	const maxShortText = 200
	if len(text) <= maxShortText {
		return a.display.Type(ctx, text)
	}
	typeAll := func() error {
		if err := a.display.Type(ctx, text); err != nil {
			return err
		}
		return a.Settle(ctx)
	}
	if a.desktop.bus == nil {
		return typeAll()
	}
	return a.desktop.bus.WithoutEvents(ctx, typeAll)
}

// Press presses a key in the app's focused window.
func (a *App) Press(ctx context.Context, chord ui.Chord) error {
	if err := a.ensureKeyboardFocus(ctx); err != nil {
		return err
	}
	a.markInputSent()
	return a.display.Press(ctx, chord)
}

// ensureKeyboardFocus makes sure that keys will go to this app. If earlier input opened
// a modal dialog, they go to that dialog.
func (a *App) ensureKeyboardFocus(ctx context.Context) error {
	l, err := a.lookWhenMapped(ctx)
	if err != nil {
		return a.translateBusError(ctx, err)
	}
	if slices.ContainsFunc(l.windows, isMenuWindow) {
		return nil
	}
	target := currentWindow(l.windows)
	for _, top := range l.Root.Children {
		if xWindow, paired := l.windowOf[top]; paired && target != nil && xWindow.Mapped && xWindow.Blocks(*target) {
			target = &xWindow
		}
	}
	if target == nil {
		return ui.Obstructed("%s has no window", a.Name())
	}
	return a.activate(ctx, *target)
}

func (a *App) activate(ctx context.Context, window ui.DesktopWindow) error {
	if window.Active && window.Mapped {
		return nil
	}
	if err := a.display.Activate(ctx, window.ID); err != nil {
		return err
	}
	return a.display.Ping(ctx, window.ID)
}

// Fill replaces the content of a field, by selecting it all and typing.
func (a *App) Fill(ctx context.Context, field ui.Spot, text string) error {
	if err := a.focusField(ctx, field); err != nil {
		return err
	}
	a.markInputSent()
	if err := a.display.Press(ctx, ui.Chord{Modifiers: []ui.Key{ui.Control}, Key: "a"}); err != nil {
		return err
	}
	if text == "" {
		return a.display.Press(ctx, ui.Chord{Key: "Backspace"})
	}
	return a.typeText(ctx, text)
}

// focusField clicks a field unless it has the keyboard focus, and waits until it does.
func (a *App) focusField(ctx context.Context, field ui.Spot) error {
	if field.Element == nil {
		if err := a.Click(ctx, field, ui.Click{Button: ui.Left, Count: 1}); err != nil {
			return err
		}
		return a.failAfterInput(ctx, a.ensureKeyboardFocus(ctx), "the field")
	}
	l, n, err := a.locate(ctx, *field.Element)
	if err != nil {
		return a.translateBusError(ctx, err)
	}
	if l.IsFocused(n) && l.windowOf[n.Top()].Active {
		return nil
	}
	if err := a.Click(ctx, field, ui.Click{Button: ui.Left, Count: 1}); err != nil {
		return err
	}
	return a.failAfterInput(ctx, a.awaitFocus(ctx, l, n), "the field was clicked")
}

func (a *App) awaitFocus(ctx context.Context, l *look, n *tree.Node) error {
	// Allow most of the step's time: a browser on a busy machine moves its focus late.
	timeout := focusTimeout
	if end, limited := ctx.Deadline(); limited {
		timeout = max(timeout, time.Until(end)*3/4)
	}
	for deadline := time.Now().Add(timeout); ; {
		if err := a.display.Activate(ctx, n.Top().Window.ID); err != nil {
			return err
		}
		if err := a.Settle(ctx); err != nil {
			return err
		}
		if err := l.refresh(ctx, n, l.Field(n)); err != nil || l.IsFocused(n) {
			return err
		}
		if time.Now().After(deadline) {
			return ui.Obstructed("it did not take the keyboard focus, so nothing was typed")
		}
		if err := ui.Sleep(ctx, layoutPollInterval); err != nil {
			return err
		}
	}
}
