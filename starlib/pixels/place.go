package pixels

import (
	"context"
	"image"

	"kasmstar/backends/ui"
	"kasmstar/engine"
)

// currentWindow returns the box of an app's current window.
func currentWindow(c *engine.Call, app *engine.App) (ui.Rect, error) {
	windows, err := engine.Ask(c, app, app.Windows)
	if err != nil {
		return ui.Rect{}, err
	}
	if len(windows) == 0 {
		return ui.Rect{}, engine.Unmet("no window")
	}
	return windows[0].Rect, nil
}

// inView returns the current window, grown to take in the app's open menus.
func inView(c *engine.Call, app *engine.App) ([]ui.Rect, error) {
	window, err := currentWindow(c, app)
	if err != nil || app.Program == nil {
		return []ui.Rect{window}, err
	}
	popups, err := engine.Ask(c, app, app.Program.Popups)
	return append(popups, window), err
}

// placeOf returns where a target is once it has been scrolled into view, or the
// current window for nil.
func placeOf(c *engine.Call, target *ui.Locator) (*engine.App, ui.Rect, error) {
	if target == nil {
		app, err := c.Apps().CurrentOrScreen()
		if err != nil {
			return nil, ui.Rect{}, err
		}
		window, err := currentWindow(c, app)
		return app, window, err
	}
	element, app, err := c.One(*target)
	if err != nil || element.Ref == "" {
		return app, element.Rect, err
	}
	spot, err := engine.Ask(c, app, func(ctx context.Context) (ui.Spot, error) { return app.Elements.Reach(ctx, element, ui.Need{}) })
	if _, unreachable := engine.AsNotYet(err); unreachable {
		// What cannot be clicked can still be looked at, though the try may have scrolled it.
		element, app, err = c.One(*target)
	} else if spot.Element != nil {
		element = *spot.Element
		c.Outline(element.Rect)
	}
	return app, element.Rect, err
}

// boxesOf returns the parts of a screen that lie in some scopes, leaving out a
// scope inside another. With none it is the whole screen.
func boxesOf(screen *image.RGBA, within []ui.Rect) []image.Rectangle {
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

// offScreen is the answer for a scope of which no pixel shows. It is no miss:
// what is scrolled away is not absent.
func offScreen() error { return engine.Unmet("its scope is off the screen") }
