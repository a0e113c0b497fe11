package web

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
)

// scriptRequirements is a ui.Requirements in the form that the injected script reads.
type scriptRequirements struct {
	Enabled  bool      `json:"enabled"`
	Editable bool      `json:"editable"`
	Offset   *ui.Point `json:"offset,omitzero"`
}

// Reach implements ui.Elements.
func (t *Tab) Reach(ctx context.Context, element ui.Element, needs ui.Requirements) (ui.Spot, error) {
	d, ref, err := t.resolve(ctx, element)
	if err != nil {
		return ui.Spot{}, err
	}
	chain := d.withAncestors()
	frames := chain[:len(chain)-1]
	for _, frame := range slices.Backward(frames) {
		if err := callScriptNoResult(ctx, frame.parent, "bringIntoView", frame.owner); err != nil {
			return ui.Spot{}, err
		}
	}
	required := scriptRequirements{Enabled: needs.Enabled, Editable: needs.Editable, Offset: needs.Offset}
	reached, err := callScript[struct {
		ui.Point
		Rect ui.Rect `json:"rect"`
	}](ctx, d, "reach", ref, required)
	point := reached.Point
	for _, frame := range frames {
		if err == nil {
			point, err = callScript[ui.Point](ctx, frame.parent, "reachThrough", frame.owner, point)
		}
	}
	if err == nil { // scrolling may have moved it
		var inPage view
		inPage, err = d.view(ctx)
		element.Rect = inPage.apply(reached.Rect)
	}
	copy(t.recentReaches[1:], t.recentReaches[:])
	t.recentReaches[0] = reachRecord{&element, needs.Offset}
	return ui.Spot{Point: point, Element: &element}, err
}

// mouse makes mouse events, with some keys held besides those that stay down between actions.
type mouse struct {
	tab  *Tab
	held []ui.Key
}

func (m mouse) event(kind driver.InputKind, at ui.Point, button ui.Button, count int) driver.Input {
	m.tab.pointer = &at
	return driver.Input{Kind: kind, At: at, Button: button, Count: count, Modifiers: (&keyboard{m.tab, m.held}).modifiers()}
}

func (m mouse) move(to ui.Point, held ui.Button) driver.Input {
	return m.event(driver.MouseMove, to, held, 0)
}

func (m mouse) down(at ui.Point, button ui.Button, count int) driver.Input {
	return m.event(driver.MouseDown, at, button, count)
}

func (m mouse) up(at ui.Point, button ui.Button, count int) driver.Input {
	return m.event(driver.MouseUp, at, button, count)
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
	if err := t.awaitInput(ctx, keys.hold(how.Modifiers)...); err != nil {
		return err
	}
	// The events are sent together, so that the page has no time to change between them.
	m := mouse{t, keys.held}
	var events []driver.Input
	if t.pointer == nil || *t.pointer != at.Point {
		events = append(events, m.move(at.Point, ""))
	}
	for count := 1; count <= max(how.Count, 1); count++ {
		events = append(events, m.down(at.Point, how.Button, count), m.up(at.Point, how.Button, count))
	}
	if t.browser.driver.Gaps().WholeClicks && len(guard.documents) > 0 {
		guard.documents[0].send(`() => globalThis.kasmstar?.answer?.("keepClickWhole", [])`)
	}
	if err := cmp.Or(t.awaitInput(ctx, events...), t.awaitInput(ctx, keys.release()...)); err != nil {
		return err
	}
	return guard.lower(ctx)
}

// Move implements ui.App.
func (t *Tab) Move(ctx context.Context, to ui.Spot) error {
	if err := t.checkInView(ctx, to); err != nil {
		return err
	}
	if err := t.awaitInput(ctx, mouse{tab: t}.move(to.Point, "")); err != nil || to.Element == nil || !t.routesByPicture() {
		return err
	}
	d, ref, err := t.resolve(ctx, *to.Element)
	if err != nil {
		return err
	}
	return callScriptNoResult(ctx, d, "checkHovered", ref)
}

// checkInView refuses a position without an element if it is outside the viewport, where input would be dropped silently.
func (t *Tab) checkInView(ctx context.Context, at ui.Spot) error {
	if at.Element != nil {
		return nil
	}
	info, err := t.info(ctx)
	if err == nil && !(ui.Rect{W: info.Width, H: info.Height}).Contains(at.Point) {
		return fault.New(fault.Scenario, "(%d, %d) is outside the page, which is %dx%d", at.X, at.Y, info.Width, info.Height)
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
	// The browser targets a wheel event by the last picture that it drew, and the move may have changed the layout.
	if err := t.awaitAnimationFrames(ctx); err != nil {
		return err
	}
	at, err := t.reachAgain(ctx, at)
	if err != nil {
		return err
	}
	wheel := mouse{tab: t}.event(driver.Wheel, at.Point, "", 0)
	wheel.Delta = ui.Point{X: dx * notchPixels, Y: dy * notchPixels}
	if err := t.awaitInput(ctx, wheel); err != nil {
		return err
	}
	return t.awaitAnimationFrames(ctx)
}

// awaitAnimationFrames waits for two animation frames. By then the page has seen a scroll and drawn the effects of input.
func (t *Tab) awaitAnimationFrames(ctx context.Context) error {
	_, err := readPage(ctx, t, func(top *document) (struct{}, error) { return callScript[struct{}](ctx, top, "frames") })
	if _, obstructed := errors.AsType[*ui.Obstacle](err); obstructed {
		return nil
	}
	return err
}
