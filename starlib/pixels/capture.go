package pixels

import (
	"image"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/backends/vision"
	"kasmstar/engine"
)

// captureScreen returns a picture of the screen. Unless stableInterval is 0, it waits for the screen to be stable.
func captureScreen(c *engine.Call, app *engine.App, stableInterval time.Duration) (*image.RGBA, error) {
	if stableInterval == 0 {
		return c.Apps().CaptureSettled(app)
	}
	return captureStable(c, stableInterval, func() (*image.RGBA, error) { return c.Apps().CaptureSettled(app) })
}

// captureStable captures a picture every interval until two in a row are identical. If that does not happen, it returns the
// last. It is for checks that look only once.
func captureStable(c *engine.Call, interval time.Duration, capture func() (*image.RGBA, error)) (*image.RGBA, error) {
	const maxPictures = 8
	last, err := capture()
	for taken := 1; err == nil && taken < maxPictures; taken++ {
		if err := ui.Sleep(c.Context(), interval); err != nil {
			return nil, err
		}
		before := last
		if last, err = capture(); err == nil && vision.Identical(before, last) {
			break
		}
	}
	return last, err
}
