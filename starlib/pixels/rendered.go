package pixels

import (
	"kasmstar/backends/ui"
	"kasmstar/backends/vision"
	"kasmstar/engine"
	"kasmstar/report"
)

// IsRendered reports whether anything is drawn in a target. A nil target means the current window.
func IsRendered(c *engine.Call, target *ui.Locator) (bool, error) {
	rendered := false
	err := c.Wait(engine.Goal{Wanted: "something to look at", Look: func() error {
		app, box, err := targetRect(c, target)
		if err != nil {
			return err
		}
		screen, err := c.Apps().CaptureSettled(app)
		if err != nil {
			return err
		}
		shown := box.Bounds().Intersect(screen.Rect)
		rendered = !shown.Empty() && vision.Summarize(vision.Copy(vision.Crop(screen, shown))).Render == vision.Rendered
		return nil
	}})
	c.Row.Backend = report.ViaVision
	return rendered, err
}
