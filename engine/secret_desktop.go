package engine

import (
	"context"
	"image"
	"image/draw"
	"slices"

	"kasmstar/backends/ui"
)

// maskSecretWindows masks, in a picture of a whole screen, what no element accounts for: a title bar that holds a secret, and
// the windows of a browser whose page shows one. A page's elements have no known position on the screen.
// showing lists pages that are already known to show one.
func (s *Session) maskSecretWindows(ctx context.Context, picture *image.RGBA, display ui.Display, showing ...*App) error {
	apps := s.allApps()
	if len(showing) == 0 && !s.namedSecret.Load() && !slices.ContainsFunc(apps, (*App).wasGivenSecret) {
		return nil
	}
	windows, err := display.Windows(ctx)
	if err != nil {
		return err
	}
	redactor := s.options.Redactor
	pages := slices.DeleteFunc(apps, func(app *App) bool {
		return app.Display != display || app.ShownBy == nil || app.hasEnded() ||
			!slices.Contains(showing, app) && !app.showsSecret() && (app.Page == nil || !redactor.Holds(app.Page.URL()))
	})
	s.maskWindows(picture, windows, func(window ui.DesktopWindow) bool {
		return slices.ContainsFunc(pages, func(page *App) bool { return page.ShownBy(window.PID) })
	})
	return nil
}

// maskWindows masks each title bar that holds a secret, and all of the windows that hides selects.
func (s *Session) maskWindows(picture *image.RGBA, windows []ui.DesktopWindow, hides func(ui.DesktopWindow) bool) {
	var mask *image.Alpha
	for _, window := range slices.Backward(windows) { // from the bottom, so that a window uncovers what it lies on
		whole := hides(window)
		hidden := whole || s.options.Redactor.Holds(window.Title)
		opaque := window.IsOrdinary() || window.Popup && window.Type != "dnd"
		if !window.Mapped || !hidden && (mask == nil || !opaque) {
			continue
		}
		if mask == nil {
			mask = image.NewAlpha(picture.Rect)
		}
		if hidden {
			draw.Draw(mask, window.Frame.Bounds(), image.Opaque, image.Point{}, draw.Src)
		}
		if !whole {
			draw.Draw(mask, window.VisibleRect().Bounds(), image.Transparent, image.Point{}, draw.Src)
		}
	}
	if mask != nil {
		draw.DrawMask(picture, picture.Rect, secretMask, image.Point{}, mask, picture.Rect.Min, draw.Over)
	}
}
