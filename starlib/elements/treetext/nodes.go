package treetext

import (
	"slices"
	"strconv"
	"strings"

	"kasmstar/backends/ui"
)

// branch is a line with the lines inside it.
type branch struct {
	Line
	children []*branch
}

// FromNodes returns the lines of a subtree. It leaves out what only lays out or repeats, and passes every text through redact.
func FromNodes(nodes []ui.Node, redact func(string) string) []Line {
	var open []*branch
	for _, node := range nodes {
		b := &branch{Line: lineOf(node.Element, redact)}
		if open = open[:min(node.Depth, len(open))]; len(open) > 0 {
			parent := open[len(open)-1]
			parent.children = append(parent.children, b)
		}
		open = append(open, b)
	}
	if len(open) == 0 {
		return nil
	}
	open[0].simplify()
	return open[0].appendLines(nil, 0)
}

func lineOf(e ui.Element, redact func(string) string) Line {
	fold := func(text string) string { return redact(strings.Join(strings.Fields(redact(text)), " ")) }
	line := Line{Role: e.Role, Name: ui.Plain(fold(e.Name)), isField: e.Role == "textbox"}
	switch {
	case e.Masked: // even its length would say something of a password
	case line.isField:
		line.Value.Text = redact(e.Value)
	default:
		line.Value.Text = fold(e.Value)
	}
	for _, state := range shownStates {
		if e.Is(state) {
			line.States = append(line.States, string(state))
		}
	}
	if e.Role == "checkbox" && !e.Is(ui.Checked) && !e.Is(ui.Unchecked) {
		line.States = append(line.States, mixedState)
	}
	if level, err := strconv.Atoi(e.Attrs["level"]); err == nil && level > 0 && e.Role == "heading" {
		line.States = append(line.States, levelPrefix+strconv.Itoa(level))
	}
	slices.Sort(line.States)
	return line
}

func (b *branch) isText() bool { return b.Role == ui.TextRole }

// saysNothing reports whether only the lines inside it, if any, are worth writing.
func (b *branch) saysNothing() bool {
	return b.Name.Text == "" && b.Value.Text == "" && (b.isText() || b.Role == "generic" || b.Role == "group")
}

// appendContent appends the branches inside b that say something, each simplified.
func (b *branch) appendContent(content []*branch) []*branch {
	for _, child := range b.children {
		if child.saysNothing() {
			content = child.appendContent(content)
		} else {
			child.simplify()
			content = append(content, child)
		}
	}
	return content
}

func (b *branch) simplify() {
	content := b.appendContent(nil)
	b.children = nil
	for i, child := range content {
		labels := func(j int) bool {
			return j >= 0 && j < len(content) && takesLabel(content[j].Role) && content[j].Name.Equals(child.Value.Text)
		}
		if !child.isText() || !labels(i-1) && !labels(i+1) {
			b.children = append(b.children, child)
		}
	}
	if len(b.children) == 0 || slices.ContainsFunc(b.children, func(child *branch) bool { return !child.isText() }) {
		return
	}
	texts := make([]string, len(b.children))
	for i, child := range b.children {
		texts[i] = child.Value.Text
	}
	switch all := strings.Join(texts, " "); {
	case b.Name.Equals(all) || b.Value.Equals(all):
		b.children = nil
	case len(texts) == 1 && b.Value.Text == "" && !b.isField:
		b.Value, b.children = b.children[0].Value, nil
	}
}

// takesLabel reports whether an element's name is usually a text that stands beside it.
func takesLabel(role string) bool {
	return slices.Contains([]string{
		"checkbox", "combobox", "listbox", "meter", "progressbar", "radio", "searchbox", "slider", "spinbutton", "switch", "textbox",
	}, role)
}

func (b *branch) appendLines(lines []Line, depth int) []Line {
	b.Depth = depth
	lines = append(lines, b.Line)
	for _, child := range b.children {
		lines = child.appendLines(lines, depth+1)
	}
	return lines
}
