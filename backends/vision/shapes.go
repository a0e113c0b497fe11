package vision

import (
	"image"
	"slices"
)

// edgeLevels returns the brightness of the pixels along the edge of a box, sorted.
func edgeLevels(grey *image.Gray, box image.Rectangle) []uint8 {
	var edge []uint8
	for y := box.Min.Y; y < box.Max.Y; y++ {
		line := greyRow(grey, y)[box.Min.X:box.Max.X]
		if edge = append(edge, line[0], line[len(line)-1]); y == box.Min.Y || y == box.Max.Y-1 {
			edge = append(edge, line...)
		}
	}
	slices.Sort(edge)
	return edge
}

// isCorner reports whether a component is only the corner of a larger filled shape. A letter, by contrast, has
// background nearly all around it.
func (c component) isCorner(grey *image.Gray) bool {
	edge := edgeLevels(grey, c.box.Inset(-1).Intersect(grey.Rect))
	low, high := int(edge[len(edge)/4]), int(edge[len(edge)*3/4])
	return high-low >= minContrast
}

// isSquare reports whether a component is a square of a check box's size. Each of its sides differs from the background
// along its length, apart from rounded corners.
func (c component) isSquare(grey *image.Gray) bool {
	size := c.box.Size()
	if size.Y < 12 || abs(size.X-size.Y) > 1 {
		return false
	}
	edge := edgeLevels(grey, c.box.Inset(-1).Intersect(grey.Rect))
	isDrawn := func(x, y int) bool { return abs(int(grey.GrayAt(x, y).Y)-int(edge[len(edge)/2])) >= minContrast }
	low, high := c.box.Min, c.box.Max.Sub(image.Pt(1, 1))
	for i := 2; i < min(size.X, size.Y)-2; i++ {
		if !isDrawn(low.X+i, low.Y) || !isDrawn(low.X+i, high.Y) || !isDrawn(low.X, low.Y+i) || !isDrawn(high.X, low.Y+i) {
			return false
		}
	}
	return true
}

// isBlank reports whether nothing is drawn in a box.
func isBlank(grey *image.Gray, box image.Rectangle) bool {
	darkest, lightest := uint8(0xff), uint8(0)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		line := greyRow(grey, y)[box.Min.X:box.Max.X]
		darkest, lightest = min(darkest, slices.Min(line)), max(lightest, slices.Max(line))
	}
	return lightest-darkest < minContrast
}

// isVerticalBorder reports whether a fragment is a piece of a vertical border.
func (c component) isVerticalBorder() bool { return c.box.Dx() <= 2 && c.box.Dy() >= 14 }

// badgeText returns the box of the text on a component that is a badge or a selection. Such a component has one colour
// along its top and bottom, and is wider than a letter.
func (c component) badgeText(grey *image.Gray) (box image.Rectangle, isBadge bool) {
	size := c.box.Size()
	if size.Y < 12 || 10*size.X < 13*size.Y {
		return box, false
	}
	middle := func(y int) []uint8 { return greyRow(grey, y)[c.box.Min.X+size.Y/2 : c.box.Max.X-size.Y/2] }
	edges := slices.Sorted(slices.Values(slices.Concat(middle(c.box.Min.Y+1), middle(c.box.Max.Y-2))))
	fillLevel, edge := int(edges[len(edges)/2]), edgeLevels(grey, c.box.Inset(-1).Intersect(grey.Rect))
	isFill := func(value uint8) bool { return abs(int(value)-fillLevel) < minContrast }
	if !isFill(edges[len(edges)/8]) || !isFill(edges[len(edges)*7/8]) || isFill(edge[len(edge)/2]) {
		return box, false
	}
	if isFill(grey.GrayAt(c.box.Min.X, c.box.Min.Y).Y) {
		return c.box.Inset(1), true // a selection: its letters reach both ends
	}
	for y := c.box.Min.Y + 1; y < c.box.Max.Y-1; y++ {
		// Skip the background outside the rounded ends. Between the ends, any pixel that is not the fill is part of a letter.
		line := greyRow(grey, y)[c.box.Min.X:c.box.Max.X]
		for len(line) > 0 && !isFill(line[len(line)-1]) {
			line = line[:len(line)-1]
		}
		for x := slices.IndexFunc(line, isFill) + 1; x > 0 && x < len(line); x++ {
			if !isFill(line[x]) {
				box = box.Union(image.Rect(c.box.Min.X+x, y, c.box.Min.X+x+1, y+1))
			}
		}
	}
	return box, true
}
