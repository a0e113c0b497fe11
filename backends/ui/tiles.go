package ui

import (
	"bytes"
	"image"
	"iter"
	"slices"
	"time"
)

// Tiles holds the bytes of a picture in pieces. Equal neighbours are stored once, and unchanged pieces are shared with
// the picture before, so a series of screens takes little more memory than what changes in it.
type Tiles struct {
	size   image.Point
	stride int
	order  [][]byte
}

const tileBytes, tileRows = 512, 16

// Tiled copies the rows of a picture in any pixel format.
func Tiled(pixels []byte, stride int, size image.Point) *Tiles {
	t := &Tiles{size: size, stride: stride}
	t.order = make([][]byte, t.columns()*((size.Y+tileRows-1)/tileRows))
	t.fill(image.Rect(0, 0, stride, size.Y), pixels, stride)
	return t
}

// Fits reports whether the picture has this layout.
func (t *Tiles) Fits(stride int, size image.Point) bool {
	return t != nil && t.stride == stride && t.size == size
}

// Around returns the whole tiles that cover an area. Both are in bytes across and rows down.
func (t *Tiles) Around(area image.Rectangle) image.Rectangle {
	corner := func(at image.Point) image.Point { return image.Pt(at.X/tileBytes*tileBytes, at.Y/tileRows*tileRows) }
	whole := image.Rectangle{Min: corner(area.Min), Max: corner(area.Max.Add(image.Pt(tileBytes-1, tileRows-1)))}
	return whole.Intersect(image.Rect(0, 0, t.stride, t.size.Y))
}

// With returns a copy in which an area from Around has new bytes. They start at the area's corner.
func (t *Tiles) With(area image.Rectangle, pixels []byte, stride int) *Tiles {
	changed := &Tiles{size: t.size, stride: t.stride, order: slices.Clone(t.order)}
	changed.fill(area, pixels, stride)
	return changed
}

func (t *Tiles) fill(area image.Rectangle, pixels []byte, stride int) {
	scratch, last := make([]byte, 0, tileBytes*tileRows), []byte(nil)
	for n, tile := range t.within(area) {
		scratch = scratch[:0]
		for y := tile.Min.Y; y < tile.Max.Y; y++ {
			scratch = append(scratch, pixels[(y-area.Min.Y)*stride+tile.Min.X-area.Min.X:][:tile.Dx()]...)
		}
		if bytes.Equal(scratch, t.order[n]) {
			continue
		}
		if !bytes.Equal(scratch, last) {
			last = slices.Clone(scratch)
		}
		t.order[n] = last
	}
}

func (t *Tiles) columns() int { return (t.stride + tileBytes - 1) / tileBytes }

// within lists the index and the place of each tile in an area.
func (t *Tiles) within(area image.Rectangle) iter.Seq2[int, image.Rectangle] {
	return func(yield func(int, image.Rectangle) bool) {
		for y := area.Min.Y; y < area.Max.Y; y += tileRows {
			for x := area.Min.X; x < area.Max.X; x += tileBytes {
				if !yield(y/tileRows*t.columns()+x/tileBytes, image.Rect(x, y, x+tileBytes, y+tileRows).Intersect(area)) {
					return
				}
			}
		}
	}
}

// Deferred returns the picture. convert turns its bytes into RGBA.
func (t *Tiles) Deferred(taken time.Time, convert func(to *image.RGBA, from []byte)) DeferredPicture {
	return func() (*image.RGBA, time.Time) {
		pixels := make([]byte, t.stride*t.size.Y)
		for n, area := range t.within(image.Rect(0, 0, t.stride, t.size.Y)) {
			for row := range area.Dy() {
				copy(pixels[(area.Min.Y+row)*t.stride+area.Min.X:], t.order[n][row*area.Dx():][:area.Dx()])
			}
		}
		picture := image.NewRGBA(image.Rectangle{Max: t.size})
		convert(picture, pixels)
		return picture, taken
	}
}
