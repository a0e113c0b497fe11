package fault

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/xrash/smetrics"
)

// maxComparedLength excludes longer texts, which are prose and not names, and are slow to compare.
const maxComparedLength = 200

// Closest returns up to limit known words that word may be a typo of, the likeliest first.
func Closest(word string, known []string, limit int) []string {
	type candidate struct {
		word     string
		distance int
	}
	var near []candidate
	seen := map[string]bool{}
	for _, other := range known {
		if distance, ok := typoDistance(strings.ToLower(word), strings.ToLower(other)); ok && !seen[other] {
			seen[other] = true
			near = append(near, candidate{other, distance})
		}
	}
	slices.SortStableFunc(near, func(a, b candidate) int { return cmp.Compare(a.distance, b.distance) })
	var words []string
	for _, c := range near[:min(limit, len(near))] {
		words = append(words, c.word)
	}
	return words
}

// DidYouMean returns the tail of a message that suggests a known word, or "".
func DidYouMean(word string, known []string) string {
	if near := Closest(word, known, 1); len(near) > 0 {
		return fmt.Sprintf("; did you mean %q?", near[0])
	}
	return ""
}

// typoDistance returns the edit distance of two words, and whether one could be a mistyped or shortened form of the other.
func typoDistance(a, b string) (int, bool) {
	shorter, longer := min(len(a), len(b)), max(len(a), len(b))
	if shorter == 0 || longer > maxComparedLength {
		return 0, false
	}
	// A changed letter costs two, so that swapping two letters costs the same.
	distance := smetrics.WagnerFischer(a, b, 1, 1, 2)
	contained := shorter >= 3 && (strings.Contains(a, b) || strings.Contains(b, a))
	return distance, contained || distance <= (len(a)+len(b))/3
}
