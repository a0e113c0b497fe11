package recorder

import (
	"fmt"
	"slices"
	"strings"

	"kasmstar/backends/ui"
)

var singleClick = ui.Click{Button: ui.Left, Count: 1}

func (s *Scenario) click(t target, how ui.Click) {
	plain := how.Button == ui.Left && len(how.Modifiers) == 0
	checkable := slices.Contains([]string{"checkbox", "switch", "radio"}, t.Role)
	combo, inCombo := t.within("combobox")
	switch opened := s.last().opened; {
	case !plain:
	case opened != nil && t.Name != "" && (t.isMenuItem() || t.Role == "option" || inCombo && slices.Contains(itemRoles, t.Role)):
		*s.last() = step{call: "select", args: []string{opened.String(), ui.Quote(ui.Normalize(t.Name))}}
		return
	case inCombo && !t.Is(ui.Editable):
		s.add(step{call: "click", args: []string{combo.String()}, ref: combo.Ref, opened: &combo})
		return
	case t.isMenuItem():
		s.clickMenu(t)
		return
	case checkable:
		s.check(t, how.Count)
		return
	case t.Role == "button":
		how.Count = 1 // pressing a button twice is two presses, however quick
	}

	next := step{call: "click", args: []string{t.pointed()}, ref: t.Ref}
	if how.Count > 1 {
		s.dropIf(func(last step) bool { return strings.HasSuffix(last.call, "click") && last.ref == t.Ref })
	}
	switch {
	case how.Count == 1 && how.Button == ui.Right:
		next.call, how.Button = "right_click", ui.Left
	case how.Count == 2:
		next.call = "double_click"
	case how.Count > 2:
		next.args = append(next.args, fmt.Sprint("count = ", how.Count))
	}
	if how.Button != ui.Left {
		next.args = append(next.args, "button = "+ui.Quote(string(how.Button)))
	}
	if len(how.Modifiers) > 0 {
		next.args = append(next.args, "modifiers = ["+strings.Join(quoted(modifierNames(how.Modifiers)), ", ")+"]")
	}
	s.add(next)
}

// check says what a click on a box leaves it as. Each of several quick clicks has the state from before the first.
func (s *Scenario) check(t target, count int) {
	args := []string{t.String()}
	if t.Role != "radio" && t.Is(ui.Checked) == (count%2 == 1) {
		args = append(args, "False")
	}
	s.add(step{call: "set_checked", args: args, ref: t.Ref})
}

func (s *Scenario) clickMenu(t target) {
	path, inBar := t.menuPath()
	// Not every toolkit says that an item has a submenu, but the next path may show it.
	if last := s.last(); last.open || len(last.menu) > 0 && len(last.menu) < len(path) && slices.Equal(last.menu, path[:len(last.menu)]) {
		// Some toolkits do not nest a menu under the item that opened it.
		if joint := slices.Index(last.menu, path[0]); joint >= 0 {
			path = slices.Concat(last.menu[:joint], path)
		} else if !inBar {
			path = slices.Concat(last.menu, path)
		}
		s.dropIf(func(step) bool { return true })
	}
	s.add(step{call: "click_menu", args: quoted(path), menu: path, open: t.opensMenu()})
}

func (s *Scenario) drag(from, to target) {
	_, fromCombo := from.within("combobox")
	if (from.isMenuItem() || fromCombo) && (to.isMenuItem() || to.Role == "option") {
		// A menu was opened, and an item picked, in one stroke.
		if s.click(from, singleClick); from.Ref != to.Ref {
			s.click(to, singleClick)
		}
		return
	}
	if from.Ref == to.Ref && from.Role == "button" {
		s.click(from, singleClick) // the pointer slipped
		return
	}
	args := []string{from.pointed(), to.pointed()}
	if from.Ref == to.Ref {
		args = []string{from.exactly(), to.exactly()}
	}
	s.add(step{call: "drag", args: args})
}

func (s *Scenario) scroll(t target, dx, dy int) {
	const mostNotches = 1000
	last := s.last()
	if last.call != "scroll" || last.dx*dx < 0 || last.dy*dy < 0 || max(last.dx, -last.dx, last.dy, -last.dy) >= mostNotches {
		s.add(step{call: "scroll", args: []string{t.pointed()}})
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
