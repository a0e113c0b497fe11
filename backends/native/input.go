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
	unsure := a.reached.mayIgnoreClick(at) // such a control also drops the second click of a double click
	if at.Element == nil || how.Count > 1 || unsure || !slices.Contains(singleClickRoles, at.Element.Role) {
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
	if unsure && how.Button == ui.Left && how.Count <= 1 && len(how.Modifiers) == 0 {
		return a.reached.clickAndConfirm(ctx, at.Point)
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
		wait = max(wait, a.doubleClickTime()-time.Since(a.lastClick.handledAt))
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
	return a.turnWheel(ctx, at.Point, dx, dy)
}

// Drag presses at one spot and releases at the other, which it locates again during the drag.
func (a *App) Drag(ctx context.Context, from, to ui.Spot) error {
	if err := a.avoidDoubleClick(ctx, from.Point, false); err != nil {
		return err
	}
	at, known := to.Point, to.Element == nil || a.isStillAt(ctx, *to.Element)
	defer a.markInputSent()
	return a.display.Drag(ctx, from.Point, func() (ui.Point, error) {
		if to.Element == nil {
			return at, nil
		}
		a.markInputSent()
		now, err := a.dropPoint(ctx, to)
		if err == nil {
			at, known = now, true
		} else if known && errors.Is(err, errGone) {
			err = nil // a view may make new items as soon as one is dragged
		}
		return at, a.failAfterInput(ctx, err, "the drop target")
	})
}

func (a *App) isStillAt(ctx context.Context, element ui.Element) bool {
	l, n, err := a.locate(ctx, element)
	return err == nil && l.refresh(ctx, n) == nil && n.Rect == element.Rect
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
			return at, err
		}
	}
	return ui.Point{}, err
}

// failAfterInput turns an obstacle into a failure. Input may have reached the app, so a retry is unsafe.
func (a *App) failAfterInput(ctx context.Context, err error, what string) error {
	err = a.translateBusError(ctx, err)
	if obstacle, is := errors.AsType[*ui.Obstacle](err); is {
		return fault.New(fault.Failed, "%s: %s", what, obstacle.Reason)
	}
	return err
}
