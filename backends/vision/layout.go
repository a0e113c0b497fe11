package vision

import (
	"cmp"
	"image"
	"slices"
)

// Tesseract's layout analysis is made for printed pages. On a screen it drops single characters, and borders mislead
// it. So this file finds the lines of text, and tesseract reads each line separately.

const (
	minLetterHeight = 5
	maxLetterHeight = 40
	// Large text is found by shrinking the image by this factor, twice over.
	shrinkFactor = 3
	// minLargeLetterHeight is measured on the shrunk image.
	minLargeLetterHeight = 8
)

// region is a box that may hold a line of text.
type region struct {
	box     image.Rectangle
	letters int
	// isEqualsSign is set for two bars of the same width, one above the other. Tesseract cannot read that sign alone.
	isEqualsSign bool
	// isSquare is set for a shape with four straight sides, such as a check box.
	isSquare bool
}

// findRegions finds the lines of text, on buttons and off them.
func findRegions(grey *image.Gray) []region {
	regions, blurs := regionsOfAnySize(grey)
	return withFaces(grey, regions, blurs)
}

// regionsOfAnySize also returns the boxes of the large lines that it took for blurs of smaller ones.
func regionsOfAnySize(grey *image.Gray) (regions []region, blurs []image.Rectangle) {
	regions = regionsAtRadius(grey, backgroundRadius)
	small := grey
	for factor := shrinkFactor; factor <= shrinkFactor*shrinkFactor; factor *= shrinkFactor {
		small = shrink(small, shrinkFactor)
		for _, r := range regionsAtRadius(small, backgroundRadius) {
			tall := r.box.Dy() >= minLargeLetterHeight
			r.box = image.Rectangle{r.box.Min.Mul(factor), r.box.Max.Mul(factor)}.Inset(-factor / 2).Intersect(grey.Rect)
			if tall && slices.ContainsFunc(regions, r.isBlurOf) {
				blurs = append(blurs, r.box)
			} else if tall {
				regions = append(regions, r)
			}
		}
	}
	for _, r := range regionsAtRadius(grey, tightRadius) {
		if r.letters >= 2 && !slices.ContainsFunc(regions, r.partOf) {
			regions = append(regions, r)
		}
	}
	return regions, blurs
}

// partOf reports whether a region is some or all of a line that was already found.
func (r region) partOf(line region) bool {
	return r.box.In(line.box.Inset(-2)) && (line.letters >= r.letters || 2*line.box.Dy() < 3*r.box.Dy())
}

// isBlurOf reports whether a region of large text is only a smaller line, or the control around that line, blurred by
// shrinking.
func (r region) isBlurOf(finer region) bool {
	shared := r.box.Intersect(finer.box)
	return finer.letters >= 3 && 2*finer.box.Dy() < r.box.Dy() && finer.box.Dx() > 2*finer.box.Dy() && shared == finer.box
}

func regionsAtRadius(grey *image.Gray, radius int) []region {
	if grey.Rect.Empty() {
		return nil // a narrow image shrinks to nothing
	}
	components, fragments := componentsOf(grey, radius)
	var letters, specks, badges []region
	for i, c := range components {
		switch textBox, isBadge := c.badgeText(grey); {
		case isBadge && textBox.Dy() >= minLetterHeight:
			badges = append(badges, region{box: textBox, letters: 1 + textBox.Dx()/textBox.Dy()})
		case isBadge || c.box.Dx() >= minLetterHeight && c.isCorner(grey):
		case c.box.Dy() < minLetterHeight:
			specks = append(specks, region{box: c.box})
		case !c.isFrame(components[i+1:]):
			letters = append(letters, region{box: c.box, letters: 1, isSquare: c.isSquare(grey)})
		}
	}
	for _, c := range fragments {
		if c.box.Dy() >= minLetterHeight && c.box.Dy() <= maxLetterHeight/2 && c.box.Dx() <= maxLetterHeight && !c.isVerticalBorder() {
			letters = append(letters, region{box: c.box})
		}
	}
	lines := slices.DeleteFunc(joinRegions(letters), func(line region) bool { return line.letters == 0 })
	slices.SortFunc(specks, leftFirst)
	specks = slices.DeleteFunc(specks, func(speck region) bool { return attachSpeck(lines, speck.box) })
	// A vertical bar by itself is far more often a tick mark or a caret than a letter, and an empty square is a check box.
	lines = slices.DeleteFunc(joinRegions(append(lines, stackedSigns(specks)...)), func(line region) bool {
		return line.box.Dx() <= 2 || line.isSquare && isBlank(grey, line.box.Inset(3))
	})
	return append(lines, badges...)
}

// isFrame reports whether a component is a border: it is mostly empty, or it surrounds a letter. The later components
// are those whose top is no higher.
func (c component) isFrame(later []component) bool {
	if c.box.Dy() > 12 && 5*c.box.Dx() > 6*c.box.Dy() && c.area < 3*(c.box.Dx()+c.box.Dy()) && 5*c.area < c.box.Dx()*c.box.Dy() {
		return true
	}
	inside, hairline := c.box.Inset(2), c.box.Dy() >= 18 && 2*c.area < 5*(c.box.Dx()+c.box.Dy())
	for _, other := range later {
		if other.box.Min.Y >= inside.Max.Y {
			break
		}
		// A zero may have a dot in it, but its outline is never this thin.
		if other.box.In(inside) && (hairline || other.box.Dy() >= minLetterHeight && 4*other.box.Dy() > c.box.Dy()) {
			return true
		}
	}
	return false
}

func leftFirst(a, b region) int { return cmp.Compare(a.box.Min.X, b.box.Min.X) }

// joinRegions merges regions from left to right, where they are on one line and at most about a space apart.
func joinRegions(parts []region) []region {
	slices.SortStableFunc(parts, leftFirst)
	var open, closed []region
	for _, part := range parts {
		open = slices.DeleteFunc(open, func(line region) bool {
			passed := part.box.Min.X-line.box.Max.X > 2*maxLetterHeight
			if passed {
				closed = append(closed, line)
			}
			return passed
		})
		if i := slices.IndexFunc(open, part.continues); i >= 0 {
			open[i] = region{box: open[i].box.Union(part.box), letters: open[i].letters + part.letters}
		} else {
			open = append(open, part)
		}
	}
	return append(closed, open...)
}

func (r region) continues(line region) bool {
	shorter, taller := min(r.box.Dy(), line.box.Dy()), max(r.box.Dy(), line.box.Dy())
	shared := min(r.box.Max.Y, line.box.Max.Y) - max(r.box.Min.Y, line.box.Min.Y)
	gap, size := r.box.Min.X-line.box.Max.X, line.box.Size()
	// A check box or an icon joined to the label after it would make tesseract misread both.
	isIcon := line.letters == 1 && size.Y >= 13 && abs(size.X-size.Y) <= 1 && 4*r.box.Dy() <= 3*size.Y && 4*gap >= size.Y
	isIcon = isIcon || line.isSquare && r.box.Min.Y > line.box.Min.Y && gap >= 2
	return !isIcon && 10*shared >= 6*shorter && 2*taller <= 5*shorter && gap <= min(taller+2, 2*shorter+1)
}

// attachSpeck adds a dot, an accent or a dash to the line that it belongs to. It reports whether there is such a line.
func attachSpeck(lines []region, speck image.Rectangle) bool {
	for i, line := range lines {
		height := line.box.Dy()
		beside := image.Rect(line.box.Min.X-height, line.box.Min.Y-1, line.box.Max.X+height, line.box.Max.Y+height/3)
		above := image.Rect(line.box.Min.X-1, line.box.Min.Y-height/2, line.box.Max.X+1, line.box.Max.Y)
		centre := speck.Min.Add(speck.Max).Div(2)
		if speck.Dx() <= 3*height/2 && (centre.In(beside) || speck.In(above) && speck.Dx() < height) {
			lines[i].box = line.box.Union(speck)
			if speck.Min.X >= line.box.Max.X || speck.Max.X <= line.box.Min.X {
				lines[i].letters++
			}
			return true
		}
	}
	return false
}

// stackedSigns finds the signs that consist only of thin bars and dots, such as = and ÷.
func stackedSigns(specks []region) []region {
	var signs []region
	for i, bar := range specks {
		width := bar.box.Dx()
		if width < minLetterHeight || width > maxLetterHeight/2 {
			continue
		}
		sign, area := bar.box, image.Rect(bar.box.Min.X-1, bar.box.Min.Y-width*2/3, bar.box.Max.X+1, bar.box.Max.Y+width*2/3)
		var rest []image.Rectangle
		for _, other := range specks[i+1:] {
			if other.box.Min.X >= area.Max.X {
				break
			}
			if other.box.In(area) {
				sign, rest = sign.Union(other.box), append(rest, other.box)
			}
		}
		if len(rest) > 0 {
			signs = append(signs, region{box: sign, letters: 1, isEqualsSign: len(rest) == 1 && rest[0].Dx() == width})
		}
	}
	return signs
}
