package tree

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"kasmstar/backends/ui"
)

// className matches the class name that GTK 4 reports for a widget that has no name.
var className = regexp.MustCompile(`^((Gtk|Adw|Gjs_|gtkmm__)[A-Z]\w+|\w+\+[A-Z]\w+)$`)

// tidyName removes two GTK 4 quirks: a class name in place of a name, and a name that is doubled because both the
// control and its label supply it.
func (n *Node) tidyName() string {
	name := n.RawName
	if n.Has(NamesHoldShortcuts) && n.Is(MenuItem, CheckMenuItem, RadioMenuItem) {
		name, _, _ = strings.Cut(name, "\t")
	}
	if n.Has(NamesHoldMnemonics) && !n.isLabel() && !n.IsWindow() && !n.Is(ListItem, ComboBox) {
		name = withoutMnemonic(name)
	}
	if !n.Has(NamesNeedTidying) || n.isLabel() || n.IsWindow() {
		return name
	}
	if half := len(name) / 2; len(name)%2 == 1 && name[half] == ' ' && name[:half] == name[half+1:] {
		name = name[:half]
	}
	if className.MatchString(name) {
		return ""
	}
	return name
}

// isPane reports whether a node is a boundary: its descendants are never parts of a control above it.
func isPane(n *Node) bool {
	return n.Is(Menu, PopupMenu, List, ListBox, Table, TreeTable, TreeView, ScrollPane) || n.IsWindow()
}

func isItem(n *Node) bool { return n.Is(TableCell, ListItem, ColumnHeader, TableColumnHeader) }

// assignOwner makes a node a part of the control around it, if it is that control's label or inner button.
func (t *Tree) assignOwner(n *Node) {
	innerCell := n.Role == TableCell && n.Parent.Role == TableCell
	if !n.isLabel() && !innerCell && !n.Is(PushButton, ToggleButton) {
		return
	}
	around := n.Above(func(a *Node) bool { return isPane(a) || isItem(a) || a.IsControl() })
	if around == nil || isPane(around) || !t.isPartOf(n, around) {
		return
	}
	n.owner = around.whole()
	if n.fillsWrapper() && n.name != "" {
		n.owner.name = n.name
	}
	if plain := strings.Replace(n.owner.name, "_", "", 1); n.Has(NamesNeedTidying) && (plain == n.name || plain == n.name+" "+n.name) {
		n.owner.name = n.name // not doubled, and without the mnemonic's underscore
	}
	n.owner.parts = append(n.owner.parts, n)
}

// fillsWrapper reports whether a node is the app's own cell, inside the one that its grid has made.
func (n *Node) fillsWrapper() bool {
	return n.Has(OnlyWrappersAreSelected) && n.Role == TableCell && n.Parent.Role == TableCell && len(n.Parent.Children) == 1
}

func (t *Tree) isPartOf(n, around *Node) bool {
	switch {
	case n.fillsWrapper():
		return true
	case n.Is(PushButton, ToggleButton):
		return around.Role == ComboBox || n.Has(ListsInnerWidgets) && around.Role == PushButton && n.Parent == around
	case isItem(around):
		// An item with several texts is a small container, and each text is an element of its own.
		others := Keep(t.Below(around), func(o *Node) bool { return o != n && (o.name != "" || o.IsControl()) })
		return n.name != "" && (len(others) == 0 || n.name == around.name)
	case n.Has(ListsInnerWidgets):
		return true
	case around.Role == PageTab:
		return false // its children are the page
	case around.States.Has(Expandable):
		return n.name == around.name // its other children are the content that it expands to show
	}
	return true
}

// whole returns the control that the node is a part of, else the node.
func (n *Node) whole() *Node {
	if n.owner != nil {
		return n.owner
	}
	return n
}

// named reports whether the node's own name matches.
func (n *Node) named(name matcher) bool {
	return n.name != "" && name(n.name) || n.RawName != n.name && name(n.RawName)
}

// Name returns the accessible name, else the text of the label inside.
func (n *Node) Name() string {
	for _, part := range n.parts {
		if n.name == "" && part.name != "" && !part.Hidden {
			return part.name
		}
	}
	return n.name
}

// controlsByLabel maps each standalone label among the nodes to the controls that it labels.
func (t *Tree) controlsByLabel(ctx context.Context, nodes []*Node) (map[*Node][]*Node, error) {
	labels := Keep(nodes, func(n *Node) bool { return n.isLabel() && n.owner == nil && n.name != "" })
	if len(labels) == 0 {
		return nil, nil
	}
	// In GTK 4 only the control has the relation, and the control's name always includes the label's.
	asked := append(Keep(labels, func(n *Node) bool { return !n.Has(OnlyControlsKnowLabels) }), Keep(t.Nodes, func(n *Node) bool {
		return n.Has(OnlyControlsKnowLabels) && !n.isLabel() && n.name != "" &&
			slices.ContainsFunc(labels, func(label *Node) bool { return strings.Contains(n.RawName, label.name) })
	})...)
	if err := t.Source.Load(ctx, asked, Relations); err != nil {
		return nil, err
	}
	controls := map[*Node][]*Node{}
	for _, n := range asked {
		for _, ref := range n.Labelling {
			label, control := n, t.Lookup(ref)
			if n.Has(OnlyControlsKnowLabels) {
				label, control = control, label
			}
			if n.Has(GroupsLabelTheirContent) && control != nil && control.Contains(label) {
				continue
			}
			if label != nil && control != nil && !control.isLabel() && !control.IsWindow() && !control.Hidden {
				controls[label] = append(controls[label], control.whole())
			}
		}
	}
	return controls, nil
}

// toControls replaces labels and parts with their controls, where those controls are within the search.
func (t *Tree) toControls(ctx context.Context, nodes []*Node, within func(*Node) bool) ([]*Node, error) {
	labelled, err := t.controlsByLabel(ctx, nodes)
	var result []*Node
	for _, n := range nodes {
		switch controls := Keep(labelled[n], within); {
		case len(controls) > 0:
			result = append(result, controls...)
		case within(n.whole()):
			result = append(result, n.whole())
		default:
			result = append(result, n)
		}
	}
	return inOrder(result), err
}

// label returns the text of a control's standalone label, or else its placeholder.
func (t *Tree) label(n *Node) (text string, placeholder bool) {
	for _, ref := range n.Labelling {
		if label := t.Lookup(ref); label != nil && label.isLabel() && !n.isLabel() && label.owner == nil {
			return label.name, false
		}
	}
	return n.placeholder(), true
}

func (n *Node) placeholder() string {
	if n.Has(PlaceholderIsDescription) && n.IsField() {
		return n.Description
	}
	if text := n.Attrs["placeholder-text"]; text != "" {
		return text
	}
	return n.Attrs["placeholder"]
}

// matcher tests a text against a pattern that was prepared once.
type matcher func(string) bool

func equalTo(p *ui.Pattern) matcher {
	if p.Regexp != nil {
		return p.Equals
	}
	want := ui.Normalize(p.Text)
	return func(text string) bool { return ui.Normalize(text) == want }
}

// IsPart reports whether the node is a control's own label or inner button.
func (n *Node) IsPart() bool { return n.owner != nil }

// Parts returns the node and then the nodes that count as one element with it.
func (n *Node) Parts() []*Node { return append([]*Node{n}, n.parts...) }
