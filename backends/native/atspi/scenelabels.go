package atspi

import (
	"context"
	"strings"
	"unicode"

	"kasmstar/backends/native/atspi/tree"
)

// tieLabels ties each input of a scene to the sibling that a person would read as its label.
func (s *Snapshot) tieLabels(ctx context.Context, nodes []*tree.Node) error {
	siblings := map[*tree.Node][]*tree.Node{}
	for _, n := range nodes {
		if n.Has(tree.LabelsAreUntied) && n.States.Has(tree.Visible) {
			siblings[n.Parent] = append(siblings[n.Parent], n)
		}
	}
	for _, group := range siblings {
		inputs := tree.Keep(group, func(n *tree.Node) bool {
			return n.IsField() || n.Is(tree.ComboBox, tree.Slider, tree.ProgressBar, tree.List)
		})
		if len(inputs) == 0 || len(tree.Keep(group, func(n *tree.Node) bool { return n.Role == tree.Label })) == 0 {
			continue
		}
		if err := s.Load(ctx, group, tree.Extents); err != nil {
			return err
		}
		for _, input := range inputs {
			if label := labelAmong(group, input); label != nil {
				input.Labelling, label.Labelling = []tree.Ref{label.Ref}, append(label.Labelling, input.Ref)
				input.Known, label.Known = input.Known|tree.Relations, label.Known|tree.Relations
			}
		}
	}
	return nil
}

// labelAmong returns the label that has an input's name. For an input with no name of its own, it returns the label that is next
// to it on the left, or one that ends in a colon and is next to it above.
func labelAmong(siblings []*tree.Node, input *tree.Node) *tree.Node {
	var left, above *tree.Node
	box := input.Box
	for _, n := range siblings {
		if n.Role == tree.Label && n.RawName != "" && strings.TrimSuffix(n.RawName, ":") == strings.TrimSuffix(input.RawName, ":") {
			return n
		}
		at := n.Box.Center()
		if at.Y >= box.Y && at.Y < box.Y+box.H && at.X < box.X && (left == nil || n.Box.X > left.Box.X) {
			left = n
		}
		if n.Box.X == box.X && at.Y < box.Y && at.Y > box.Y-2*n.Box.H {
			above = n
		}
	}
	isLabel := func(n *tree.Node) bool { return n != nil && n.Role == tree.Label && n.RawName != "" }
	switch {
	case input.RawName != "" && input.Role != tree.ComboBox, input.Is(tree.ProgressBar, tree.List):
	case isLabel(left) && (strings.HasSuffix(left.RawName, ":") || !strings.ContainsFunc(left.RawName, unicode.IsDigit)):
		return left // a text with a number is more often a reading than a label
	case isLabel(above) && strings.HasSuffix(above.RawName, ":"):
		return above
	}
	return nil
}
