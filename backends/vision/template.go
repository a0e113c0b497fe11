package vision

import (
	"errors"
	"image"
	"math"
	"slices"
)

// Template is an image prepared for searching. Its pixels that are not fully opaque match anything.
type Template struct {
	picture *image.RGBA
	size    image.Point
	// scale is the distance that scores 0. A faint template gets a small one,
	// or it would match any bare background.
	scale float64
	// cells holds the opaque windows that align with the screen's grid of cells, for each offset of the template from
	// that grid.
	cells [cellSide][cellSide][]cell
}

// cell is a window of a template and the sum of its brightness.
type cell struct {
	column, line int // on the grid, from the template's first whole cell
	sum          int32
}

// NewTemplate prepares an image. It rejects one that would match everywhere.
func NewTemplate(picture *image.RGBA) (*Template, error) {
	t := &Template{picture: picture, size: picture.Rect.Size()}
	if Transparent(picture) || uniform(picture) {
		return nil, errors.New("it is one flat colour or wholly transparent, so there is nothing to find; crop it to include an edge")
	}
	negative := newSumTable(t.size)
	negative.subtract(nil, picture)
	contrast := 0.0
	for _, m := range metrics {
		minSum, maxSum, window := int32(math.MaxInt32), int32(math.MinInt32), m.window(t.size)
		isCell := m == metrics[0] && window == image.Pt(cellSide, cellSide)
		for at, sum := range negative.windows(m) {
			if m.side > cellSide || !t.opaque(image.Rectangle{at, at.Add(window)}) {
				continue
			}
			minSum, maxSum = min(minSum, sum), max(maxSum, sum)
			if isCell {
				cells := &t.cells[at.Y%cellSide][at.X%cellSide]
				*cells = append(*cells, cell{at.X / cellSide, at.Y / cellSide, -sum})
			}
		}
		if minSum < maxSum {
			contrast = max(contrast, float64(maxSum-minSum)/m.unit(t.size))
		}
	}
	// The distance to any flat area is at least half the contrast. With this scale, the default threshold allows a
	// third of the contrast.
	t.scale = min(fullScale, contrast/3/(1-DefaultThreshold))
	if contrast == 0 {
		t.scale = fullScale / 4 // one colour, cut to a shape by transparency
	}
	return t, nil
}

// Picture returns the image that the template was made from.
func (t *Template) Picture() *image.RGBA { return t.picture }

func (t *Template) opaque(box image.Rectangle) bool {
	for y := box.Min.Y; y < box.Max.Y; y++ {
		line := pixelRow(t.picture, y)
		for x := box.Min.X; x < box.Max.X; x++ {
			if !isOpaque(line[4*x:]) {
				return false
			}
		}
	}
	return true
}

// Transparent reports whether an image has no opaque pixel, so that a comparison would ignore all of it.
func Transparent(picture *image.RGBA) bool { return !anyPixel(picture, isOpaque) }

func uniform(picture *image.RGBA) bool {
	return !anyPixel(picture, func(pixel []uint8) bool { return [4]uint8(pixel) != [4]uint8(picture.Pix) })
}

func anyPixel(picture *image.RGBA, test func([]uint8) bool) bool {
	for y := range picture.Rect.Dy() {
		for pixel := range slices.Chunk(pixelRow(picture, y), 4) {
			if test(pixel) {
				return true
			}
		}
	}
	return false
}
