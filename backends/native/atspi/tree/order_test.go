package tree

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAGridIsReadByRowsHoweverItIsListed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		rows, columns, mirrored := 1+random.IntN(5), 1+random.IntN(5), random.IntN(2) == 0
		var want []branch
		for i := range rows * columns {
			x, y := i%columns*100, i/columns*30
			if mirrored {
				x = -x
			}
			// Neighbours may share a border, and need not fill their cells.
			want = append(want, branch{node: &Node{}, box: image.Rect(x, y+random.IntN(5), x+50+random.IntN(53), y+20+random.IntN(12))})
		}
		listed := slices.Clone(want)
		random.Shuffle(len(listed), func(i, j int) { listed[i], listed[j] = listed[j], listed[i] })
		for i, b := range listed {
			b.node.order = i
		}
		got := arrange(listed, func() bool { return mirrored })
		if !slices.EqualFunc(got, want, func(a, b branch) bool { return a.node == b.node }) {
			t.Fatalf("mirrored %v: got %v, want %v", mirrored, got, want)
		}
	}
}
