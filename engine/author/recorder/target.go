package recorder

import (
	"slices"
	"strings"

	"kasmstar/backends/ui"
	"kasmstar/engine/locators"
)

// target is the element that a gesture was meant for. Its Ref is empty when there is none.
type target struct {
	ui.Element
	aim   ui.GestureTarget
	index int
	// ancestors is ordered nearest first.
	ancestors []ui.Element
}

var itemRoles = []string{"cell", "gridcell", "columnheader", "rowheader", "listitem"}

// targetOf returns a gesture's target. If the gesture hit a label or an icon inside a control, the target is the control.
func targetOf(aim ui.GestureTarget) target {
	t := target{aim: aim, index: slices.IndexFunc(aim.Tree, func(n ui.Node) bool { return n.Ref == aim.Ref && aim.Ref != "" })}
	if t.index < 0 {
		return t
	}
	path := []int{t.index}
	for i := t.index - 1; i >= 0; i-- {
		if aim.Tree[i].Depth < aim.Tree[path[len(path)-1]].Depth {
			path = append(path, i)
		}
	}
	operated := slices.IndexFunc(path, func(i int) bool {
		return ui.IsControl(aim.Tree[i].Role) || slices.Contains(itemRoles, aim.Tree[i].Role)
	})
	if operated > 0 {
		if ancestor := aim.Tree[path[operated]]; ui.IsControl(ancestor.Role) && ancestor.Rect.Contains(aim.Tree[t.index].Rect.Center()) {
			path = path[operated:]
		}
	}
	t.index, t.Element = path[0], aim.Tree[path[0]].Element
	for _, i := range path[1:] {
		t.ancestors = append(t.ancestors, aim.Tree[i].Element)
	}
	return t
}

// closest returns the nearest element of a role among the target and its ancestors.
func (t target) closest(role string) (target, bool) {
	for _, e := range append([]ui.Element{t.Element}, t.ancestors...) {
		if e.Role == role {
			t.aim.Ref = e.Ref
			return targetOf(t.aim), true
		}
	}
	return target{}, false
}

func (t target) locator() ui.Locator {
	isWindow := len(t.ancestors) == 0 && t.aim.Window != nil
	if locator, ok := locators.For(t.aim.Tree, t.Ref); ok && t.Ref != "" && !isWindow {
		return locator
	}
	if w := t.aim.Window; w != nil {
		return ui.By(ui.ByWindow, ui.Plain(w.Title))
	}
	return ui.Locator{}.Then(ui.Link{Kind: ui.ByPoint, Point: t.aim.At})
}

// String returns the Starlark source that selects the element.
func (t target) String() string {
	locator := t.locator()
	if link := locator.Links[0]; len(locator.Links) == 1 && link.Kind == ui.ByName && !locator.IncludeHidden {
		return link.Pattern.String()
	}
	return locator.String()
}

// pixelSource returns the source of a locator for the exact pixel, as an offset in the element.
func (t target) pixelSource() string {
	locator, box := t.locator(), t.Rect
	if t.Ref == "" && t.aim.Window != nil {
		box = t.aim.Window.Rect
	}
	if box.Contains(t.aim.At) {
		locator.Offset = &ui.Point{X: t.aim.At.X - box.X, Y: t.aim.At.Y - box.Y}
	}
	return locator.String()
}

// pointerSource returns the source of a pointer action's target: the element, or the exact pixel if its centre might act differently.
func (t target) pointerSource() string {
	positionalRoles := []string{"slider", "scrollbar", "canvas", "window", "dialog", "terminal", "calendar", "table", "treegrid"}
	positionMatters := slices.Contains(positionalRoles, t.Role)
	if t.Ref == "" || positionMatters || !locators.IsInformative(t.Element) || t.Role == "spinbutton" && t.aim.At.X > t.Rect.Center().X {
		return t.pixelSource()
	}
	return t.String()
}

func (t target) isMenuItem() bool {
	return strings.HasPrefix(t.Role, "menuitem") || t.Role == "menu" && t.Name != ""
}

// menuPath lists the names that lead to a menu item, and reports whether they start in a menu bar.
func (t target) menuPath() (path []string, inBar bool) {
	path = []string{ui.Normalize(t.Name)}
	for _, e := range t.ancestors {
		// A menu itself is named after the item that opens it, or in Qt after the app.
		if name := ui.Normalize(e.Name); e.Role == "menuitem" && name != "" && name != path[0] {
			path = slices.Insert(path, 0, name)
		}
		if e.Role == "menubar" {
			return path, true
		}
	}
	return path, false
}

// opensMenu reports whether a menu item has a submenu.
func (t target) opensMenu() bool {
	if len(t.ancestors) > 0 && t.ancestors[0].Role == "menubar" || t.Is(ui.Collapsed) || t.Is(ui.Expanded) {
		return true
	}
	for _, node := range t.aim.Tree[t.index+1:] {
		if node.Depth <= t.aim.Tree[t.index].Depth {
			break
		}
		if strings.HasPrefix(node.Role, "menu") {
			return true
		}
	}
	return false
}
