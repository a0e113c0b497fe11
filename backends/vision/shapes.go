package vision

import (
	"image"
	"slices"
)

// rimOf returns the brightness of the pixels around the edge of a box, in order.
func rimOf(grey *image.Gray, box image.Rectangle) []uint8 {
	var rim []uint8
	for y := box.Min.Y; y < box.Max.Y; y++ {
		line := greyRow(grey, y)[box.Min.X:box.Max.X]
		if rim = append(rim, line[0], line[len(line)-1]); y == box.Min.Y || y == box.Max.Y-1 {
			rim = append(rim, line...)
		}
	}
	slices.Sort(rim)
	return rim
}

// isCorner reports whether a blot is only the corner of a filled shape, which
// goes on beyond it. A letter has paper nearly all around.
func (b blot) isCorner(grey *image.Gray) bool {
	rim := rimOf(grey, b.box.Inset(-1).Intersect(grey.Rect))
	low, high := int(rim[len(rim)/4]), int(rim[len(rim)*3/4])
	return high-low >= leastInk
}

// isRule reports whether a scrap is a piece of an upright border.
func (b blot) isRule() bool { return b.box.Dx() <= 2 && b.box.Dy() >= 14 }

// lettering returns the box of what is written on a blot that is a badge or a
// selection: one colour along its top and bottom, and wider than a letter.
func (b blot) lettering(grey *image.Gray) (box image.Rectangle, isBadge bool) {
	size := b.box.Size()
	if size.Y < 12 || 10*size.X < 13*size.Y {
		return box, false
	}
	middle := func(y int) []uint8 { return greyRow(grey, y)[b.box.Min.X+size.Y/2 : b.box.Max.X-size.Y/2] }
	edges := slices.Sorted(slices.Values(slices.Concat(middle(b.box.Min.Y+1), middle(b.box.Max.Y-2))))
	paint, rim := int(edges[len(edges)/2]), rimOf(grey, b.box.Inset(-1).Intersect(grey.Rect))
	painted := func(value uint8) bool { return abs(int(value)-paint) < leastInk }
	if !painted(edges[len(edges)/8]) || !painted(edges[len(edges)*7/8]) || painted(rim[len(rim)/2]) {
		return box, false
	}
	if painted(grey.GrayAt(b.box.Min.X, b.box.Min.Y).Y) {
		return b.box.Inset(1), true // a selection, whose letters reach its ends
	}
	for y := b.box.Min.Y + 1; y < b.box.Max.Y-1; y++ {
		// Rounded ends are outside the paint, and letters are between.
		line := greyRow(grey, y)[b.box.Min.X:b.box.Max.X]
		for len(line) > 0 && !painted(line[len(line)-1]) {
			line = line[:len(line)-1]
		}
		for x := slices.IndexFunc(line, painted) + 1; x > 0 && x < len(line); x++ {
			if !painted(line[x]) {
				box = box.Union(image.Rect(b.box.Min.X+x, y, b.box.Min.X+x+1, y+1))
			}
		}
	}
	return box, true
}
