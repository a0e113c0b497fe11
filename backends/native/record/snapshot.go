package record

import (
	"context"
	"slices"
	"time"

	"kasmstar/backends/ui"
)

// lookTimeout is how long one look at the app may take.
const lookTimeout = 10 * time.Second

// snapshot is the result of one look at the app.
type snapshot struct {
	began, ended time.Time
	windows      []ui.DesktopWindow
	tree         []ui.Node
	// underPointer is the element that the app reported at the pointer.
	underPointer *ui.Element
	pointer      ui.Point
}

// takeSnapshot looks at the app and stores the result. The snapshot has no elements if the app cannot be read.
func (o *observer) takeSnapshot() *snapshot {
	const maxKept = 8
	ctx, cancel := context.WithTimeout(o.ctx, lookTimeout)
	defer cancel()
	o.changed = o.app.Changed()
	o.looksSinceInput++
	s := &snapshot{began: time.Now(), pointer: o.pointer}
	s.windows, _ = o.display.Windows(ctx)
	var err error
	if s.tree, err = o.elements.Tree(ctx); err == nil {
		s.underPointer, _ = o.elements.ElementAt(ctx, s.pointer)
	}
	s.ended = time.Now()
	o.snapshots = append(o.snapshots[max(0, len(o.snapshots)-maxKept):], s)
	return s
}

// currentSnapshot returns an up-to-date snapshot. It reuses as much of the latest one as it can.
func (o *observer) currentSnapshot() *snapshot {
	latest := o.snapshots[len(o.snapshots)-1]
	select {
	case <-o.changed:
		return o.takeSnapshot()
	default:
	}
	if !latest.began.After(o.focusMovedAt) || latest.tree == nil {
		return o.takeSnapshot()
	}
	if latest.pointer != o.pointer {
		ctx, cancel := context.WithTimeout(o.ctx, lookTimeout)
		defer cancel()
		latest.pointer = o.pointer
		latest.underPointer, _ = o.elements.ElementAt(ctx, o.pointer)
		// The app does not send an event for every change.
		under := latest.underPointer
		if under != nil && !slices.ContainsFunc(latest.tree, func(n ui.Node) bool { return n.Ref == under.Ref && n.Rect == under.Rect }) {
			return o.takeSnapshot()
		}
	}
	return latest
}

// snapshotBefore returns the last snapshot that was complete when an input arrived.
func (o *observer) snapshotBefore(input ui.InputEvent) *snapshot {
	for _, s := range slices.Backward(o.snapshots) {
		if s.ended.Before(input.Arrived) {
			return s
		}
	}
	return o.snapshots[0]
}

// snapshotAfter returns the first snapshot after a moment that shows a window. It takes a new one if there is none.
func (o *observer) snapshotAfter(moment time.Time, window ui.DesktopWindow) *snapshot {
	if i := slices.IndexFunc(o.snapshots, func(s *snapshot) bool { return s.began.After(moment) && s.shows(window) }); i >= 0 {
		return o.snapshots[i]
	}
	return o.takeSnapshot()
}

func (s *snapshot) shows(window ui.DesktopWindow) bool {
	return slices.ContainsFunc(s.windows, func(w ui.DesktopWindow) bool { return w.ID == window.ID && w.Mapped && w.Rect == window.Rect })
}

// withValuesOf returns a copy of the snapshot whose fields have their values from an earlier one.
func (s *snapshot) withValuesOf(earlier *snapshot) *snapshot {
	values := map[string]string{}
	for _, node := range earlier.tree {
		values[node.Ref] = node.Value
	}
	merged := *s
	merged.tree = slices.Clone(s.tree)
	for i, node := range merged.tree {
		if value, ok := values[node.Ref]; ok && node.Is(ui.Editable) {
			merged.tree[i].Value = value
		}
	}
	return &merged
}

func activeWindow(windows []ui.DesktopWindow) *ui.DesktopWindow {
	if i := slices.IndexFunc(windows, func(w ui.DesktopWindow) bool { return w.Active }); i >= 0 {
		return &windows[i]
	}
	return nil
}

func windowAt(windows []ui.DesktopWindow, at ui.Point) *ui.DesktopWindow {
	for i, w := range windows {
		if w.Mapped && w.Frame.Contains(at) && w.Type != "dnd" && w.Type != "tooltip" {
			return &windows[i]
		}
	}
	return nil
}

func (s *snapshot) windowTarget(window ui.DesktopWindow) ui.GestureTarget {
	target := ui.GestureTarget{Tree: s.tree}
	if !window.Popup {
		window.Rect = window.VisibleRect()
		target.Window = &window.Window
	}
	return target
}

// focusTarget returns the innermost focused element of a window.
func (s *snapshot) focusTarget(window ui.DesktopWindow) ui.GestureTarget {
	target := s.windowTarget(window)
	inField := false
	for _, node := range s.tree {
		// Qt marks a table's current cell as focused even when the focus is elsewhere.
		field := node.Masked || node.Is(ui.Editable) && node.Role != "cell"
		if node.Is(ui.Focused) && !node.Hidden && node.WindowID == window.ID && (field || !inField) {
			target.Ref, inField = node.Ref, field
		}
	}
	return target
}

// targetAt returns what was at a point, and whether it belongs to the app. A window's frame does not.
func (s *snapshot) target(at ui.Point, app ui.Program) (ui.GestureTarget, bool) {
	window := windowAt(s.windows, at)
	if window == nil || !app.Owns(window.PID) || !window.Rect.Contains(at) {
		return ui.GestureTarget{}, false
	}
	target := s.windowTarget(*window)
	target.At = at
	// For a point in a pop-up, an app may report the element underneath.
	popupRoles := slices.Concat(choiceRoles, []string{"listitem", "cell"})
	if s.underPointer != nil && s.pointer == at && (!window.Popup || slices.Contains(popupRoles, s.underPointer.Role)) &&
		slices.ContainsFunc(s.tree, func(n ui.Node) bool { return n.Ref == s.underPointer.Ref }) {
		target.Ref = s.underPointer.Ref
	} else {
		target.Ref = s.hitTest(*window, at)
	}
	return target, true
}

// hitTest finds the element at a point from the boxes alone. It is for a click that came as soon as the pointer arrived.
func (s *snapshot) hitTest(window ui.DesktopWindow, at ui.Point) (ref string) {
	clippingRoles := []string{"group", "table", "grid", "tree", "treegrid", "list", "listbox"}
	type ancestor struct {
		depth              int
		clipped, inChoices bool
	}
	var above []ancestor
	// A pop-up may hold any widget, unless it is a menu.
	menuOpen := slices.ContainsFunc(s.tree, func(n ui.Node) bool { return n.Role == "menu" && !n.Hidden })
	found := false // ref is in a menu or a list of options
	for _, node := range s.tree {
		above = slices.DeleteFunc(above, func(a ancestor) bool { return a.depth >= node.Depth })
		own := ancestor{depth: node.Depth}
		if len(above) > 0 {
			own.clipped, own.inChoices = above[len(above)-1].clipped, above[len(above)-1].inChoices
		}
		// A pop-up is not clipped by its ancestors.
		if window.Popup && !node.Rect.Empty() && window.Rect.Contains(node.Rect.Center()) && slices.Contains(choiceRoles, node.Role) {
			own.clipped, own.inChoices = false, true
		}
		inside := node.Rect.Contains(at)
		if inside && !node.Hidden && !own.clipped &&
			(own.inChoices || !found && (window.Popup && !menuOpen || !window.Popup && node.WindowID == window.ID)) {
			ref, found = node.Ref, own.inChoices
		}
		own.clipped = own.clipped || !inside && !node.Rect.Empty() && slices.Contains(clippingRoles, node.Role)
		above = append(above, own)
	}
	return ref
}

var choiceRoles = []string{"menu", "menuitem", "menuitemcheckbox", "menuitemradio", "listbox", "option"}
