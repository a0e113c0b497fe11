package vision

import (
	"image"
	"iter"
)

// Two pictures are as far apart as their worst small window: the one in which
// the mean difference is greatest. Compression noise cancels out within a
// window, while a changed stroke or a greyed label does not, however large the
// picture around it. Correlation and whole-picture error hide both.
//
// A distance is in levels of brightness, from 0 to 255.

type channel int

const (
	brightness channel = iota
	blueness
	redness
	channels
)

// gauge is one size of window over one channel.
type gauge struct {
	channel channel
	side    int
	weight  float64
}

// cellSide is the side of the main gauge's window.
const cellSide = 4

// Small windows and colour weigh less, because compression disturbs them more.
var gauges = []gauge{
	{brightness, cellSide, 1},
	{brightness, 2, 0.3},
	{brightness, 1, 0.12},
	{blueness, cellSide, 0.18},
	{redness, cellSide, 0.18},
	{blueness, 12, 0.6},
	{redness, 12, 0.6},
}

// fullScale is the distance at which pictures count as wholly unlike.
const fullScale = 144

// tint holds a value for each channel, times 256.
type tint [channels]int32

func tintOf(r, g, b int32) tint {
	y := luma(r, g, b)
	return tint{y, (256*b - y) * 9 / 16, (256*r - y) * 11 / 16}
}

// counted reports whether a reference's pixel takes part in a comparison.
func counted(pixel []uint8) bool { return pixel[3] == 0xff }

// sums is a summed-area table. It may overflow: the sum of a window is a
// difference of entries, which comes out right all the same.
type sums struct {
	size  image.Point
	table []tint
}

func newSums(size image.Point) *sums {
	return &sums{size: size, table: make([]tint, (size.X+1)*(size.Y+1))}
}

// subtract fills the table with actual minus reference, whose transparent
// pixels count as equal. A nil actual stands for black.
func (s *sums) subtract(actual, reference *image.RGBA) {
	stride := s.size.X + 1
	seen := make([]uint8, 4*s.size.X)
	for y := range s.size.Y {
		wanted := row(reference, y)
		if actual != nil {
			seen = row(actual, y)
		}
		above, here := s.table[y*stride+1:][:s.size.X], s.table[(y+1)*stride+1:][:s.size.X]
		var run tint
		for x := range here {
			if a, r := seen[4*x:4*x+4], wanted[4*x:4*x+4]; counted(r) {
				d := tintOf(int32(a[0])-int32(r[0]), int32(a[1])-int32(r[1]), int32(a[2])-int32(r[2]))
				run = tint{run[0] + d[0], run[1] + d[1], run[2] + d[2]}
			}
			here[x] = tint{above[x][0] + run[0], above[x][1] + run[1], above[x][2] + run[2]}
		}
	}
}

// window returns the size of a gauge's window, which a small picture cuts down.
func (g gauge) window(picture image.Point) image.Point {
	return image.Pt(min(g.side, picture.X), min(g.side, picture.Y))
}

// unit is the sum over one of the gauge's windows that makes a distance of 1.
func (g gauge) unit(picture image.Point) float64 {
	window := g.window(picture)
	return float64(256*window.X*window.Y) / g.weight
}

// windows yields the top left corner and the sum of each of a gauge's windows.
func (s *sums) windows(g gauge) iter.Seq2[image.Point, int32] {
	return func(yield func(image.Point, int32) bool) {
		window, stride, c := g.window(s.size), s.size.X+1, g.channel
		for y := 0; y+window.Y <= s.size.Y; y++ {
			top, bottom := s.table[y*stride:][:stride], s.table[(y+window.Y)*stride:][:stride]
			for x := 0; x+window.X < stride; x++ {
				if !yield(image.Pt(x, y), bottom[x+window.X][c]-bottom[x][c]-top[x+window.X][c]+top[x][c]) {
					return
				}
			}
		}
	}
}

// spot is one window of one gauge.
type spot struct {
	gauge gauge
	at    image.Point
}

// worst returns the distance that the table holds, and where it is greatest.
func (s *sums) worst() (distance float64, where spot) {
	for _, g := range gauges {
		var most int32
		var mostAt image.Point
		for at, sum := range s.windows(g) {
			if abs(sum) > most {
				most, mostAt = abs(sum), at
			}
		}
		if d := float64(most) / g.unit(s.size); d > distance {
			distance, where = d, spot{g, mostAt}
		}
	}
	return distance, where
}
