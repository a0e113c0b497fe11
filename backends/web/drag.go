package web

import (
	"context"
	"errors"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

const (
	// dragThreshold is more pixels than browsers and drag libraries need to begin a drag.
	dragThreshold = 12
	dragSteps     = 6
	// maxHoverTime ends the wait for a page that keeps moving things under the pointer.
	maxHoverTime = 3 * time.Second
)

// Drag implements ui.App. The browser turns these mouse events into HTML
// drag and drop where the page asks for it.
func (t *Tab) Drag(ctx context.Context, from, to ui.Spot) error {
	from, err := t.reachAgain(ctx, from) // reaching the other end may have scrolled
	if err != nil {
		return err
	}
	if err := t.checkInView(ctx, to); err != nil {
		return err
	}
	watch, err := t.watchDrag(ctx, from, to)
	if err != nil {
		return err
	}
	defer watch.end()
	if err := t.watchDragStart(ctx, from.Point); err != nil {
		return err
	}
	guard, err := t.guardPointer(ctx, from)
	if err != nil {
		return err
	}
	m := mouse{tab: t}
	if err := t.awaitInput(ctx, m.move(from.Point, ""), m.down(from.Point, ui.Left, 1)); err != nil {
		return err
	}
	if locked(t, func() bool { return t.inputMissed }) {
		return errors.Join(t.awaitInput(ctx, m.up(from.Point, ui.Left, 1)), guard.lower(ctx))
	}
	if err := guard.lower(ctx); err != nil {
		return errors.Join(t.awaitInput(ctx, m.up(from.Point, ui.Left, 1)), err)
	}
	end, err := t.dragTo(ctx, from.Point, to, watch)
	if err := errors.Join(err, t.release(ctx, end, err == nil)); err != nil {
		return err
	}
	return t.awaitAnimationFrames(ctx)
}

// dragTo moves the pointer to a spot with the button held, and returns the pointer's final position.
func (t *Tab) dragTo(ctx context.Context, from ui.Point, to ui.Spot, watch dragWatch) (ui.Point, error) {
	if to.Element != nil {
		// Reaching the destination may scroll the source away, so the drag must begin first.
		started := ui.Point{X: from.X + stepTowards(from.X, to.X), Y: from.Y + stepTowards(from.Y, to.Y)}
		if err := t.dragInSteps(ctx, from, started, 2); err != nil {
			return from, err
		}
		var err error
		if to, err = t.aimAgain(ctx, started, to, watch); err != nil {
			return from, err
		}
		from = started
	}
	if err := t.dragInSteps(ctx, from, to.Point, dragSteps); err != nil {
		return to.Point, err
	}
	return t.hoverUntilStill(ctx, to.Point, watch)
}

// aimAgain finds the destination once the drag has begun, which may have changed the layout.
func (t *Tab) aimAgain(ctx context.Context, pointer ui.Point, to ui.Spot, watch dragWatch) (ui.Spot, error) {
	if _, err := watch.pause(ctx, false); err != nil {
		return to, err
	}
	if watch.target.Contains(pointer) && !watch.target.Contains(watch.start) {
		// The pointer has already entered the destination, which may have moved aside for it.
		to.Point = watch.target.PointAt(t.offsetOf(to))
		return to, nil
	}
	again, err := t.reachAgain(ctx, to)
	if _, obstructed := errors.AsType[*ui.Obstacle](err); obstructed {
		// The dragged element often covers the destination, or makes it move.
		again, err = t.currentSpot(ctx, to)
	}
	if err != nil {
		return to, err
	}
	_, err = askDragWatch[struct{}](ctx, watch, "aimDrag")
	return again, err
}

// hoverUntilStill keeps the pointer at its aim until the page has stopped moving things, and returns its position.
// A list ignores the pointer while it animates, so the last move must come after that.
func (t *Tab) hoverUntilStill(ctx context.Context, aim ui.Point, watch dragWatch) (ui.Point, error) {
	// An element accepts a drop in its dragover handler, and that event fires only on the second move over it.
	if err := t.dragInSteps(ctx, aim, aim, 1); err != nil {
		return aim, err
	}
	at := aim
	for until := time.Now().Add(maxHoverTime); time.Now().Before(until); {
		pause, err := watch.pause(ctx, true)
		next := ui.Point{X: aim.X + pause.Shift.X, Y: aim.Y + pause.Shift.Y}
		if err != nil || !pause.Waited && next == at {
			return at, err
		}
		// A script may ignore a move to where the pointer already is.
		if err := t.dragInSteps(ctx, ui.Point{X: next.X + 2, Y: next.Y}, next, 2); err != nil {
			return at, err
		}
		at = next
		if err := t.dragInSteps(ctx, at, at, 1); err != nil {
			return at, err
		}
	}
	return at, nil
}

func stepTowards(from, to int) int { return max(-dragThreshold, min(dragThreshold, to-from)) }

func (t *Tab) dragInSteps(ctx context.Context, from, to ui.Point, steps int) error {
	for step := 1; step <= steps; step++ {
		at := ui.Point{X: from.X + (to.X-from.X)*step/steps, Y: from.Y + (to.Y-from.Y)*step/steps}
		if err := t.dragOnce(ctx, at); err != nil {
			return err
		}
	}
	return nil
}

// reachAgain reaches the same offset in a spot's element, at the element's current position.
func (t *Tab) reachAgain(ctx context.Context, spot ui.Spot) (ui.Spot, error) {
	if spot.Element == nil {
		return spot, nil
	}
	return t.Reach(ctx, *spot.Element, ui.Requirements{Offset: t.offsetOf(spot)})
}

// currentSpot is like reachAgain, but does not require the element to be still or uncovered.
func (t *Tab) currentSpot(ctx context.Context, spot ui.Spot) (ui.Spot, error) {
	var element ui.Element
	var inPage view
	d, ref, err := t.resolve(ctx, *spot.Element)
	if err == nil {
		element, err = callScript[ui.Element](ctx, d, "describe", ref)
	}
	if err == nil {
		inPage, err = d.view(ctx)
	}
	if _, gone := errors.AsType[*ui.Obstacle](err); gone {
		// The page has replaced the element, so the old position is used.
		return spot, nil
	}
	if err == nil && element.Hidden {
		err = fault.New(fault.Failed, "the drag began, and then its destination was hidden")
	}
	spot.Point = inPage.apply(element.Rect).PointAt(t.offsetOf(spot))
	return spot, err
}

// reachRecord is the element of a spot that Reach returned, and the offset that Reach was given.
type reachRecord struct {
	element *ui.Element
	offset  *ui.Point
}

func (t *Tab) offsetOf(spot ui.Spot) *ui.Point {
	for _, aim := range t.recentReaches {
		if aim.element == spot.Element {
			return aim.offset
		}
	}
	return nil
}
