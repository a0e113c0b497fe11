package ui

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestRowSearchFindsExactlyTheRowsAtAPath(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	name := func() string { return string(rune('a' + random.IntN(2))) }
	for range 500 {
		var want []string
		var search RowSearch
		for range 1 + random.IntN(3) {
			want = append(want, name())
			search.Address.RowPath = append(search.Address.RowPath, Plain(want[len(want)-1]))
		}
		var path []string
		for range 30 {
			path = append(path[:random.IntN(len(path)+1)], name())
			if got := search.Next(path[len(path)-1:], 20*len(path)-300); got != slices.Equal(path, want) {
				t.Fatalf("in a search for %s, the row at %s gave %v", strings.Join(want, "/"), strings.Join(path, "/"), got)
			}
		}
	}
}
