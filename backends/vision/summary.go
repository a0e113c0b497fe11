package vision

import (
	"bytes"
	"image"
	"math"
	"math/bits"
	"slices"
)

// Render says whether anything is drawn on a screen.
type Render string

// The kinds of screen.
const (
	Rendered Render = "rendered"
	Blank    Render = "blank"
	Black    Render = "black"
	Unknown  Render = "unknown"
)

// Summary describes a whole screen in a few numbers.
type Summary struct {
	// Mean and StdDev are the brightness of a small thumbnail, from 0 to 255.
	Mean, StdDev float64
	Render       Render
	Hash         Hash
}

// Hash is a perceptual hash: images that look alike differ in few of its bits.
type Hash uint64

// Distance counts the bits, of 64, in which two hashes differ.
func (h Hash) Distance(other Hash) int { return bits.OnesCount64(uint64(h ^ other)) }

const (
	thumbnailSide = 32
	hashSide      = 8

	// A screen is rendered when minMarks pixels differ from its commonest brightness by markContrast. One short word is
	// enough. The thumbnail's standard deviation would miss that word, and also a small window on a large desktop.
	markContrast  = 12
	minMarks      = 16
	maxBlackLevel = 16
)

type thumbnail [thumbnailSide][thumbnailSide]float64

// Summarize measures a screen.
func Summarize(screen *image.RGBA) Summary {
	if screen.Rect.Empty() {
		return Summary{Render: Unknown}
	}
	small, counts := thumbnailAndHistogram(screen)
	var sum, squares float64
	for _, line := range small {
		for _, value := range line {
			sum += value
			squares += value * value
		}
	}
	const count = thumbnailSide * thumbnailSide
	mean := sum / count
	return Summary{Mean: mean, StdDev: math.Sqrt(max(0, squares/count-mean*mean)), Render: counts.classify(), Hash: small.hash()}
}

type histogram [256]int

func histogramOf(line []uint8) (counts histogram) {
	for _, value := range line {
		counts[value]++
	}
	return counts
}

func (counts *histogram) classify() Render {
	commonest := slices.Index(counts[:], slices.Max(counts[:]))
	marks := 0
	for value, count := range counts {
		if abs(value-commonest) >= markContrast {
			marks += count
		}
	}
	switch {
	case marks >= minMarks:
		return Rendered
	case commonest <= maxBlackLevel:
		return Black
	default:
		return Blank
	}
}

// thumbnailAndHistogram returns a screen's thumbnail, and how many pixels have each brightness.
func thumbnailAndHistogram(screen *image.RGBA) (*thumbnail, *histogram) {
	share := func(i, length int) (from, to int) {
		from = i * length / thumbnailSide
		return from, max(from+1, (i+1)*length/thumbnailSide)
	}
	var small thumbnail
	var counts, lineCounts histogram
	var lineSums [thumbnailSide]int
	line, lineAt := make([]uint8, screen.Rect.Dx()), -1
	for j := range thumbnailSide {
		top, bottom := share(j, screen.Rect.Dy())
		var sums [thumbnailSide]int
		for y := top; y < bottom; y++ {
			// Most rows of a screen equal the row above.
			if lineAt < 0 || !bytes.Equal(pixelRow(screen, y), pixelRow(screen, lineAt)) {
				greyLine(line, pixelRow(screen, y))
				lineCounts = histogramOf(line)
				for i := range lineSums {
					left, right := share(i, len(line))
					lineSums[i] = total(line[left:right])
				}
			}
			// In a very small image, several rows of the thumbnail come from the same row of pixels.
			if y != lineAt {
				add(counts[:], lineCounts[:])
			}
			add(sums[:], lineSums[:])
			lineAt = y
		}
		for i, sum := range sums {
			left, right := share(i, len(line))
			small[j][i] = float64(sum) / float64((bottom-top)*(right-left))
		}
	}
	return &small, &counts
}

func add(to, values []int) {
	for i, value := range values {
		to[i] += value
	}
}

func total(values []uint8) (sum int) {
	for _, value := range values {
		sum += int(value)
	}
	return sum
}

// hash sets a bit for each of the 64 lowest frequencies that is above their median.
func (t *thumbnail) hash() Hash {
	var waves [hashSide][thumbnailSide]float64
	for frequency := range waves {
		for i := range thumbnailSide {
			waves[frequency][i] = math.Cos(math.Pi * float64(frequency) * (float64(i) + 0.5) / thumbnailSide)
		}
	}
	var strengths []float64
	for _, down := range waves {
		for _, across := range waves {
			strength := 0.0
			for y, line := range t {
				for x, value := range line {
					strength += value * down[y] * across[x]
				}
			}
			strengths = append(strengths, strength)
		}
	}
	// A centred window leaves most frequencies near zero, and so near the
	// median. Without a margin, a blinking caret would flip their bits.
	const margin = 16
	median := slices.Sorted(slices.Values(strengths))[len(strengths)/2]
	var hash Hash
	for i, strength := range strengths {
		if strength > median+margin {
			hash |= 1 << i
		}
	}
	return hash
}
