package vision

import (
	"image"
	"image/color"
	"image/draw"
	"slices"
)

// Near the ends of a button that contrasts with its window, the local background is the window's. The first and last letters
// then merge with the button's edge, or vanish. So this file finds each such face, and looks for text against its own colour.

const (
	minFaceHeight, maxFaceHeight = 12, 64
	// maxFaceGradient is how much two neighbouring pixels of a face may differ.
	maxFaceGradient = 3
	maxFaceBorder   = 3
)

// face is a rectangle of one colour, such as the inside of a button.
type face struct {
	box   image.Rectangle
	level uint8
	// spans holds the face's first and last x in each row, which leaves out rounded corners.
	spans [][2]int
}

// withFaces corrects the regions that were found on faces.
func withFaces(grey *image.Gray, regions []region, blurs []image.Rectangle) []region {
	var labelled []face
	var crossing []image.Rectangle
	for _, f := range findFaces(grey) {
		// Letters that touch count as one, so a wide shape may be a word too.
		lines := slices.DeleteFunc(f.lines(grey), func(line region) bool { return line.letters < 2 && line.box.Dx() < 2*line.box.Dy() })
		if len(lines) == 0 {
			continue
		}
		labelled = append(labelled, f)
		for _, line := range lines {
			regions = slices.DeleteFunc(regions, func(r region) bool {
				crosses := r.box.Overlaps(line.box) && !r.box.In(f.box.Inset(1))
				if crosses {
					crossing = append(crossing, r.box)
				}
				return crosses || r.box.In(line.box) && r.box != line.box
			})
			if !slices.ContainsFunc(regions, func(r region) bool { return r.box == line.box }) {
				regions = append(regions, line)
			}
		}
	}
	// What seemed the blur of a button is large text if it goes on past the button.
	for _, box := range blurs {
		if slices.ContainsFunc(labelled, func(f face) bool {
			return box.Overlaps(f.box) && (box.Min.X < f.box.Min.X-box.Dy()/2 || box.Max.X > f.box.Max.X+box.Dy()/2)
		}) {
			crossing = append(crossing, box)
		}
	}
	// A line that crossed a face's edge may also have held the text next to the button.
	for _, box := range crossing {
		for _, r := range regionsBeside(grey, box, labelled) {
			if !slices.ContainsFunc(regions, r.partOf) {
				regions = append(regions, r)
			}
		}
	}
	return regions
}

// regionsBeside finds the text in a box again, with the faces that reach into the box painted out.
func regionsBeside(grey *image.Gray, box image.Rectangle, faces []face) []region {
	area := box.Inset(-max(backgroundRadius, box.Dy())).Intersect(grey.Rect)
	for _, f := range faces {
		if box.In(f.box.Inset(1)) {
			area = area.Intersect(f.box) // what is around a toolbar is no background for the text on it
		}
	}
	rest := image.NewGray(area.Sub(area.Min))
	draw.Draw(rest, rest.Rect, grey, area.Min, draw.Src)
	// Each side of a face is searched alone, or large words would join across a narrow button.
	cuts := []int{0, area.Dx()}
	for _, f := range faces {
		if f.box.Overlaps(area) && !box.In(f.box.Inset(1)) {
			outline, window := f.outline(grey)
			if box.In(outline) {
				return nil
			}
			draw.Draw(rest, outline.Sub(area.Min), image.NewUniform(color.Gray{Y: window}), image.Point{}, draw.Src)
			if middle := (f.box.Min.X + f.box.Max.X) / 2; f.box.Overlaps(box) && middle > area.Min.X && middle < area.Max.X {
				cuts = append(cuts, middle-area.Min.X)
			}
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	var regions []region
	for i, left := range cuts[:len(cuts)-1] {
		side := image.NewGray(image.Rect(0, 0, cuts[i+1]-left, area.Dy()))
		draw.Draw(side, side.Rect, rest, image.Pt(left, 0), draw.Src)
		found, _ := regionsOfAnySize(side)
		for _, r := range found {
			r.box = r.box.Add(area.Min).Add(image.Pt(left, 0))
			regions = append(regions, r)
		}
	}
	return slices.DeleteFunc(regions, func(r region) bool {
		// What is left of a thick border could be read as a sign, and hide the face's own text.
		return !r.box.Overlaps(box) || slices.ContainsFunc(faces, func(f face) bool {
			return !box.In(f.box.Inset(1)) && 2*r.box.Intersect(f.box).Dx() > r.box.Dx()
		})
	})
}

// outline returns the box of a face with its border, and the brightness of the window around that.
func (f face) outline(grey *image.Gray) (box image.Rectangle, window uint8) {
	window, border := f.levelAround(grey, maxFaceBorder+1), maxFaceBorder
	for border > 0 && abs(int(f.levelAround(grey, border))-int(window)) < minContrast/2 {
		border--
	}
	return f.box.Inset(-border), window
}

// levelAround returns the median brightness at a distance from a face.
func (f face) levelAround(grey *image.Gray, distance int) uint8 {
	around := edgeLevels(grey, f.box.Inset(-distance).Intersect(grey.Rect))
	return around[len(around)/2]
}

// lines finds the text on a face, with the face's colour painted over all that is around it.
func (f face) lines(grey *image.Gray) []region {
	origin := f.box.Min.Sub(image.Pt(backgroundRadius, backgroundRadius))
	alone := image.NewGray(f.box.Inset(-backgroundRadius).Sub(origin))
	draw.Draw(alone, alone.Rect, image.NewUniform(color.Gray{Y: f.level}), image.Point{}, draw.Src)
	for i, span := range f.spans {
		y := f.box.Min.Y + i
		copy(greyRow(alone, y-origin.Y)[span[0]-origin.X:], greyRow(grey, y)[span[0]:span[1]+1])
	}
	lines := regionsAtRadius(alone, backgroundRadius)
	for i := range lines {
		lines[i].box = lines[i].box.Add(origin)
	}
	return slices.DeleteFunc(lines, func(line region) bool { return !line.box.In(f.box.Inset(1)) })
}

// findFaces finds the faces that have something drawn on them, and that contrast with what is around them.
func findFaces(grey *image.Gray) []face {
	width, height := grey.Rect.Dx(), grey.Rect.Dy()
	seen := make([]bool, width*height)
	var faces []face
	var runs []pixelRun
	for y := range height {
		for x := range width {
			if seen[y*width+x] {
				continue
			}
			runs = floodFill(grey, seen, image.Pt(x, y), runs[:0])
			if f, is := faceOf(grey, runs); is {
				faces = append(faces, f)
			}
		}
	}
	return faces
}

// pixelRun is the pixels from first to last in the row y.
type pixelRun struct{ y, first, last int }

// floodFill appends the runs of the area of about one colour that starts at a point, and marks them as seen.
func floodFill(grey *image.Gray, seen []bool, start image.Point, runs []pixelRun) []pixelRun {
	width, level := grey.Rect.Dx(), int(greyRow(grey, start.Y)[start.X])
	joins := func(value, neighbour uint8) bool {
		return abs(int(value)-int(neighbour)) <= maxFaceGradient && abs(int(value)-level) < minContrast
	}
	add := func(x, y int) {
		line, marks, run := greyRow(grey, y), seen[y*width:], pixelRun{y, x, x}
		for marks[x] = true; run.first > 0 && !marks[run.first-1] && joins(line[run.first-1], line[run.first]); run.first-- {
			marks[run.first-1] = true
		}
		for ; run.last+1 < width && !marks[run.last+1] && joins(line[run.last+1], line[run.last]); run.last++ {
			marks[run.last+1] = true
		}
		runs = append(runs, run)
	}
	add(start.X, start.Y)
	for done := 0; done < len(runs); {
		run := runs[done]
		done++
		for _, y := range []int{run.y - 1, run.y + 1} {
			if y < 0 || y == grey.Rect.Dy() {
				continue
			}
			from, line := greyRow(grey, run.y), greyRow(grey, y)
			for x := run.first; x <= run.last; x++ {
				if !seen[y*width+x] && joins(line[x], from[x]) {
					add(x, y)
				}
			}
		}
	}
	return runs
}

// faceOf reports whether an area is a face: a wide rectangle with holes, most of which is filled.
func faceOf(grey *image.Gray, runs []pixelRun) (f face, is bool) {
	filled := 0
	for _, run := range runs {
		f.box, filled = f.box.Union(image.Rect(run.first, run.y, run.last+1, run.y+1)), filled+run.last+1-run.first
	}
	size := f.box.Size()
	if size.Y < minFaceHeight || size.Y > maxFaceHeight || size.X < size.Y || len(runs) < size.Y+2*minLetterHeight {
		return f, false
	}
	f.spans = slices.Repeat([][2]int{{f.box.Max.X, f.box.Min.X}}, size.Y)
	for _, run := range runs {
		span := &f.spans[run.y-f.box.Min.Y]
		span[0], span[1] = min(span[0], run.first), max(span[1], run.last)
	}
	enclosed := 0
	for _, span := range f.spans {
		enclosed += span[1] + 1 - span[0]
	}
	middle := f.box.Min.Y + size.Y/2
	f.level = greyRow(grey, middle)[f.spans[size.Y/2][0]]
	standsOut := func(distance int) bool { return abs(int(f.levelAround(grey, distance))-int(f.level)) >= minContrast }
	return f, 100*enclosed >= 85*size.X*size.Y && 5*filled >= 2*enclosed && (standsOut(1) || standsOut(3))
}
