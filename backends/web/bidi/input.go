package bidi

import (
	"context"
	"errors"
	"slices"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

// inputState is what the browser remembers of the input that was sent to one frame.
type inputState struct {
	// modifiers are those that are down.
	modifiers []ui.Key
	// isUnknown is set if a navigation may have cut input short, or dropped the state. A key or a button may then be stuck.
	isUnknown bool
	// isPressed is set while a button is down.
	isPressed bool
}

func (s *inputState) forgetDocument() {
	s.isUnknown = s.isUnknown || s.isPressed || len(s.modifiers) > 0
}

// action is one step of a key, the mouse or the wheel.
type action struct {
	Type string `json:"type"`
	Key  string `json:"value,omitzero"`
	*ui.Point
	Button *int `json:"button,omitzero"`
	DeltaX *int `json:"deltaX,omitzero"`
	DeltaY *int `json:"deltaY,omitzero"`
}

// device is the steps of one device. All the devices of a command take their steps together.
type device struct {
	Type    string   `json:"type"`
	ID      string   `json:"id"`
	Actions []action `json:"actions"`
}

// sequence builds a command whose steps come one after another.
type sequence struct {
	state   inputState
	devices []device
	steps   int
}

func (s *sequence) add(kind string, step action) {
	at := slices.IndexFunc(s.devices, func(d device) bool { return d.Type == kind })
	if at < 0 {
		at, s.devices = len(s.devices), append(s.devices, device{Type: kind, ID: kind})
	}
	d := &s.devices[at]
	for len(d.Actions) < s.steps {
		d.Actions = append(d.Actions, action{Type: "pause"})
	}
	d.Actions = append(d.Actions, step)
	s.steps++
}

// hold presses and releases modifiers, so that exactly these are down.
func (s *sequence) hold(modifiers []ui.Key) {
	for _, key := range slices.Backward(s.state.modifiers) {
		if !slices.Contains(modifiers, key) {
			s.add("key", action{Type: "keyUp", Key: string(namedKeys[key])})
		}
	}
	for _, key := range modifiers {
		if !slices.Contains(s.state.modifiers, key) {
			s.add("key", action{Type: "keyDown", Key: string(namedKeys[key])})
		}
	}
	s.state.modifiers = modifiers
}

var buttonNumbers = map[ui.Button]int{ui.Left: 0, ui.Middle: 1, ui.Right: 2}

func (s *sequence) addEvent(event driver.Input) error {
	if event.IsKey() {
		return s.addKey(event)
	}
	if event.Count > 1 && slices.Contains(event.Modifiers, ui.Control) {
		return cannot("double-click while Control is held")
	}
	s.hold(event.Modifiers)
	if event.Kind == driver.Wheel {
		s.add("wheel", action{Type: "scroll", Point: &event.At, DeltaX: &event.Delta.X, DeltaY: &event.Delta.Y})
		return nil
	}
	// The browser drops a move to where the pointer is, and forgets that place with some navigations.
	if event.Kind != driver.MouseUp {
		s.add("pointer", action{Type: "pointerMove", Point: &event.At})
	}
	if event.Kind != driver.MouseMove {
		s.state.isPressed = event.Kind == driver.MouseDown
		kind := map[bool]string{true: "pointerDown", false: "pointerUp"}[s.state.isPressed]
		s.add("pointer", action{Type: kind, Button: new(buttonNumbers[event.Button])})
	}
	return nil
}

func (s *sequence) addKey(event driver.Input) error {
	value, err := keyValue(event.Key)
	switch {
	case err != nil:
		return err
	case event.Key.IsModifier():
		s.hold(event.Modifiers)
	case event.Kind == driver.KeyUp:
		s.add("key", action{Type: "keyUp", Key: value})
		s.hold(event.Modifiers)
	default:
		if s.hold(event.Modifiers); needsShift(event.Key) && !slices.Contains(event.Modifiers, ui.Shift) {
			s.hold(append(slices.Clone(event.Modifiers), ui.Shift))
		}
		s.add("key", action{Type: "keyDown", Key: value})
	}
	return nil
}

func (t *tab) Input(ctx context.Context, to driver.FrameID, events []driver.Input) error {
	b := t.browser
	f := locked(b, func() *frame { return b.frames[to] })
	if f == nil {
		return wire.ErrGone
	}
	t.comeToFront(ctx)
	build := func(s *sequence) error {
		for _, event := range events {
			if err := s.addEvent(event); err != nil {
				return err
			}
		}
		return nil
	}
	if err := f.sendUntilSeen(ctx, countPresses(events), func() error { return f.perform(ctx, build) }); err != nil {
		return err
	}
	// Each frame has keys of its own, and a modifier may come up in another than the one in which it went down.
	down := events[len(events)-1].Modifiers
	isUp := func(key ui.Key) bool { return !slices.Contains(down, key) }
	for _, other := range locked(b, t.frames) {
		if other != f && locked(b, func() bool { return slices.ContainsFunc(other.input.modifiers, isUp) }) {
			// The frame may have gone.
			_ = other.perform(ctx, func(s *sequence) error { s.hold(slices.DeleteFunc(slices.Clone(s.state.modifiers), isUp)); return nil })
		}
	}
	return nil
}

// perform sends the steps that build adds, once.
func (f *frame) perform(ctx context.Context, build func(*sequence) error) error {
	t := f.tab
	s := sequence{state: locked(t.browser, func() inputState { return f.input })}
	if s.state.isUnknown {
		if err := t.session.Send("input.releaseActions", inFrame{f.id}).Wait(ctx, nil); err != nil {
			return err
		}
		s.state = inputState{}
	}
	if err := build(&s); err != nil {
		return err
	}
	locked(t.browser, func() bool { f.input = s.state; return true })
	err := t.session.Send("input.performActions", struct {
		inFrame
		Devices []device `json:"actions"`
	}{inFrame{f.id}, s.devices}).Wait(ctx, nil)
	if err != nil {
		locked(t.browser, func() bool { f.input.isUnknown = true; return true })
	}
	// Only a document that has gone excuses input that was not sent.
	if refusal, refused := errors.AsType[*wire.Refusal](err); refused && refusal.Code != noSuchFrame {
		refusal.BadRequest = true
	}
	return err
}
