// Package locators gives each element of a tree the shortest stable locator that
// finds only it.
package locators

import (
	"slices"

	"kasmstar/backends/ui"
)

// index knows which nodes each key finds.
type index struct {
	tree         []ui.Node
	parent, end  []int
	keys         [][]key
	visible, all map[key][]int
}

func newIndex(tree []ui.Node) *index {
	x := &index{tree, make([]int, len(tree)), make([]int, len(tree)), make([][]key, len(tree)), map[key][]int{}, map[key][]int{}}
	var open []int
	for i, node := range tree {
		for len(open) > 0 && tree[open[len(open)-1]].Depth >= node.Depth {
			x.end[open[len(open)-1]], open = i, open[:len(open)-1]
		}
		x.parent[i], x.end[i] = -1, len(tree)
		if len(open) > 0 {
			x.parent[i] = open[len(open)-1]
		}
		open = append(open, i)
		x.keys[i] = keysOf(node, HasOwnText(tree, i))
		for _, k := range append(hiddenKeys(node), x.keys[i]...) {
			x.all[k] = append(x.all[k], i)
			if !node.Hidden {
				x.visible[k] = append(x.visible[k], i)
			}
		}
	}
	return x
}

// rivals returns the nodes that a key finds below a scope (-1 for everywhere),
// when looking for node i.
func (x *index) rivals(k key, scope, i int) []int {
	found := x.visible[k]
	if x.tree[i].Hidden {
		found = x.all[k]
	}
	if scope >= 0 {
		from, _ := slices.BinarySearch(found, scope+1)
		to, _ := slices.BinarySearch(found, x.end[scope])
		found = found[from:to]
	}
	return found
}

// only returns a link that finds only node i below a scope, when looking for node target.
func (x *index) only(i, scope, target int, keys []key) (ui.Link, bool) {
	for _, k := range keys {
		if found := x.rivals(k, scope, target); len(found) == 1 && found[0] == i {
			return k.link(), true
		}
	}
	return ui.Link{}, false
}

// links prefers what an element is, then what it lies in, then what it stands
// beside, and counts its place only when nothing else tells it apart.
func (x *index) links(i int) []ui.Link {
	keys := x.keys[i]
	if link, ok := x.only(i, -1, i, keys); ok {
		return []ui.Link{link}
	}
	var inNameless []ui.Link
	for scope := x.parent[i]; scope >= 0 && len(x.tree[scope].Frames) == len(x.tree[i].Frames); scope = x.parent[scope] {
		inner, ok := x.only(i, scope, i, keys)
		if !ok {
			break // a wider scope only holds more
		}
		if outer, ok := x.only(scope, -1, i, x.keys[scope]); ok && outer.Pattern != nil {
			return []ui.Link{outer, inner}
		} else if ok && inNameless == nil && Telling(x.tree[scope].Element) {
			inNameless = []ui.Link{outer, inner}
		}
		if outer, ok := x.byContent(scope, i); ok {
			return append(outer, inner)
		}
	}
	if links, ok := x.byContent(i, i); ok {
		return links
	}
	if links, ok := x.byNeighbour(i); ok {
		return links
	}
	if inNameless != nil {
		return inNameless
	}
	place, _ := slices.BinarySearch(x.rivals(keys[0], -1, i), i)
	return []ui.Link{keys[0].link(), {Kind: ui.Nth, Index: place}}
}

// landmark returns a locator that finds only node j by its own words.
func (x *index) landmark(j, target int) (*ui.Locator, bool) {
	keys := x.keys[j]
	link, ok := x.only(j, -1, target, keys[:len(keys)-1])
	return new(ui.Locator{}.Then(link)), ok && !x.tree[j].Hidden && x.tree[j].Frames == nil
}

// reach is how many nodes are tried as a landmark.
const reach = 8

// byContent tells a row or an item from its like by something in it.
func (x *index) byContent(scope, target int) ([]ui.Link, bool) {
	role := x.tree[scope].Role
	if !slices.Contains([]string{"row", "listitem", "treeitem", "article", "form"}, role) {
		return nil, false
	}
	for j := scope + 1; j < min(x.end[scope], scope+1+reach); j++ {
		inside, ok := x.landmark(j, target)
		alike := 0
		for around := x.parent[j]; ok && around >= 0; around = x.parent[around] {
			if x.tree[around].Role == role {
				alike++
			}
		}
		if alike == 1 {
			return []ui.Link{{Kind: ui.ByRole, Role: role}, {Kind: ui.Filter, Other: inside}}, true
		}
	}
	return nil, false
}

// byNeighbour tells a control from its like by the words to its left.
func (x *index) byNeighbour(i int) ([]ui.Link, bool) {
	const mostRivals = 200
	node, own := x.tree[i], x.keys[i][0]
	rivals := x.rivals(own, -1, i)
	if !ui.IsControl(node.Role) || node.Hidden || node.Frames != nil || len(rivals) > mostRivals {
		return nil, false
	}
	boxes := make([]ui.Rect, len(rivals))
	for n, rival := range rivals {
		boxes[n] = x.tree[rival].Rect
	}
	// A toolkit may list a row's widgets in either order.
	for step := range 2 * reach {
		j := i - 1 - step/2
		if step%2 == 1 {
			j = i + 1 + step/2
		}
		if j < 0 || j >= len(x.tree) || ui.IsControl(x.tree[j].Role) || x.end[j] > j+1 || x.tree[j].WindowID != node.WindowID {
			continue
		}
		if beside, ok := x.landmark(j, i); ok {
			if nearest := ui.Nearest(ui.RightOf, boxes, []ui.Rect{x.tree[j].Rect}); len(nearest) == 1 && rivals[nearest[0]] == i {
				return []ui.Link{own.link(), {Kind: ui.RightOf, Other: beside}}, true
			}
		}
	}
	return nil, false
}

// Locators returns a locator for each node of a tree.
func Locators(tree []ui.Node) []ui.Locator {
	x := newIndex(tree)
	locators := make([]ui.Locator, len(tree))
	for i := range tree {
		locators[i] = x.locator(i)
	}
	return locators
}

// For returns the locator of the element with a Ref, if the tree has it.
func For(tree []ui.Node, ref string) (ui.Locator, bool) {
	i := slices.IndexFunc(tree, func(node ui.Node) bool { return node.Ref == ref })
	if i < 0 {
		return ui.Locator{}, false
	}
	return newIndex(tree).locator(i), true
}

func (x *index) locator(i int) ui.Locator {
	locator := ui.Locator{IncludeHidden: x.tree[i].Hidden}
	for _, frame := range x.tree[i].Frames {
		locator = locator.Then(ui.Link{Kind: ui.ByFrame, Source: frame})
	}
	return locator.Then(x.links(i)...)
}
