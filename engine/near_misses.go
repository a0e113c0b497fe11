package engine

import (
	"fmt"
	"slices"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

const maxNearMisses = 4

// nearMisses describes the nodes that come closest to a link that matched none of them.
func nearMisses(link ui.Link, tree []ui.Node) []string {
	role, _ := ui.CanonicalRole(link.Role)
	byKey := map[string][]ui.Element{}
	var keys []string
	var sameRole []ui.Element
	isInert := func(node ui.Node) bool { return node.Inert != "" }
	live := slices.DeleteFunc(slices.Clone(tree), isInert)
	inert := slices.DeleteFunc(slices.Clone(tree), func(node ui.Node) bool { return !isInert(node) })
	for _, node := range slices.Concat(live, inert) {
		if key := ui.Normalize(matchedText(node, link.Kind)); key != "" {
			if byKey[key] == nil {
				keys = append(keys, key)
			}
			byKey[key] = append(byKey[key], node.Element)
		}
		if !node.Hidden && (node.Role == role || link.Kind == ui.ByWindow && isWindow(node.Role)) {
			sameRole = append(sameRole, node.Element)
		}
	}

	var near []ui.Element
	if link.Pattern != nil && link.Pattern.Regexp == nil {
		for _, key := range fault.Closest(ui.Normalize(link.Pattern.Text), keys, maxNearMisses) {
			near = append(near, byKey[key]...)
		}
	}
	if len(near) == 0 {
		near = sameRole
	}
	var lines []string
	for _, element := range near {
		if line := describeNearMiss(element, link.Kind); len(lines) < maxNearMisses && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// matchedText returns the text of a node that a kind of link matches against.
func matchedText(node ui.Node, kind ui.LinkKind) string {
	switch {
	case kind == ui.ByID:
		return node.ID
	case kind == ui.ByDescription:
		return node.Description
	case kind == ui.ByWindow && !isWindow(node.Role):
		return ""
	case kind == ui.ByLabel && node.Label != "":
		return node.Label
	case node.Name == "":
		return node.Text
	}
	return node.Name
}

func isWindow(role string) bool {
	return role == "window" || role == "dialog" || role == "alertdialog" || role == "alert"
}

func describeNearMiss(element ui.Element, kind ui.LinkKind) string {
	line := element.String()
	if key := matchedText(ui.Node{Element: element}, kind); key != element.Name && key != "" {
		line += fmt.Sprintf(" with %q", key)
	}
	switch {
	case element.Hidden:
		return line + " (hidden)"
	case element.Is(ui.Disabled):
		return line + " (disabled)"
	}
	return line + element.InertNote()
}
