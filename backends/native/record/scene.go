package record

import (
	"context"
	"slices"
	"time"

	"kasmstar/backends/ui"
)

// patience is how long the app may take over one look.
const patience = 10 * time.Second

// scene is one look at the app.
type scene struct {
	began, ended time.Time
	windows      []ui.DesktopWindow
	tree         []ui.Node
	// under is what the app said lay at the pointer.
	under   *ui.Element
	pointer ui.Point
}

// look adds a scene. It has no elements where the app will not say.
func (o *observer) look() *scene {
	const kept = 8
	ctx, cancel := context.WithTimeout(o.ctx, patience)
	defer cancel()
	o.changed = o.app.Changed()
	o.looks++
	s := &scene{began: time.Now(), pointer: o.pointer}
	s.windows, _ = o.display.Windows(ctx)
	var err error
	if s.tree, err = o.elements.Tree(ctx); err == nil {
		s.under, _ = o.elements.ElementAt(ctx, s.pointer)
	}
	s.ended = time.Now()
	o.scenes = append(o.scenes[max(0, len(o.scenes)-kept):], s)
	return s
}

// refresh returns a scene of the app as it is now, and looks only as far as it must.
func (o *observer) refresh() *scene {
	latest := o.scenes[len(o.scenes)-1]
	select {
	case <-o.changed:
		return o.look()
	default:
	}
	if !latest.began.After(o.moved) || latest.tree == nil {
		return o.look()
	}
	if latest.pointer != o.pointer {
		ctx, cancel := context.WithTimeout(o.ctx, patience)
		defer cancel()
		latest.pointer = o.pointer
		latest.under, _ = o.elements.ElementAt(ctx, o.pointer)
		// Not every change is announced.
		if under := latest.under; under != nil && !slices.ContainsFunc(latest.tree, func(n ui.Node) bool { return n.Ref == under.Ref && n.Rect == under.Rect }) {
			return o.look()
		}
	}
	return latest
}

// before returns the last scene that was complete when an input arrived.
func (o *observer) before(input ui.InputEvent) *scene {
	for _, s := range slices.Backward(o.scenes) {
		if s.ended.Before(input.Arrived) {
			return s
		}
	}
	return o.scenes[0]
}

// since returns the first scene from after a moment that shows a window, looking now if there is none.
func (o *observer) since(moment time.Time, window ui.DesktopWindow) *scene {
	if i := slices.IndexFunc(o.scenes, func(s *scene) bool { return s.began.After(moment) && s.shows(window) }); i >= 0 {
		return o.scenes[i]
	}
	return o.look()
}

func (s *scene) shows(window ui.DesktopWindow) bool {
	return slices.ContainsFunc(s.windows, func(w ui.DesktopWindow) bool { return w.ID == window.ID && w.Mapped && w.Rect == window.Rect })
}

// withValuesOf returns the scene with the content that its fields had in an earlier one.
func (s *scene) withValuesOf(earlier *scene) *scene {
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

func active(windows []ui.DesktopWindow) *ui.DesktopWindow {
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

func (s *scene) aimIn(window ui.DesktopWindow) ui.Aim {
	aim := ui.Aim{Tree: s.tree}
	if !window.Popup {
		window.Rect = window.Visible()
		aim.Window = &window.Window
	}
	return aim
}

// focus aims at the innermost element of a window that has the keyboard.
func (s *scene) focus(window ui.DesktopWindow) ui.Aim {
	aim := s.aimIn(window)
	inField := false
	for _, node := range s.tree {
		// Qt says that a table's current cell has it, wherever it is.
		if field := node.Masked || node.Is(ui.Editable) && node.Role != "cell"; node.Is(ui.Focused) && !node.Hidden && node.WindowID == window.ID && (field || !inField) {
			aim.Ref, inField = node.Ref, field
		}
	}
	return aim
}

// aim says what lay at a point, and whether that is the app's. A window's frame is not.
func (s *scene) aim(at ui.Point, app ui.Program) (ui.Aim, bool) {
	window := windowAt(s.windows, at)
	if window == nil || !app.Owns(window.PID) || !window.Rect.Contains(at) {
		return ui.Aim{}, false
	}
	aim := s.aimIn(*window)
	aim.At = at
	// In a pop-up, an app may answer with what lies beneath it.
	inPopups := slices.Concat(choiceRoles, []string{"listitem", "cell"})
	if s.under != nil && s.pointer == at && (!window.Popup || slices.Contains(inPopups, s.under.Role)) && slices.ContainsFunc(s.tree, func(n ui.Node) bool { return n.Ref == s.under.Ref }) {
		aim.Ref = s.under.Ref
	} else {
		aim.Ref = s.hit(*window, at)
	}
	return aim, true
}

// hit finds the element at a point by the boxes alone, for a click that came as the pointer arrived.
func (s *scene) hit(window ui.DesktopWindow, at ui.Point) (ref string) {
	clips := []string{"group", "table", "grid", "tree", "treegrid", "list", "listbox"}
	type ancestor struct {
		depth            int
		clipped, offered bool
	}
	var above []ancestor
	// A pop-up may hold any widget, unless it is a menu.
	menuOpen := slices.ContainsFunc(s.tree, func(n ui.Node) bool { return n.Role == "menu" && !n.Hidden })
	found := false // something that is offered in a menu or a list of options
	for _, node := range s.tree {
		above = slices.DeleteFunc(above, func(a ancestor) bool { return a.depth >= node.Depth })
		own := ancestor{depth: node.Depth}
		if len(above) > 0 {
			own.clipped, own.offered = above[len(above)-1].clipped, above[len(above)-1].offered
		}
		// A pop-up hangs out of whatever it belongs to.
		if window.Popup && !node.Rect.Empty() && window.Rect.Contains(node.Rect.Center()) && slices.Contains(choiceRoles, node.Role) {
			own.clipped, own.offered = false, true
		}
		inside := node.Rect.Contains(at)
		if inside && !node.Hidden && !own.clipped && (own.offered || !found && (window.Popup && !menuOpen || !window.Popup && node.WindowID == window.ID)) {
			ref, found = node.Ref, own.offered
		}
		own.clipped = own.clipped || !inside && !node.Rect.Empty() && slices.Contains(clips, node.Role)
		above = append(above, own)
	}
	return ref
}

var choiceRoles = []string{"menu", "menuitem", "menuitemcheckbox", "menuitemradio", "listbox", "option"}
