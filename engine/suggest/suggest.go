// Package suggest gives each element of a tree the shortest stable locator that
// finds only it.
package suggest

import (
	"slices"
	"strings"

	"kasmstar/backends/ui"
)

// key is one way to find elements: a single link.
type key struct {
	kind       ui.LinkKind
	role, text string
	// frames names the document that the link is evaluated in.
	frames string
}

func (k key) link() ui.Link {
	link := ui.Link{Kind: k.kind, Role: k.role}
	if k.text != "" {
		link.Pattern = &ui.Pattern{Text: k.text}
	}
	return link
}

// A longer name is content, which changes more often than a name does.
const longestName = 80

// keysOf lists the links that find a node, the most stable first. The last is
// its role alone.
func keysOf(node ui.Node) []key {
	var keys []key
	frames := strings.Join(node.Frames, "\x00")
	add := func(kind ui.LinkKind, role, text string) {
		if text = ui.Normalize(text); text != "" && len(text) <= longestName {
			keys = append(keys, key{kind, role, text, frames})
		}
	}
	add(ui.ByRole, node.Role, node.Name)
	add(ui.ByID, "", node.ID)
	add(ui.ByLabel, "", node.Label)
	add(ui.ByDescription, "", node.Description)
	return append(keys, key{kind: ui.ByRole, role: node.Role, frames: frames})
}

// index knows which nodes each key finds.
type index struct {
	tree         []ui.Node
	parent, end  []int
	visible, all map[key][]int
}

func newIndex(tree []ui.Node) *index {
	x := &index{tree, make([]int, len(tree)), make([]int, len(tree)), map[key][]int{}, map[key][]int{}}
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
		for _, k := range keysOf(node) {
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

func (x *index) links(i int) []ui.Link {
	keys := keysOf(x.tree[i])
	if link, ok := x.only(i, -1, i, keys); ok {
		return []ui.Link{link}
	}
	for scope := x.parent[i]; scope >= 0 && len(x.tree[scope].Frames) == len(x.tree[i].Frames); scope = x.parent[scope] {
		inner, ok := x.only(i, scope, i, keys)
		if !ok {
			break // a wider scope only holds more
		}
		if outer, ok := x.only(scope, -1, i, keysOf(x.tree[scope])); ok {
			return []ui.Link{outer, inner}
		}
	}
	place, _ := slices.BinarySearch(x.rivals(keys[0], -1, i), i)
	return []ui.Link{keys[0].link(), {Kind: ui.Nth, Index: place}}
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
