package cdp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"

	"github.com/chromedp/cdproto/page"
	"golang.org/x/image/draw"

	"kasmstar/backends/web/cdp/wire"
)

// Capture implements ui.App. The picture has one pixel for each CSS pixel.
func (t *Tab) Capture(ctx context.Context) (*image.RGBA, error) {
	shot, err := t.screenshot(ctx)
	if err != nil {
		return nil, err
	}
	decoded, err := png.Decode(bytes.NewReader(shot))
	if err != nil {
		return nil, fmt.Errorf("reading the browser's screenshot: %w", err)
	}
	size := decoded.Bounds()
	if t.browser.process == nil {
		// An attached browser may be zoomed, or on a high-density screen.
		info, err := t.info(ctx)
		if err != nil {
			return nil, err
		}
		size = image.Rect(0, 0, info.Width, info.Height)
	}
	if picture, ok := decoded.(*image.RGBA); ok && size == picture.Rect {
		return picture, nil
	}
	picture := image.NewRGBA(size)
	draw.ApproxBiLinear.Scale(picture, size, decoded, decoded.Bounds(), draw.Src, nil)
	return picture, nil
}

// screenshot returns a PNG of the tab. It retries while a navigation has left the tab with nothing to show.
func (t *Tab) screenshot(ctx context.Context) ([]byte, error) {
	for {
		changed := t.changed.Next()
		shot, err := wire.Call(ctx, t.session.Session, page.CaptureScreenshot, page.CaptureScreenshotParams{OptimizeForSpeed: new(true)})
		if err = t.translateError(ctx, err); !errors.Is(err, errDocumentGone) || waitForChange(ctx, changed) != nil {
			return shot.Data, err
		}
	}
}
