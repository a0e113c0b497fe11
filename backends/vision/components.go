package vision

import "image"

const (
	// backgroundRadius is the radius of the area whose median brightness counts as the background. The foreground is
	// whatever is lighter or darker than that, so one pass handles any mix of themes, buttons and desktops.
	backgroundRadius = 10
	// tightRadius suits a badge or a small button, which has little background.
	tightRadius = 5
	minContrast = 26
)

// foregroundOf marks the pixels that contrast with the background around them.
func foregroundOf(grey *image.Gray, radius int) []bool {
	width, height := grey.Rect.Dx(), grey.Rect.Dy()
	foreground := make([]bool, width*height)
	lines := make([][]uint8, 2*radius+1)
	half := int32(len(lines) * len(lines) / 2)
	for y := range height {
		var counts [256]int32
		for i := range lines {
			lines[i] = greyRow(grey, min(max(y+i-radius, 0), height-1))
			for x := -radius - 1; x < radius; x++ {
				counts[lines[i][min(max(x, 0), width-1)]]++
			}
		}
		// Slide the window along the row, and update the median incrementally.
		median, darker := 0, int32(0)
		for x, value := range greyRow(grey, y) {
			leaving, entering := max(x-radius-1, 0), min(x+radius, width-1)
			for _, line := range lines {
				if out, in := line[leaving], line[entering]; out != in {
					counts[out]--
					counts[in]++
					darker += oneIf(int(in) < median) - oneIf(int(out) < median)
				}
			}
			for darker > half {
				median--
				darker -= counts[median]
			}
			for darker+counts[median] <= half {
				darker += counts[median]
				median++
			}
			foreground[y*width+x] = abs(int(value)-median) >= minContrast
		}
	}
	return foreground
}

func oneIf(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}

// component is a connected set of foreground pixels: a letter, letters that touch, or something that is not text.
type component struct {
	box  image.Rectangle
	area int
}

// componentsOf finds the components of an image, from top to bottom. It erases the long straight lines from each
// component that is too tall for a letter, and returns the rest as fragments: corners, and letters that touched a
// border.
func componentsOf(grey *image.Gray, radius int) (components, fragments []component) {
	foreground, width := foregroundOf(grey, radius), grey.Rect.Dx()
	large := make([]bool, len(foreground))
	eachComponent(foreground, grey.Rect, func(c component, pixels []image.Point) {
		if c.box.Dy() <= maxLetterHeight {
			components = append(components, c)
			return
		}
		for _, at := range pixels {
			large[at.Y*width+at.X] = true
		}
	})
	copy(foreground, large)
	for y := range grey.Rect.Dy() {
		eraseLongRuns(foreground, large, y*width, 1, width)
	}
	for x := range width {
		eraseLongRuns(foreground, large, x, width, grey.Rect.Dy())
	}
	eachComponent(foreground, grey.Rect, func(c component, _ []image.Point) { fragments = append(fragments, c) })
	return components, fragments
}

// eraseLongRuns finds the long runs of set pixels in one row or column of drawn, and clears them in foreground.
func eraseLongRuns(foreground, drawn []bool, start, step, count int) {
	run := 0
	for i := 0; i <= count; i++ {
		if i < count && drawn[start+i*step] {
			run++
			continue
		}
		for back := 1; run > maxLetterHeight && back <= run; back++ {
			foreground[start+(i-back)*step] = false
		}
		run = 0
	}
}

// eachComponent visits the connected components of the foreground, and clears the foreground as it goes.
func eachComponent(foreground []bool, bounds image.Rectangle, visit func(component, []image.Point)) {
	width := bounds.Dx()
	var pixels []image.Point
	for start := range foreground {
		if !foreground[start] {
			continue
		}
		var box image.Rectangle
		foreground[start] = false
		pixels = append(pixels[:0], image.Pt(start%width, start/width))
		for done := 0; done < len(pixels); done++ {
			at := pixels[done]
			box = box.Union(image.Rect(at.X, at.Y, at.X+1, at.Y+1))
			for i := range 9 {
				if next := at.Add(image.Pt(i%3-1, i/3-1)); next.In(bounds) && foreground[next.Y*width+next.X] {
					foreground[next.Y*width+next.X] = false
					pixels = append(pixels, next)
				}
			}
		}
		visit(component{box, len(pixels)}, pixels)
	}
}
