package cdp

import (
	"context"
	"errors"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

const (
	// dragThreshold is past the distance at which browsers and drag libraries begin a drag.
	dragThreshold = 12
	dragSteps     = 6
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
	guard, err := t.guardPointer(ctx, from)
	if err != nil {
		return err
	}
	m := mouse{tab: t}
	if err := t.delivered(ctx, m.move(from.Point, ""), m.down(from.Point, ui.Left, 1)); err != nil {
		return err
	}
	if locked(t, func() bool { return t.missed }) {
		return errors.Join(t.delivered(ctx, m.up(from.Point, ui.Left, 1)), guard.lower(ctx))
	}
	if err := guard.lower(ctx); err != nil {
		return errors.Join(t.delivered(ctx, m.up(from.Point, ui.Left, 1)), err)
	}
	end, err := t.carry(ctx, from.Point, to)
	if err := errors.Join(err, t.delivered(ctx, m.up(end, ui.Left, 1))); err != nil {
		return err
	}
	return t.awaitFrames(ctx)
}

// carry moves the pointer with the button down, and returns where it is.
func (t *Tab) carry(ctx context.Context, from ui.Point, to ui.Spot) (ui.Point, error) {
	if to.Element != nil {
		// Reaching it again may scroll, and the drag must begin before the source moves away.
		lifted := ui.Point{X: from.X + towards(from.X, to.X), Y: from.Y + towards(from.Y, to.Y)}
		if err := t.glide(ctx, from, lifted, 2); err != nil {
			return from, err
		}
		again, err := t.reachAgain(ctx, to)
		if _, obstructed := errors.AsType[*ui.Obstacle](err); obstructed {
			// What is being dragged often covers the destination, or makes it shift.
			again, err = t.whereNow(ctx, to)
		}
		if err != nil {
			return from, err
		}
		to = again
		from = lifted
	}
	if err := t.glide(ctx, from, to.Point, dragSteps); err != nil {
		return to.Point, err
	}
	// An element accepts a drop in dragover, which only a second move on it fires.
	return to.Point, t.glide(ctx, to.Point, to.Point, 1)
}

func towards(from, to int) int { return max(-dragThreshold, min(dragThreshold, to-from)) }

func (t *Tab) glide(ctx context.Context, from, to ui.Point, steps int) error {
	for step := 1; step <= steps; step++ {
		at := ui.Point{X: from.X + (to.X-from.X)*step/steps, Y: from.Y + (to.Y-from.Y)*step/steps}
		if err := t.delivered(ctx, mouse{tab: t}.move(at, ui.Left)); err != nil {
			return err
		}
	}
	return nil
}

// reachAgain finds the same place on a spot's element, wherever that is now.
func (t *Tab) reachAgain(ctx context.Context, spot ui.Spot) (ui.Spot, error) {
	if spot.Element == nil {
		return spot, nil
	}
	return t.Reach(ctx, *spot.Element, ui.Need{Offset: t.offsetOf(spot)})
}

// whereNow finds a spot's place on its element without asking that it be still or uncovered.
func (t *Tab) whereNow(ctx context.Context, spot ui.Spot) (ui.Spot, error) {
	var element ui.Element
	var inPage view
	d, ref, err := t.resolve(ctx, *spot.Element)
	if err == nil {
		element, err = ask[ui.Element](ctx, d, "describe", ref)
	}
	if err == nil {
		inPage, err = d.view(ctx)
	}
	if _, gone := errors.AsType[*ui.Obstacle](err); gone {
		// The page has drawn a new one in its place.
		return spot, nil
	}
	if err == nil && element.Hidden {
		err = fault.New(fault.Failed, "the drag began, and then its destination was hidden")
	}
	spot.Point = inPage.apply(element.Rect).Aim(t.offsetOf(spot))
	return spot, err
}

// aim is a spot that Reach returned, and the offset that it was asked for.
type aim struct {
	element *ui.Element
	offset  *ui.Point
}

func (t *Tab) offsetOf(spot ui.Spot) *ui.Point {
	for _, aim := range t.aims {
		if aim.element == spot.Element {
			return aim.offset
		}
	}
	return nil
}
