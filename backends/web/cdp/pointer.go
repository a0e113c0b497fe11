package cdp

import (
	"context"
	"errors"
	"slices"

	"github.com/chromedp/cdproto/input"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/cdp/wire"
)

// need is a ui.Need as the script reads it.
type need struct {
	Enabled  bool      `json:"enabled"`
	Editable bool      `json:"editable"`
	Offset   *ui.Point `json:"offset,omitzero"`
}

// Reach implements ui.Elements.
func (t *Tab) Reach(ctx context.Context, element ui.Element, needs ui.Need) (ui.Spot, error) {
	d, ref, err := t.resolve(ctx, element)
	if err != nil {
		return ui.Spot{}, err
	}
	chain := d.outward()
	frames := chain[:len(chain)-1]
	for _, frame := range slices.Backward(frames) {
		if err := tell(ctx, frame.parent, "bringIntoView", frame.owner); err != nil {
			return ui.Spot{}, err
		}
	}
	point, err := ask[ui.Point](ctx, d, "reach", ref, need(needs))
	for _, frame := range frames {
		if err == nil {
			point, err = ask[ui.Point](ctx, frame.parent, "reachThrough", frame.owner, point)
		}
	}
	copy(t.aims[1:], t.aims[:])
	t.aims[0] = aim{&element, needs.Offset}
	return ui.Spot{Point: point, Element: &element}, err
}

// buttonBits are the values of MouseEvent.buttons.
var buttonBits = map[ui.Button]int64{ui.Left: 1, ui.Right: 2, ui.Middle: 4}

// mouse sends mouse events at a point, with some keys held.
type mouse struct {
	tab       *Tab
	modifiers int64
}

func (m mouse) send(params input.DispatchMouseEventParams, at ui.Point) *wire.Reply {
	m.tab.pointer = &at
	params.X, params.Y, params.Modifiers = float64(at.X), float64(at.Y), m.modifiers
	return wire.Send(m.tab.session.Session, input.DispatchMouseEvent, params)
}

func (m mouse) move(to ui.Point, held ui.Button) *wire.Reply {
	params := input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseMoved}
	if held != "" {
		params.Button, params.Buttons, params.Force = input.MouseButton(held), buttonBits[held], pressedForce
	}
	return m.send(params, to)
}

// pressedForce is the pressure that a mouse reports while a button is down.
const pressedForce = 0.5

func (m mouse) down(at ui.Point, button ui.Button, count int) *wire.Reply {
	return m.send(input.DispatchMouseEventParams{
		Type: input.DispatchMouseEventTypeMousePressed, Button: input.MouseButton(button), Buttons: buttonBits[button],
		ClickCount: int64(count), Force: pressedForce,
	}, at)
}

func (m mouse) up(at ui.Point, button ui.Button, count int) *wire.Reply {
	return m.send(input.DispatchMouseEventParams{
		Type: input.DispatchMouseEventTypeMouseReleased, Button: input.MouseButton(button), ClickCount: int64(count),
	}, at)
}

// Click implements ui.App.
func (t *Tab) Click(ctx context.Context, at ui.Spot, how ui.Click) error {
	if how.Button == "" {
		how.Button = ui.Left
	}
	guard, err := t.guardPointer(ctx, at)
	if err != nil {
		return err
	}
	keys := keyboard{tab: t}
	if err := t.delivered(ctx, keys.hold(how.Modifiers)...); err != nil {
		return err
	}
	// Sent together, the events leave the page no time to change between them.
	m := mouse{t, keys.modifiers}
	var events []*wire.Reply
	if t.pointer == nil || *t.pointer != at.Point {
		events = append(events, m.move(at.Point, ""))
	}
	for count := 1; count <= max(how.Count, 1); count++ {
		events = append(events, m.down(at.Point, how.Button, count), m.up(at.Point, how.Button, count))
	}
	if err := t.delivered(ctx, events...); err != nil {
		return err
	}
	if err := t.delivered(ctx, keys.release()...); err != nil {
		return err
	}
	return guard.lower(ctx)
}

// delivered waits until the page has handled some input. It never returns an
// obstacle, for the input may have landed: if that closed the tab or set off a
// navigation, it has done its work.
func (t *Tab) delivered(ctx context.Context, events ...*wire.Reply) error {
	err := wire.WaitAll(ctx, events...)
	if refusal, ok := errors.AsType[*wire.Refusal](err); ok && refusal.BadRequest {
		return t.browser.explain(err)
	}
	err = t.explain(ctx, err)
	if _, obstructed := errors.AsType[*ui.Obstacle](err); obstructed || err != nil && fault.Of(err).Code == fault.Exited {
		return nil
	}
	return err
}

// Move implements ui.App.
func (t *Tab) Move(ctx context.Context, to ui.Spot) error {
	if err := t.checkInView(ctx, to); err != nil {
		return err
	}
	if err := t.delivered(ctx, mouse{tab: t}.move(to.Point, "")); err != nil || to.Element == nil || !t.hasRemoteFrames() {
		return err
	}
	d, ref, err := t.resolve(ctx, *to.Element)
	if err != nil {
		return err
	}
	return tell(ctx, d, "checkHovered", ref)
}

// checkInView refuses a bare position outside the viewport, where input would be dropped unseen.
func (t *Tab) checkInView(ctx context.Context, at ui.Spot) error {
	if at.Element != nil {
		return nil
	}
	facts, err := t.facts(ctx)
	if err == nil && !(ui.Rect{W: facts.Width, H: facts.Height}).Contains(at.Point) {
		return fault.New(fault.Scenario, "(%d, %d) is outside the page, which is %dx%d", at.X, at.Y, facts.Width, facts.Height)
	}
	return err
}

// notchPixels is how far Chromium on Linux scrolls for one notch of the wheel.
const notchPixels = 120

// Scroll implements ui.App.
func (t *Tab) Scroll(ctx context.Context, at ui.Spot, dx, dy int) error {
	if err := t.Move(ctx, at); err != nil {
		return err
	}
	// The wheel is aimed by the last frame drawn, and the move may have changed the layout.
	if err := t.awaitFrames(ctx); err != nil {
		return err
	}
	at, err := t.reachAgain(ctx, at)
	if err != nil {
		return err
	}
	// cdproto would leave out a delta of zero, and the browser insists on both.
	wheel := struct {
		ui.Point
		Type   input.DispatchMouseEventType `json:"type"`
		DeltaX int                          `json:"deltaX"`
		DeltaY int                          `json:"deltaY"`
	}{at.Point, input.DispatchMouseEventTypeMouseWheel, dx * notchPixels, dy * notchPixels}
	if err := t.delivered(ctx, t.session.Send(input.CommandDispatchMouseEvent, wheel)); err != nil {
		return err
	}
	return t.awaitFrames(ctx)
}

// awaitFrames gives the page two frames, by which it knows of a scroll and has drawn what input did.
func (t *Tab) awaitFrames(ctx context.Context) error {
	_, err := look(ctx, t, func(top *document) (struct{}, error) { return ask[struct{}](ctx, top, "frames") })
	if _, obstructed := errors.AsType[*ui.Obstacle](err); obstructed {
		return nil
	}
	return err
}
