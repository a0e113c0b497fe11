package engine

// This file takes the screenshots that are not of the screen: those of one element, and those of a whole page.

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"image/draw"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/report"
)

const (
	// A larger picture is cut at the bottom and on the right.
	maxPictureWidth, maxPictureHeight, maxPicturePixels = 16_000, 60_000, 80_000_000
	// maxTiles bounds the time for a large element in a small pane.
	maxTiles = 200
)

// ScreenshotOf is Screenshot for a target's one match.
func (c *Call) ScreenshotOf(label string, target ui.Locator) (report.File, error) {
	var file report.File
	err := c.WaitFor(target, "one visible match for "+target.String(), func(element ui.Element, app *App) error {
		picture, size, err := c.captureElement(app, element, target)
		if err == nil {
			file = c.keepPicture(app, label, picture, size)
		}
		return err
	})
	return file, err
}

// ScreenshotOfPage is Screenshot for all that the current page scrolls through.
func (c *Call) ScreenshotOfPage(label string) (report.File, error) {
	app, err := c.Apps().Require()
	if err != nil {
		return "", err
	}
	if app.Canvas == nil {
		return "", fault.New(fault.Scenario, "full_page = needs a web page, and %s is not one", app.Name())
	}
	var file report.File
	err = c.Wait(Goal{Wanted: "a screenshot of the whole page", Look: func() error {
		picture, size, err := c.captureCanvas(app, nil)
		if err == nil {
			file = c.keepPicture(app, label, picture, size)
		}
		return err
	}})
	return file, err
}

// keepPicture attaches a picture to the row, and notes if it is smaller than its subject.
func (c *Call) keepPicture(app *App, label string, picture *image.RGBA, size image.Point) report.File {
	if got := picture.Rect.Size(); got != size {
		c.Record().Note(fmt.Sprintf("the screenshot %q has only %dx%d of its %dx%d pixels", label, got.X, got.Y, size.X, size.Y))
	}
	picture.Rect = picture.Rect.Sub(picture.Rect.Min)
	c.Row.Target = nil // a report would draw that box on this picture, in the screen's coordinates
	c.Row.Screenshot = c.session.saveScreenshot(
		screenCapture{scene: scene{app: app}, row: c.Row.N, atMS: c.Record().ElapsedMS(), isPart: true, picture: picture}, label)
	return c.Row.Screenshot
}

// captureElement returns a picture of as much of an element as can be shown, and the element's size.
func (c *Call) captureElement(app *App, element ui.Element, target ui.Locator) (*image.RGBA, image.Point, error) {
	// An element of a native dialog in front of a page has a window.
	if element.Ref != "" && element.WindowID == 0 && app.Canvas != nil {
		return c.captureCanvas(app, &element)
	}
	if element.Ref != "" {
		// An element that cannot be clicked can still be captured. The attempt may have scrolled it.
		_, err := Ask(c, app, func(ctx context.Context) (ui.Spot, error) { return app.Elements.Reach(ctx, element, ui.Requirements{}) })
		if _, unreachable := AsNotYet(err); err != nil && !unreachable {
			return nil, image.Point{}, err
		}
		if element, app, err = c.FindOne(target); err != nil {
			return nil, image.Point{}, err
		}
	}
	if err := c.Send(app, 0, app.awaitPaint); err != nil {
		return nil, image.Point{}, err
	}
	screen, err := c.captureMasked(app)
	if err != nil {
		return nil, image.Point{}, err
	}
	area := element.Rect.Bounds().Intersect(screen.Rect)
	if area.Empty() || element.Hidden {
		return nil, image.Point{}, Unmet("not on the screen")
	}
	picture := image.NewRGBA(area)
	draw.Draw(picture, area, screen, area.Min, draw.Src)
	return picture, element.Rect.Bounds().Size(), nil
}

// tiler puts a picture together from the areas that an app can show at one time.
type tiler struct {
	call   *Call
	app    *App
	canvas ui.Canvas
	// element is nil for the whole page.
	element *ui.Element
}

// captureCanvas returns a picture of an element or, given nil, of the whole page. It also returns the subject's size.
func (c *Call) captureCanvas(app *App, element *ui.Element) (picture *image.RGBA, size image.Point, err error) {
	t := tiler{call: c, app: app, canvas: app.Canvas(), element: element}
	defer func() {
		if app.Alive() && !app.hung {
			err = cmp.Or(err, c.Send(app, 0, func(ctx context.Context) error {
				defer c.session.updateSecretBoxes(ctx, app) // a video is masked where they were last seen
				return t.canvas.ScrollBack(ctx)
			}))
		}
	}()
	box, _, err := t.show(image.Rectangle{})
	if err != nil {
		return nil, size, err
	}
	if box.Empty() || element != nil && element.Hidden {
		return nil, size, Unmet("not shown")
	}
	width := min(box.Dx(), maxPictureWidth)
	picture = image.NewRGBA(image.Rect(0, 0, width, min(box.Dy(), maxPictureHeight, maxPicturePixels/width)))
	covered, err := t.fill(picture)
	if err == nil && covered.Empty() {
		err = Unmet("outside the page, or cut off by its container")
	}
	if covered != picture.Rect {
		whole := picture
		picture = image.NewRGBA(covered)
		draw.Draw(picture, covered, whole, covered.Min, draw.Src)
	}
	return picture, box.Size(), err
}

// show returns the subject's box, and the part of it that can be captured after scrolling to some part.
func (t tiler) show(part image.Rectangle) (box, shown image.Rectangle, err error) {
	err = t.call.Send(t.app, 0, func(ctx context.Context) error {
		whole, visible, err := t.canvas.ShowPart(ctx, t.element, ui.RectOf(part))
		box, shown = whole.Bounds(), visible.Bounds()
		return err
	})
	return box, shown, err
}

// fill draws the subject into a picture, row by row, and returns the area that it could cover.
func (t tiler) fill(picture *image.RGBA) (covered image.Rectangle, err error) {
	size := picture.Rect.Size()
	rowEnd := size.Y
	for at, tiles := (image.Point{}), 0; at.Y < size.Y && tiles < maxTiles; tiles++ {
		wanted := image.Rectangle{Min: at, Max: size}
		box, shown, err := t.show(wanted)
		if err != nil {
			return covered, err
		}
		got := shown.Sub(box.Min).Intersect(wanted)
		if got.Empty() && at.X == 0 {
			break
		}
		if at.X = got.Max.X; !got.Empty() {
			tile, err := t.call.captureMasked(t.app)
			if err != nil {
				return covered, err
			}
			draw.Draw(picture, got, tile, got.Min.Add(box.Min), draw.Src)
			covered, rowEnd = covered.Union(got), min(rowEnd, got.Max.Y)
		}
		if got.Empty() || at.X == size.X {
			at, rowEnd = image.Pt(0, rowEnd), size.Y
		}
	}
	return covered, nil
}

// captureMasked captures the screen for a picture that is saved.
func (c *Call) captureMasked(app *App) (*image.RGBA, error) {
	screen, err := c.Apps().CaptureSettled(app)
	if err == nil && c.session.namedSecret.Load() {
		c.session.maskShownSecrets(screen, app)
	}
	return screen, err
}
