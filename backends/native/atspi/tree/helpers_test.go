package tree

import (
	"context"
	"slices"
	"strconv"
	"testing"

	"kasmstar/backends/ui"
)

// lazySource is a Source that supplies each fact only when it is asked for, as an app does.
type lazySource map[*Node]Node

func (t lazySource) Load(_ context.Context, nodes []*Node, facts Facts) error {
	for _, n := range nodes {
		full := t[n]
		if facts&Content != 0 {
			n.Text, n.Number = full.Text, full.Number
		}
		if facts&Relations != 0 {
			n.Labelling = full.Labelling
		}
		if facts&Description != 0 {
			n.Description = full.Description
		}
		if facts&Identity != 0 {
			n.ID, n.Attrs = full.ID, full.Attrs
		}
		if facts&Position != 0 {
			n.Rect = full.Rect
		}
		if facts&Visibility != 0 {
			n.Hidden = full.Hidden
		}
		n.Known |= facts
	}
	return nil
}

func node(role Role, name string, children ...*Node) *Node {
	return &Node{Role: role, RawName: name, Children: children, States: Sensitive}
}

func (n *Node) with(change func(*Node)) *Node {
	change(n)
	return n
}

func (n *Node) at(x, y int) *Node {
	n.Rect = ui.Rect{X: x, Y: y, W: 50, H: 20}
	return n
}

func (n *Node) hidden() *Node { return n.with(func(n *Node) { n.Hidden = true }) }

func field(content string) *Node {
	return node(Text, "").with(func(n *Node) { n.Text, n.Interfaces = content, HasText })
}

// relate links a label to a control as the toolkit would.
func relate(toolkit Toolkit, label, control *Node) {
	label.Ref, control.Ref = Ref{Path: "/label " + label.RawName}, Ref{Path: "/control " + label.RawName}
	control.Labelling = []Ref{label.Ref}
	if toolkit == gtk4Early {
		control.RawName = label.RawName
	} else {
		label.Labelling = []Ref{control.Ref}
	}
}

// buildTree makes a tree of some windows. Unless eager is set, its facts are loaded on demand.
func buildTree(toolkit Toolkit, eager bool, windows ...*Node) *Tree {
	facts := lazySource{}
	var prepare func(n *Node, hidden bool)
	prepare = func(n *Node, hidden bool) {
		n.Toolkit, n.Hidden = toolkit, n.Hidden || hidden
		if n.Ref == (Ref{}) {
			n.Ref = Ref{Path: "/" + strconv.Itoa(len(facts))}
		}
		facts[n] = *n
		for _, child := range n.Children {
			prepare(child, facts[n].Hidden)
		}
		if !eager {
			*n = Node{
				Ref: n.Ref, Toolkit: toolkit, Children: n.Children,
				Role: n.Role, RawName: n.RawName, States: n.States, Interfaces: n.Interfaces,
			}
		}
	}
	root := node(Application, "", windows...)
	prepare(root, false)
	return New(root, facts)
}

func link(kind ui.LinkKind, text string) ui.Link {
	pattern := ui.Plain(text)
	return ui.Link{Kind: kind, Pattern: &pattern}
}

func role(name string, named ...string) ui.Link {
	found := ui.Link{Kind: ui.ByRole}
	if len(named) > 0 {
		found = link(ui.ByRole, named[0])
	}
	found.Role = name
	return found
}

func by(links ...ui.Link) ui.Locator { return ui.Locator{Links: links} }

func other(kind ui.LinkKind, links ...ui.Link) ui.Link {
	return ui.Link{Kind: kind, Other: &ui.Locator{Links: links}}
}

// wantMatches checks a locator's matches against their descriptions, such as `button "Go"`.
func wantMatches(t *testing.T, tree *Tree, target ui.Locator, want ...string) {
	t.Helper()
	result, err := tree.Find(t.Context(), target)
	if err != nil {
		t.Fatal(err)
	}
	elements, err := tree.Describe(t.Context(), result.Nodes)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, element := range elements {
		got = append(got, element.String())
	}
	if result.NoScope {
		got = append(got, "no scope")
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s found %q, want %q", target, got, want)
	}
}
