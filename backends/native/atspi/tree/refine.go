package tree

import (
	"slices"

	"kasmstar/backends/ui"
)

func (s *search) refine(matches []*Node, link ui.Link) []*Node {
	switch link.Kind {
	case ui.Nth:
		index := link.Index
		if index < 0 {
			index += len(matches)
		}
		if index < 0 || index >= len(matches) {
			return nil
		}
		return s.inReadingOrder(matches)[index : index+1]
	case ui.Parent:
		var parents []*Node
		for _, n := range matches {
			if n.Parent != nil && !n.IsWindow() {
				parents = append(parents, n.Parent.whole())
			}
		}
		return inOrder(parents)
	case ui.Filter:
		if link.Not {
			return s.filterOut(matches, link)
		}
		return s.filter(matches, link)
	}
	if len(matches) == 0 && len(s.containers) == 0 {
		return nil
	}
	noted := len(s.unread)
	anchors := s.anchors(*link.Other)
	if len(anchors) > 0 {
		s.unread = s.unread[:noted] // only a missing anchor may be in a row that was not read
	}
	var nearest []*Node
	for _, i := range ui.Nearest(link.Kind, s.rects(matches), anchors) {
		nearest = append(nearest, matches[i])
	}
	return nearest
}

func (s *search) filter(matches []*Node, link ui.Link) []*Node {
	if link.State != "" {
		matches = Keep(matches, func(n *Node) bool { return slices.Contains(s.states(n), link.State) })
	}
	if link.Pattern != nil {
		s.load(Keep(append(s.candidates(matches), matches...), showsText), Content)
		matches = Keep(matches, func(n *Node) bool { return link.Pattern.OccursIn(s.allText(n)) })
	}
	if link.Other != nil {
		matches = Keep(matches, func(n *Node) bool { return len(s.evaluate(n, *link.Other).Nodes) > 0 })
	}
	return matches
}

// filterOut keeps the matches that have neither a link's text nor its other locator. It notes the containers in them whose
// unread rows could have either.
func (s *search) filterOut(matches []*Node, link ui.Link) []*Node {
	noted := len(s.unread)
	if link.Pattern != nil {
		matches = without(matches, s.filter(matches, ui.Link{Pattern: link.Pattern}))
	}
	if link.Other != nil {
		matches = without(matches, s.filter(matches, ui.Link{Other: link.Other}))
	}
	doubted := s.unread[noted:]
	if link.Pattern != nil {
		doubted = s.containers
	}
	s.unproven = append(s.unproven, Keep(doubted, func(n *Node) bool { return n.isIn(matches) })...)
	s.unread = s.unread[:noted]
	return matches
}

// without returns the nodes that are not among some of them, which are in the same order.
func without(nodes, dropped []*Node) (kept []*Node) {
	for _, n := range nodes {
		if len(dropped) > 0 && dropped[0] == n {
			dropped = dropped[1:]
		} else {
			kept = append(kept, n)
		}
	}
	return kept
}

// anchors returns the boxes that a near, right_of or below link measures from.
func (s *search) anchors(target ui.Locator) []ui.Rect {
	if last := len(target.Links) - 1; last >= 0 && target.Links[last].Kind == ui.Region {
		return target.Links[last].Rects
	}
	anchors := s.evaluate(s.Root, target).Nodes
	s.load(anchors, Relations)
	// "The field right of Name" measures from the label, although the locator "Name" matches the labelled field.
	if subject := target.Subject(); subject.Kind == ui.ByName || subject.Kind == ui.ByText {
		anchors = slices.Clone(anchors)
		for i, n := range anchors {
			for _, ref := range n.Labelling {
				if label := s.Lookup(ref); label != nil && label.isLabel() && label.owner == nil && subject.Pattern.OccursIn(label.name) {
					anchors[i] = label
				}
			}
		}
	}
	return slices.DeleteFunc(s.rects(anchors), ui.Rect.Empty)
}

func (s *search) rects(nodes []*Node) []ui.Rect {
	s.load(nodes, Position)
	rects := make([]ui.Rect, len(nodes))
	for i, n := range nodes {
		rects[i] = n.Rect
	}
	return rects
}
