package recorder

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"kasmstar/backends/ui"
)

const (
	enter     = `press_key("Enter")`
	tab       = `press_key("Tab")`
	selectAll = `press_key("ctrl+a")`
)

// typed makes a fill of what goes into an empty or wholly selected field, and type_text of the rest.
func (s *Scenario) typed(t target, text string) {
	// An Enter that the typing goes on from is a line break, unless it sent a field off.
	if n := len(s.steps); n > 1 && s.last().String() == enter && s.steps[n-2].enters(t) &&
		(s.steps[n-2].call == "type_text" || strings.Contains(t.Value, "\n")) && !s.steps[n-2].secret {
		s.steps, text = s.steps[:n-1], "\n"+text
	}
	switch last := s.last(); {
	case last.enters(t) && s.sameWindow(t):
		last.setText(last.text + text)
	case t.Masked || t.Is(ui.Editable) && (s.dropIf(func(last step) bool { return last.String() == selectAll }) || t.Value == ""):
		s.fill(t, text)
	default:
		s.awaitWindow(t)
		s.add(step{call: "type_text", args: []string{""}, ref: t.Ref})
		s.last().setText(text)
	}
}

func (s step) enters(t target) bool {
	return (s.call == "fill" || s.call == "type_text") && s.ref == t.Ref
}

// setText keeps no password, not even in memory.
func (s *step) setText(text string) {
	if !s.secret {
		s.text, s.args[len(s.args)-1] = text, ui.Quote(text)
	}
}

func (s *Scenario) fill(t target, text string) {
	if !s.last().enters(t) {
		// fill finds its own way to the field.
		for s.dropIf(func(last step) bool {
			return last.String() == tab || last.ref == t.Ref && (last.call == "click" || last.call == "double_click" || last.String() == selectAll)
		}) {
			continue
		}
		next := step{call: "fill", args: []string{t.String(), ""}, ref: t.Ref, secret: t.Masked}
		if t.Masked {
			next.args[1] = "secret(" + ui.Quote(s.variableFor(t)) + ")"
		}
		s.add(next)
	}
	s.last().setText(text)
}

// variableFor names a password's variable after its field.
func (s *Scenario) variableFor(t target) string {
	if known, ok := s.secrets[t.String()]; ok {
		return known
	}
	words := regexp.MustCompile(`[A-Z][A-Z0-9]*`).FindAllString(strings.ToUpper(cmp.Or(t.Name, t.Label)), -1)
	if !slices.ContainsFunc(words, func(word string) bool { return word == "PASSWORD" }) {
		words = append(words, "PASSWORD")
	}
	name := strings.Join(words, "_")
	for n := 2; slices.Contains(s.variables, name); n++ {
		name = fmt.Sprintf("%s_%d", strings.Join(words, "_"), n)
	}
	s.secrets[t.String()], s.variables = name, append(s.variables, name)
	return name
}

func (s *Scenario) pressed(t target, chord ui.Chord) {
	name := strings.Join(append(modifierNames(chord.Modifiers), strings.ReplaceAll(string(chord.Key), " ", "Space")), "+")
	last := s.last()
	switch {
	case name == "alt+Tab" || name == "alt+shift+Tab":
		// That was for the window manager.
	case last.secret && last.ref == t.Ref && !slices.Contains([]ui.Key{"Enter", "Tab", "Escape"}, chord.Key):
		// However a password was edited, its variable gives the whole.
	case t.Masked && name == "ctrl+v":
		s.fill(t, "")
	case name == "Backspace" && last.enters(t) && last.text != "":
		_, size := utf8.DecodeLastRuneInString(last.text)
		last.setText(last.text[:len(last.text)-size])
		s.dropIf(func(last step) bool { return last.call == "type_text" && last.text == "" })
	case name == "Escape" && s.dropIf(func(last step) bool { return last.open && len(last.menu) == 1 || last.opened != nil }):
		// A menu was opened and left.
	default:
		s.awaitWindow(t)
		s.add(step{call: "press_key", args: []string{ui.Quote(name)}, ref: t.Ref})
	}
}

func (s *Scenario) sameWindow(t target) bool {
	return t.aim.Window == nil || s.window == 0 || t.aim.Window.ID == s.window
}

// awaitWindow holds keys back for a window that has yet to open, since they have no target to wait for.
func (s *Scenario) awaitWindow(t target) {
	if !s.sameWindow(t) && t.aim.Window.Title != "" {
		s.add(step{call: "desktop.focus_window", args: []string{ui.Quote(t.aim.Window.Title)}})
	}
}

func modifierNames(modifiers []ui.Key) []string {
	names := make([]string, len(modifiers))
	for i, modifier := range modifiers {
		names[i] = map[ui.Key]string{ui.Control: "ctrl", ui.Alt: "alt", ui.Shift: "shift", ui.Meta: "super"}[modifier]
	}
	return names
}
