package locators

import (
	"fmt"
	"slices"
	"strings"

	"kasmstar/backends/ui"
	"kasmstar/report"
)

// IsInformative reports whether an element is worth listing. Only a plain container with no
// name, id or value is not.
func IsInformative(e ui.Element) bool {
	return e.Name != "" || e.ID != "" || e.Value != "" || e.Role != "generic" && e.Role != "group"
}

// HasOwnText reports whether node i is a leaf that shows unmasked text.
func HasOwnText(tree []ui.Node, i int) bool {
	return (i+1 == len(tree) || tree[i+1].Depth <= tree[i].Depth) && tree[i].Text != "" && !tree[i].Masked
}

// Outline lists a tree's visible elements as indented locators, each with its
// state. Every text passes through redact before it is shortened.
func Outline(tree []ui.Node, redact func(string) string) string {
	var text strings.Builder
	var depths []int
	for i, locator := range Locators(tree) {
		node := tree[i]
		for len(depths) > 0 && depths[len(depths)-1] >= node.Depth {
			depths = depths[:len(depths)-1]
		}
		if node.Hidden || !IsInformative(node.Element) && !HasOwnText(tree, i) {
			continue
		}
		text.WriteString(strings.Repeat("  ", len(depths)) + redact(locator.String()))
		if remarks := FormatState(node.Element, redact); remarks != "" {
			text.WriteString("  # " + remarks)
		}
		text.WriteByte('\n')
		depths = append(depths, node.Depth)
	}
	return text.String()
}

// FormatState formats an element's value or text, and its states other than the usual ones.
func FormatState(e ui.Element, redact func(string) string) string {
	const maxTextLength = 100
	var remarks []string
	if e.Value != "" && !e.Masked {
		remarks = append(remarks, fmt.Sprintf("value %q", report.Shorten(redact(e.Value), maxTextLength)))
	} else if !e.Masked && ui.Normalize(e.Text) != ui.Normalize(e.Name) && e.Text != "" {
		remarks = append(remarks, fmt.Sprintf("text %q", report.Shorten(redact(e.Text), maxTextLength)))
	}
	if e.Hidden {
		remarks = append(remarks, "hidden")
	} else if e.Inert != "" {
		remarks = append(remarks, "inert")
	}
	for _, state := range e.States {
		if !slices.Contains([]ui.State{ui.Enabled, ui.Editable}, state) {
			remarks = append(remarks, string(state))
		}
	}
	return strings.Join(remarks, ", ")
}

// IntendedTarget returns the element that a click on ref was intended for. That is the enclosing
// control, if ref is only its label, icon or wrapper. Otherwise it is the element itself if it
// has its own text, or else the innermost of it and its ancestors that is worth listing.
func IntendedTarget(tree []ui.Node, ref string) (ui.Node, bool) {
	i := slices.IndexFunc(tree, func(node ui.Node) bool { return node.Ref == ref })
	hasText := i >= 0 && HasOwnText(tree, i)
	var ancestors []ui.Node // innermost first
	for ; i >= 0; i-- {
		if len(ancestors) == 0 || tree[i].Depth < ancestors[len(ancestors)-1].Depth {
			ancestors = append(ancestors, tree[i])
		}
	}
	for _, node := range ancestors {
		if ui.IsControl(node.Role) {
			return node, true
		}
		if !slices.Contains([]string{"generic", "group", "label", "img"}, node.Role) {
			break
		}
	}
	if hasText {
		return ancestors[0], true
	}
	if i = slices.IndexFunc(ancestors, func(node ui.Node) bool { return IsInformative(node.Element) }); i < 0 {
		return ui.Node{}, false
	}
	return ancestors[i], true
}
