package record

import (
	"slices"

	"kasmstar/backends/ui"
)

func (o *observer) key(input ui.InputEvent) {
	seen, window := o.before(input), active(input.Windows)
	if was := active(seen.windows); was != nil && !edits(input) && !(&scene{windows: input.Windows}).shows(*was) {
		window = was // the key has closed the window that it went to
	}
	if window == nil || !o.program.Owns(window.PID) {
		return
	}
	g := ui.Gesture{Kind: ui.Pressed, Target: seen.focus(*window), Chord: input.Chord, Text: input.Text}
	if input.Kind == ui.KeyTyped {
		g.Kind = ui.Typed
	}
	if !edits(input) {
		if o.moved = input.Arrived; input.Chord.Key != "a" {
			o.entered = ""
		}
	} else if !seen.began.After(o.moved) || !seen.shows(*window) {
		g.Target = o.lateFocus(seen, *window)
	}
	if g.Kind == ui.Typed && g.Target.Ref == "" {
		g.Target = o.guessFocus(*window, seen)
	}
	o.click = nil
	o.report(g)
}

// edits reports whether an input leaves the focus where it is.
func edits(input ui.InputEvent) bool {
	return input.Kind == ui.KeyTyped || input.Kind == ui.PointerMoved || input.Kind == ui.KeyPressed && input.Chord.Key == "Backspace"
}

// lateFocus finds the focus for keys that came before a look could.
func (o *observer) lateFocus(seen *scene, window ui.DesktopWindow) ui.Aim {
	late := o.since(o.moved, window)
	for len(o.inputs) > 0 {
		o.queue = append(o.queue, <-o.inputs)
	}
	overtaken := slices.ContainsFunc(o.queue, func(next ui.InputEvent) bool { return !edits(next) && next.Arrived.Before(late.ended) })
	if late.shows(window) && !overtaken {
		return late.withValuesOf(seen).focus(window)
	}
	return o.guessFocus(window, seen, late)
}

// guessFocus decides whether keys are a password, so when it cannot tell it takes them for one.
func (o *observer) guessFocus(window ui.DesktopWindow, scenes ...*scene) ui.Aim {
	aim := scenes[0].aimIn(window)
	if o.entered != "" {
		aim.Ref = o.entered
		return aim
	}
	for _, s := range scenes {
		if i := slices.IndexFunc(s.tree, func(n ui.Node) bool { return n.Masked && !n.Hidden && n.WindowID == window.ID }); i >= 0 {
			aim.Tree, aim.Ref = s.tree, s.tree[i].Ref
		}
	}
	return aim
}

// fieldOf returns the Ref of the field that a click went into, or "".
func fieldOf(aim ui.Aim) string {
	if slices.ContainsFunc(aim.Tree, func(n ui.Node) bool { return n.Ref == aim.Ref && n.Is(ui.Editable) }) {
		return aim.Ref
	}
	return ""
}
