// Package pixels is what the builtins do with pixels: finding, reading,
// comparing, and asking the model.
package pixels

import (
	"fmt"
	"image"
	"slices"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/backends/vision"
	"kasmstar/engine"
	"kasmstar/report"
)

// visionCache is what a session remembers between looks.
type visionCache struct {
	reader    *vision.Reader
	templates map[string]cachedTemplate
	// groundings holds every position that the model was asked for, by ID from 1.
	groundings []*report.Grounding
	// inquiry is what the call in progress has asked the model.
	inquiry    *answerCache
	mismatches map[int]bool // the rows that have left pictures
	launched   bool
}

func (*visionCache) Close() error { return nil }

func eyesOf(c *engine.Call) *visionCache {
	return engine.State[*visionCache]{Label: "sight"}.Ensure(c, func() *visionCache {
		runner := c.Env().Config().Runner
		return &visionCache{
			reader:    vision.NewReader(runner.Tesseract, runner.OCRLanguage),
			templates: map[string]cachedTemplate{}, mismatches: map[int]bool{},
		}
	})
}

// Locator finds the pixel links of locators.
type Locator struct{}

// Locate implements engine.Sight.
func (Locator) Locate(c *engine.Call, app *engine.App, link ui.Link, within []ui.Rect) (engine.Sighted, error) {
	find := findImage
	switch link.Kind {
	case ui.BySight:
		return findBySight(c, app, link, within)
	case ui.ByOCR:
		find = findText
	}
	repainted := app.Repainted()
	screen, err := c.Apps().Picture(app)
	if err != nil {
		return engine.Sighted{}, err
	}
	taken := time.Now()
	seen, err := find(c, app, screen, link, within)
	if err != nil || len(seen.Matches) == 0 || !aiming(c) {
		return seen, err
	}

	// Input is about to go there, so the matches must be still. An animation
	// shows itself within two frames.
	const twoFrames = 35 * time.Millisecond
	if err := pause(c, repainted, twoFrames-time.Since(taken)); err != nil {
		return seen, err
	}
	now, err := c.Apps().Picture(app)
	if err != nil || unchanged(screen, now, seen.Matches) {
		return seen, err
	}
	again, err := find(c, app, now, link, within)
	if err == nil && !slices.EqualFunc(seen.Matches, again.Matches, func(a, b ui.Element) bool { return a.Rect == b.Rect }) {
		err = engine.Unmet("moving")
	}
	return again, err
}

// aiming reports whether a call looks in order to act, and not at its expect=.
func aiming(c *engine.Call) bool { return c.Row.Kind == "act" && c.Row.Expect == "" }

// pause returns at a repaint, or when the time has passed without one.
func pause(c *engine.Call, repainted <-chan struct{}, longest time.Duration) error {
	select {
	case <-repainted:
		// The repaint may be one that the picture already shows.
		return ui.Sleep(c.Context(), longest/2)
	case <-c.Context().Done():
	case <-time.After(longest):
	}
	return ui.Sleep(c.Context(), 0)
}

func unchanged(before, after *image.RGBA, matches []ui.Element) bool {
	for _, match := range matches {
		if box := match.Rect.Bounds(); !vision.Identical(vision.Crop(before, box), vision.Crop(after, box)) {
			return false
		}
	}
	return true
}

// steady takes pictures until two that are a quiet time apart agree, for what
// is looked at only once. It settles for the last when they never do.
func steady(c *engine.Call, quiet time.Duration, shoot func() (*image.RGBA, error)) (*image.RGBA, error) {
	const mostPictures = 8
	last, err := shoot()
	for taken := 1; err == nil && taken < mostPictures; taken++ {
		if err := ui.Sleep(c.Context(), quiet); err != nil {
			return nil, err
		}
		before := last
		if last, err = shoot(); err == nil && vision.Identical(before, last) {
			break
		}
	}
	return last, err
}

// keepMismatch writes the pictures of a failure, and attaches them to it. It
// returns the end of a message that says where to look.
func keepMismatch(c *engine.Call, reference, actual, difference *image.RGBA) (see string) {
	const mostRows = 50
	e := eyesOf(c)
	if c.Env().Out() == "" || len(e.mismatches) >= mostRows && !e.mismatches[c.Row.N] {
		return ""
	}
	e.mismatches[c.Row.N] = true
	keep := func(name string, picture *image.RGBA) report.File {
		file := report.File(fmt.Sprintf("images/row-%d-%s.png", c.Row.N, name))
		if err := c.Record().WritePNG(file, picture); err != nil {
			c.Record().Note(err.Error())
			return ""
		}
		return file
	}
	c.ShowMismatch(report.Mismatch{Reference: keep("reference", reference), Actual: keep("actual", actual), Difference: keep("difference", difference)})
	return fmt.Sprintf("; see images/row-%d-*.png", c.Row.N)
}
