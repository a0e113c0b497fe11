package pixels

import (
	"context"
	"image"
	"slices"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/backends/vision"
	"kasmstar/engine"
)

// Finder evaluates the pixel links of locators: by.image, by.ocr and by.sight.
type Finder struct{}

// Locate implements engine.PixelLocator.
func (Finder) Locate(c *engine.Call, app *engine.App, link ui.Link, within []ui.Rect) (engine.PixelMatches, error) {
	find := findImage
	switch link.Kind {
	case ui.BySight:
		return findBySight(c, app, link, within)
	case ui.ByOCR:
		find = findText
	}
	repainted := app.Repainted()
	screen, err := c.Apps().CaptureSettled(app)
	if err != nil {
		return engine.PixelMatches{}, err
	}
	taken := time.Now()
	seen, err := find(c, app, screen, link, within)
	if err != nil || len(seen.Matches) == 0 || !isLocatingForAction(c) {
		return seen, err
	}

	// Input is about to be sent to a match, so the matches must not be moving. An animation changes the screen within two
	// frames.
	const twoFrames = 35 * time.Millisecond
	if err := waitForRepaint(c, repainted, twoFrames-time.Since(taken)); err != nil {
		return seen, err
	}
	latest, err := c.Apps().CaptureSettled(app)
	if err != nil || matchesUnchanged(screen, latest, seen.Matches) {
		return seen, err
	}
	again, err := find(c, app, latest, link, within)
	if err == nil && !slices.EqualFunc(seen.Matches, again.Matches, func(a, b ui.Element) bool { return a.Rect == b.Rect }) {
		err = engine.Unmet("moving")
	}
	return again, err
}

// isLocatingForAction reports whether the call is locating the target of its action, and not checking its expect=.
func isLocatingForAction(c *engine.Call) bool { return c.Row.Kind == "act" && c.Row.Expect == "" }

// waitForRepaint returns shortly after a repaint, or after timeout if there is none.
func waitForRepaint(c *engine.Call, repainted <-chan struct{}, timeout time.Duration) error {
	select {
	case <-repainted:
		// The picture may already show this repaint, so allow time for the next frame.
		return ui.Sleep(c.Context(), timeout/2)
	case <-c.Context().Done():
	case <-time.After(timeout):
	}
	return context.Cause(c.Context())
}

func matchesUnchanged(before, after *image.RGBA, matches []ui.Element) bool {
	for _, match := range matches {
		if box := match.Rect.Bounds(); !vision.Identical(vision.Crop(before, box), vision.Crop(after, box)) {
			return false
		}
	}
	return true
}
