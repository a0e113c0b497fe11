// Package observe watches a person use a native app, and says what each gesture went to.
package observe

import (
	"context"
	"slices"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/backends/x11"
)

// Subject is the app that is watched. Input to any other is ignored.
type Subject interface {
	ui.App
	Owns(pid int) bool
}

const (
	// settle lets a burst of changes, or the pointer, come to rest before a look.
	settle = 15 * time.Millisecond
	// refresh is how often we look when no event says to.
	refresh = time.Second
	// dragDistance is how far the pointer may slip during a click.
	dragDistance = 8
)

// observer hears of input only as the app does, when it is too late to ask what
// was there. So it keeps looking, and answers from the last look before.
type observer struct {
	ctx    context.Context
	x      *x11.Conn
	app    Subject
	report func(ui.Gesture)

	scenes []*scene // the latest few, oldest first
	// changed is closed once the app may differ from the latest scene.
	changed <-chan struct{}
	pointer ui.Point
	// moved is when the last gesture that could move the focus, or open something, arrived.
	moved time.Time

	press, click *press
}

// press is a button that went down on the app.
type press struct {
	x11.Input
	aim   ui.Aim
	count int
}

// Record does what ui.Recordable describes.
func Record(ctx context.Context, x *x11.Conn, app Subject, hotKey ui.Chord, report func(ui.Gesture)) error {
	watching, stop := context.WithCancel(ctx)
	defer stop()
	inputs, err := x.Watch(watching, hotKey)
	if err != nil {
		return err
	}
	o := &observer{ctx: context.WithoutCancel(ctx), x: x, app: app, report: report}
	o.pointer, _ = x.Pointer(ctx) // the next move says, if this cannot
	o.look()
	report(ui.Gesture{Kind: ui.Ready})

	next, ended := time.NewTimer(refresh), app.Ended()
	defer next.Stop()
	for changed := o.changed; ; {
		select {
		case input, open := <-inputs:
			if !open {
				return x.Check(o.ctx)
			}
			o.handle(input)
			if changed != nil {
				changed = o.changed
				next.Reset(settle)
			}
		case <-changed:
			changed = nil
			next.Reset(o.rest())
		case <-next.C:
			if len(inputs) == 0 {
				o.look()
			}
			changed = o.changed
			next.Reset(refresh)
		case <-ended:
			ended = nil
			stop()
		}
	}
}

// rest is how long to wait before looking again, so that a restless app keeps half its time.
func (o *observer) rest() time.Duration {
	latest := o.scenes[len(o.scenes)-1]
	return max(settle, time.Until(latest.ended.Add(latest.ended.Sub(latest.began))))
}

func (o *observer) handle(input x11.Input) {
	o.pointer = input.At
	switch input.Kind {
	case x11.Moved:
	case x11.ButtonDown:
		if aim, ours := o.aim(input); ours {
			o.press = &press{Input: input, aim: aim, count: 1}
		}
		o.moved = input.Arrived
	case x11.ButtonUp:
		if o.press != nil && o.press.Button == input.Button {
			o.release(input)
		}
		o.moved = input.Arrived
	case x11.WheelTurned:
		if aim, ours := o.aim(input); ours {
			o.report(ui.Gesture{Kind: ui.Scrolled, Target: aim, DX: input.DX, DY: input.DY})
		}
	case x11.HotKey:
		// The hot key changes nothing, so there is time to see the app as it now is.
		if aim, ours := o.look().aim(input.At, o.app); ours {
			o.report(ui.Gesture{Kind: ui.Pointed, Target: aim})
		}
	case x11.KeyTyped, x11.KeyPressed:
		o.key(input)
	case x11.CloseAsked:
		windows := slices.Concat(input.Windows, o.before(input).windows)
		if i := slices.IndexFunc(windows, func(w x11.Window) bool { return w.ID == input.Window }); i >= 0 && o.app.Owns(windows[i].PID) {
			o.report(ui.Gesture{Kind: ui.Closed, Text: windows[i].Title})
		}
		o.moved = input.Arrived
	}
}

func (o *observer) release(input x11.Input) {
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
	if last != nil && last.Button == pressed.Button && apart(last.At, pressed.At) <= dragDistance &&
		pressed.Arrived.Sub(last.Arrived) < x11.DoubleClickTime && last.aim.Ref == pressed.aim.Ref {
		pressed.count, pressed.aim = last.count+1, last.aim
	}
	o.click = pressed
	o.report(ui.Gesture{Kind: ui.Clicked, Target: pressed.aim, Click: ui.Click{Button: pressed.Button, Count: pressed.count, Modifiers: pressed.Modifiers}})
}

func apart(a, b ui.Point) int { return max(a.X-b.X, b.X-a.X, a.Y-b.Y, b.Y-a.Y) }

// aim says what was under the pointer, and whether that is the app's.
func (o *observer) aim(input x11.Input) (ui.Aim, bool) {
	seen := o.before(input)
	// A window that the look is too old to have, such as a menu that has just opened, is worth a late one.
	if now := windowAt(input.Windows, input.At); now != nil && !seen.shows(*now) && (seen.began.Before(o.moved) || !now.Popup) {
		if late := o.since(o.moved, *now); late.shows(*now) {
			seen = late
		}
	}
	return seen.aim(input.At, o.app)
}

func (o *observer) key(input x11.Input) {
	seen := o.before(input)
	// The key may have closed the window that it went to.
	window := active(input.Windows)
	if was := active(seen.windows); was != nil && !slices.ContainsFunc(input.Windows, func(w x11.Window) bool { return w.ID == was.ID && w.Mapped }) && input.Kind == x11.KeyPressed {
		window = was
	}
	if window == nil || !o.app.Owns(window.PID) {
		return
	}
	o.click = nil
	if input.Kind == x11.KeyPressed {
		o.report(ui.Gesture{Kind: ui.Pressed, Target: seen.focus(*window), Chord: input.Chord})
		o.moved = input.Arrived
		return
	}
	// Where the focus is decides whether this is a password, so an old look will not do.
	if !seen.began.After(o.moved) || !seen.shows(*window) {
		seen = o.since(o.moved, *window).withValuesOf(seen)
	}
	o.report(ui.Gesture{Kind: ui.Typed, Target: seen.focus(*window), Text: input.Text})
}
