package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
)

// viewport is the injected script's description of what a screenshot covers, in CSS pixels.
type viewport struct {
	Width  int `json:"width"`
	Height int `json:"height"`
	// Ratio is the device pixel ratio, which includes the page's zoom.
	Ratio float64 `json:"ratio"`
	// A pinch zoom, or a phone's layout, scales the viewport by Pinch and shows it from Offset on.
	Pinch  float64  `json:"pinch"`
	Offset ui.Point `json:"offset"`
}

// viewport does not wait for a navigation, because the old document is what shows until that commits.
func (t *Tab) viewport(ctx context.Context) (viewport, error) {
	w, err := t.driver.Document(ctx)
	if err != nil {
		return viewport{}, t.translateError(ctx, err)
	}
	return callScript[viewport](ctx, &document{tab: t, world: w}, "viewport")
}

// Capture implements ui.App. The picture has one pixel for each CSS pixel, whatever the pixel ratio and the zoom.
func (t *Tab) Capture(ctx context.Context) (*image.RGBA, error) {
	for {
		changed := t.changed.Next()
		picture, err := t.captureViewport(ctx)
		// A navigation may have left the tab with nothing to show.
		if !errors.Is(err, errDocumentGone) || waitForChange(ctx, changed) != nil {
			return picture, err
		}
	}
}

func (t *Tab) captureViewport(ctx context.Context) (*image.RGBA, error) {
	shot, err := t.screenshot(ctx)
	if err != nil {
		return nil, err
	}
	view, err := t.viewport(ctx)
	if err != nil {
		return nil, err
	}
	return view.inCSSPixels(shot), nil
}

// inCSSPixels converts a screenshot of the viewport from device pixels.
func (view viewport) inCSSPixels(shot image.Image) *image.RGBA {
	whole := image.Rect(0, 0, view.Width, view.Height)
	if whole.Empty() {
		whole = shot.Bounds()
	}
	shown := whole
	if view.Pinch != 1 {
		inCSS := func(pixels int) int { return int(math.Round(float64(pixels) / view.Ratio / view.Pinch)) }
		shown = ui.Rect{X: view.Offset.X, Y: view.Offset.Y, W: inCSS(shot.Bounds().Dx()), H: inCSS(shot.Bounds().Dy())}.Bounds()
	}
	if picture, ok := shot.(*image.RGBA); ok && shown == whole && whole == picture.Rect {
		return picture
	}
	picture := image.NewRGBA(whole)
	driver.DrawScaled(picture, shown, shot)
	return picture
}

// screenshot returns a picture of the tab in device pixels.
func (t *Tab) screenshot(ctx context.Context) (image.Image, error) {
	shot, err := t.driver.Screenshot(ctx, 0)
	if err != nil {
		return nil, t.translateError(ctx, err)
	}
	decoded, err := png.Decode(bytes.NewReader(shot))
	if err != nil {
		return nil, fmt.Errorf("reading the browser's screenshot: %w", err)
	}
	return decoded, nil
}
