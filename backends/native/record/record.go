// Package record records a person's use of a native app, and identifies the target of each gesture.
package record

import (
	"context"
	"slices"
	"time"

	"kasmstar/backends/ui"
)

const (
	// debounceDelay lets a burst of changes, or the pointer, come to rest before a look.
	debounceDelay = 15 * time.Millisecond
	// maxClickDistance is how far the pointer may move during a click. A longer move is a drag.
	maxClickDistance = 8
)

// observer turns input events into gestures. It must identify an input's target before the
// app acts on the input. Most clicks can be held back for a look. Keys, and clicks in an open
// menu, cannot. So the observer also looks after each change, and resolves those inputs from
// the last snapshot before them.
type observer struct {
	ctx      context.Context
	display  ui.Display
	watcher  ui.InputWatcher
	app      ui.App
	elements ui.Elements
	program  ui.Program
	report   func(ui.Gesture)

	inputs    <-chan ui.InputEvent
	queue     []ui.InputEvent // read ahead from inputs, to see what came next
	snapshots []*snapshot     // the latest few, oldest first
	// changed is closed once the app may differ from the latest snapshot.
	changed <-chan struct{}
	pointer ui.Point
	// looksSinceInput counts the looks since the last input other than a pointer move.
	looksSinceInput int
	// focusMovedAt is the arrival time of the last gesture that could move the focus or open something.
	focusMovedAt time.Time

	// clickedField is the Ref of the field that was last clicked, until a key may have moved the focus.
	clickedField string

	press, lastClick *press
}

// press is a mouse button press on the app.
type press struct {
	ui.InputEvent
	target ui.GestureTarget
	count  int
}

// New returns the recorder of an app that has the abilities Elements and Program,
// and a Display with a Watcher. Input to any other app is ignored.
func New(app ui.App) ui.Recorder { return recorder{app} }

type recorder struct{ app ui.App }

func (r recorder) Record(ctx context.Context, hotKey ui.Chord, report func(ui.Gesture)) error {
	app, abilities := r.app, r.app.Abilities()
	display, watcher := abilities.Display, abilities.Display.Watcher()
	watching, stop := context.WithCancel(ctx)
	defer stop()
	inputs, err := watcher.Watch(watching, hotKey)
	if err != nil {
		return err
	}
	o := &observer{
		ctx: context.WithoutCancel(ctx), display: display, watcher: watcher,
		app: app, elements: abilities.Elements, program: abilities.Program, report: report, inputs: inputs,
	}
	o.pointer, _ = display.PointerPosition(ctx) // on failure, the next move sets it
	o.takeSnapshot()
	report(ui.Gesture{Kind: ui.Ready})

	next, ended := time.NewTimer(debounceDelay), app.Ended()
	defer next.Stop()
	for changed := o.changed; ; {
		select {
		case input, open := <-inputs:
			if !open {
				return display.Check(o.ctx)
			}
			for o.queue = append(o.queue, input); len(o.queue) > 0; o.queue = o.queue[1:] {
				o.handle(o.queue[0])
			}
			next.Reset(o.nextLookDelay())
		case <-changed:
			changed = nil
			next.Reset(o.nextLookDelay())
		case <-next.C:
			o.currentSnapshot()
			changed = o.changed
		case <-ended:
			ended = nil
			stop()
		}
	}
}

// nextLookDelay returns how long to wait before the next look. An app that keeps changing
// spends at most half its time on being read.
func (o *observer) nextLookDelay() time.Duration {
	const eagerLooks = 6
	latest := o.snapshots[len(o.snapshots)-1]
	if o.looksSinceInput < eagerLooks {
		return debounceDelay
	}
	return max(debounceDelay, time.Until(latest.ended.Add(latest.ended.Sub(latest.began))))
}

func (o *observer) handle(input ui.InputEvent) {
	if o.pointer = input.At; input.Kind != ui.PointerMoved {
		o.looksSinceInput = 0
	}
	switch input.Kind {
	case ui.PointerMoved:
	case ui.ButtonDown:
		if aim, ours := o.pressTarget(input); ours {
			o.press = &press{InputEvent: input, target: aim, count: 1}
		}
		o.watcher.Pass(input)
		o.focusMovedAt = time.Now()
	case ui.ButtonUp:
		if o.press != nil && o.press.Button == input.Button {
			o.handleRelease(input)
		}
		o.focusMovedAt = later(o.focusMovedAt, input.Arrived)
	case ui.WheelTurned:
		if aim, ours := o.pointerTarget(input); ours {
			o.report(ui.Gesture{Kind: ui.Scrolled, Target: aim, DX: input.DX, DY: input.DY})
		}
	case ui.HotKeyPressed:
		// The hot key changes nothing, so there is time for a fresh look.
		if aim, ours := o.takeSnapshot().target(input.At, o.program); ours {
			o.report(ui.Gesture{Kind: ui.Pointed, Target: aim})
		}
	case ui.KeyTyped, ui.KeyPressed:
		o.handleKey(input)
	case ui.CloseRequested:
		windows := slices.Concat(input.Windows, o.snapshotBefore(input).windows)
		i := slices.IndexFunc(windows, func(w ui.DesktopWindow) bool { return w.ID == input.Window })
		if i >= 0 && o.program.Owns(windows[i].PID) {
			o.report(ui.Gesture{Kind: ui.Closed, Text: windows[i].Title})
		}
		o.focusMovedAt = input.Arrived
	}
}

func (o *observer) handleRelease(input ui.InputEvent) {
	pressed, last := o.press, o.lastClick
	o.press, o.lastClick = nil, nil
	if distance(pressed.At, input.At) > maxClickDistance {
		if to, ours := o.pointerTarget(input); ours && pressed.Button == ui.Left {
			o.report(ui.Gesture{Kind: ui.Dragged, Target: pressed.target, To: to})
			return
		} else if ours && to.Ref != pressed.target.Ref {
			// One press and release opened a context menu and picked an item.
			defer o.report(ui.Gesture{Kind: ui.Clicked, Target: to, Click: ui.Click{Button: ui.Left, Count: 1}})
		}
	}
	if last.isDoubleClickWith(pressed.InputEvent) && last.target.Ref == pressed.target.Ref {
		pressed.count = last.count + 1
	}
	o.lastClick, o.clickedField = pressed, editableRef(pressed.target)
	click := ui.Click{Button: pressed.Button, Count: pressed.count, Modifiers: pressed.Modifiers}
	o.report(ui.Gesture{Kind: ui.Clicked, Target: pressed.target, Click: click})
}

func distance(a, b ui.Point) int { return max(a.X-b.X, b.X-a.X, a.Y-b.Y, b.Y-a.Y) }

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// isDoubleClickWith reports whether the next press makes a double click with this one.
func (p *press) isDoubleClickWith(next ui.InputEvent) bool {
	return p != nil && p.Button == next.Button && distance(p.At, next.At) <= maxClickDistance &&
		next.Arrived.Sub(p.Arrived) < ui.DoubleClickTime
}

// pressTarget returns the target of a press, and whether it belongs to the app.
func (o *observer) pressTarget(input ui.InputEvent) (ui.GestureTarget, bool) {
	window := windowAt(input.Windows, input.At)
	ours := window != nil && o.program.Owns(window.PID)
	switch held, grabbed := o.watcher.PressState(o.ctx, input); {
	case ours && o.lastClick.isDoubleClickWith(input) &&
		o.lastClick.target.Window != nil && o.lastClick.target.Window.ID == window.ID && !grabbed:
		return o.lastClick.target, true // a pause here would break the double click
	case held && ours:
		return o.currentSnapshot().target(input.At, o.program)
	case held:
		return ui.GestureTarget{}, false
	case grabbed && o.lastClick != nil && o.lastClick.isDoubleClickWith(input) &&
		!slices.ContainsFunc(o.snapshotBefore(input).windows, isPopup):
		return o.lastClick.target, true // this press arrived while the first was held
	case grabbed:
		return o.popupTarget(input, ours)
	}
	return o.pointerTarget(input)
}

func isPopup(w ui.DesktopWindow) bool { return w.Popup && w.Type != "tooltip" && w.Type != "popover" }

// popupTarget returns the target of a click while a menu is open. If no look has seen a
// pop-up there, it returns a bare position, which is better than the element underneath.
func (o *observer) popupTarget(input ui.InputEvent, ours bool) (ui.GestureTarget, bool) {
	before := o.snapshotBefore(input)
	for _, s := range o.snapshots[slices.Index(o.snapshots, before):] {
		if window := windowAt(s.windows, input.At); window != nil && window.Popup {
			return s.target(input.At, o.program)
		}
	}
	if window := windowAt(input.Windows, input.At); window != nil && window.Popup {
		if late := o.takeSnapshot(); late.shows(*window) {
			return late.target(input.At, o.program)
		}
	}
	aim, _ := before.target(input.At, o.program)
	aim.Ref, aim.At = "", input.At
	return aim, ours || slices.ContainsFunc(before.windows, func(w ui.DesktopWindow) bool { return w.Active && o.program.Owns(w.PID) })
}

// pointerTarget returns what was under the pointer when an input arrived, and whether it belongs to the app.
func (o *observer) pointerTarget(input ui.InputEvent) (ui.GestureTarget, bool) {
	return o.snapshotBefore(input).target(input.At, o.program)
}
