package vision

import (
	"cmp"
	"context"
	"encoding/binary"
	"image"
	"math"
	"slices"
)

// DefaultThreshold is the default minimum score of a match. It accepts compression noise, and rejects a greyed-out
// label or a different digit.
const DefaultThreshold = 0.9

// Match is a position at which a template was found.
type Match struct {
	Box image.Rectangle
	// Score is 1 for identical pixels, and falls to 0 as the difference in the worst window grows.
	Score float64
}

// Find returns every position on the screen that scores at least the threshold, in reading order. Of matches that
// mostly overlap, it returns only the best.
//
// The screen is first reduced to the sums of a grid of cells. At any position, some of the template's windows align
// with that grid, and one that differs too much rules the position out. So this shortcut cannot lose a match.
func (t *Template) Find(ctx context.Context, screen *image.RGBA, threshold float64) ([]Match, error) {
	s := newSearch(t, screen, (1-threshold)*t.scale)
	var matches []Match
	err := s.scan(ctx, func(at image.Point) {
		if distance := s.measure(at); distance <= s.limit {
			matches = append(matches, s.match(at, distance))
		}
	})
	if err != nil {
		return nil, err
	}
	return distinct(matches, t.size), nil
}

// Closest returns the position that is most like the template, to explain a miss. Its work is limited: for a large
// template that resembles nothing, it returns the best of the positions that it measured. It returns false if the
// template is larger than the screen.
func (t *Template) Closest(ctx context.Context, screen *image.RGBA) (best Match, ok bool, err error) {
	// Comparing only the cells gives a good position quickly. The full search then needs to beat that one.
	s := newSearch(t, screen, 256)
	var start image.Point
	err = s.scan(ctx, func(at image.Point) {
		start, ok = at, true
		s.setLimit(s.cellDistance(at) - 1)
	})
	if !ok || err != nil {
		return best, false, err
	}
	budget := 4_000_000 // pixels to measure
	visit := func(at image.Point) {
		if distance := s.measure(at); distance <= s.limit {
			best = s.match(at, distance)
			s.setLimit(distance - 0.01)
		}
		if budget -= t.size.X * t.size.Y; budget < 0 {
			s.setLimit(-1)
		}
	}
	s.setLimit(256)
	visit(start)
	err = s.scan(ctx, visit)
	return best, true, err
}

// cellDistance returns a lower bound on the distance at a position, computed from the cells alone.
func (s *search) cellDistance(at image.Point) float64 {
	shiftX, shiftY := (cellSide-at.X%cellSide)%cellSide, (cellSide-at.Y%cellSide)%cellSide
	origin := (at.Y+shiftY)/cellSide*s.columns + (at.X+shiftX)/cellSide
	var maxDifference int32
	for _, c := range s.cells[shiftY][shiftX] {
		maxDifference = max(maxDifference, abs(s.grid[origin+c.line*s.columns+c.column]-c.sum))
	}
	return float64(maxDifference) / (1 << levelShift)
}

type search struct {
	*Template
	screen    *image.RGBA
	limit     float64
	cellLimit int32 // the limit, as a difference between the sums of cells

	grid           []int32
	columns, lines int
	table          *sumTable
	// mismatches holds the windows that ruled out the latest positions. Wrong positions tend to differ in the same
	// window, so these are checked before a full measurement.
	mismatches []sample
}

const (
	maxMismatches = 8
	// leadingCells is how many cells are checked before the mismatches.
	leadingCells = 12
	// levelShift turns the sum of a cell into its mean level.
	levelShift = 12
)

func newSearch(t *Template, screen *image.RGBA, limit float64) *search {
	s := &search{Template: t, screen: screen, table: newSumTable(t.size)}
	s.columns, s.lines = screen.Rect.Dx()/cellSide, screen.Rect.Dy()/cellSide
	s.grid = make([]int32, s.columns*s.lines)
	for line := range s.lines {
		sumCells(s.grid[line*s.columns:][:s.columns], screen, line*cellSide)
	}
	s.setLimit(limit)
	return s
}

func (s *search) setLimit(limit float64) {
	s.limit, s.cellLimit = limit, int32(math.Floor(limit*(1<<levelShift)))
}

// sumCells sums the brightness of one row of cells. It adds two pixels at a time, with each colour in its own 16 bits
// of a word.
func sumCells(cells []int32, screen *image.RGBA, top int) {
	const lanes = 0x00ff00ff00ff00ff
	l0, l1, l2, l3 := pixelRow(screen, top), pixelRow(screen, top+1), pixelRow(screen, top+2), pixelRow(screen, top+3)
	for i := range cells {
		p0, p1, p2, p3 := l0[16*i:16*i+16], l1[16*i:16*i+16], l2[16*i:16*i+16], l3[16*i:16*i+16]
		word := binary.LittleEndian
		a, b, c, d := word.Uint64(p0), word.Uint64(p0[8:]), word.Uint64(p1), word.Uint64(p1[8:])
		e, f, g, h := word.Uint64(p2), word.Uint64(p2[8:]), word.Uint64(p3), word.Uint64(p3[8:])
		redBlue := a&lanes + b&lanes + c&lanes + d&lanes + e&lanes + f&lanes + g&lanes + h&lanes
		green := a>>8&lanes + b>>8&lanes + c>>8&lanes + d>>8&lanes + e>>8&lanes + f>>8&lanes + g>>8&lanes + h>>8&lanes
		redBlue += redBlue >> 32
		green += green >> 32
		cells[i] = luma(int32(uint16(redBlue)), int32(uint16(green)), int32(uint16(redBlue>>16)))
	}
}

// probe is a template's cell, placed as an offset into the grid.
type probe struct {
	offset int
	sum    int32
}

// scan visits each position that neither a cell nor a recent mismatch rules out.
func (s *search) scan(ctx context.Context, visit func(at image.Point)) error {
	last := s.screen.Rect.Size().Sub(s.size)
	frequencies := s.frequencies()
	for shiftY := range cellSide {
		for shiftX := range cellSide {
			// The template's first whole cell lies this far from its corner.
			probes := s.probes(s.cells[shiftY][shiftX], frequencies)
			first := image.Pt((cellSide-shiftX)%cellSide, (cellSide-shiftY)%cellSide)
			for y := first.Y; y <= last.Y && first.X <= last.X; y += cellSide {
				if err := ctx.Err(); err != nil {
					return err
				}
				origin := (y+shiftY)/cellSide*s.columns + (first.X+shiftX)/cellSide
				s.scanLine(probes, origin, image.Pt(first.X, y), (last.X-first.X)/cellSide+1, visit)
			}
		}
	}
	return nil
}

func (s *search) scanLine(probes []probe, origin int, first image.Point, count int, visit func(image.Point)) {
	leading := min(leadingCells, len(probes))
	for i := 0; i < count && s.limit >= 0; i++ {
		if len(probes) > 0 {
			skip := indexNear(s.grid[origin+probes[0].offset:][i:count], probes[0].sum, s.cellLimit)
			if skip < 0 {
				return
			}
			i += skip
		}
		at := image.Pt(first.X+i*cellSide, first.Y)
		if s.cellsMatch(probes[:leading], origin+i) && !s.repeatsMismatch(at) && s.cellsMatch(probes[leading:], origin+i) {
			visit(at)
		}
	}
}

// indexNear returns the index of the first sum within limit of want, or -1.
func indexNear(sums []int32, want, limit int32) int {
	lowest, span := want-limit, uint32(2*limit)
	for i, sum := range sums {
		if uint32(sum-lowest) <= span {
			return i
		}
	}
	return -1
}

func (s *search) cellsMatch(probes []probe, origin int) bool {
	for i, p := range probes {
		if abs(s.grid[origin+p.offset]-p.sum) > s.cellLimit {
			if i >= leadingCells {
				// Move this probe forward, because it may rule out the next position too.
				probes[i], probes[i/8] = probes[i/8], p
			}
			return false
		}
	}
	return true
}

// levelFrequencies counts, for each brightness level, the screen's cells that are close enough to match it. Counting
// every seventh cell is enough to tell rare levels from common ones.
func (s *search) frequencies() (frequencies [256]int) {
	var counts [256]int
	for i := 0; i < len(s.grid); i += 7 {
		counts[s.grid[i]>>levelShift]++
	}
	reach := min(int(s.limit)+1, fullScale/4)
	for level := range frequencies {
		for _, count := range counts[max(0, level-reach):min(256, level+reach+1)] {
			frequencies[level] += count
		}
	}
	return frequencies
}

// probes orders cells so that those which rule out the most positions come first: the ones that are rarest on this
// screen. Dark and light cells alternate, so that no flat area matches two in a row.
func (s *search) probes(cells []cell, frequencies [256]int) []probe {
	probes := make([]probe, len(cells))
	for i, c := range cells {
		probes[i] = probe{c.line*s.columns + c.column, c.sum}
	}
	for next := range min(leadingCells, len(probes)) {
		cost := func(p probe) int {
			if next%2 == 1 {
				return -int(abs(p.sum - probes[next-1].sum))
			}
			return frequencies[p.sum>>levelShift]
		}
		best := next
		for i := next + 1; i < len(probes); i++ {
			if cost(probes[i]) < cost(probes[best]) {
				best = i
			}
		}
		probes[next], probes[best] = probes[best], probes[next]
	}
	return probes
}

// repeatsMismatch reports whether the window of a recent mismatch also rules this position out.
func (s *search) repeatsMismatch(at image.Point) bool {
	for i, mismatch := range s.mismatches {
		window := mismatch.metric.window(s.size)
		var sum int32
		for y := mismatch.at.Y; y < mismatch.at.Y+window.Y; y++ {
			seen, wanted := pixelRow(s.screen, at.Y+y)[4*(at.X+mismatch.at.X):], pixelRow(s.picture, y)[4*mismatch.at.X:]
			for x := range window.X {
				if a, r := seen[4*x:4*x+4], wanted[4*x:4*x+4]; isOpaque(r) {
					sum += toChannels(int32(a[0])-int32(r[0]), int32(a[1])-int32(r[1]), int32(a[2])-int32(r[2]))[mismatch.metric.channel]
				}
			}
		}
		if float64(abs(sum))/mismatch.metric.unit(s.size) > s.limit {
			s.mismatches[0], s.mismatches[i] = mismatch, s.mismatches[0]
			return true
		}
	}
	return false
}

// measure returns the distance between the template and the screen at a position.
func (s *search) measure(at image.Point) float64 {
	place := Crop(s.screen, s.box(at))
	if samePixels(place, s.picture) {
		return 0
	}
	s.table.subtract(place, s.picture)
	distance, where := s.table.worst()
	if distance > s.limit {
		s.mismatches = slices.Insert(s.mismatches[:min(len(s.mismatches), maxMismatches-1)], 0, where)
	}
	return distance
}

func (s *search) box(at image.Point) image.Rectangle {
	return image.Rectangle{Max: s.size}.Add(s.screen.Rect.Min.Add(at))
}

func (s *search) match(at image.Point, distance float64) Match {
	return Match{Box: s.box(at), Score: max(0, 1-distance/s.scale)}
}

func readingOrder(a, b image.Rectangle) int {
	return cmp.Or(cmp.Compare(a.Min.Y, b.Min.Y), cmp.Compare(a.Min.X, b.Min.X))
}

// distinct drops each match that lies within half its size of a better one.
func distinct(matches []Match, size image.Point) []Match {
	slices.SortFunc(matches, func(a, b Match) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), readingOrder(a.Box, b.Box))
	})
	reach := image.Pt((size.X+1)/2, (size.Y+1)/2)
	// No two matches that are kept share a square of this size.
	squares := map[image.Point]image.Point{}
	kept := slices.DeleteFunc(matches, func(m Match) bool {
		square := image.Pt(m.Box.Min.X/reach.X, m.Box.Min.Y/reach.Y)
		for i := range 9 {
			other, taken := squares[square.Add(image.Pt(i%3-1, i/3-1))]
			if apart := other.Sub(m.Box.Min); taken && abs(apart.X) < reach.X && abs(apart.Y) < reach.Y {
				return true
			}
		}
		squares[square] = m.Box.Min
		return false
	})
	slices.SortFunc(kept, func(a, b Match) int { return readingOrder(a.Box, b.Box) })
	return kept
}
