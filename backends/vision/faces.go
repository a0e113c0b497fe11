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
)

// face is a rectangle of one colour, such as the inside of a button.
type face struct {
	box   image.Rectangle
	level uint8
	// spans holds the face's first and last x in each row, which leaves out rounded corners.
	spans [][2]int
}

// withFaces corrects the regions that were found on faces.
func withFaces(grey *image.Gray, regions []region) []region {
	for _, f := range findFaces(grey) {
		for _, line := range f.lines(grey) {
			if line.letters < 2 {
				continue
			}
			regions = slices.DeleteFunc(regions, func(r region) bool {
				isFragment := r.box.In(line.box) && r.box != line.box
				return isFragment || r.box.Overlaps(line.box) && !r.box.In(f.box.Inset(1))
			})
			if !slices.ContainsFunc(regions, func(r region) bool { return r.box == line.box }) {
				regions = append(regions, line)
			}
		}
	}
	return regions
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
	standsOut := func(distance int) bool {
		around := edgeLevels(grey, f.box.Inset(-distance).Intersect(grey.Rect))
		return abs(int(around[len(around)/2])-int(f.level)) >= minContrast
	}
	return f, 100*enclosed >= 85*size.X*size.Y && 5*filled >= 2*enclosed && (standsOut(1) || standsOut(3))
}
