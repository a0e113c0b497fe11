package vision

import (
	"image"
	"iter"
)

// The distance between two images is that of their worst small window: the one with the greatest mean difference.
// Compression noise cancels out within a window. A changed stroke or a greyed-out label does not, however large the
// image around it. Correlation and whole-image error would hide both changes.
//
// A distance is in levels of brightness, from 0 to 255.

type channel int

const (
	brightness channel = iota
	blueness
	redness
	channels
)

// metric measures one channel with one size of window.
type metric struct {
	channel channel
	side    int
	weight  float64
}

// cellSide is the side of the main metric's window.
const cellSide = 4

// Small windows and colour channels have lower weights, because compression disturbs them more.
var metrics = []metric{
	{brightness, cellSide, 1},
	{brightness, 2, 0.3},
	{brightness, 1, 0.12},
	{blueness, cellSide, 0.18},
	{redness, cellSide, 0.18},
	{blueness, 12, 0.6},
	{redness, 12, 0.6},
}

// fullScale is the distance at which images count as completely different.
const fullScale = 144

// channelValues holds a value for each channel, times 256.
type channelValues [channels]int32

func toChannels(r, m, b int32) channelValues {
	y := luma(r, m, b)
	return channelValues{y, (256*b - y) * 9 / 16, (256*r - y) * 11 / 16}
}

// isOpaque reports whether a pixel is fully opaque. Only a reference's opaque pixels are compared.
func isOpaque(pixel []uint8) bool { return pixel[3] == 0xff }

// sumTable is a summed-area table. Overflow is harmless: the sum of a window is a difference of entries, so it is still
// correct.
type sumTable struct {
	size  image.Point
	table []channelValues
}

func newSumTable(size image.Point) *sumTable {
	return &sumTable{size: size, table: make([]channelValues, (size.X+1)*(size.Y+1))}
}

// subtract fills the table with actual minus reference, whose transparent
// pixels count as equal. A nil actual stands for black.
func (s *sumTable) subtract(actual, reference *image.RGBA) {
	stride := s.size.X + 1
	seen := make([]uint8, 4*s.size.X)
	for y := range s.size.Y {
		wanted := pixelRow(reference, y)
		if actual != nil {
			seen = pixelRow(actual, y)
		}
		above, here := s.table[y*stride+1:][:s.size.X], s.table[(y+1)*stride+1:][:s.size.X]
		var run channelValues
		for x := range here {
			if a, r := seen[4*x:4*x+4], wanted[4*x:4*x+4]; isOpaque(r) {
				d := toChannels(int32(a[0])-int32(r[0]), int32(a[1])-int32(r[1]), int32(a[2])-int32(r[2]))
				run = channelValues{run[0] + d[0], run[1] + d[1], run[2] + d[2]}
			}
			here[x] = channelValues{above[x][0] + run[0], above[x][1] + run[1], above[x][2] + run[2]}
		}
	}
}

// window returns the size of a metric's window, clipped to the size of the image.
func (m metric) window(picture image.Point) image.Point {
	return image.Pt(min(m.side, picture.X), min(m.side, picture.Y))
}

// unit is the sum over one of the metric's windows that equals a distance of 1.
func (m metric) unit(picture image.Point) float64 {
	window := m.window(picture)
	return float64(256*window.X*window.Y) / m.weight
}

// windows yields the top left corner and the sum of each of a metric's windows.
func (s *sumTable) windows(m metric) iter.Seq2[image.Point, int32] {
	return func(yield func(image.Point, int32) bool) {
		window, stride, c := m.window(s.size), s.size.X+1, m.channel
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

// sample is one window of one metric.
type sample struct {
	metric metric
	at     image.Point
}

// worst returns the greatest distance in the table, and the window that has it.
func (s *sumTable) worst() (distance float64, where sample) {
	for _, m := range metrics {
		var maxSum int32
		var maxAt image.Point
		for at, sum := range s.windows(m) {
			if abs(sum) > maxSum {
				maxSum, maxAt = abs(sum), at
			}
		}
		if d := float64(maxSum) / m.unit(s.size); d > distance {
			distance, where = d, sample{m, maxAt}
		}
	}
	return distance, where
}
