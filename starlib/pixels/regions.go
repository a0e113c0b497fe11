package pixels

import (
	"context"
	"image"

	"kasmstar/backends/ui"
	"kasmstar/engine"
)

// currentWindowRect returns the rectangle of an app's current window.
func currentWindowRect(c *engine.Call, app *engine.App) (ui.Rect, error) {
	windows, err := engine.Ask(c, app, app.Windows)
	if err != nil {
		return ui.Rect{}, err
	}
	if len(windows) == 0 {
		return ui.Rect{}, engine.Unmet("no window")
	}
	return windows[0].Rect, nil
}

// windowAndPopupRects returns the rectangles of an app's open menus and its current window.
func windowAndPopupRects(c *engine.Call, app *engine.App) ([]ui.Rect, error) {
	window, err := currentWindowRect(c, app)
	if err != nil || app.Program == nil {
		return []ui.Rect{window}, err
	}
	popups, err := engine.Ask(c, app, app.Program.Popups)
	return append(popups, window), err
}

// targetRect scrolls a target into view and returns its rectangle. For a nil target it returns the current window's.
func targetRect(c *engine.Call, target *ui.Locator) (*engine.App, ui.Rect, error) {
	if target == nil {
		app, err := c.Apps().CurrentOrScreen()
		if err != nil {
			return nil, ui.Rect{}, err
		}
		window, err := currentWindowRect(c, app)
		return app, window, err
	}
	element, app, err := c.FindOne(*target)
	if err != nil || element.Ref == "" {
		return app, element.Rect, err
	}
	spot, err := engine.Ask(c, app, func(ctx context.Context) (ui.Spot, error) {
		return app.Elements.Reach(ctx, element, ui.Requirements{})
	})
	if _, unreachable := engine.AsNotYet(err); unreachable {
		// An element that cannot be clicked can still be captured. Find it again, because the attempt may have scrolled it.
		element, app, err = c.FindOne(*target)
	} else if spot.Element != nil {
		element = *spot.Element
		c.SetTargetBox(element.Rect)
	}
	return app, element.Rect, err
}

// searchBoxes clips the scopes to the screen, and drops any scope that lies inside another. If within is nil, it returns the
// whole screen.
func searchBoxes(screen *image.RGBA, within []ui.Rect) []image.Rectangle {
	if within == nil {
		return []image.Rectangle{screen.Rect}
	}
	var boxes []image.Rectangle
next:
	for i, scope := range within {
		for j, other := range within {
			if scope.Bounds().In(other.Bounds()) && (scope != other || j < i) {
				continue next
			}
		}
		if box := scope.Bounds().Intersect(screen.Rect); !box.Empty() {
			boxes = append(boxes, box)
		}
	}
	return boxes
}

// offScreenError is the error for a scope that is entirely off the screen. It is not reported as "no match", because
// something that is scrolled out of view is not absent.
func offScreenError() error { return engine.Unmet("its scope is off the screen") }
