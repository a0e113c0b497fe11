package native

import (
	"math/rand/v2"
	"slices"
	"testing"

	"kasmstar/backends/ui"
)

func TestGapsAreWhatNoBoxReachesInto(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	area := ui.Rect{X: 10, Y: 10, W: 60, H: 60}
	for range 300 {
		boxes, sideways := make([]ui.Rect, random.IntN(4)), random.IntN(2) == 0
		for i := range boxes {
			boxes[i] = ui.Rect{X: random.IntN(90), Y: random.IntN(90), W: 1 + random.IntN(30), H: 1 + random.IntN(30)}
		}
		gaps := gapsIn(area, boxes, sideways)
		for i := range 90 {
			at := ui.Point{X: i, Y: i}
			blocked := slices.ContainsFunc(boxes, func(box ui.Rect) bool { return withSpanOf(area, box, sideways).Contains(at) })
			inGap := slices.ContainsFunc(gaps, func(gap ui.Rect) bool { return gap.Contains(at) })
			if inGap != (area.Contains(at) && !blocked) {
				t.Fatalf("boxes %v, sideways %v: the gaps %v are wrong at %v", boxes, sideways, gaps, at)
			}
		}
	}
}
