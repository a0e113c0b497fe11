package treetext

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kasmstar/starlib/elements/diff"
)

const (
	maxLineBytes = 200
	maxDiffLines = 40
	diffContext  = 2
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

func align(stored, actual []Line) []edit {
	var edits []edit
	for _, e := range diff.Align(len(stored), len(actual), func(i, j int) bool { return stored[i].accepts(actual[j]) }) {
		if e.Mark == diff.Seen {
			edits = append(edits, edit{e.Mark, actual[e.Got]})
		} else {
			edits = append(edits, edit{e.Mark, stored[e.Want]})
		}
	}
	return edits
}

// Diff shows the lines that differ, with a few around them. A stored line starts with its number.
func Diff(stored, actual []Line, redact diff.Redact) string {
	edits := align(stored, actual)
	isChange := func(e edit) bool { return e.mark != diff.Same }
	var shown []string
	last := -1
	for i, e := range edits {
		if !slices.ContainsFunc(edits[max(0, i-diffContext):min(len(edits), i+diffContext+1)], isChange) {
			continue
		}
		if len(shown) >= maxDiffLines {
			if rest := slices.DeleteFunc(edits[i:], func(e edit) bool { return !isChange(e) }); len(rest) > 0 {
				shown = append(shown, fmt.Sprintf("and %d more lines that differ", len(rest)))
			}
			break
		}
		if last >= 0 && last < i-1 {
			shown = append(shown, "...")
		}
		number := ""
		if e.line.Number > 0 {
			number = fmt.Sprint(e.line.Number)
		}
		last, shown = i, append(shown, fmt.Sprintf("%c %3s | %s", e.mark, number, shownText(edits, i, redact)))
	}
	return strings.Join(shown, "\n")
}

// shownText returns the text of an edit. Of a long line that has changed, that is the parts that differ.
func shownText(edits []edit, i int, redact diff.Redact) string {
	text := redact(edits[i].line.String())
	other := counterpart(edits, i)
	if len(text) <= maxLineBytes || other == nil {
		return diff.Head(text, maxLineBytes)
	}
	var parts []string
	for _, e := range diff.Excerpts(text, redact(other.String()), func(text string) string { return text }) {
		parts = append(parts, e.Want)
	}
	return cmp.Or(strings.Join(parts, " "), diff.Head(text, maxLineBytes))
}

// counterpart returns the line that has the same place on the other side of a run of changes, or nil.
func counterpart(edits []edit, i int) *Line {
	start, place := i, 0
	for ; start > 0 && edits[start].mark != diff.Same && edits[start-1].mark != diff.Same; start-- {
		if edits[start-1].mark == edits[i].mark {
			place++
		}
	}
	for at := start; at < len(edits) && edits[at].mark != diff.Same; at++ {
		if edits[at].mark != edits[i].mark {
			if place--; place < 0 {
				return &edits[at].line
			}
		}
	}
	return nil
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
