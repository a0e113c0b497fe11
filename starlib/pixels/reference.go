package pixels

import (
	"errors"
	"fmt"
	"image"
	"io/fs"
	"math"
	"path/filepath"
	"strings"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/vision"
	"kasmstar/engine"
	"kasmstar/report"
)

// ReferenceCheck compares the pixels of a target with a reference image.
type ReferenceCheck struct {
	// Target is what to compare. Nil means the current window.
	Target *ui.Locator
	// Path is the reference image's file.
	Path string
	// Masks are targets to leave out of the comparison.
	Masks []ui.Locator
	// MaskBoxes are areas to leave out, relative to the picture's top left corner.
	MaskBoxes []image.Rectangle
	Tolerance float64
}

// Look compares once. Under --update-images it writes the reference if that is missing or differs.
func (r ReferenceCheck) Look(c *engine.Call) (string, error) {
	// The agent never updates a reference, because a model must not choose which files are written.
	updating := c.Env().UpdateImages() && c.Row.Actor != "agent"
	reference, err := vision.Load(r.Path)
	if errors.Is(err, fs.ErrNotExist) && !updating {
		return "", fault.New(fault.Scenario, "the reference %s does not exist: run with --update-images to write it", r.Path)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if reference != nil && vision.Transparent(reference) {
		return "", fault.New(fault.Scenario, "the reference %s has no opaque pixel, so nothing would be compared", r.Path)
	}
	if updating {
		return r.updateReference(c, reference)
	}
	actual, masks, err := r.capture(c)
	if err != nil {
		return "", err
	}
	comparison := vision.Compare(actual, reference, masks, r.Tolerance)
	if comparison.Same {
		return fmt.Sprintf("it looks like %s, with a difference of %.2f", r.Path, comparison.Difference), nil
	}
	changed := comparison.Changed
	miss := &engine.NotYet{
		Reason: "other pixels",
		Seen: fmt.Sprintf("a difference of %.2f, over the tolerance of %g, in the %dx%d pixels at %d,%d of the picture",
			math.Ceil(comparison.Difference*100)/100, r.Tolerance, changed.Dx(), changed.Dy(), changed.Min.X, changed.Min.Y),
		Explain: func(failure *fault.Error) { failure.Seen += saveMismatch(c, reference, actual, comparison.Picture()) },
	}
	if got, want := actual.Rect.Size(), reference.Rect.Size(); got != want {
		miss.Reason, miss.Seen = "another size", fmt.Sprintf("it is %dx%d, and the reference is %dx%d", got.X, got.Y, want.X, want.Y)
	}
	return "", miss
}

// capture returns a picture of the target, and the masked areas relative to that picture.
func (r ReferenceCheck) capture(c *engine.Call) (*image.RGBA, []image.Rectangle, error) {
	app, rect, err := targetRect(c, r.Target)
	if err != nil {
		return nil, nil, err
	}
	var maskBoxes []image.Rectangle
	for _, mask := range r.Masks {
		matches, err := c.Find(mask, math.MaxInt32)
		if err != nil {
			return nil, nil, err
		}
		for _, element := range matches.Elements {
			// Anti-aliased edges extend one pixel beyond an element's box.
			maskBoxes = append(maskBoxes, element.Rect.Bounds().Inset(-1))
		}
	}
	c.Row.Backend = report.ViaVision
	c.SetTargetBox(rect)
	screen, err := c.Apps().CaptureSettled(app)
	if err != nil {
		return nil, nil, err
	}
	actual := vision.Crop(screen, rect.Bounds())
	if actual.Rect.Empty() {
		return nil, nil, engine.Unmet("off the screen")
	}
	for i := range maskBoxes {
		maskBoxes[i] = maskBoxes[i].Sub(actual.Rect.Min)
	}
	maskBoxes = append(maskBoxes, r.MaskBoxes...)
	for _, mask := range maskBoxes {
		if (image.Rectangle{Max: actual.Rect.Size()}).In(mask) {
			return nil, nil, fault.New(fault.Scenario, "a mask covers the whole picture, so nothing would be compared")
		}
	}
	return actual, maskBoxes, nil
}

// updateReference writes a stable picture of the target to Path, unless it matches reference. A missing reference is nil.
func (r ReferenceCheck) updateReference(c *engine.Call, reference *image.RGBA) (string, error) {
	// This is long enough for a theme's hover and focus effects to finish.
	const stableInterval = 250 * time.Millisecond
	var masks []image.Rectangle
	actual, err := captureStable(c, stableInterval, func() (picture *image.RGBA, err error) {
		picture, masks, err = r.capture(c)
		return picture, err
	})
	switch {
	case err != nil:
		return "", err
	case reference != nil && vision.Compare(actual, reference, masks, r.Tolerance).Same:
		return "it still looks like " + r.Path, nil
	case !strings.EqualFold(filepath.Ext(r.Path), ".png"):
		return "", fault.New(fault.Scenario, "--update-images writes PNG, so the name %s must end in .png", r.Path)
	}
	if err := vision.Save(r.Path, actual); err != nil {
		return "", fault.New(fault.Environment, "writing the reference: %w", err)
	}
	c.Record().Note("wrote the reference " + r.Path)
	return "wrote " + r.Path, nil
}
