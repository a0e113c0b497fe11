package vision

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
)

// Comparison says how an image differs from its reference.
type Comparison struct {
	// Same is set when the sizes agree and Difference is within the tolerance.
	Same bool
	// Difference is that of the worst window, from 0 (identical) to 1.
	Difference float64
	// Changed is the bounding box of the differences beyond the tolerance, relative to the images' top left.
	Changed image.Rectangle

	actual, reference *image.RGBA
	marks             *image.Alpha
}

// Compare compares an image with a reference. It ignores the reference's transparent pixels, and the masks, which are
// relative to the top left.
func Compare(actual, reference *image.RGBA, masks []image.Rectangle, tolerance float64) Comparison {
	reference = Copy(reference)
	for _, mask := range masks {
		draw.Draw(reference, mask, image.Transparent, image.Point{}, draw.Src)
	}
	c := Comparison{actual: actual, reference: reference}
	size := actual.Rect.Size()
	if size == reference.Rect.Size() && samePixels(actual, reference) {
		c.Same = true
		return c
	}
	shared := image.Rectangle{Max: size}.Intersect(reference.Rect)
	table := newSumTable(shared.Size())
	table.subtract(Crop(actual, shared.Add(actual.Rect.Min)), Crop(reference, shared))
	distance, _ := table.worst()
	c.Difference = min(1, distance/fullScale)
	c.Same = c.Difference <= tolerance
	if !c.Same {
		c.markChanges(table, tolerance*fullScale)
	}
	if size != reference.Rect.Size() {
		c.Same, c.Difference, c.Changed = false, 1, image.Rectangle{Max: size}.Union(reference.Rect)
	}
	return c
}

// markChanges marks the pixels that differ inside the windows that are beyond the limit.
func (c *Comparison) markChanges(table *sumTable, limit float64) {
	c.marks = image.NewAlpha(image.Rectangle{Max: table.size})
	for _, m := range metrics {
		maxSum, window := int32(limit*m.unit(table.size)), m.window(table.size)
		for at, sum := range table.windows(m) {
			if abs(sum) <= maxSum {
				continue
			}
			for y := at.Y; y < at.Y+window.Y; y++ {
				copy(c.marks.Pix[y*c.marks.Stride+at.X:][:window.X], markedRow)
			}
		}
	}
	for y := range table.size.Y {
		seen, wanted, marks := pixelRow(c.actual, y), pixelRow(c.reference, y), c.marks.Pix[y*c.marks.Stride:][:table.size.X]
		for x, mark := range marks {
			if mark == 0 || !isOpaque(wanted[4*x:]) || bytes.Equal(seen[4*x:4*x+3], wanted[4*x:4*x+3]) {
				marks[x] = 0
				continue
			}
			c.Changed = c.Changed.Union(image.Rect(x, y, x+1, y+1))
		}
	}
}

var markedRow = bytes.Repeat([]byte{0xff}, 16)

// Picture returns the diff image: the actual image faded, the differences in red, and the ignored pixels in blue.
func (c Comparison) Picture() *image.RGBA {
	red, blue := color.RGBA{0xe0, 0x10, 0x20, 0xff}, color.RGBA{0xc8, 0xdc, 0xff, 0xff}
	grey := greyOf(c.actual)
	shared := grey.Rect.Intersect(c.reference.Rect)
	picture := image.NewRGBA(grey.Rect.Union(c.reference.Rect))
	for y := range picture.Rect.Dy() {
		for x := range picture.Rect.Dx() {
			switch {
			case !image.Pt(x, y).In(shared), c.marks != nil && c.marks.AlphaAt(x, y).A != 0:
				picture.SetRGBA(x, y, red)
			case !isOpaque(pixelRow(c.reference, y)[4*x:]):
				picture.SetRGBA(x, y, blue)
			default:
				faded := 0xc0 + grey.GrayAt(x, y).Y/4
				picture.SetRGBA(x, y, color.RGBA{faded, faded, faded, 0xff})
			}
		}
	}
	return picture
}

// samePixels reports whether two images of the same size hold the same bytes.
func samePixels(a, b *image.RGBA) bool {
	for y := range a.Rect.Dy() {
		if !bytes.Equal(pixelRow(a, y), pixelRow(b, y)) {
			return false
		}
	}
	return true
}

// Identical reports whether two images have the same size and pixels.
func Identical(a, b *image.RGBA) bool { return a.Rect.Size() == b.Rect.Size() && samePixels(a, b) }
