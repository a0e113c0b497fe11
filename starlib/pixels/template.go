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

// template returns the image at path, prepared for searching. It reloads a cached image if the file has changed.
func (cache *visionCache) template(path string, screen image.Point) (*vision.Template, error) {
	file, err := os.Stat(path)
	cached, ok := cache.templates[path]
	if ok && err == nil && file.ModTime().Equal(cached.file.ModTime()) && os.SameFile(file, cached.file) {
		return cached.Template, nil
	}
	picture, err := vision.Load(path)
	if err != nil {
		return nil, err
	}
	if size := picture.Rect.Size(); size.X > screen.X || size.Y > screen.Y {
		return nil, fault.New(fault.Scenario,
			"image %s is %dx%d, which is larger than the %dx%d screen", path, size.X, size.Y, screen.X, screen.Y)
	}
	template, err := vision.NewTemplate(picture)
	if err != nil {
		return nil, fault.New(fault.Scenario, "image %s: %w", path, err)
	}
	if file != nil {
		cache.templates[path] = cachedTemplate{template, file}
	}
	return template, nil
}

// findImage evaluates an image link.
func findImage(c *engine.Call, _ *engine.App, screen *image.RGBA, link ui.Link, within []ui.Rect) (engine.PixelMatches, error) {
	var seen engine.PixelMatches
	template, err := visionCacheOf(c).template(link.Source, screen.Rect.Size())
	if err != nil {
		return seen, err
	}
	threshold, boxes := cmp.Or(link.Threshold, c.Env().Config().Baseline.ImageThreshold), searchBoxes(screen, within)
	if len(boxes) == 0 {
		return seen, offScreenError()
	}
	for i, box := range boxes {
		matches, err := template.Find(c.Context(), vision.Crop(screen, box), threshold)
		if err != nil {
			return seen, stopCauseOr(c, err)
		}
		for _, match := range matches {
			if !slices.ContainsFunc(boxes[:i], match.Box.In) {
				seen.Matches = append(seen.Matches, ui.Element{
					Role: "image", Name: filepath.Base(link.Source), Rect: ui.RectOf(match.Box),
					Attrs: map[string]string{"score": formatScore(match)},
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

// formatScore rounds down, so that a miss never appears to have reached its threshold.
func formatScore(match vision.Match) string {
	return fmt.Sprintf("%.2f", math.Floor(match.Score*100)/100)
}

// explainMiss saves pictures of the best candidate, and returns a message with its position and score.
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
	hint := saveMismatch(c, template.Picture(), candidate, vision.Compare(candidate, template.Picture(), nil, 1-threshold).Picture())
	c.SetTargetBox(ui.RectOf(best.Box))
	return fmt.Sprintf("no match: the best candidate, at %d,%d, scores %s, and %g is needed%s",
		best.Box.Min.X, best.Box.Min.Y, formatScore(best), threshold, hint)
}
