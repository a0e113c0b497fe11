package recorder

import (
	"fmt"
	"slices"
	"strings"

	"kasmstar/backends/ui"
)

var singleClick = ui.Click{Button: ui.Left, Count: 1}

func (s *Scenario) addClick(t target, click ui.Click) {
	plain := click.Button == ui.Left && len(click.Modifiers) == 0
	checkable := slices.Contains([]string{"checkbox", "switch", "radio"}, t.Role)
	combo, inCombo := t.closest("combobox")
	switch opened := s.last().openedCombo; {
	case !plain:
	case opened != nil && t.Name != "" && (t.isMenuItem() || t.Role == "option" || inCombo && slices.Contains(itemRoles, t.Role)):
		*s.last() = step{call: "select", args: []string{opened.String(), ui.Quote(ui.Normalize(t.Name))}}
		return
	case inCombo && !t.Is(ui.Editable):
		s.add(step{call: "click", args: []string{combo.String()}, ref: combo.Ref, openedCombo: &combo})
		return
	case t.isMenuItem():
		s.addMenuClick(t)
		return
	case checkable:
		s.addSetChecked(t, click.Count)
		return
	case t.Role == "button":
		click.Count = 1 // a double click on a button is two separate clicks
	}

	next := step{call: "click", args: []string{t.pointerSource()}, ref: t.Ref}
	if click.Count > 1 {
		s.dropLastIf(func(last step) bool { return strings.HasSuffix(last.call, "click") && last.ref == t.Ref })
	}
	switch {
	case click.Count == 1 && click.Button == ui.Right:
		next.call, click.Button = "right_click", ui.Left
	case click.Count == 2:
		next.call = "double_click"
	case click.Count > 2:
		next.args = append(next.args, fmt.Sprint("count = ", click.Count))
	}
	if click.Button != ui.Left {
		next.args = append(next.args, "button = "+ui.Quote(string(click.Button)))
	}
	if len(click.Modifiers) > 0 {
		next.args = append(next.args, "modifiers = ["+strings.Join(quoteAll(modifierNames(click.Modifiers)), ", ")+"]")
	}
	s.add(next)
}

// addSetChecked records the state that a click leaves a checkbox, switch or radio button in. In a
// double or triple click, every click reports the state from before the first.
func (s *Scenario) addSetChecked(t target, count int) {
	args := []string{t.String()}
	if t.Role != "radio" && t.Is(ui.Checked) == (count%2 == 1) {
		args = append(args, "False")
	}
	s.add(step{call: "set_checked", args: args, ref: t.Ref})
}

func (s *Scenario) addMenuClick(t target) {
	path, inBar := t.menuPath()
	// Some toolkits do not report that an item has a submenu. The next item's path may reveal it.
	last := s.last()
	if last.opensSubmenu || len(last.menu) > 0 && len(last.menu) < len(path) && slices.Equal(last.menu, path[:len(last.menu)]) {
		// Some toolkits do not nest a menu under the item that opened it.
		if overlap := slices.Index(last.menu, path[0]); overlap >= 0 {
			path = slices.Concat(last.menu[:overlap], path)
		} else if !inBar {
			path = slices.Concat(last.menu, path)
		}
		s.dropLastIf(func(step) bool { return true })
	}
	s.add(step{call: "click_menu", args: quoteAll(path), menu: path, opensSubmenu: t.opensMenu()})
}

func (s *Scenario) addDrag(from, to target) {
	_, fromCombo := from.closest("combobox")
	if (from.isMenuItem() || fromCombo) && (to.isMenuItem() || to.Role == "option") {
		// The user pressed on a menu and released on one of its items.
		if s.addClick(from, singleClick); from.Ref != to.Ref {
			s.addClick(to, singleClick)
		}
		return
	}
	if from.Ref == to.Ref && from.Role == "button" {
		s.addClick(from, singleClick) // the pointer moved slightly during a click
		return
	}
	args := []string{from.pointerSource(), to.pointerSource()}
	if from.Ref == to.Ref {
		args = []string{from.pixelSource(), to.pixelSource()}
	}
	s.add(step{call: "drag", args: args})
}

func (s *Scenario) addScroll(t target, dx, dy int) {
	const maxNotches = 1000
	last := s.last()
	if last.call != "scroll" || last.dx*dx < 0 || last.dy*dy < 0 || max(last.dx, -last.dx, last.dy, -last.dy) >= maxNotches {
		s.add(step{call: "scroll", args: []string{t.pointerSource()}})
		last = s.last()
	}
	last.dx, last.dy, last.args = last.dx+dx, last.dy+dy, last.args[:1]
	if last.dy != 0 {
		last.args = append(last.args, fmt.Sprint("dy = ", last.dy))
	}
	if last.dx != 0 {
		last.args = append(last.args, fmt.Sprint("dx = ", last.dx))
	}
}
