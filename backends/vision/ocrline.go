package vision

import (
	"image"
	"image/draw"
	"slices"

	xdraw "golang.org/x/image/draw"
)

// ocrPass is one way to prepare a region for tesseract.
type ocrPass struct {
	mode   string // tesseract's page segmentation mode
	height int    // the text is scaled to this height
	margin int
	// copies is how many times a single character is drawn. Except for some signs, tesseract reads a run of the same
	// character far better than one.
	copies int
}

// ocrPasses are tried in turn on a line until it is read with confidence. They make different mistakes, because
// tesseract finds the baseline in the first and not in the second. The last is only for a single character that is
// still unread.
var ocrPasses = []ocrPass{
	{mode: "7", height: 26, margin: 12, copies: repeats},
	{mode: "13", height: 32, margin: 7, copies: repeats},
	{mode: "7", height: 36, margin: 10, copies: 1},
}

const (
	repeats = 3
	// maxLineWidth is below tesseract's limit for an image.
	maxLineWidth = 30000
)

// isSingleCharacter reports whether a region holds one character.
func (r region) isSingleCharacter() bool {
	return r.letters == 1 && 4*r.box.Dx() <= 5*max(r.box.Dy(), 8)
}

// ocrLine is the image of one region, prepared for tesseract: black on white, at a fixed height.
type ocrLine struct {
	*image.Gray
	from              image.Rectangle // the part of the source image that it shows
	scale             float64
	margin            int
	isSingleCharacter bool
}

func newOCRLine(grey *image.Gray, r region, pass ocrPass) ocrLine {
	from := r.box.Inset(-1).Intersect(grey.Rect)
	scale := min(4, float64(pass.height)/float64(r.box.Dy()), maxLineWidth/float64(from.Dx()))
	size := image.Pt(max(1, int(float64(from.Dx())*scale)), max(1, int(float64(from.Dy())*scale)))
	single, copies := r.isSingleCharacter(), 1
	if single {
		copies = pass.copies
	}
	const spacing = 2
	background := image.NewGray(image.Rect(0, 0, copies*(size.X+spacing)+2*pass.margin, size.Y+2*pass.margin))
	draw.Draw(background, background.Rect, image.White, image.Point{}, draw.Src)
	clean, scaled := blackOnWhite(grey, from), image.NewRGBA(image.Rectangle{Max: size})
	xdraw.CatmullRom.Scale(scaled, scaled.Rect, clean, clean.Rect, draw.Src, nil)
	text := greyOf(scaled)
	for y := range size.Y {
		for i := range copies {
			copy(greyRow(background, pass.margin+y)[pass.margin+i*(size.X+spacing):], greyRow(text, y))
		}
	}
	return ocrLine{Gray: background, from: from, scale: scale, margin: pass.margin, isSingleCharacter: single}
}

// blackOnWhite copies a box, with its background made white and its strongest foreground black.
func blackOnWhite(grey *image.Gray, box image.Rectangle) *image.Gray {
	var all []uint8
	for y := box.Min.Y; y < box.Max.Y; y++ {
		all = append(all, greyRow(grey, y)[box.Min.X:box.Max.X]...)
	}
	edge, sorted := edgeLevels(grey, box), slices.Sorted(slices.Values(all))
	background := int(edge[len(edge)/2])
	darkest, lightest := int(sorted[len(sorted)/50]), int(sorted[len(sorted)-1-len(sorted)/50])
	foreground := darkest
	if lightest-background > background-darkest {
		foreground = lightest
	}
	clean := &image.Gray{Pix: all, Stride: box.Dx(), Rect: image.Rectangle{Max: box.Size()}}
	for i, value := range all {
		all[i] = 0xff
		if foreground != background {
			all[i] = uint8(min(max(255*(int(value)-foreground)/(background-foreground), 0), 255))
		}
	}
	return clean
}

// sourceBox converts a box on the ocrLine to the source image's scale, relative to the top left of from.
func (l ocrLine) sourceBox(box image.Rectangle) image.Rectangle {
	whole := image.Rectangle{Max: l.from.Size()}
	if l.isSingleCharacter {
		return whole
	}
	// Only the left and right edges of tesseract'l word boxes are reliable. The top and bottom come from the line.
	back := func(x int) int { return int(float64(x-l.margin)/l.scale + 0.5) }
	return image.Rect(back(box.Min.X)-1, 0, back(box.Max.X)+1, whole.Max.Y).Intersect(whole)
}
