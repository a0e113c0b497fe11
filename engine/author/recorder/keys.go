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
	pressEnter     = `press_key("Enter")`
	pressTab       = `press_key("Tab")`
	pressSelectAll = `press_key("ctrl+a")`
)

// addTyping records typed text. Typing into an empty or fully selected field becomes fill, and any other becomes type_text.
func (s *Scenario) addTyping(t target, text string) {
	// An Enter between two runs of typing in one field is a line break, unless it submitted the field.
	if n := len(s.steps); n > 1 && s.last().String() == pressEnter && s.steps[n-2].typesInto(t) &&
		(s.steps[n-2].call == "type_text" || strings.Contains(t.Value, "\n")) && !s.steps[n-2].secret {
		s.steps, text = s.steps[:n-1], "\n"+text
	}
	switch last := s.last(); {
	case last.typesInto(t) && s.sameWindow(t):
		last.setText(last.text + text)
	case t.Masked || t.Is(ui.Editable) && (s.dropLastIf(func(last step) bool { return last.String() == pressSelectAll }) || t.Value == ""):
		s.addFill(t, text)
	default:
		s.focusNewWindow(t)
		s.add(step{call: "type_text", args: []string{""}, ref: t.Ref})
		s.last().setText(text)
	}
}

func (s step) typesInto(t target) bool {
	return (s.call == "fill" || s.call == "type_text") && s.ref == t.Ref
}

// setText sets the text that the step enters. It does not store a password, even in memory.
func (s *step) setText(text string) {
	if !s.secret {
		s.text, s.args[len(s.args)-1] = text, ui.Quote(text)
	}
}

func (s *Scenario) addFill(t target, text string) {
	if !s.last().typesInto(t) {
		// fill focuses and clears the field itself, so drop the steps that did that.
		for s.dropLastIf(func(last step) bool {
			return last.String() == pressTab ||
				last.ref == t.Ref && (last.call == "click" || last.call == "double_click" || last.String() == pressSelectAll)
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

// variableFor returns the environment variable for a password, which is named after its field.
func (s *Scenario) variableFor(t target) string {
	if known, ok := s.secrets[t.String()]; ok {
		return known
	}
	words := regexp.MustCompile(`[A-Z][A-Z0-9]*`).FindAllString(strings.ToUpper(cmp.Or(t.Name, t.Label)), -1)
	if !slices.Contains(words, "PASSWORD") {
		words = append(words, "PASSWORD")
	}
	name := strings.Join(words, "_")
	for n := 2; slices.Contains(s.variables, name); n++ {
		name = fmt.Sprintf("%s_%d", strings.Join(words, "_"), n)
	}
	s.secrets[t.String()], s.variables = name, append(s.variables, name)
	return name
}

func (s *Scenario) addKeyPress(t target, chord ui.Chord) {
	name := strings.Join(append(modifierNames(chord.Modifiers), strings.ReplaceAll(string(chord.Key), " ", "Space")), "+")
	last := s.last()
	switch {
	case name == "alt+Tab" || name == "alt+shift+Tab":
		// The window manager handled this key, not the app.
	case last.secret && last.ref == t.Ref && !slices.Contains([]ui.Key{"Enter", "Tab", "Escape"}, chord.Key):
		// Ignore edits to a password, because its variable holds the final value.
	case t.Masked && name == "ctrl+v":
		s.addFill(t, "")
	case name == "Backspace" && last.typesInto(t) && last.text != "":
		_, size := utf8.DecodeLastRuneInString(last.text)
		last.setText(last.text[:len(last.text)-size])
		s.dropLastIf(func(last step) bool { return last.call == "type_text" && last.text == "" })
	case name == "Escape" &&
		s.dropLastIf(func(last step) bool { return last.opensSubmenu && len(last.menu) == 1 || last.openedCombo != nil }):
		// A menu was opened and then closed without a choice.
	default:
		s.focusNewWindow(t)
		s.add(step{call: "press_key", args: []string{ui.Quote(name)}, ref: t.Ref})
	}
}

func (s *Scenario) sameWindow(t target) bool {
	return t.aim.Window == nil || s.window == 0 || t.aim.Window.ID == s.window
}

// focusNewWindow adds a step that waits for a different window and focuses it. Key presses have no target to wait for.
func (s *Scenario) focusNewWindow(t target) {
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
