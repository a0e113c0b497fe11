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

// gtk4ActivationDelay is how long a GTK 4 button appears pressed before it acts. It
// ignores another request meanwhile, and sends no event when it is done.
const gtk4ActivationDelay = 275 * time.Millisecond

// pressActions lists the toolkits' names for the action of a click, the likeliest first.
var pressActions = []string{"click", "press", "toggle", "activate", "jump", "showmenu", "open", "select", "check", "uncheck", "switch"}

// Perform runs an element's named action, or with "" the action that stands for a
// click. It reports false when the element has no such default.
func (a *App) Perform(ctx context.Context, element ui.Element, action string) (performed bool, err error) {
	err = a.withUsableNode(ctx, element, ui.Requirements{Enabled: true}, func(l *look, n *tree.Node) error {
		var offered []string
		for _, part := range tree.Keep(n.Parts(), func(part *tree.Node) bool { return part == n || part.Role != tree.Label }) {
			names, err := l.snapshotOf(n).Actions(ctx, part)
			if err != nil {
				return err
			}
			if index := actionIndex(names, action); index >= 0 {
				performed = true
				return l.runAction(ctx, part, index, element)
			}
			offered = append(offered, names...)
		}
		if action == "" {
			return nil
		}
		if len(offered) == 0 {
			return fault.New(fault.Scenario, "%s has no action %q; it has no actions at all", element, action)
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

func (l *look) runAction(ctx context.Context, n *tree.Node, index int, element ui.Element) error {
	l.app.recordToggle(&element)
	if err := l.snapshotOf(n).Do(ctx, n, index); err != nil {
		return err
	}
	switch {
	case n.Has(tree.ActsAfterDelay) && n.Is(tree.PushButton, tree.MenuItem):
		return ui.Sleep(ctx, gtk4ActivationDelay)
	case n.Has(tree.AnimatesClicks) && n.Is(tree.PushButton, tree.CheckBox, tree.RadioButton):
		return l.awaitRelease(ctx, n)
	}
	return nil
}

// awaitRelease waits for the end of Qt's animated click. That holds a button down for a
// moment, and restarts if the action is requested again.
func (l *look) awaitRelease(ctx context.Context, n *tree.Node) error {
	for deadline := time.Now().Add(focusTimeout); time.Now().Before(deadline); {
		// The button may have ended or hung the app, which the next step reports.
		refreshCtx, cancel := context.WithTimeout(ctx, focusTimeout)
		err := l.snapshotOf(n).Refresh(refreshCtx, n)
		cancel()
		if err != nil || !n.States.Has(tree.Pressed) {
			break
		}
		if err := ui.Sleep(ctx, 2*layoutPollInterval); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// SetText asks the app to replace a field's content.
func (a *App) SetText(ctx context.Context, element ui.Element, text string) error {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return fault.New(fault.Scenario, "the text contains a NUL character or is not valid UTF-8")
	}
	return a.withUsableNode(ctx, element, ui.Requirements{Enabled: true, Editable: true}, func(l *look, n *tree.Node) error {
		n = l.Field(n)
		if err := l.Load(ctx, []*tree.Node{n}, tree.Abilities); err != nil {
			return err
		}
		if !n.Interfaces.Has(tree.HasEditableText) {
			return fault.New(fault.Scenario, "%s does not let its text be set: use fill", element)
		}
		return l.snapshotOf(n).SetText(ctx, n, text)
	})
}

// SetValue asks the app to move a slider, a spin button or a scroll bar.
func (a *App) SetValue(ctx context.Context, element ui.Element, number float64) error {
	return a.withUsableNode(ctx, element, ui.Requirements{Enabled: true}, func(l *look, n *tree.Node) error {
		if err := l.Load(ctx, []*tree.Node{n}, tree.Abilities); err != nil {
			return err
		}
		if !n.Interfaces.Has(tree.HasValue) {
			return fault.New(fault.Scenario, "%s has no numeric value", element)
		}
		limits, err := l.snapshotOf(n).Range(ctx, n)
		if err != nil {
			return err
		}
		unknown := n.Has(tree.RangesLackLimits) && limits.Min == limits.Max
		if !unknown && !(number >= limits.Min && number <= limits.Max) {
			return ui.Obstructed("its range is %g to %g", limits.Min, limits.Max)
		}
		return l.snapshotOf(n).SetValue(ctx, n, number)
	})
}

// withUsableNode calls do with an element's node, if a user could operate the element now.
func (a *App) withUsableNode(ctx context.Context, element ui.Element, need ui.Requirements, do func(*look, *tree.Node) error) error {
	l, n, err := a.locate(ctx, element)
	if err == nil {
		err = l.checkUsable(ctx, n, need)
	}
	if err == nil && l.snapshotOf(n) == nil {
		err = a.noElementsError(l)
	}
	if err == nil {
		err = do(l, n)
		a.markInputSent()
	}
	return a.translateBusError(ctx, err)
}
