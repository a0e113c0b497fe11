package locators

import (
	"fmt"
	"slices"
	"strings"

	"kasmstar/backends/ui"
	"kasmstar/report"
)

// Telling reports whether an element is worth a line: it is a control, or has
// something to say, and is no mere box around others.
func Telling(e ui.Element) bool {
	return e.Name != "" || e.ID != "" || e.Value != "" || e.Role != "generic" && e.Role != "group"
}

// HasOwnText reports whether node i shows a text that belongs to no node inside it.
func HasOwnText(tree []ui.Node, i int) bool {
	return (i+1 == len(tree) || tree[i+1].Depth <= tree[i].Depth) && tree[i].Text != "" && !tree[i].Masked
}

// Outline lists a tree's visible elements as indented locators, each with its
// state. Every text passes through clean before it is shortened.
func Outline(tree []ui.Node, clean func(string) string) string {
	var text strings.Builder
	var depths []int
	for i, locator := range Locators(tree) {
		node := tree[i]
		for len(depths) > 0 && depths[len(depths)-1] >= node.Depth {
			depths = depths[:len(depths)-1]
		}
		if node.Hidden || !Telling(node.Element) && !HasOwnText(tree, i) {
			continue
		}
		text.WriteString(strings.Repeat("  ", len(depths)) + clean(locator.String()))
		if remarks := Remarks(node.Element, clean); remarks != "" {
			text.WriteString("  # " + remarks)
		}
		text.WriteByte('\n')
		depths = append(depths, node.Depth)
	}
	return text.String()
}

// Remarks gives an element's text and the states that are not the usual ones.
func Remarks(e ui.Element, clean func(string) string) string {
	const longestText = 100
	var remarks []string
	if e.Value != "" && !e.Masked {
		remarks = append(remarks, fmt.Sprintf("value %q", report.Shorten(clean(e.Value), longestText)))
	} else if !e.Masked && ui.Normalize(e.Text) != ui.Normalize(e.Name) && e.Text != "" {
		remarks = append(remarks, fmt.Sprintf("text %q", report.Shorten(clean(e.Text), longestText)))
	}
	if e.Hidden {
		remarks = append(remarks, "hidden")
	}
	for _, state := range e.States {
		if !slices.Contains([]ui.State{ui.Enabled, ui.Editable}, state) {
			remarks = append(remarks, string(state))
		}
	}
	return strings.Join(remarks, ", ")
}

// Meant returns the control that an element is the face of, else the element
// or the nearest around it that can be told from others.
func Meant(tree []ui.Node, ref string) (ui.Node, bool) {
	i := slices.IndexFunc(tree, func(node ui.Node) bool { return node.Ref == ref })
	hasWords := i >= 0 && HasOwnText(tree, i)
	var around []ui.Node // innermost first
	for ; i >= 0; i-- {
		if len(around) == 0 || tree[i].Depth < around[len(around)-1].Depth {
			around = append(around, tree[i])
		}
	}
	for _, node := range around {
		if ui.IsControl(node.Role) {
			return node, true
		}
		if !slices.Contains([]string{"generic", "group", "label", "img"}, node.Role) {
			break
		}
	}
	if hasWords {
		return around[0], true
	}
	if i = slices.IndexFunc(around, func(node ui.Node) bool { return Telling(node.Element) }); i < 0 {
		return ui.Node{}, false
	}
	return around[i], true
}
