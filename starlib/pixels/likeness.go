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

// Likeness is a comparison of a target, or of the current window, with a reference.
type Likeness struct {
	Target *ui.Locator
	Path   string
	// Masks are left out, and so are Boxes, which count from the picture's top left.
	Masks     []ui.Locator
	Boxes     []image.Rectangle
	Tolerance float64
}

// Look compares once. Under --update-images it writes a reference that is
// missing or does not agree.
func (l Likeness) Look(c *engine.Call) (string, error) {
	// A model does not get to choose which files are written.
	updating := c.Env().UpdateImages() && c.Row.Actor != "agent"
	reference, err := vision.Load(l.Path)
	if errors.Is(err, fs.ErrNotExist) && !updating {
		return "", fault.New(fault.Scenario, "the reference %s does not exist: run with --update-images to write it", l.Path)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if reference != nil && vision.Transparent(reference) {
		return "", fault.New(fault.Scenario, "the reference %s has no opaque pixel, so that nothing would be compared", l.Path)
	}
	if updating {
		return l.update(c, reference)
	}
	actual, masks, err := l.shoot(c)
	if err != nil {
		return "", err
	}
	comparison := vision.Compare(actual, reference, masks, l.Tolerance)
	if comparison.Same {
		return fmt.Sprintf("it looks like %s, with a difference of %.2f", l.Path, comparison.Difference), nil
	}
	changed := comparison.Changed
	miss := &engine.NotYet{
		Reason: "other pixels",
		Seen: fmt.Sprintf("a difference of %.2f, over the tolerance of %g, in the %dx%d pixels at %d,%d of the picture",
			math.Ceil(comparison.Difference*100)/100, l.Tolerance, changed.Dx(), changed.Dy(), changed.Min.X, changed.Min.Y),
		Explain: func(failure *fault.Error) { failure.Seen += keepMismatch(c, reference, actual, comparison.Picture()) },
	}
	if got, want := actual.Rect.Size(), reference.Rect.Size(); got != want {
		miss.Reason, miss.Seen = "another size", fmt.Sprintf("it is %dx%d, and the reference is %dx%d", got.X, got.Y, want.X, want.Y)
	}
	return "", miss
}

// shoot photographs the target, and finds the masks on it.
func (l Likeness) shoot(c *engine.Call) (*image.RGBA, []image.Rectangle, error) {
	app, place, err := placeOf(c, l.Target)
	if err != nil {
		return nil, nil, err
	}
	var hidden []image.Rectangle
	for _, mask := range l.Masks {
		matches, err := c.Find(mask, math.MaxInt32)
		if err != nil {
			return nil, nil, err
		}
		for _, element := range matches.Elements {
			// Smoothed edges spill a pixel beyond an element's box.
			hidden = append(hidden, element.Rect.Bounds().Inset(-1))
		}
	}
	c.Row.Backend = report.ViaVision
	c.Outline(place)
	screen, err := c.Apps().Picture(app)
	if err != nil {
		return nil, nil, err
	}
	actual := vision.Crop(screen, place.Bounds())
	if actual.Rect.Empty() {
		return nil, nil, engine.Unmet("off the screen")
	}
	for i := range hidden {
		hidden[i] = hidden[i].Sub(actual.Rect.Min)
	}
	hidden = append(hidden, l.Boxes...)
	for _, mask := range hidden {
		if (image.Rectangle{Max: actual.Rect.Size()}).In(mask) {
			return nil, nil, fault.New(fault.Scenario, "a mask covers the whole picture, so that nothing would be compared")
		}
	}
	return actual, hidden, nil
}

func (l Likeness) update(c *engine.Call, reference *image.RGBA) (string, error) {
	// Long enough for a theme's hover and focus effects to finish.
	const quiet = 250 * time.Millisecond
	var masks []image.Rectangle
	actual, err := steady(c, quiet, func() (picture *image.RGBA, err error) {
		picture, masks, err = l.shoot(c)
		return picture, err
	})
	switch {
	case err != nil:
		return "", err
	case reference != nil && vision.Compare(actual, reference, masks, l.Tolerance).Same:
		return "it still looks like " + l.Path, nil
	case !strings.EqualFold(filepath.Ext(l.Path), ".png"):
		return "", fault.New(fault.Scenario, "--update-images writes PNG, so the name %s must end in .png", l.Path)
	}
	if err := vision.Save(l.Path, actual); err != nil {
		return "", fault.New(fault.Environment, "writing the reference: %w", err)
	}
	c.Record().Note("wrote the reference " + l.Path)
	return "wrote " + l.Path, nil
}
