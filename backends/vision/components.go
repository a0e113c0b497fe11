package vision

import "image"

const (
	// paperReach is the radius within which the median brightness is taken for
	// the paper. Ink is what differs from it, lighter or darker, so one pass
	// reads any mix of themes, buttons and desktops.
	paperReach = 10
	// tightReach suits a badge or a small button, whose paper is scarce.
	tightReach = 5
	leastInk   = 26
)

// inkOf marks the pixels that stand out from the paper around them.
func inkOf(grey *image.Gray, reach int) []bool {
	width, height := grey.Rect.Dx(), grey.Rect.Dy()
	ink := make([]bool, width*height)
	lines := make([][]uint8, 2*reach+1)
	half := int32(len(lines) * len(lines) / 2)
	for y := range height {
		var counts [256]int32
		for i := range lines {
			lines[i] = greyRow(grey, min(max(y+i-reach, 0), height-1))
			for x := -reach - 1; x < reach; x++ {
				counts[lines[i][min(max(x, 0), width-1)]]++
			}
		}
		// The window slides, and the median follows it.
		paper, darker := 0, int32(0)
		for x, value := range greyRow(grey, y) {
			leaving, entering := max(x-reach-1, 0), min(x+reach, width-1)
			for _, line := range lines {
				if out, in := line[leaving], line[entering]; out != in {
					counts[out]--
					counts[in]++
					darker += oneIf(int(in) < paper) - oneIf(int(out) < paper)
				}
			}
			for darker > half {
				paper--
				darker -= counts[paper]
			}
			for darker+counts[paper] <= half {
				darker += counts[paper]
				paper++
			}
			ink[y*width+x] = abs(int(value)-paper) >= leastInk
		}
	}
	return ink
}

func oneIf(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}

// blot is a connected patch of ink: a letter, letters that touch, or no text at all.
type blot struct {
	box  image.Rectangle
	area int
}

// blotsOf finds the blots of a picture, from the top. Scraps are what is left
// of the blots too tall for letters once their straight rules are gone: corners,
// and letters that touched a border.
func blotsOf(grey *image.Gray, reach int) (blots, scraps []blot) {
	ink, width := inkOf(grey, reach), grey.Rect.Dx()
	large := make([]bool, len(ink))
	eachBlot(ink, grey.Rect, func(b blot, pixels []image.Point) {
		if b.box.Dy() <= tallestLetter {
			blots = append(blots, b)
			return
		}
		for _, at := range pixels {
			large[at.Y*width+at.X] = true
		}
	})
	copy(ink, large)
	for y := range grey.Rect.Dy() {
		eraseRules(ink, large, y*width, 1, width)
	}
	for x := range width {
		eraseRules(ink, large, x, width, grey.Rect.Dy())
	}
	eachBlot(ink, grey.Rect, func(b blot, _ []image.Point) { scraps = append(scraps, b) })
	return blots, scraps
}

// eraseRules clears from ink the long runs that one row or column of drawn has.
func eraseRules(ink, drawn []bool, start, step, count int) {
	run := 0
	for i := 0; i <= count; i++ {
		if i < count && drawn[start+i*step] {
			run++
			continue
		}
		for back := 1; run > tallestLetter && back <= run; back++ {
			ink[start+(i-back)*step] = false
		}
		run = 0
	}
}

// eachBlot visits the connected patches of ink, and uses the ink up.
func eachBlot(ink []bool, bounds image.Rectangle, visit func(blot, []image.Point)) {
	width := bounds.Dx()
	var pixels []image.Point
	for start := range ink {
		if !ink[start] {
			continue
		}
		var box image.Rectangle
		ink[start] = false
		pixels = append(pixels[:0], image.Pt(start%width, start/width))
		for done := 0; done < len(pixels); done++ {
			at := pixels[done]
			box = box.Union(image.Rect(at.X, at.Y, at.X+1, at.Y+1))
			for i := range 9 {
				if next := at.Add(image.Pt(i%3-1, i/3-1)); next.In(bounds) && ink[next.Y*width+next.X] {
					ink[next.Y*width+next.X] = false
					pixels = append(pixels, next)
				}
			}
		}
		visit(blot{box, len(pixels)}, pixels)
	}
}

// shrink divides a picture's sides by a factor.
func shrink(grey *image.Gray, factor int) *image.Gray {
	small := image.NewGray(image.Rectangle{Max: grey.Rect.Size().Div(factor)})
	for y := range small.Rect.Dy() {
		for x := range small.Rect.Dx() {
			sum := 0
			for j := range factor {
				for _, value := range greyRow(grey, y*factor+j)[x*factor:][:factor] {
					sum += int(value)
				}
			}
			small.Pix[y*small.Stride+x] = uint8(sum / (factor * factor))
		}
	}
	return small
}
