package web

import (
	"cmp"
	"context"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/wire"
)

// scriptedDrag is the Go side of inject/js/html_drag.js. It takes over an HTML drag that the browser has begun and would not end.
type scriptedDrag struct {
	// over is the document under the pointer.
	source, over *document
	// data is nil until the page has begun an HTML drag.
	data *wire.JSON
}

// dragStep is where a drag is in one document.
type dragStep struct {
	Data      *wire.JSON `json:"data"`
	At        ui.Point   `json:"at"`
	Modifiers []ui.Key   `json:"modifiers"`
}

// watchDragStart sets t.scriptedDrag, if the browser needs one.
func (t *Tab) watchDragStart(ctx context.Context, from ui.Point) error {
	if t.scriptedDrag = nil; !t.browser.driver.Gaps().HTMLDrag {
		return nil
	}
	source, err := t.documentAt(ctx, from)
	if err != nil {
		return err
	}
	t.scriptedDrag = &scriptedDrag{source: source}
	return callScriptNoResult(ctx, source, "watchDragStart")
}

func (s *scriptedDrag) hasBegun() bool { return s != nil && s.data != nil }

// dragNote implements ui.Abilities.DragNote.
func (t *Tab) dragNote() string {
	if !t.scriptedDrag.hasBegun() {
		return ""
	}
	return t.browser.name() + " cannot finish an HTML drag with real input, so a script sent the events after dragstart"
}

// dragOnce moves the pointer with the button held.
func (t *Tab) dragOnce(ctx context.Context, to ui.Point) (err error) {
	s := t.scriptedDrag
	if s.hasBegun() {
		return unlessObstacle(s.move(ctx, to))
	}
	if err := t.awaitInput(ctx, mouse{tab: t}.move(to, ui.Left)); err != nil || s == nil {
		return err
	}
	s.data, err = callScript[*wire.JSON](ctx, s.source, "dragData")
	return unlessObstacle(err)
}

// send has a document dispatch the events of a request, at a point of the page.
func (s *scriptedDrag) send(ctx context.Context, d *document, request string, at ui.Point, args ...any) (string, error) {
	inPage, err := d.view(ctx)
	if err != nil {
		return "", err
	}
	step := dragStep{s.data, inPage.inverse().applyToPoint(at), (&keyboard{tab: d.tab}).modifiers()}
	return callScript[string](ctx, d, request, append([]any{step}, args...)...)
}

func (s *scriptedDrag) move(ctx context.Context, to ui.Point) error {
	over, err := s.source.tab.documentAt(ctx, to)
	if err != nil {
		return err
	}
	if _, err := s.send(ctx, s.source, "dragSource", to); unlessObstacle(err) != nil {
		return err
	}
	if s.over != nil && s.over.world.Frame() != over.world.Frame() {
		if _, err := s.send(ctx, s.over, "dragLeave", to); unlessObstacle(err) != nil {
			return err
		}
	}
	s.over = over
	_, err = s.send(ctx, over, "dragOver", to)
	return err
}

// release lets go of the button. If drops is not set, an HTML drag is called off.
func (t *Tab) release(ctx context.Context, at ui.Point, drops bool) error {
	s := t.scriptedDrag
	if err := t.awaitInput(ctx, mouse{tab: t}.up(at, ui.Left, 1)); err != nil || !s.hasBegun() {
		return err
	}
	var effect string
	var err error
	if s.over != nil {
		effect, err = s.send(ctx, s.over, map[bool]string{true: "drop", false: "dragLeave"}[drops], at)
	}
	if err == nil {
		_, err = s.send(ctx, s.source, "dragEnd", at, cmp.Or(effect, "none"))
	}
	return unlessObstacle(err) // the drop may have begun a navigation
}
