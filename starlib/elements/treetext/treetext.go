// Package treetext writes an element's subtree as the text that tree= stores, reads such a text, and compares the two.
//
// The text has a line for each element, indented by its depth. Only the role is required:
//
//	dialog "Settings"
//	  heading /Order \d+/ [level=2]
//	  textbox "Name" [disabled]: "Zoë"
//
// In a file, each line starts with "- " after its indentation.
package treetext

import (
	"slices"
	"strconv"
	"strings"

	"kasmstar/backends/ui"
)

// Line is one element.
type Line struct {
	Depth       int
	Role        string
	Name, Value ui.Pattern
	// States is sorted.
	States []string
	// Number counts from 1 in a stored text, and is 0 for a line that was read from an app.
	Number int
	// Comments holds the comment lines before it.
	Comments []string
	// isField is set if the white space in its value counts.
	isField bool
}

// shownStates are the states that are written. The focus is not, because it depends on how the scenario got there.
var shownStates = []ui.State{ui.Checked, ui.Collapsed, ui.Disabled, ui.Expanded, ui.Selected}

const (
	mixedState  = "mixed"
	levelPrefix = "level="
)

func (l Line) String() string {
	text := strings.Repeat("  ", l.Depth) + "- " + l.Role
	if l.Name != (ui.Pattern{}) {
		text += " " + formatPattern(l.Name)
	}
	if len(l.States) > 0 {
		text += " [" + strings.Join(l.States, "] [") + "]"
	}
	if l.Value != (ui.Pattern{}) {
		text += ": " + formatPattern(l.Value)
	}
	return text
}

func formatPattern(p ui.Pattern) string {
	if p.Regexp != nil {
		return "/" + p.Regexp.String() + "/"
	}
	return strconv.Quote(p.Text)
}

// Format returns the text of some lines.
func Format(lines []Line) string {
	var text strings.Builder
	for _, line := range lines {
		for _, comment := range line.Comments {
			text.WriteString(comment + "\n")
		}
		text.WriteString(line.String() + "\n")
	}
	return text.String()
}

// accepts reports whether a stored line allows an actual one.
func (l Line) accepts(actual Line) bool {
	if l.Depth != actual.Depth || l.Role != actual.Role || !slices.Equal(l.States, actual.States) || !l.Name.Equals(actual.Name.Text) {
		return false
	}
	if actual.isField && l.Value.Regexp == nil {
		return l.Value.Text == actual.Value.Text
	}
	return l.Value.Equals(actual.Value.Text)
}
