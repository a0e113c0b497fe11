package atspi

import (
	"context"
	"slices"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
	"kasmstar/backends/ui"
)

// findScenes marks the nodes that are scenes, given the addresses of their children.
func (s *Snapshot) findScenes(ctx context.Context, level []*tree.Node, children [][]tree.Ref) error {
	if len(s.app.disowned) > maxChildren {
		clear(s.app.disowned)
	}
	var frames []*tree.Node
	var calls []wire.Call
	for i, n := range level {
		_, asked := s.app.disowned[n.Ref]
		switch {
		case !n.Has(tree.MayHoldScenes) || len(children[i]) == 0:
		case n.Role == tree.Frame:
			frames = append(frames, n)
		case n.Role == tree.Filler && !asked:
			calls = append(calls, property(children[i][0], accessible, "Parent", "(so)", func(r *wire.Reader) {
				s.app.disowned[n.Ref] = s.app.readRef(r) != n.Ref
			}))
		}
	}
	if err := s.loadWith(ctx, frames, tree.Abilities, calls...); err != nil {
		return err
	}
	for _, n := range tree.Keep(frames, isSceneWindow) {
		n.EnterScene()
	}
	for i, n := range level {
		if s.app.disowned[n.Ref] && len(children[i]) > 0 {
			if err := s.enterWidgetScene(ctx, n, children[i][0]); err != nil {
				return err
			}
		}
	}
	return nil
}

func isSceneWindow(n *tree.Node) bool {
	return n.Role == tree.Frame && n.Interfaces.Has(tree.HasComponent) && !n.Interfaces.Has(tree.HasAction)
}

// enterWidgetScene marks a widget as a scene if it shows a hidden window, which has its size. Its items report their boxes in
// that window, which does not move with the widget.
func (s *Snapshot) enterWidgetScene(ctx context.Context, widget *tree.Node, child tree.Ref) error {
	windows := tree.Keep(s.Root.Children, func(n *tree.Node) bool { return n.Hidden && n.Role == tree.Frame })
	if len(windows) == 0 {
		return nil
	}
	item := &tree.Node{Ref: child}
	err := s.Load(ctx, append(slices.Clone(windows), widget, item), tree.Extents)
	for _, window := range tree.Keep(windows, isSceneWindow) {
		box := window.Box
		if box.W == widget.Box.W && box.H == widget.Box.H && (!widget.Has(tree.IsInScene) || box.Contains(item.Box.Center())) {
			widget.EnterScene()
			s.shifts[widget] = ui.Point{X: widget.Box.X - box.X, Y: widget.Box.Y - box.Y}
		}
	}
	return err
}

// readBox reads a node's Box.
func (s *Snapshot) readBox(n *tree.Node) wire.Call {
	call := s.readExtents(n.Ref, &n.Box)
	if len(s.shifts) == 0 || !n.Has(tree.IsInScene) || n.Scene() == n {
		return call
	}
	read, shift := call.Reply, s.shifts[n.Scene()]
	call.Reply = func(r *wire.Reader) {
		if read(r); !n.Box.Empty() {
			n.Box.X, n.Box.Y = n.Box.X+shift.X, n.Box.Y+shift.Y
		}
	}
	return call
}

// correctScenes corrects the nodes of a level that are in scenes, and returns the level with the lists that they imply.
func (s *Snapshot) correctScenes(ctx context.Context, level []*tree.Node) ([]*tree.Node, error) {
	nodes := tree.Keep(level, func(n *tree.Node) bool { return n.Has(tree.IsInScene) })
	if len(nodes) == 0 {
		return level, nil
	}
	if err := s.Load(ctx, tree.Keep(nodes, func(n *tree.Node) bool { return n.Role == tree.PageTab }), tree.Extents); err != nil {
		return nil, err
	}
	var values, outside, asked []*tree.Node
	hasTabs := map[*tree.Node]bool{}
	for _, n := range nodes {
		correctRole(n)
		hasTabs[n.Parent] = hasTabs[n.Parent] || n.Role == tree.PageTab
		if n.Has(tree.CombosHoldFields) && n.IsField() && n.Parent.Role == tree.ComboBox && !n.Parent.States.Has(tree.Editable) {
			values = append(values, n)
		}
		if !n.States.Has(tree.Showing) && !n.Parent.Hidden {
			outside, asked = append(outside, n), append(asked, n, n.Scene())
		}
	}
	unplaced := unplacedPages(nodes)
	for parent, has := range hasTabs {
		if parent.Has(tree.BorrowsRoles) && parent.Role == tree.PageTabList && !has {
			parent.Role = tree.Panel
		}
	}
	if err := s.Load(ctx, values, tree.Content); err != nil {
		return nil, err
	}
	for _, n := range values {
		n.Role, n.RawName, n.States = tree.Label, n.Text, n.States&^tree.Editable
	}
	if err := s.Load(ctx, append(tree.Keep(nodes, lacksList), asked...), tree.Extents); err != nil {
		return nil, err
	}
	for _, n := range outside {
		// A node that is outside the window has the states of a hidden one, but has a box.
		if !n.Box.Empty() && !hasSlidAway(n) {
			n.States |= tree.Visible
		}
	}
	for _, n := range unplaced {
		n.States &^= tree.Showing | tree.Visible
	}
	err := s.tieLabels(ctx, nodes)
	return s.addLists(level), err
}

func correctRole(n *tree.Node) {
	const maxTabHeight = 100 // anything taller is a page
	switch {
	case n.Has(tree.BorrowsRoles) && n.Role == tree.MenuBar && n.Parent.Role == tree.MenuBar:
		n.Role = tree.MenuItem
	case n.Has(tree.BorrowsRoles) && n.Role == tree.PageTab && n.Box.H > maxTabHeight:
		n.Role = tree.Panel
	case n.Role == tree.MenuItem && n.Parent.Role == tree.Dialog && n.Parent.IsScenePopup():
		n.Role = tree.ListItem // some styles make the options of a combo box from menu items
	case n.Has(tree.CurrentTabIsChecked) && n.Role == tree.PageTab && n.States.Has(tree.Checked):
		n.States = n.States&^tree.Checked | tree.Selected
	}
}

// unplacedPages returns the pages of a row of pages that have not been given their place yet, and so report that of the first.
func unplacedPages(nodes []*tree.Node) []*tree.Node {
	first := map[*tree.Node]ui.Rect{}
	return tree.Keep(nodes, func(n *tree.Node) bool {
		if n.Role != tree.Panel || n.Parent.Role != tree.PageTabList || n.Box.Empty() {
			return false
		}
		box, known := first[n.Parent]
		if !known {
			first[n.Parent] = n.Box
		}
		return box == n.Box
	})
}

// hasSlidAway reports whether a node that is outside its scene is a page or a panel that is not in use, and not just scrolled away.
func hasSlidAway(n *tree.Node) bool {
	scene := n.Scene()
	if n.Parent.OutOfView || n.Role == tree.ListItem {
		return false
	}
	beside := n.Box.X >= scene.Box.X+scene.Box.W || n.Box.X+n.Box.W <= scene.Box.X
	return n.IsScenePopup() || beside && (n.Is(tree.Panel, tree.LayeredPane, tree.ToolBar) || n.Parent == scene)
}

// findComboLists gives the role of a menu to the pop-up that a combo box has opened. It holds only a list, and touches the box.
func (s *Snapshot) findComboLists(ctx context.Context, n *tree.Node) error {
	if !n.Has(tree.PopupsAreInside) {
		for _, child := range n.Children {
			if err := s.findComboLists(ctx, child); err != nil {
				return err
			}
		}
		return nil
	}
	popups := tree.Keep(n.Children, func(p *tree.Node) bool {
		return p.Role == tree.Dialog && p.RawName == "" && len(p.Children) > 0 && len(tree.Keep(p.Children, isNoList)) == 0
	})
	box := focusedComboBox(n)
	if box == nil || len(popups) == 0 {
		return nil
	}
	const gap = 8
	popup := popups[len(popups)-1]
	err := s.Load(ctx, []*tree.Node{box, popup}, tree.Extents)
	if !popup.Box.Intersect(ui.Rect{X: box.Box.X, Y: box.Box.Y - gap, W: box.Box.W, H: box.Box.H + 2*gap}).Empty() {
		popup.Role = tree.PopupMenu
	}
	return err
}

func isNoList(n *tree.Node) bool { return !n.Is(tree.List, tree.ScrollBar, tree.Unknown, tree.Panel) }

func focusedComboBox(n *tree.Node) *tree.Node {
	if n.Role == tree.ComboBox && n.States.Has(tree.Focused) {
		return n
	}
	for _, child := range n.Children {
		if box := focusedComboBox(child); box != nil {
			return box
		}
	}
	return nil
}
