package ui

import (
	"hash/maphash"
	"image"
	"iter"
	"time"
)

// Tiles holds the bytes of a picture in pieces. Equal pieces are stored once, and shared with the picture before, so a series
// of screens takes little more memory than what changes in it.
type Tiles struct {
	size   image.Point
	stride int
	order  [][]byte
	byHash map[uint64][]byte
}

const tileBytes, tileRows = 512, 16

var tileSeed = maphash.MakeSeed()

// Tiled copies the rows of a picture in any pixel format. previous may be nil.
func Tiled(pixels []byte, stride int, size image.Point, previous *Tiles) *Tiles {
	t := &Tiles{size: size, stride: stride, byHash: map[uint64][]byte{}}
	scratch := make([]byte, 0, tileBytes*tileRows)
	for area := range t.areas() {
		scratch = scratch[:0]
		for y := area.Min.Y; y < area.Max.Y; y++ {
			scratch = append(scratch, pixels[y*stride+area.Min.X:y*stride+area.Max.X]...)
		}
		hash := maphash.Bytes(tileSeed, scratch)
		tile := t.byHash[hash]
		if tile == nil && previous != nil {
			tile = previous.byHash[hash]
		}
		if tile == nil {
			tile = append(tile, scratch...)
		}
		t.byHash[hash], t.order = tile, append(t.order, tile)
	}
	return t
}

// areas lists each tile's place, in bytes across and rows down.
func (t *Tiles) areas() iter.Seq[image.Rectangle] {
	return func(yield func(image.Rectangle) bool) {
		for y := 0; y < t.size.Y; y += tileRows {
			for x := 0; x < t.stride; x += tileBytes {
				if !yield(image.Rect(x, y, min(x+tileBytes, t.stride), min(y+tileRows, t.size.Y))) {
					return
				}
			}
		}
	}
}

// Deferred returns the picture. convert turns its bytes into RGBA.
func (t *Tiles) Deferred(taken time.Time, convert func(to *image.RGBA, from []byte)) DeferredPicture {
	return func() (*image.RGBA, time.Time) {
		pixels, n := make([]byte, t.stride*t.size.Y), 0
		for area := range t.areas() {
			for row := range area.Dy() {
				copy(pixels[(area.Min.Y+row)*t.stride+area.Min.X:], t.order[n][row*area.Dx():][:area.Dx()])
			}
			n++
		}
		picture := image.NewRGBA(image.Rectangle{Max: t.size})
		convert(picture, pixels)
		return picture, taken
	}
}
