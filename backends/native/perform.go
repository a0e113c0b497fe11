package native

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"kasmstar/backends/fault"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// activationTime is how long a GTK 4 button shows itself pressed before it acts.
// It ignores being asked again meanwhile, and says nothing when it is done.
const activationTime = 275 * time.Millisecond

// pressActions are the toolkits' names for what a click does, the likeliest first.
var pressActions = []string{"click", "press", "toggle", "activate", "jump", "showmenu", "open", "select", "check", "uncheck", "switch"}

// Perform asks the app for an element's action: the named one, or else the one
// that stands for a click. It reports false when there is no such default.
func (a *App) Perform(ctx context.Context, element ui.Element, action string) (performed bool, err error) {
	err = a.command(ctx, element, ui.Need{Enabled: true}, func(l *look, n *tree.Node) error {
		var offered []string
		for _, part := range tree.Keep(n.Parts(), func(part *tree.Node) bool { return part == n || part.Role != tree.Label }) {
			names, err := l.source(n).Actions(ctx, part)
			if err != nil {
				return err
			}
			if index := actionIndex(names, action); index >= 0 {
				performed = true
				return l.do(ctx, part, index, element)
			}
			offered = append(offered, names...)
		}
		if action == "" {
			return nil
		}
		if len(offered) == 0 {
			return fault.New(fault.Scenario, "%s has no action %q, nor any other", element, action)
		}
		return fault.New(fault.Scenario, "%s has no action %q; it has %s", element, action, strings.Join(offered, ", "))
	})
	return performed, err
}

func actionIndex(names []string, action string) int {
	wanted := pressActions
	if action != "" {
		wanted = []string{action}
	}
	for _, want := range wanted {
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, want) }); i >= 0 {
			return i
		}
	}
	if strings.EqualFold(action, "click") || strings.EqualFold(action, "press") {
		return actionIndex(names, "") // each toolkit has only one of the two words
	}
	return -1
}

func (l *look) do(ctx context.Context, n *tree.Node, index int, element ui.Element) error {
	l.app.noteToggle(&element)
	if err := l.source(n).Do(ctx, n, index); err != nil {
		return err
	}
	switch {
	case n.Toolkit == tree.GTK4 && n.Is(tree.PushButton, tree.MenuItem):
		return ui.Sleep(ctx, activationTime)
	case n.Toolkit == tree.Qt && n.Is(tree.PushButton, tree.CheckBox, tree.RadioButton):
		return l.awaitRelease(ctx, n)
	}
	return nil
}

// awaitRelease waits out Qt's animated click, which holds a button down for a
// moment, and starts over if it is asked again.
func (l *look) awaitRelease(ctx context.Context, n *tree.Node) error {
	for deadline := time.Now().Add(focusTime); time.Now().Before(deadline); {
		// The button may have ended or hung the app, which the next step reports.
		answer, cancel := context.WithTimeout(ctx, focusTime)
		err := l.source(n).Refresh(answer, n)
		cancel()
		if err != nil || !n.States.Has(tree.Pressed) {
			break
		}
		if err := ui.Sleep(ctx, 2*layoutPoll); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// SetText asks the app to replace a field's content.
func (a *App) SetText(ctx context.Context, element ui.Element, text string) error {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return fault.New(fault.Scenario, "the text holds a NUL or is not valid UTF-8")
	}
	return a.command(ctx, element, ui.Need{Enabled: true, Editable: true}, func(l *look, n *tree.Node) error {
		n = l.Field(n)
		if err := l.Load(ctx, []*tree.Node{n}, tree.Abilities); err != nil {
			return err
		}
		if !n.Interfaces.Has(tree.HasEditableText) {
			return fault.New(fault.Scenario, "%s does not let its text be set: use fill", element)
		}
		return l.source(n).SetText(ctx, n, text)
	})
}

// SetValue asks the app to move a slider, a spin button or a scroll bar.
func (a *App) SetValue(ctx context.Context, element ui.Element, number float64) error {
	return a.command(ctx, element, ui.Need{Enabled: true}, func(l *look, n *tree.Node) error {
		if err := l.Load(ctx, []*tree.Node{n}, tree.Abilities); err != nil {
			return err
		}
		if !n.Interfaces.Has(tree.HasValue) {
			return fault.New(fault.Scenario, "%s has no numeric value", element)
		}
		limits, err := l.source(n).Range(ctx, n)
		if err != nil {
			return err
		}
		if !(number >= limits.Min && number <= limits.Max) {
			return ui.Obstructed("it goes from %g to %g", limits.Min, limits.Max)
		}
		return l.source(n).SetValue(ctx, n, number)
	})
}

// command does something to an element that a person could operate now.
func (a *App) command(ctx context.Context, element ui.Element, need ui.Need, do func(*look, *tree.Node) error) error {
	l, n, err := a.locate(ctx, element)
	if err == nil {
		err = l.usable(ctx, n, need)
	}
	if err == nil && l.source(n) == nil {
		err = a.unreadable(l)
	}
	if err == nil {
		err = do(l, n)
		a.sent()
	}
	return a.explain(ctx, err)
}
