// Package locators gives each element of a tree the shortest stable locator that
// matches only that element.
package locators

import (
	"slices"

	"kasmstar/backends/ui"
)

// index maps each key to the nodes that it matches. Nodes are indexes into tree.
type index struct {
	tree        []ui.Node
	parent, end []int // end is the index after a node's last descendant
	keys        [][]key
	// live leaves out the inert nodes, which a locator finds only when nothing else matches.
	live, visible, all map[key][]int
}

func newIndex(tree []ui.Node) *index {
	x := &index{
		tree: tree, parent: make([]int, len(tree)), end: make([]int, len(tree)), keys: make([][]key, len(tree)),
		live: map[key][]int{}, visible: map[key][]int{}, all: map[key][]int{},
	}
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
		for _, k := range append(matchOnlyKeys(node), x.keys[i]...) {
			x.all[k] = append(x.all[k], i)
			if !node.Hidden {
				x.visible[k] = append(x.visible[k], i)
			}
			if !node.Hidden && node.Inert == "" {
				x.live[k] = append(x.live[k], i)
			}
		}
	}
	return x
}

// matches returns the nodes that a key matches inside a scope, or anywhere if scope is -1.
// It includes hidden and inert nodes only if the target node i needs that.
func (x *index) matches(k key, scope, i int) []int {
	found := x.visible[k]
	if x.needsHidden(i) {
		found = x.all[k]
	} else if x.tree[i].Inert == "" {
		found = x.live[k]
	}
	if scope >= 0 {
		from, _ := slices.BinarySearch(found, scope+1)
		to, _ := slices.BinarySearch(found, x.end[scope])
		found = found[from:to]
	}
	return found
}

// needsHidden reports whether only include_hidden is sure to find a node: a hidden one, or an inert one with a live twin.
func (x *index) needsHidden(i int) bool {
	node := x.tree[i]
	if node.Hidden || node.Inert == "" {
		return node.Hidden
	}
	return len(x.live[x.keys[i][0]]) > 0
}

// uniqueLink returns a link that matches only node i inside a scope. target is the node that the whole locator is for.
func (x *index) uniqueLink(i, scope, target int, keys []key) (ui.Link, bool) {
	for _, k := range keys {
		if found := x.matches(k, scope, target); len(found) == 1 && found[0] == i {
			return k.link(), true
		}
	}
	return ui.Link{}, false
}

// links returns the links of a locator for node i. It tries the node's own keys, then a scope,
// then its content, then a neighbour. It uses .nth() only if nothing else is unique.
func (x *index) links(i int) []ui.Link {
	keys := x.keys[i]
	if link, ok := x.uniqueLink(i, -1, i, keys); ok {
		return []ui.Link{link}
	}
	var inUnnamedScope []ui.Link
	for scope := x.parent[i]; scope >= 0 && len(x.tree[scope].Frames) == len(x.tree[i].Frames); scope = x.parent[scope] {
		inner, ok := x.uniqueLink(i, scope, i, keys)
		if !ok {
			break // a wider scope can only have more matches
		}
		if outer, ok := x.uniqueLink(scope, -1, i, x.keys[scope]); ok && outer.Pattern != nil {
			return []ui.Link{outer, inner}
		} else if ok && inUnnamedScope == nil && IsInformative(x.tree[scope].Element) {
			inUnnamedScope = []ui.Link{outer, inner}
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
	if inUnnamedScope != nil {
		return inUnnamedScope
	}
	position, _ := slices.BinarySearch(x.matches(keys[0], -1, i), i)
	return []ui.Link{keys[0].link(), {Kind: ui.Nth, Index: position}}
}

// anchor returns a locator that matches only node j, by a key other than its role alone.
func (x *index) anchor(j, target int) (*ui.Locator, bool) {
	keys := x.keys[j]
	link, ok := x.uniqueLink(j, -1, target, keys[:len(keys)-1])
	return new(ui.Locator{}.Then(link)), ok && !x.tree[j].Hidden && x.tree[j].Inert == x.tree[target].Inert && x.tree[j].Frames == nil
}

// maxAnchorCandidates limits how many nodes are tried as an anchor in each direction.
const maxAnchorCandidates = 8

// byContent identifies a row or an item by a unique element inside it.
func (x *index) byContent(scope, target int) ([]ui.Link, bool) {
	role := x.tree[scope].Role
	if !slices.Contains([]string{"row", "listitem", "treeitem", "article", "form"}, role) {
		return nil, false
	}
	for j := scope + 1; j < min(x.end[scope], scope+1+maxAnchorCandidates); j++ {
		inside, ok := x.anchor(j, target)
		sameRole := 0
		for ancestor := x.parent[j]; ok && ancestor >= 0; ancestor = x.parent[ancestor] {
			if x.tree[ancestor].Role == role {
				sameRole++
			}
		}
		if sameRole == 1 {
			return []ui.Link{{Kind: ui.ByRole, Role: role}, {Kind: ui.Filter, Other: inside}}, true
		}
	}
	return nil, false
}

// byNeighbour identifies a control by the text to its left.
func (x *index) byNeighbour(i int) ([]ui.Link, bool) {
	const maxMatches = 200
	node, own := x.tree[i], x.keys[i][0]
	matches := x.matches(own, -1, i)
	if !ui.IsControl(node.Role) || node.Hidden || node.Frames != nil || len(matches) > maxMatches {
		return nil, false
	}
	boxes := make([]ui.Rect, len(matches))
	for n, match := range matches {
		boxes[n] = x.tree[match].Rect
	}
	// A toolkit may list a row's widgets in either order.
	for step := range 2 * maxAnchorCandidates {
		j := i - 1 - step/2
		if step%2 == 1 {
			j = i + 1 + step/2
		}
		if j < 0 || j >= len(x.tree) || ui.IsControl(x.tree[j].Role) || x.end[j] > j+1 || x.tree[j].WindowID != node.WindowID {
			continue
		}
		if beside, ok := x.anchor(j, i); ok {
			if nearest := ui.Nearest(ui.RightOf, boxes, []ui.Rect{x.tree[j].Rect}); len(nearest) == 1 && matches[nearest[0]] == i {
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
	locator := ui.Locator{IncludeHidden: x.needsHidden(i)}
	for _, frame := range x.tree[i].Frames {
		locator = locator.Then(ui.Link{Kind: ui.ByFrame, Source: frame})
	}
	return locator.Then(x.links(i)...)
}
