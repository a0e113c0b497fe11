package model

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"
	"golang.org/x/image/draw"

	"kasmstar/backends/fault"
)

// Convention is how a family of models expects an image and gives a position.
type Convention struct {
	Name string
	// Scale is the coordinate of the image's far edge, or 0 if coordinates are pixels of the image that was sent.
	Scale int

	yFirst bool // a list of numbers is y,x
	// resize returns a size that the server will not change. If the server resized the image, the pixel coordinates in
	// the answer would be wrong.
	resize     func(image.Point) image.Point
	ownSyntax  bool // the family is trained to answer in a syntax other than JSON
	noThinking bool
	detail     openai.ImageURLDetail
}

// Conventions lists the two plain conventions and the families' presets.
func Conventions() []Convention {
	return []Convention{
		{Name: "normalized", Scale: 1000},
		{Name: "pixel"},
		{Name: "qwen2-vl", Scale: 1000},
		{Name: "qwen2.5-vl", resize: qwenSize},
		{Name: "qwen3-vl", Scale: 1000},
		{Name: "ui-tars-1.0", Scale: 1000, ownSyntax: true},
		{Name: "ui-tars-1.5", resize: qwenSize, ownSyntax: true},
		{Name: "holo1", resize: qwenSize, ownSyntax: true},
		{Name: "holo1.5", resize: qwenSize},
		{Name: "holo2", Scale: 1000, noThinking: true},
		{Name: "holo3", Scale: 1000, noThinking: true},
		{Name: "gemini", Scale: 1000, yFirst: true},
		{Name: "claude", resize: claudeSize},
		{Name: "openai", resize: openAISize, detail: openai.ImageURLDetailHigh},
		{Name: "molmo", Scale: 100, ownSyntax: true},
		{Name: "molmo2", Scale: 1000, ownSyntax: true},
	}
}

// conventionNamed looks a convention up.
func conventionNamed(name string) (Convention, error) {
	all := Conventions()
	if i := slices.IndexFunc(all, func(c Convention) bool { return c.Name == name }); i >= 0 {
		return all[i], nil
	}
	var names []string
	for _, c := range all {
		names = append(names, c.Name)
	}
	return Convention{}, fault.New(fault.Scenario, "model.answer_convention is %q, which is not one of %s%s",
		name, strings.Join(names, ", "), fault.DidYouMean(name, names))
}

// Space is "normalized" or "pixel".
func (c Convention) Space() string {
	if c.Scale == 0 {
		return "pixel"
	}
	return "normalized"
}

// SentSize returns the size at which a screen is sent.
func (c Convention) SentSize(screen image.Point) image.Point {
	if c.resize == nil {
		return screen
	}
	return c.resize(screen)
}

// Geometry describes how a screen is sent, such as "1920x1080 as 1288x728".
func (c Convention) Geometry(screen image.Point) string {
	text := fmt.Sprintf("%dx%d", screen.X, screen.Y)
	if sent := c.SentSize(screen); sent != screen {
		text += fmt.Sprintf(" as %dx%d", sent.X, sent.Y)
	}
	return text
}

// Image resizes and encodes a screenshot.
func (c Convention) Image(screen *image.RGBA) Image {
	return NewImage(resized(screen, c.SentSize(screen.Rect.Size())))
}

func resized(picture *image.RGBA, size image.Point) *image.RGBA {
	if size == picture.Rect.Size() {
		return picture
	}
	scaled := image.NewRGBA(image.Rectangle{Max: size})
	draw.CatmullRom.Scale(scaled, scaled.Rect, picture, picture.Rect, draw.Src, nil)
	return scaled
}

// patch is the side of the squares into which Qwen and Claude divide an image.
const patch = 28

// qwenSize rounds each side to whole patches, within the megapixel that Ollama allows.
func qwenSize(size image.Point) image.Point {
	const maxPixels = 1280 * patch * patch
	w, h := float64(size.X), float64(size.Y)
	columns, rows := math.RoundToEven(w/patch), math.RoundToEven(h/patch)
	if columns*rows*patch*patch > maxPixels {
		factor := math.Sqrt(w * h / maxPixels)
		columns, rows = math.Floor(w/factor/patch), math.Floor(h/factor/patch)
	}
	return image.Pt(max(2, int(columns)), max(2, int(rows))).Mul(patch)
}

// claudeSize fits an image within 1568 pixels a side and 1568 patches.
func claudeSize(size image.Point) image.Point {
	const limit = 1568
	long := max(size.X, size.Y)
	for side := min(long, limit); ; side-- {
		fitted := scaled(size, float64(side)/float64(long))
		if (fitted.X+patch-1)/patch*((fitted.Y+patch-1)/patch) <= limit {
			return fitted
		}
	}
}

// openAISize fits an image within 2048 pixels on the long side and 768 on the short side.
func openAISize(size image.Point) image.Point {
	return scaled(size, min(1, 2048/float64(max(size.X, size.Y)), 768/float64(min(size.X, size.Y))))
}

func scaled(size image.Point, factor float64) image.Point {
	return image.Pt(max(1, int(math.Round(float64(size.X)*factor))), max(1, int(math.Round(float64(size.Y)*factor))))
}

// toPixel converts a position on the image that was sent into a pixel of the area that the image showed. It returns
// false for a position outside the image.
func (c Convention) toPixel(at position, sent image.Point, area image.Rectangle) (image.Point, bool) {
	width, height := float64(sent.X), float64(sent.Y)
	if c.Scale != 0 {
		width, height = float64(c.Scale), float64(c.Scale)
	}
	// A normalized scale includes the far edge. Pixel coordinates do not.
	inside := at.x >= 0 && at.y >= 0 && (at.x < width && at.y < height || c.Scale != 0 && at.x <= width && at.y <= height)
	if !inside {
		return image.Point{}, false
	}
	x, y := math.Round(at.x*float64(area.Dx())/width), math.Round(at.y*float64(area.Dy())/height)
	return area.Min.Add(image.Pt(min(int(x), area.Dx()-1), min(int(y), area.Dy()-1))), true
}
