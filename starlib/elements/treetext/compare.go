package treetext

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// maxAlignedPairs limits the work of aligning. Beyond it, all lines between the first and the last difference count as changed.
	maxAlignedPairs = 1_000_000
	maxDiffLines    = 40
	diffContext     = 2
)

// Mismatch describes the first difference between a stored text and an actual one, or returns "" if they agree.
func Mismatch(stored, actual []Line) string {
	brief := func(l Line) string { return strings.TrimLeft(l.String(), " -") }
	switch i := commonStart(stored, actual); {
	case i < len(stored) && i < len(actual):
		return fmt.Sprintf("%s where line %d has %s", brief(actual[i]), stored[i].Number, brief(stored[i]))
	case i < len(stored):
		return fmt.Sprintf("nothing where line %d has %s", stored[i].Number, brief(stored[i]))
	case i < len(actual):
		return brief(actual[i]) + " after the last line"
	}
	return ""
}

func commonStart(stored, actual []Line) (count int) {
	for count < min(len(stored), len(actual)) && stored[count].accepts(actual[count]) {
		count++
	}
	return count
}

// edit is a line of a diff. Its mark is ' ' for a stored line that matches, '-' for one that does not, and '+' for an actual line.
type edit struct {
	mark byte
	line Line
}

func appendEdits(edits []edit, mark byte, lines ...Line) []edit {
	for _, line := range lines {
		edits = append(edits, edit{mark, line})
	}
	return edits
}

// align finds the longest run of matches. A diff library would not do, because a match is not equality.
func align(stored, actual []Line) []edit {
	start, end := commonStart(stored, actual), 0
	edits := appendEdits(nil, ' ', stored[:start]...)
	stored, actual = stored[start:], actual[start:]
	for end < min(len(stored), len(actual)) && stored[len(stored)-1-end].accepts(actual[len(actual)-1-end]) {
		end++
	}
	stored, actual, tail := stored[:len(stored)-end], actual[:len(actual)-end], stored[len(stored)-end:]
	i, j := 0, 0
	if len(stored)*len(actual) <= maxAlignedPairs {
		for most := countMatches(stored, actual); i < len(stored) && j < len(actual); {
			switch {
			case stored[i].accepts(actual[j]):
				edits, i, j = appendEdits(edits, ' ', stored[i]), i+1, j+1
			case most[i+1][j] >= most[i][j+1]:
				edits, i = appendEdits(edits, '-', stored[i]), i+1
			default:
				edits, j = appendEdits(edits, '+', actual[j]), j+1
			}
		}
	}
	return appendEdits(appendEdits(appendEdits(edits, '-', stored[i:]...), '+', actual[j:]...), ' ', tail...)
}

// countMatches returns, for each i and j, the most lines of stored[i:] that match lines of actual[j:] in order.
func countMatches(stored, actual []Line) [][]int32 {
	most := make([][]int32, len(stored)+1)
	most[len(stored)] = make([]int32, len(actual)+1)
	for i := range slices.Backward(stored) {
		most[i] = make([]int32, len(actual)+1)
		for j := range slices.Backward(actual) {
			if most[i][j] = max(most[i+1][j], most[i][j+1]); stored[i].accepts(actual[j]) {
				most[i][j] = most[i+1][j+1] + 1
			}
		}
	}
	return most
}

// Diff shows the lines that differ, with a few around them. A stored line starts with its number.
func Diff(stored, actual []Line) string {
	edits := align(stored, actual)
	var shown []string
	last := -1
	for i, e := range edits {
		around := edits[max(0, i-diffContext):min(len(edits), i+diffContext+1)]
		if !slices.ContainsFunc(around, func(near edit) bool { return near.mark != ' ' }) {
			continue
		}
		if len(shown) >= maxDiffLines {
			shown = append(shown, "and more")
			break
		}
		if last >= 0 && last < i-1 {
			shown = append(shown, "...")
		}
		number := ""
		if e.line.Number > 0 {
			number = fmt.Sprint(e.line.Number)
		}
		last, shown = i, append(shown, fmt.Sprintf("%c %3s | %s", e.mark, number, e.line))
	}
	return strings.Join(shown, "\n")
}

// Update returns the lines to store for an actual subtree. It keeps the comments, and each stored line that still matches.
func Update(stored, actual []Line) []Line {
	var lines []Line
	var comments []string
	for _, e := range align(stored, actual) {
		if comments = append(comments, e.line.Comments...); e.mark != '-' {
			e.line.Comments, comments = comments, nil
			lines = append(lines, e.line)
		}
	}
	return lines
}
