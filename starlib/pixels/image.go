package pixels

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/vision"
	"kasmstar/engine"
)

type cachedTemplate struct {
	*vision.Template
	file os.FileInfo
}

// template loads a picture to search for, again if its file has changed.
func (e *visionCache) template(path string, screen image.Point) (*vision.Template, error) {
	file, err := os.Stat(path)
	if known, ok := e.templates[path]; ok && err == nil && file.ModTime().Equal(known.file.ModTime()) && os.SameFile(file, known.file) {
		return known.Template, nil
	}
	picture, err := vision.Load(path)
	if err != nil {
		return nil, err
	}
	if size := picture.Rect.Size(); size.X > screen.X || size.Y > screen.Y {
		return nil, fault.New(fault.Scenario, "image %s is %dx%d, which is larger than the %dx%d screen", path, size.X, size.Y, screen.X, screen.Y)
	}
	template, err := vision.NewTemplate(picture)
	if err != nil {
		return nil, fault.New(fault.Scenario, "image %s: %w", path, err)
	}
	if file != nil {
		e.templates[path] = cachedTemplate{template, file}
	}
	return template, nil
}

func findImage(c *engine.Call, _ *engine.App, screen *image.RGBA, link ui.Link, within []ui.Rect) (engine.Sighted, error) {
	var seen engine.Sighted
	template, err := eyesOf(c).template(link.Source, screen.Rect.Size())
	if err != nil {
		return seen, err
	}
	threshold, boxes := cmp.Or(link.Threshold, c.Env().Config().Baseline.ImageThreshold), boxesOf(screen, within)
	if len(boxes) == 0 {
		return seen, offScreen()
	}
	for i, box := range boxes {
		matches, err := template.Find(c.Context(), vision.Crop(screen, box), threshold)
		if err != nil {
			return seen, stopped(c, err)
		}
		for _, match := range matches {
			if !slices.ContainsFunc(boxes[:i], match.Box.In) {
				seen.Matches = append(seen.Matches, ui.Element{
					Role: "image", Name: filepath.Base(link.Source), Rect: ui.RectOf(match.Box), Attrs: map[string]string{"score": score(match)},
				})
			}
		}
	}
	if len(seen.Matches) == 0 {
		seen.Miss = &engine.NotYet{Reason: "no match", Explain: func(failure *fault.Error) {
			failure.Seen = explainMiss(c, template, screen, boxes, threshold)
		}}
	}
	return seen, nil
}

// score rounds down, so that a miss never seems to have reached its threshold.
func score(match vision.Match) string { return fmt.Sprintf("%.2f", math.Floor(match.Score*100)/100) }

// stopped prefers the reason why the run was stopped to the error that it caused.
func stopped(c *engine.Call, err error) error { return cmp.Or(ui.Sleep(c.Context(), 0), err) }

// explainMiss keeps the best candidate, and says how near it came.
func explainMiss(c *engine.Call, template *vision.Template, screen *image.RGBA, boxes []image.Rectangle, threshold float64) string {
	best, fits := vision.Match{}, false
	for _, box := range boxes {
		if match, ok, _ := template.Closest(c.Context(), vision.Crop(screen, box)); ok && (!fits || match.Score > best.Score) {
			best, fits = match, true
		}
	}
	if !fits {
		return "no match: the image is larger than its scope"
	}
	candidate := vision.Crop(screen, best.Box)
	see := keepMismatch(c, template.Picture(), candidate, vision.Compare(candidate, template.Picture(), nil, 1-threshold).Picture())
	c.Outline(ui.RectOf(best.Box))
	return fmt.Sprintf("no match: the best candidate, at %d,%d, scores %s, and %g is needed%s", best.Box.Min.X, best.Box.Min.Y, score(best), threshold, see)
}
