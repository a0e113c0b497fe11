// Package recorder turns a person's gestures into a scenario that reads as if
// it had been written by hand.
package recorder

import (
	"fmt"
	"slices"
	"strings"

	"kasmstar/backends/ui"
)

// Scenario holds the statements recorded so far. A new gesture may change the last few.
type Scenario struct {
	opening string
	steps   []step
	// window is the ID of the window that got the last gesture.
	window uint32
	// dialogAnswer is the current answer to page dialogs, as the arguments of web.on_dialog.
	dialogAnswer string
	// secrets maps the locator of each password field to its environment variable.
	secrets      map[string]string
	variables    []string
	waitsForExit bool
}

// step is one call.
type step struct {
	call string
	args []string

	// The remaining fields are used to merge later gestures into the step.
	ref    string
	text   string // of fill and type_text
	secret bool
	menu   []string
	// openedCombo is the combo box that a click opened. opensSubmenu is set if the menu path ends at an item with a submenu.
	openedCombo  *target
	opensSubmenu bool
	dx, dy       int
}

func (s step) String() string { return s.call + "(" + strings.Join(s.args, ", ") + ")" }

const dismissDialog = "accept = False"

// New starts a scenario with the statement that opens its app.
func New(opening string) *Scenario {
	return &Scenario{opening: opening, dialogAnswer: dismissDialog, secrets: map[string]string{}}
}

// Add records a gesture.
func (s *Scenario) Add(g ui.Gesture) {
	t := targetOf(g.Target)
	switch g.Kind {
	case ui.Clicked:
		s.addClick(t, g.Click)
	case ui.Dragged:
		s.addDrag(t, targetOf(g.To))
	case ui.Scrolled:
		s.addScroll(t, g.DX, g.DY)
	case ui.Typed:
		s.addTyping(t, g.Text)
	case ui.Pressed:
		s.addKeyPress(t, g.Chord)
	case ui.Filled:
		s.addFill(t, g.Text)
	case ui.Chose:
		s.dropLastIf(func(last step) bool { return last.ref == t.Ref && (last.call == "click" || last.call == "select") })
		s.add(step{call: "select", args: []string{t.String(), ui.Quote(g.Text)}, ref: t.Ref})
	case ui.Uploaded:
		s.dropLastIf(func(last step) bool { return last.ref == t.Ref && last.call == "click" })
		s.add(step{call: "web.upload", args: append([]string{t.String()}, quoteAll(g.Files)...)})
	case ui.Navigated:
		s.add(step{call: "web.navigate", args: []string{ui.Quote(g.Text)}})
	case ui.Switched:
		s.add(step{call: "web.switch_tab", args: []string{"title = " + ui.Quote(g.Text)}})
	case ui.Answered:
		s.addDialogAnswer(g)
	case ui.Closed:
		s.dropLastIf(func(last step) bool { return last.String() == `press_key("alt+F4")` })
		s.add(step{call: "desktop.close_window", args: []string{ui.Quote(g.Text)}})
	case ui.Pointed:
		s.add(expectation(t))
	case ui.Ready:
	}
	if g.Target.Window != nil {
		s.window = g.Target.Window.ID
	}
}

// Exited records that the app has exited. Closing the window is how a person ends a
// recording, so that step is dropped. Any other way of exiting is part of the test.
func (s *Scenario) Exited() {
	s.waitsForExit = !s.dropLastIf(func(last step) bool { return last.call == "desktop.close_window" })
}

func (s *Scenario) add(next step) { s.steps = append(s.steps, next) }

// last returns the latest step, or an empty step if there is none.
func (s *Scenario) last() *step {
	if len(s.steps) == 0 {
		return &step{}
	}
	return &s.steps[len(s.steps)-1]
}

func (s *Scenario) dropLastIf(superseded func(last step) bool) bool {
	dropped := len(s.steps) > 0 && superseded(*s.last())
	if dropped {
		s.steps = s.steps[:len(s.steps)-1]
	}
	return dropped
}

// addDialogAnswer inserts web.on_dialog before the step that opened the dialog, if the answer has changed.
func (s *Scenario) addDialogAnswer(g ui.Gesture) {
	answer := dismissDialog
	if g.Accepted {
		answer = "accept = True"
		if g.Text != "" {
			answer += ", text = " + ui.Quote(g.Text)
		}
	}
	if answer != s.dialogAnswer {
		s.dialogAnswer = answer
		s.steps = slices.Insert(s.steps, max(0, len(s.steps)-1), step{call: "web.on_dialog", args: []string{answer}})
	}
}

// expectation returns the expect step that a person most likely means by pointing at an element.
func expectation(t target) step {
	args := []string{t.String()}
	state := slices.IndexFunc(t.States, func(s ui.State) bool { return s == ui.Checked || s == ui.Unchecked && t.Role != "button" })
	switch {
	case t.Ref == "" && t.aim.Window != nil:
		args = []string{"window = " + ui.Quote(t.aim.Window.Title)}
	case t.Masked || t.Ref == "":
	case t.Is(ui.Disabled):
		args = append(args, `state = "disabled"`)
	case state >= 0:
		args = append(args, "state = "+ui.Quote(string(t.States[state])))
	case t.Is(ui.Editable) || t.Role == "combobox" || t.Role == "slider" || t.Role == "progressbar":
		args = append(args, "value = "+ui.Quote(t.Value))
	case t.Is(ui.Selected):
		args = append(args, `state = "selected"`)
	case ui.Normalize(t.Text) != "" && !strings.Contains(args[0], ui.Quote(ui.Normalize(t.Text))):
		args = append(args, "text = "+ui.Quote(ui.Normalize(t.Text)))
	}
	return step{call: "expect", args: args}
}

// Statements returns the scenario's lines.
func (s *Scenario) Statements() []string {
	lines := []string{s.opening}
	for _, step := range s.steps {
		lines = append(lines, step.String())
	}
	if s.waitsForExit {
		lines = append(lines, "app.wait()")
		lines[0] = "app = " + s.opening
	}
	return lines
}

// Source returns the scenario as a file.
func (s *Scenario) Source() string {
	source := strings.Join(s.Statements(), "\n") + "\n"
	if len(s.variables) > 0 {
		return fmt.Sprintf("# Set %s in the environment before running this.\n%s", strings.Join(s.variables, " and "), source)
	}
	return source
}

func quoteAll(texts []string) []string {
	literals := make([]string, len(texts))
	for i, text := range texts {
		literals[i] = ui.Quote(text)
	}
	return literals
}
