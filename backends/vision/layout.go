package vision

import (
	"cmp"
	"image"
	"slices"
)

// Tesseract's own layout analysis is made for paper: on a screen it drops lone
// characters and is misled by borders. So lines of text are found here, and it
// is given one at a time.

const (
	shortestLetter = 5
	tallestLetter  = 40
	// Large type is found on the picture shrunk by this factor, and then again.
	shrinkFactor = 3
	// shortestLargeLetter is measured on the shrunk picture.
	shortestLargeLetter = 8
)

// strip is where a line of text may be.
type strip struct {
	box     image.Rectangle
	letters int
	// equals is set for two like bars, one above the other, which tesseract cannot read alone.
	equals bool
}

// stripsOf finds the lines of text of any size.
func stripsOf(grey *image.Gray) []strip {
	strips := stripsIn(grey, paperReach)
	small := grey
	for factor := shrinkFactor; factor <= shrinkFactor*shrinkFactor; factor *= shrinkFactor {
		small = shrink(small, shrinkFactor)
		for _, s := range stripsIn(small, paperReach) {
			tall := s.box.Dy() >= shortestLargeLetter
			s.box = image.Rectangle{s.box.Min.Mul(factor), s.box.Max.Mul(factor)}.Inset(-factor / 2).Intersect(grey.Rect)
			if tall && !slices.ContainsFunc(strips, s.explainedBy) {
				strips = append(strips, s)
			}
		}
	}
	for _, s := range stripsIn(grey, tightReach) {
		if s.letters >= 2 && !slices.ContainsFunc(strips, s.partOf) {
			strips = append(strips, s)
		}
	}
	return strips
}

// partOf reports whether a strip is some or all of a line that is known already.
func (s strip) partOf(line strip) bool {
	return s.box.In(line.box.Inset(-2)) && (line.letters >= s.letters || 2*line.box.Dy() < 3*s.box.Dy())
}

// explainedBy reports whether a strip of large type is only a blur of a smaller
// line, or of the control around it.
func (s strip) explainedBy(finer strip) bool {
	shared := s.box.Intersect(finer.box)
	return finer.letters >= 3 && 2*finer.box.Dy() < s.box.Dy() && finer.box.Dx() > 2*finer.box.Dy() && shared == finer.box
}

func stripsIn(grey *image.Gray, reach int) []strip {
	blots, scraps := blotsOf(grey, reach)
	var letters, specks, badges []strip
	for i, b := range blots {
		switch lettering, isBadge := b.lettering(grey); {
		case isBadge && lettering.Dy() >= shortestLetter:
			badges = append(badges, strip{box: lettering, letters: 1 + lettering.Dx()/lettering.Dy()})
		case isBadge || b.box.Dx() >= shortestLetter && b.isCorner(grey):
		case b.box.Dy() < shortestLetter:
			specks = append(specks, strip{box: b.box})
		case !b.isFrame(blots[i+1:]):
			letters = append(letters, strip{box: b.box, letters: 1})
		}
	}
	for _, b := range scraps {
		if b.box.Dy() >= shortestLetter && b.box.Dy() <= tallestLetter/2 && b.box.Dx() <= tallestLetter && !b.isRule() {
			letters = append(letters, strip{box: b.box})
		}
	}
	lines := slices.DeleteFunc(join(letters), func(line strip) bool { return line.letters == 0 })
	slices.SortFunc(specks, leftFirst)
	specks = slices.DeleteFunc(specks, func(speck strip) bool { return adopt(lines, speck.box) })
	// A bar by itself is a tick or a caret far more often than a letter.
	lines = slices.DeleteFunc(join(append(lines, stacks(specks)...)), func(line strip) bool { return line.box.Dx() <= 2 })
	return append(lines, badges...)
}

// isFrame reports whether a blot is a border: one that is mostly empty, or goes
// around a letter. The later blots are those that begin no higher.
func (b blot) isFrame(later []blot) bool {
	if b.box.Dy() > 12 && 5*b.box.Dx() > 6*b.box.Dy() && b.area < 3*(b.box.Dx()+b.box.Dy()) && 5*b.area < b.box.Dx()*b.box.Dy() {
		return true
	}
	inside, hairline := b.box.Inset(2), b.box.Dy() >= 18 && 2*b.area < 5*(b.box.Dx()+b.box.Dy())
	for _, other := range later {
		if other.box.Min.Y >= inside.Max.Y {
			break
		}
		// A zero may have a dot in it, but not within so thin a line.
		if other.box.In(inside) && (hairline || other.box.Dy() >= shortestLetter && 4*other.box.Dy() > b.box.Dy()) {
			return true
		}
	}
	return false
}

func leftFirst(a, b strip) int { return cmp.Compare(a.box.Min.X, b.box.Min.X) }

// join runs strips together from left to right, where they share a line and
// are about a space apart at most.
func join(parts []strip) []strip {
	slices.SortStableFunc(parts, leftFirst)
	var open, closed []strip
	for _, part := range parts {
		open = slices.DeleteFunc(open, func(line strip) bool {
			passed := part.box.Min.X-line.box.Max.X > 2*tallestLetter
			if passed {
				closed = append(closed, line)
			}
			return passed
		})
		if i := slices.IndexFunc(open, part.continues); i >= 0 {
			open[i] = strip{box: open[i].box.Union(part.box), letters: open[i].letters + part.letters}
		} else {
			open = append(open, part)
		}
	}
	return append(closed, open...)
}

func (s strip) continues(line strip) bool {
	shorter, taller := min(s.box.Dy(), line.box.Dy()), max(s.box.Dy(), line.box.Dy())
	shared := min(s.box.Max.Y, line.box.Max.Y) - max(s.box.Min.Y, line.box.Min.Y)
	gap, size := s.box.Min.X-line.box.Max.X, line.box.Size()
	// A check box or an icon before a label would spoil the reading of both.
	isIcon := line.letters == 1 && size.Y >= 13 && abs(size.X-size.Y) <= 1 && 4*s.box.Dy() <= 3*size.Y && 4*gap >= size.Y
	return !isIcon && 10*shared >= 6*shorter && 2*taller <= 5*shorter && gap <= min(taller+2, 2*shorter+1)
}

// adopt adds a dot, an accent or a dash to the line that it belongs to.
func adopt(lines []strip, speck image.Rectangle) bool {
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

// stacks finds the signs that are made of thin bars alone, such as = and ÷.
func stacks(specks []strip) []strip {
	var signs []strip
	for i, bar := range specks {
		width := bar.box.Dx()
		if width < shortestLetter || width > tallestLetter/2 {
			continue
		}
		sign, reach := bar.box, image.Rect(bar.box.Min.X-1, bar.box.Min.Y-width*2/3, bar.box.Max.X+1, bar.box.Max.Y+width*2/3)
		var rest []image.Rectangle
		for _, other := range specks[i+1:] {
			if other.box.Min.X >= reach.Max.X {
				break
			}
			if other.box.In(reach) {
				sign, rest = sign.Union(other.box), append(rest, other.box)
			}
		}
		if len(rest) > 0 {
			signs = append(signs, strip{box: sign, letters: 1, equals: len(rest) == 1 && rest[0].Dx() == width})
		}
	}
	return signs
}
