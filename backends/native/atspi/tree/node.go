// Package tree evaluates locators over one snapshot of a native app. It does no I/O. Facts that are too expensive to
// read for every node come from a Source, and only for the nodes that a locator reaches.
package tree

import (
	"context"
	"slices"
	"strings"

	"kasmstar/backends/ui"
)

// Ref is the address of an accessible object.
type Ref struct{ Bus, Path string }

func (r Ref) String() string { return r.Bus + r.Path }

// ParseRef undoes String.
func ParseRef(text string) Ref {
	bus, path, _ := strings.Cut(text, "/")
	return Ref{bus, "/" + path}
}

// Facts is a set of a node's properties, each of which is loaded on demand.
type Facts uint16

// The facts, with the fields of Node that they fill.
const (
	Abilities   Facts = 1 << iota // Interfaces
	Content                       // Text, Number
	Relations                     // Labelling
	Description                   // Description
	Identity                      // ID, Attrs
	Extents                       // Box
	Position                      // Rect
	Visibility                    // Hidden, where states alone cannot tell

	Everything = Visibility<<1 - 1
)

// Source loads facts into nodes.
type Source interface {
	Load(ctx context.Context, nodes []*Node, facts Facts) error
}

// Node is one accessible object.
type Node struct {
	Ref      Ref
	Toolkit  Toolkit
	Parent   *Node
	Children []*Node
	Role     Role
	RawName  string
	States   States
	Hidden   bool
	// OutOfView is set for a node that seems only to be scrolled away.
	OutOfView bool
	// Partial is set for a container whose Children are only those on screen.
	Partial bool
	// Placed is set for a node whose Box and visibility were worked out, because the toolkit's are wrong.
	Placed bool
	// Implied is set for a list that the toolkit leaves out, and that was made from its rows. The app has no object at its Ref.
	Implied bool
	// Window is the X window of a top-level node.
	Window ui.Window
	// IsDialog is set for a top-level node that X knows to be a dialog.
	IsDialog bool

	Known       Facts
	Interfaces  Interfaces
	Text        string
	Number      float64
	Labelling   []Ref // its labels, or for a label the controls that it names
	Description string
	ID          string
	Attrs       map[string]string
	Box         ui.Rect // in the toolkit's own coordinates
	Rect        ui.Rect // on the screen

	order, end int    // its subtree is Nodes[order:end]
	name       string // RawName with the toolkit's quirks removed
	owner      *Node  // the control that it is a part of
	parts      []*Node
}

// Tree is an app at one moment. Its root is the application, and the root's
// children are the windows.
type Tree struct {
	Root   *Node
	Nodes  []*Node // in tree order, the root first
	Source Source
	// Notations is what earlier trees of the app have learned about its spin buttons. It may be nil.
	Notations map[Ref]Notation
	byRef     map[Ref]*Node
}

// New indexes the nodes below a root.
func New(root *Node, source Source) *Tree {
	t := &Tree{Root: root, Source: source}
	t.index(root)
	for _, n := range t.Nodes {
		t.assignOwner(n)
	}
	return t
}

func (t *Tree) index(n *Node) {
	n.order, n.name, n.owner, n.parts = len(t.Nodes), n.tidyName(), nil, nil
	t.Nodes = append(t.Nodes, n)
	for _, child := range n.Children {
		child.Parent = n
		t.index(child)
	}
	n.end = len(t.Nodes)
}

// Lookup returns the node at an address, or nil.
func (t *Tree) Lookup(ref Ref) *Node {
	if t.byRef == nil {
		t.byRef = make(map[Ref]*Node, len(t.Nodes))
		for _, n := range t.Nodes {
			if t.byRef[n.Ref] == nil || !n.Hidden { // several menus may share an item
				t.byRef[n.Ref] = n
			}
		}
	}
	return t.byRef[ref]
}

// Below returns a node's descendants in tree order.
func (t *Tree) Below(n *Node) []*Node { return t.Nodes[n.order+1 : n.end] }

// Visible returns the nodes that a person could see, after scrolling if necessary.
func (t *Tree) Visible(ctx context.Context, nodes []*Node) ([]*Node, error) {
	shown := func(n *Node) bool { return !n.Hidden }
	nodes = Keep(nodes, shown)
	err := t.Source.Load(ctx, nodes, Visibility)
	return Keep(nodes, shown), err
}

// Contains reports whether other is the node or lies below it.
func (n *Node) Contains(other *Node) bool { return n.order <= other.order && other.order < n.end }

// IsWindow reports whether the node is a top-level window.
func (n *Node) IsWindow() bool { return n.Parent != nil && n.Parent.Parent == nil }

// Top returns the window that contains the node.
func (n *Node) Top() *Node {
	for n.Parent != nil && !n.IsWindow() {
		n = n.Parent
	}
	return n
}

// Above returns the nearest ancestor that passes a test, or nil.
func (n *Node) Above(test func(*Node) bool) *Node {
	for n = n.Parent; n != nil && !test(n); {
		n = n.Parent
	}
	return n
}

// Is reports whether the node has one of the roles.
func (n *Node) Is(roles ...Role) bool { return slices.Contains(roles, n.Role) }

// Keep returns the nodes that pass a test.
func Keep(nodes []*Node, test func(*Node) bool) []*Node {
	var kept []*Node
	for _, n := range nodes {
		if test(n) {
			kept = append(kept, n)
		}
	}
	return kept
}

// inOrder sorts nodes into tree order, and removes duplicates.
func inOrder(nodes []*Node) []*Node {
	slices.SortFunc(nodes, func(a, b *Node) int { return a.order - b.order })
	return slices.Compact(nodes)
}
