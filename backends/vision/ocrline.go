package vision

import (
	"image"
	"image/draw"
	"slices"

	xdraw "golang.org/x/image/draw"
)

// style is a way to put a strip before tesseract.
type style struct {
	mode   string // its page segmentation mode
	height int    // to which the ink is scaled
	margin int
	// copies is how often a lone character is written. Tesseract reads a run of
	// them far better than one, except for some signs.
	copies int
}

// styles are tried in turn on a line until it is read with confidence. They
// make different mistakes: the first has tesseract find the baseline, and the
// second does not. The last is only for a lone character that is still unread.
var styles = []style{
	{mode: "7", height: 26, margin: 12, copies: repeats},
	{mode: "13", height: 32, margin: 7, copies: repeats},
	{mode: "7", height: 36, margin: 10, copies: 1},
}

const (
	repeats = 3
	// widestSlip is under tesseract's limit for an image.
	widestSlip = 30000
)

// lone reports whether a strip is one character.
func (s strip) lone() bool { return s.letters == 1 && 4*s.box.Dx() <= 5*max(s.box.Dy(), 8) }

// slip is one strip as tesseract likes it: black on white, at a set height.
type slip struct {
	*image.Gray
	from   image.Rectangle // what it shows, in the picture that is read
	scale  float64
	margin int
	lone   bool
}

func slipOf(grey *image.Gray, s strip, how style) slip {
	from := s.box.Inset(-1).Intersect(grey.Rect)
	scale := min(4, float64(how.height)/float64(s.box.Dy()), widestSlip/float64(from.Dx()))
	size := image.Pt(max(1, int(float64(from.Dx())*scale)), max(1, int(float64(from.Dy())*scale)))
	lone, copies := s.lone(), 1
	if lone {
		copies = how.copies
	}
	const spacing = 2
	paper := image.NewGray(image.Rect(0, 0, copies*(size.X+spacing)+2*how.margin, size.Y+2*how.margin))
	draw.Draw(paper, paper.Rect, image.White, image.Point{}, draw.Src)
	clean, scaled := blackOnWhite(grey, from), image.NewRGBA(image.Rectangle{Max: size})
	xdraw.CatmullRom.Scale(scaled, scaled.Rect, clean, clean.Rect, draw.Src, nil)
	ink := greyOf(scaled)
	for y := range size.Y {
		for i := range copies {
			copy(greyRow(paper, how.margin+y)[how.margin+i*(size.X+spacing):], greyRow(ink, y))
		}
	}
	return slip{Gray: paper, from: from, scale: scale, margin: how.margin, lone: lone}
}

// blackOnWhite copies a box with its paper made white and its strongest ink black.
func blackOnWhite(grey *image.Gray, box image.Rectangle) *image.Gray {
	var all []uint8
	for y := box.Min.Y; y < box.Max.Y; y++ {
		all = append(all, greyRow(grey, y)[box.Min.X:box.Max.X]...)
	}
	rim, sorted := rimOf(grey, box), slices.Sorted(slices.Values(all))
	paper := int(rim[len(rim)/2])
	darkest, lightest := int(sorted[len(sorted)/50]), int(sorted[len(sorted)-1-len(sorted)/50])
	ink := darkest
	if lightest-paper > paper-darkest {
		ink = lightest
	}
	clean := &image.Gray{Pix: all, Stride: box.Dx(), Rect: image.Rectangle{Max: box.Size()}}
	for i, value := range all {
		all[i] = 0xff
		if ink != paper {
			all[i] = uint8(min(max(255*(int(value)-ink)/(paper-ink), 0), 255))
		}
	}
	return clean
}

// place returns where a box on the slip lies, counted from the top left of from.
func (s slip) place(box image.Rectangle) image.Rectangle {
	whole := image.Rectangle{Max: s.from.Size()}
	if s.lone {
		return whole
	}
	// Tesseract is sure of a word's sides only: the line gives its top and bottom.
	back := func(x int) int { return int(float64(x-s.margin)/s.scale + 0.5) }
	return image.Rect(back(box.Min.X)-1, 0, back(box.Max.X)+1, whole.Max.Y).Intersect(whole)
}
