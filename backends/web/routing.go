package web

// Some browsers do not pass input on to a frame of another origin. It is then sent to the frame that a browser would choose.

import (
	"context"
	"errors"
	"slices"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
)

// inputFrame is a frame that takes input by itself.
type inputFrame struct {
	id driver.FrameID
	// fromPage takes a point of the page into the frame.
	fromPage view
	size     ui.Rect
}

// innerFrame is the injected script's description of a frame element.
type innerFrame struct {
	Ref string `json:"ref"`
	// IsForeign is set if its document has another origin.
	IsForeign bool `json:"isForeign"`
}

// route returns the frame that events are for, and converts their points to it. Events that are sent together are for one place.
func (t *Tab) route(ctx context.Context, events []driver.Input) (driver.FrameID, []driver.Input, error) {
	first := events[0]
	if !t.browser.driver.Gaps().FrameInput || !t.driver.HasRemoteFrames() {
		t.pointerFrames = nil
		return t.id, events, nil
	}
	if first.IsKey() {
		focused, err := t.focusedDocument(ctx)
		if err != nil {
			return "", nil, err
		}
		return focused.world.Frame(), events, nil
	}
	// A button that is down keeps the pointer's events in its frame.
	if isHeld := first.Kind == driver.MouseUp || first.Kind == driver.MouseMove && first.Button != ""; !isHeld {
		var err error
		before := t.pointerFrames
		if t.pointerFrames, err = t.framesAt(ctx, first.At); err != nil {
			return "", nil, err
		}
		t.hoverAround(ctx, before, first)
	}
	if len(t.pointerFrames) == 0 {
		return t.id, events, nil
	}
	frame := t.pointerFrames[len(t.pointerFrames)-1]
	events = slices.Clone(events)
	for i := range events {
		events[i].At = frame.fromPage.applyToPoint(events[i].At)
		if events[i].Kind == driver.MouseMove && !frame.size.Contains(events[i].At) {
			return "", nil, driver.Unsupported(t.browser.name(), "drag out of a frame of another origin")
		}
	}
	return frame.id, events, nil
}

// hoverAround lets the frames that the pointer was in see it leave, and the documents around its frame see it arrive.
func (t *Tab) hoverAround(ctx context.Context, before []inputFrame, like driver.Input) {
	move := func(frame driver.FrameID, to ui.Point) {
		event := driver.Input{Kind: driver.MouseMove, At: to, Modifiers: like.Modifiers}
		// A frame that has gone or shrunk refuses it, and the input itself does not depend on it.
		_ = t.driver.Input(ctx, frame, []driver.Input{event})
	}
	for _, left := range slices.Backward(before) {
		if !slices.ContainsFunc(t.pointerFrames, func(f inputFrame) bool { return f.id == left.id }) {
			move(left.id, ui.Point{X: left.size.W, Y: left.size.H}) // the only point outside a frame that the browser takes
		}
	}
	outer := inputFrame{id: t.id, fromPage: view{A: 1, D: 1}}
	for _, inner := range t.pointerFrames {
		move(outer.id, outer.fromPage.applyToPoint(like.At))
		outer = inner
	}
}

// walkFrames enters the frame that next names in each document, from the top, and returns the last document. It starts again
// if a frame goes away meanwhile.
func (t *Tab) walkFrames(ctx context.Context, next func(*document) (*innerFrame, error)) (*document, error) {
	return readPage(ctx, t, func(d *document) (*document, error) {
		for {
			inner, err := next(d)
			if inner != nil {
				d, err = d.enterFrame(ctx, inner.Ref)
			}
			if _, obstructed := errors.AsType[*ui.Obstacle](err); obstructed {
				return nil, errDocumentGone
			}
			if inner == nil || err != nil {
				return d, err
			}
		}
	})
}

func (t *Tab) focusedDocument(ctx context.Context) (*document, error) {
	return t.walkFrames(ctx, func(d *document) (*innerFrame, error) { return callScript[*innerFrame](ctx, d, "focusedFrame") })
}

func (t *Tab) documentAt(ctx context.Context, at ui.Point) (*document, error) {
	return t.walkFrames(ctx, func(d *document) (*innerFrame, error) {
		inPage, err := d.view(ctx)
		if err != nil {
			return nil, err
		}
		return callScript[*innerFrame](ctx, d, "frameAt", inPage.inverse().applyToPoint(at))
	})
}

// framesAt lists the frames at a point whose origin is not their parent's, outermost first.
func (t *Tab) framesAt(ctx context.Context, at ui.Point) (frames []inputFrame, err error) {
	var entered *innerFrame
	_, err = t.walkFrames(ctx, func(d *document) (*innerFrame, error) {
		inPage, err := d.view(ctx)
		if err != nil {
			return nil, err
		}
		frame := inputFrame{id: d.world.Frame(), fromPage: inPage.inverse()}
		if d.parent == nil {
			frames = nil
		} else if entered.IsForeign {
			info, err := callScript[pageInfo](ctx, d, "page")
			if frame.size = (ui.Rect{W: info.Width, H: info.Height}); err != nil || !frame.size.Contains(frame.fromPage.applyToPoint(at)) {
				return nil, err // the point is on the frame's border
			}
			frames = append(frames, frame)
		}
		entered, err = callScript[*innerFrame](ctx, d, "frameAt", frame.fromPage.applyToPoint(at))
		return entered, err
	})
	return frames, err
}
