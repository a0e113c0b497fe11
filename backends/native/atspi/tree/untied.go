package tree

// This file finds the control of a label that the app has not tied to one, as a person would: by where they are.

import (
	"slices"
	"strings"

	"kasmstar/backends/ui"
)

// maxNeighbours limits the elements around a label whose positions are read.
const maxNeighbours = 300

// withColon also matches a label that has a colon after the text.
func withColon(name matcher) matcher {
	return func(text string) bool { return name(text) || name(strings.TrimRight(text, ":： \u00a0\u202f")) }
}

// besideLabels returns the unlabelled controls that follow the labels with a text.
func (s *search) besideLabels(pool []*Node, text matcher) []*Node {
	var controls []*Node
	for _, label := range s.visible(Keep(pool, func(n *Node) bool { return n.isLabel() && n.owner == nil && n.named(text) })) {
		if label.Above(isDocument) != nil {
			continue // a page has rules of its own
		}
		if control := s.after(label); control != nil && needsLabel(control) && slices.Contains(pool, control) {
			s.load([]*Node{label, control}, Relations)
			if len(label.Labelling) == 0 && len(control.Labelling) == 0 {
				controls = append(controls, control)
			}
		}
	}
	return inOrder(controls)
}

// needsLabel reports whether a node is a control that shows no name of its own.
func needsLabel(n *Node) bool {
	return n.IsField() || n.Is(ComboBox, Slider) || n.Name() == "" && (n.Is(CheckBox, ToggleButton) || n.Kind() == "switch")
}

// after returns the next text or control in a label's row. If the label ends its row, it returns the one just below it.
func (s *search) after(label *Node) *Node {
	around, container := s.neighbours(label, label.Parent, func(*Node) bool { return true })
	rects, box := s.inReadingDirection(label, around)
	if box.Empty() {
		return nil
	}
	next := ui.Nearest(ui.RightOf, rects, []ui.Rect{box})
	if len(next) == 1 && needsLabel(around[next[0]]) {
		return around[next[0]]
	}
	if len(next) == 0 && len(around) > 0 && !slices.ContainsFunc(around, (*Node).IsControl) {
		return s.inNextColumn(label, container)
	}
	if next := ui.Nearest(ui.Below, rects, []ui.Rect{box}); len(next) == 1 {
		const maxIndent = 12
		if rect := rects[next[0]]; rect.Y-box.Y-box.H < box.H && max(rect.X-box.X, box.X-rect.X) <= maxIndent {
			return around[next[0]]
		}
	}
	return nil
}

// inNextColumn returns the next text or control in the row of a label that is in a column of labels.
func (s *search) inNextColumn(label, column *Node) *Node {
	around, _ := s.neighbours(label, column, (*Node).IsControl)
	rects, box := s.inReadingDirection(label, around)
	if next := ui.Nearest(ui.RightOf, rects, []ui.Rect{box}); len(next) == 1 {
		return around[next[0]]
	}
	return nil
}

// neighbours returns the other texts and controls in the smallest container around a label that has a wanted one, and that container.
func (s *search) neighbours(label, container *Node, isWanted func(*Node) bool) ([]*Node, *Node) {
	isShown := func(n *Node) bool {
		inControl := n.Above(func(a *Node) bool { return a.IsField() || a.Role == ComboBox }) != nil
		return n != label && n.owner == nil && !n.Hidden && !inControl && (n.IsControl() || n.isLabel() && n.name != "")
	}
	around := Keep(s.Below(container), isShown)
	for !slices.ContainsFunc(around, isWanted) && !container.IsWindow() && container.Parent != nil {
		container = container.Parent
		around = Keep(s.Below(container), isShown)
	}
	if len(around) > maxNeighbours {
		return nil, container
	}
	return s.visible(around), container
}

// inReadingDirection returns the boxes of a label's neighbours and its own, mirrored in a window that reads from right to left.
func (s *search) inReadingDirection(label *Node, around []*Node) ([]ui.Rect, ui.Rect) {
	rects, box := s.rects(around), s.rects([]*Node{label})[0]
	if s.isMirrored(label.Top()) {
		box.X = -box.X - box.W
		for i, rect := range rects {
			rects[i].X = -rect.X - rect.W
		}
	}
	return rects, box
}

// WrappedField returns the only field inside a node that is just a container, or nil. Apps name such a widget after its field.
func (t *Tree) WrappedField(n *Node) *Node {
	fields := Keep(t.Below(n), func(inner *Node) bool {
		return inner.IsField() && !inner.Hidden && inner.Above((*Node).IsField) == nil
	})
	if n.IsWindow() || !n.Is(Filler, Panel, Frame, Unknown) || len(fields) != 1 {
		return nil
	}
	return fields[0]
}
