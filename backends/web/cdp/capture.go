package cdp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math"

	"github.com/chromedp/cdproto/page"
	"golang.org/x/image/draw"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/cdp/wire"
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
	w, err := t.worldOf(ctx, t.session.frame, t.session)
	if err != nil {
		return viewport{}, err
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
	drawScaled(picture, shown, shot)
	return picture
}

// averaging shrinks a picture by a factor. Each pixel counts by the area that it covers, so that no colour spreads beyond its box.
func averaging(factor float64) *draw.Kernel {
	support := 0.5 + 0.5/factor
	return &draw.Kernel{Support: support, At: func(distance float64) float64 { return min(support-distance, 1/factor) }}
}

// drawScaled fills an area of a picture with the whole of another.
func drawScaled(picture *image.RGBA, area image.Rectangle, source image.Image) {
	switch size := source.Bounds().Size(); {
	case size == area.Size():
		draw.Draw(picture, area, source, source.Bounds().Min, draw.Src)
	case size.X > area.Dx():
		averaging(float64(size.X)/float64(area.Dx())).Scale(picture, area, source, source.Bounds(), draw.Src, nil)
	default:
		draw.ApproxBiLinear.Scale(picture, area, source, source.Bounds(), draw.Src, nil)
	}
}

// screenshot returns a picture of the tab in device pixels.
func (t *Tab) screenshot(ctx context.Context) (image.Image, error) {
	shot, err := wire.Call(ctx, t.session.Session, page.CaptureScreenshot, page.CaptureScreenshotParams{OptimizeForSpeed: new(true)})
	if err != nil {
		return nil, t.translateError(ctx, err)
	}
	decoded, err := png.Decode(bytes.NewReader(shot.Data))
	if err != nil {
		return nil, fmt.Errorf("reading the browser's screenshot: %w", err)
	}
	return decoded, nil
}
