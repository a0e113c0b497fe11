package tree

import (
	"cmp"
	"slices"
	"unicode"
)

// maxSampledRows limits the rows whose direction is measured.
const maxSampledRows = 20

// isMirrored reports whether a window is laid out from right to left. AT-SPI has no state for that.
func (s *search) isMirrored(window *Node) bool {
	mirrored, known := s.mirrored[window]
	if known {
		return mirrored
	}
	shown := Keep(s.Below(window), func(n *Node) bool { return !n.Hidden && !n.OutOfView && n.Above(isDocument) == nil })
	mirrored = cmp.Or(s.leftwardRows(shown, isInBar), s.leftwardRows(shown, isInBox), rightToLeftLetters(shown)) > 0
	if s.mirrored == nil {
		s.mirrored = map[*Node]bool{}
	}
	s.mirrored[window] = mirrored
	return mirrored
}

func isInBar(n *Node) bool {
	return n.Parent.Role == MenuBar && n.Is(Menu, MenuItem) || n.Is(PageTab, TableColumnHeader)
}

func isInBox(n *Node) bool {
	return n.Has(BoxesListInOrder) && (n.Parent.Role == Filler || n.Has(BoxesArePanels) && n.Parent.Role == Panel)
}

// leftwardRows returns how many more containers list a row of items from right to left than from left to right.
func (s *search) leftwardRows(shown []*Node, isItem func(*Node) bool) (balance int) {
	var ends []*Node
	for _, n := range shown {
		if items := Keep(n.Children, func(item *Node) bool { return !item.Hidden && isItem(item) }); len(items) > 1 {
			ends = append(ends, items[0], items[len(items)-1])
		}
	}
	for pair := range slices.Chunk(s.rects(ends[:min(len(ends), 2*maxSampledRows)]), 2) {
		first, last, y := pair[0], pair[1], pair[1].Center().Y
		if !first.Empty() && !last.Empty() && y >= first.Y && y < first.Y+first.H && !first.Contains(last.Center()) {
			balance += cmp.Compare(first.X, last.X)
		}
	}
	return balance
}

// rightToLeftLetters returns how many more letters of labels and buttons are written from right to left than from left to right.
func rightToLeftLetters(shown []*Node) int {
	balance := 0
	for _, n := range Keep(shown, func(n *Node) bool { return n.isLabel() || n.Is(PushButton, ToggleButton, CheckBox, RadioButton) }) {
		for _, r := range n.name {
			if unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko) {
				balance++
			} else if unicode.IsLetter(r) {
				balance--
			}
		}
	}
	return balance
}
