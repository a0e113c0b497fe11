// Package diff shows where a wanted text, list or dict differs from the one that was seen.
package diff

import "slices"

// The marks of an Edit.
const (
	Same   = ' '
	Wanted = '-'
	Seen   = '+'
)

// Edit is one step from the wanted items to the seen ones. Want and Got are the positions in each.
type Edit struct {
	Mark      byte
	Want, Got int
}

// These limit the work of Align. Past either, it compares the items place by place.
const (
	maxDistance    = 1000
	maxComparisons = 5_000_000
)

// Align returns the fewest edits that turn n wanted items into m seen ones.
// It takes a function, which a diff library does not, because a wanted item may be a pattern.
func Align(n, m int, match func(want, got int) bool) []Edit {
	marks, found := shortestMarks(n, m, match)
	if !found {
		marks = marksByPlace(n, m, match)
	}
	edits := make([]Edit, len(marks))
	var want, got int
	for i, mark := range marks {
		edits[i] = Edit{mark, want, got}
		if mark != Seen {
			want++
		}
		if mark != Wanted {
			got++
		}
	}
	return edits
}

// shortestMarks is Myers's algorithm. furthest[d][i] is how many wanted items can be passed with d changes, i of them removals.
func shortestMarks(n, m int, match func(want, got int) bool) ([]byte, bool) {
	var furthest [][]int
	// enter returns the position just after the last of d changes, and whether that change removes an item.
	enter := func(d, i int) (int, bool) {
		switch {
		case d == 0:
			return 0, false
		case i == 0 || i < d && furthest[d-1][i-1] < furthest[d-1][i]:
			return furthest[d-1][i], false
		}
		return furthest[d-1][i-1] + 1, true
	}
	for d, comparisons := 0, 0; d <= maxDistance && comparisons < maxComparisons+n; d++ {
		furthest = append(furthest, make([]int, d+1))
		for i := range d + 1 {
			x, _ := enter(d, i)
			y := x + d - 2*i
			for ; x < n && y < m && match(x, y); x, y = x+1, y+1 {
				comparisons++
			}
			if furthest[d][i] = x; x == n && y == m {
				return traceBack(furthest, d, i, enter), true
			}
		}
	}
	return nil, false
}

func traceBack(furthest [][]int, d, i int, enter func(d, i int) (int, bool)) []byte {
	var marks []byte
	for ; d >= 0; d-- {
		x, removes := enter(d, i)
		marks = append(marks, slices.Repeat([]byte{Same}, furthest[d][i]-x)...)
		if removes {
			marks, i = append(marks, Wanted), i-1
		} else if d > 0 {
			marks = append(marks, Seen)
		}
	}
	slices.Reverse(marks)
	return marks
}

func marksByPlace(n, m int, match func(want, got int) bool) []byte {
	end := 0
	for end < min(n, m) && match(n-1-end, m-1-end) {
		end++
	}
	var marks []byte
	for i := range max(n, m) - end {
		hasWanted, hasSeen := i < n-end, i < m-end
		if hasWanted && hasSeen && match(i, i) {
			marks = append(marks, Same)
			continue
		}
		if hasWanted {
			marks = append(marks, Wanted)
		}
		if hasSeen {
			marks = append(marks, Seen)
		}
	}
	return append(marks, slices.Repeat([]byte{Same}, end)...)
}
