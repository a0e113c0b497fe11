// Package record watches a person use a native app, and says what each gesture went to.
package record

import (
	"context"
	"slices"
	"time"

	"kasmstar/backends/ui"
)

const (
	// settle lets a burst of changes, or the pointer, come to rest before a look.
	settle = 15 * time.Millisecond
	// dragDistance is how far the pointer may slip during a click.
	dragDistance = 8
)

// observer must know what input went to before the app acts on it. Most clicks
// can be held back for a look. Keys, and clicks in an open menu, cannot, so it
// also looks after each change and answers for those from the last look before.
type observer struct {
	ctx      context.Context
	display  ui.Display
	watcher  ui.InputWatcher
	app      ui.App
	elements ui.Elements
	program  ui.Program
	report   func(ui.Gesture)

	inputs <-chan ui.InputEvent
	queue  []ui.InputEvent // taken from inputs, to see what came next
	scenes []*scene        // the latest few, oldest first
	// changed is closed once the app may differ from the latest scene.
	changed <-chan struct{}
	pointer ui.Point
	// looks counts those since the last input.
	looks int
	// moved is when the last gesture that could move the focus, or open something, arrived.
	moved time.Time

	// entered is the field that was last clicked in, until a key may have left it.
	entered string

	press, click *press
}

// press is a button that went down on the app.
type press struct {
	ui.InputEvent
	aim   ui.Aim
	count int
}

// New returns the recorder of an app that has the abilities Elements and Program,
// and a Display with a Watcher. Input to any other app is ignored.
func New(app ui.App) ui.Recorder { return recorder{app} }

type recorder struct{ app ui.App }

func (r recorder) Record(ctx context.Context, hotKey ui.Chord, report func(ui.Gesture)) error {
	app, can := r.app, r.app.Abilities()
	display, watcher := can.Display, can.Display.Watcher()
	watching, stop := context.WithCancel(ctx)
	defer stop()
	inputs, err := watcher.Watch(watching, hotKey)
	if err != nil {
		return err
	}
	o := &observer{
		ctx: context.WithoutCancel(ctx), display: display, watcher: watcher,
		app: app, elements: can.Elements, program: can.Program, report: report, inputs: inputs,
	}
	o.pointer, _ = display.PointerPosition(ctx) // the next move says, if this cannot
	o.look()
	report(ui.Gesture{Kind: ui.Ready})

	next, ended := time.NewTimer(settle), app.Ended()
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
			next.Reset(o.rest())
		case <-changed:
			changed = nil
			next.Reset(o.rest())
		case <-next.C:
			o.refresh()
			changed = o.changed
		case <-ended:
			ended = nil
			stop()
		}
	}
}

// rest is how long to wait before looking again, so that a restless app keeps half its time.
func (o *observer) rest() time.Duration {
	const eagerLooks = 6
	latest := o.scenes[len(o.scenes)-1]
	if o.looks < eagerLooks {
		return settle
	}
	return max(settle, time.Until(latest.ended.Add(latest.ended.Sub(latest.began))))
}

func (o *observer) handle(input ui.InputEvent) {
	if o.pointer = input.At; input.Kind != ui.PointerMoved {
		o.looks = 0
	}
	switch input.Kind {
	case ui.PointerMoved:
	case ui.ButtonDown:
		if aim, ours := o.aimPress(input); ours {
			o.press = &press{InputEvent: input, aim: aim, count: 1}
		}
		o.watcher.Pass(input)
		o.moved = time.Now()
	case ui.ButtonUp:
		if o.press != nil && o.press.Button == input.Button {
			o.release(input)
		}
		o.moved = later(o.moved, input.Arrived)
	case ui.WheelTurned:
		if aim, ours := o.aim(input); ours {
			o.report(ui.Gesture{Kind: ui.Scrolled, Target: aim, DX: input.DX, DY: input.DY})
		}
	case ui.HotKeyPressed:
		// The hot key changes nothing, so there is time to see the app as it now is.
		if aim, ours := o.look().aim(input.At, o.program); ours {
			o.report(ui.Gesture{Kind: ui.Pointed, Target: aim})
		}
	case ui.KeyTyped, ui.KeyPressed:
		o.key(input)
	case ui.CloseRequested:
		windows := slices.Concat(input.Windows, o.before(input).windows)
		if i := slices.IndexFunc(windows, func(w ui.DesktopWindow) bool { return w.ID == input.Window }); i >= 0 && o.program.Owns(windows[i].PID) {
			o.report(ui.Gesture{Kind: ui.Closed, Text: windows[i].Title})
		}
		o.moved = input.Arrived
	}
}

func (o *observer) release(input ui.InputEvent) {
	pressed, last := o.press, o.click
	o.press, o.click = nil, nil
	if apart(pressed.At, input.At) > dragDistance {
		if to, ours := o.aim(input); ours && pressed.Button == ui.Left {
			o.report(ui.Gesture{Kind: ui.Dragged, Target: pressed.aim, To: to})
			return
		} else if ours && to.Ref != pressed.aim.Ref {
			// A context menu was opened, and an item picked, in one stroke.
			defer o.report(ui.Gesture{Kind: ui.Clicked, Target: to, Click: ui.Click{Button: ui.Left, Count: 1}})
		}
	}
	if last.chains(pressed.InputEvent) && last.aim.Ref == pressed.aim.Ref {
		pressed.count = last.count + 1
	}
	o.click, o.entered = pressed, fieldOf(pressed.aim)
	o.report(ui.Gesture{Kind: ui.Clicked, Target: pressed.aim, Click: ui.Click{Button: pressed.Button, Count: pressed.count, Modifiers: pressed.Modifiers}})
}

func apart(a, b ui.Point) int { return max(a.X-b.X, b.X-a.X, a.Y-b.Y, b.Y-a.Y) }

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// chains reports whether a press makes a double click with this one.
func (p *press) chains(next ui.InputEvent) bool {
	return p != nil && p.Button == next.Button && apart(p.At, next.At) <= dragDistance && next.Arrived.Sub(p.Arrived) < ui.DoubleClickTime
}

// aimPress says what a press is aimed at, and whether that is the app's.
func (o *observer) aimPress(input ui.InputEvent) (ui.Aim, bool) {
	window := windowAt(input.Windows, input.At)
	ours := window != nil && o.program.Owns(window.PID)
	switch held, grabbed := o.watcher.Holds(o.ctx, input); {
	case ours && o.click.chains(input) && o.click.aim.Window != nil && o.click.aim.Window.ID == window.ID && !grabbed:
		return o.click.aim, true // a pause here would break the double click
	case held && ours:
		return o.refresh().aim(input.At, o.program)
	case held:
		return ui.Aim{}, false
	case grabbed && o.click != nil && o.click.chains(input) && !slices.ContainsFunc(o.before(input).windows, isPopup):
		return o.click.aim, true // it came while the first was held
	case grabbed:
		return o.aimInPopup(input, ours)
	}
	return o.aim(input)
}

func isPopup(w ui.DesktopWindow) bool { return w.Popup && w.Type != "tooltip" && w.Type != "popover" }

// aimInPopup is for a click while a menu is open. Where no look has seen a
// pop-up, a bare position is better than the name of what lay beneath.
func (o *observer) aimInPopup(input ui.InputEvent, ours bool) (ui.Aim, bool) {
	before := o.before(input)
	for _, s := range o.scenes[slices.Index(o.scenes, before):] {
		if window := windowAt(s.windows, input.At); window != nil && window.Popup {
			return s.aim(input.At, o.program)
		}
	}
	if window := windowAt(input.Windows, input.At); window != nil && window.Popup {
		if late := o.look(); late.shows(*window) {
			return late.aim(input.At, o.program)
		}
	}
	aim, _ := before.aim(input.At, o.program)
	aim.Ref, aim.At = "", input.At
	return aim, ours || slices.ContainsFunc(before.windows, func(w ui.DesktopWindow) bool { return w.Active && o.program.Owns(w.PID) })
}

// aim says what was under the pointer when an input arrived, and whether that is the app's.
func (o *observer) aim(input ui.InputEvent) (ui.Aim, bool) {
	return o.before(input).aim(input.At, o.program)
}
