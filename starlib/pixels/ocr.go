package pixels

import (
	"fmt"
	"image"
	"slices"
	"strconv"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/vision"
	"kasmstar/engine"
	"kasmstar/report"
)

// recognizeText runs OCR on the scopes. If within is nil, it reads the current window and its open menus.
func recognizeText(c *engine.Call, app *engine.App, screen *image.RGBA, within []ui.Rect) (text vision.Text, err error) {
	if within == nil {
		if within, err = windowAndPopupRects(c, app); err != nil {
			return nil, err
		}
	}
	boxes := searchBoxes(screen, within)
	if len(boxes) == 0 {
		return nil, offScreenError()
	}
	for i, box := range boxes {
		lines, err := visionCacheOf(c).ocr.Read(c.Context(), vision.Crop(screen, box))
		if err != nil {
			return nil, stopCauseOr(c, err)
		}
		text = append(text, lines.Outside(boxes[:i])...)
	}
	return text, nil
}

// findText evaluates an OCR link.
func findText(c *engine.Call, app *engine.App, screen *image.RGBA, link ui.Link, within []ui.Rect) (engine.PixelMatches, error) {
	var seen engine.PixelMatches
	text, err := recognizeText(c, app, screen, within)
	if err != nil {
		return seen, err
	}
	for _, line := range text.Find(*link.Pattern) {
		seen.Matches = append(seen.Matches, ui.Element{Role: "text", Name: line.String(), Text: line.String(), Rect: ui.RectOf(line.Box())})
	}
	if len(seen.Matches) > 0 {
		return seen, nil
	}
	seen.Miss = &engine.NotYet{Reason: "no match", Explain: func(failure *fault.Error) {
		const maxNearMisses, maxTextLength = 3, 300
		read := c.Env().Redactor().Text(ui.Normalize(text.String()))
		failure.Seen = fmt.Sprintf("no match in the text that was read: %q", report.Shorten(read, maxTextLength))
		for _, near := range fault.Closest(link.Pattern.Text, slices.Compact(text.Phrases()), maxNearMisses) {
			failure.Near = append(failure.Near, "by.ocr("+strconv.Quote(near)+")")
		}
	}}
	return seen, nil
}

// ReadText returns the text that OCR finds in a target. A nil target means the current window.
func ReadText(c *engine.Call, target *ui.Locator) (string, error) {
	var text vision.Text
	err := c.Wait(engine.Goal{Wanted: "something to read", Pixels: true, Look: func() error {
		var within []ui.Rect
		app, box, err := targetRect(c, target)
		if err != nil {
			return err
		}
		if target != nil {
			within = []ui.Rect{box}
		}
		screen, err := c.Apps().CaptureSettled(app)
		if err == nil {
			text, err = recognizeText(c, app, screen, within)
		}
		return err
	}})
	c.Row.Backend = report.ViaVision
	return text.String(), err
}
