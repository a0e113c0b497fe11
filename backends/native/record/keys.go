package record

import (
	"slices"

	"kasmstar/backends/ui"
)

func (o *observer) handleKey(input ui.InputEvent) {
	seen, window := o.snapshotBefore(input), activeWindow(input.Windows)
	if was := activeWindow(seen.windows); was != nil && !keepsFocus(input) && !(&snapshot{windows: input.Windows}).shows(*was) {
		window = was // the key has closed the window that it went to
	}
	if window == nil || !o.program.Owns(window.PID) {
		return
	}
	g := ui.Gesture{Kind: ui.Pressed, Target: seen.focusTarget(*window), Chord: input.Chord, Text: input.Text}
	if input.Kind == ui.KeyTyped {
		g.Kind = ui.Typed
	}
	if !keepsFocus(input) {
		if o.focusMovedAt = input.Arrived; input.Chord.Key != "a" {
			o.clickedField = ""
		}
	} else if !seen.began.After(o.focusMovedAt) || !seen.shows(*window) {
		g.Target = o.lateFocus(seen, *window)
	}
	if g.Kind == ui.Typed && g.Target.Ref == "" {
		g.Target = o.guessFocus(*window, seen)
	}
	o.lastClick = nil
	o.report(g)
}

// keepsFocus reports whether an input leaves the focus where it is.
func keepsFocus(input ui.InputEvent) bool {
	return input.Kind == ui.KeyTyped || input.Kind == ui.PointerMoved || input.Kind == ui.KeyPressed && input.Chord.Key == "Backspace"
}

// lateFocus finds the focused element for keys that arrived before a look could be taken.
func (o *observer) lateFocus(seen *snapshot, window ui.DesktopWindow) ui.GestureTarget {
	late := o.snapshotAfter(o.focusMovedAt, window)
	for len(o.inputs) > 0 {
		o.queue = append(o.queue, <-o.inputs)
	}
	overtaken := slices.ContainsFunc(o.queue, func(next ui.InputEvent) bool { return !keepsFocus(next) && next.Arrived.Before(late.ended) })
	if late.shows(window) && !overtaken {
		return late.withValuesOf(seen).focusTarget(window)
	}
	return o.guessFocus(window, seen, late)
}

// guessFocus guesses the focused element. The guess decides whether the keys are treated
// as a password, so when in doubt it picks a password field.
func (o *observer) guessFocus(window ui.DesktopWindow, snapshots ...*snapshot) ui.GestureTarget {
	target := snapshots[0].windowTarget(window)
	if o.clickedField != "" {
		target.Ref = o.clickedField
		return target
	}
	for _, s := range snapshots {
		if i := slices.IndexFunc(s.tree, func(n ui.Node) bool { return n.Masked && !n.Hidden && n.WindowID == window.ID }); i >= 0 {
			target.Tree, target.Ref = s.tree, s.tree[i].Ref
		}
	}
	return target
}

// editableRef returns the Ref of a click's target if that is editable, or else "".
func editableRef(target ui.GestureTarget) string {
	if slices.ContainsFunc(target.Tree, func(n ui.Node) bool { return n.Ref == target.Ref && n.Is(ui.Editable) }) {
		return target.Ref
	}
	return ""
}
