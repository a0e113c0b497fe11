package tree

import (
	"context"
	"slices"

	"kasmstar/backends/ui"
)

// Subtree describes a node and the visible nodes inside it, as ui.Subtree lists them.
func (t *Tree) Subtree(ctx context.Context, top *Node, inside []*Node) ([]ui.Node, error) {
	// Whether these show depends on the theme, and on where the pointer has rested.
	isTransient := func(n *Node) bool { return n != top && n.Is(ScrollBar, ToolTip) }
	nodes := Keep(inside, func(n *Node) bool {
		isIcon := n.Kind() == "img" && n.Name() == ""
		return isWhole(n) && !isIcon && !isTransient(n) && n.Above(isTransient) == nil
	})
	nodes, err := t.InReadingOrder(ctx, append([]*Node{top}, nodes...))
	if err != nil {
		return nil, err
	}
	if err := t.Source.Load(ctx, slices.Concat(nodes, Keep(inside, func(n *Node) bool { return !isWhole(n) })), Everything); err != nil {
		return nil, err
	}
	depths := map[*Node]int{}
	isListed := func(n *Node) bool { return depths[n] > 0 }
	list := make([]ui.Node, 0, len(nodes))
	for _, n := range nodes {
		outer := n.Above(isListed)
		if outer != nil && t.Field(outer) == n {
			continue // its content is the value of the control around it
		}
		depths[n] = depths[outer] + 1
		e := t.Summary(n)
		switch {
		case n.isLabel():
			e.Role, e.Name, e.Value, e.States = ui.TextRole, "", e.Text, nil
		case n.Role == SpinButton:
			e.Value = e.Text
		case n.Is(List, ListBox, PageTabList):
			e.Value = "" // its items say which is selected
		case e.Value == "" && ui.Normalize(e.Text) != ui.Normalize(e.Name):
			e.Value = e.Text
		}
		list = append(list, ui.Node{Element: e, Depth: depths[n] - 1})
	}
	return list, nil
}
