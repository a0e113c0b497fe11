package web

import (
	"context"
	"errors"
	"strings"

	"kasmstar/backends/ui"
)

// dragWatch follows a drag in the document of its destination.
type dragWatch struct {
	document *document
	// start is where the drag began, and target is where its destination was then. A point's target is empty.
	start  ui.Point
	target ui.Rect
}

// dragPause is what the page did during a pause of a drag.
type dragPause struct {
	// Waited is set if something was moving.
	Waited bool `json:"waited"`
	// Shift is how far the list that is being sorted has moved since the destination was aimed at.
	Shift ui.Point `json:"shift"`
}

func (t *Tab) watchDrag(ctx context.Context, from, to ui.Spot) (dragWatch, error) {
	watch := dragWatch{start: from.Point}
	var source, destination ui.Element
	if from.Element != nil {
		source = *from.Element
	}
	if to.Element != nil {
		destination = *to.Element
	}
	d, target, err := t.resolve(ctx, destination)
	if err != nil {
		return watch, err
	}
	watch.document = d
	if to.Element != nil {
		if watch.target, err = d.rectInPage(ctx, target); err != nil {
			return watch, err
		}
	}
	return watch, callScriptNoResult(ctx, d, "watchDrag", strings.TrimPrefix(source.Ref, d.ref("")), target)
}

// rectInPage returns an element's box as it is now. It is empty if the page has replaced the element.
func (d *document) rectInPage(ctx context.Context, ref string) (ui.Rect, error) {
	element, err := callScript[ui.Element](ctx, d, "describe", ref)
	if _, gone := errors.AsType[*ui.Obstacle](err); gone {
		return ui.Rect{}, nil
	}
	if err != nil {
		return ui.Rect{}, err
	}
	inPage, err := d.view(ctx)
	return inPage.apply(element.Rect), err
}

// askDragWatch makes a request while the button is held. It never returns an obstacle, because input has been sent.
func askDragWatch[T any](ctx context.Context, watch dragWatch, request string, args ...any) (T, error) {
	reply, err := callScript[T](ctx, watch.document, request, args...)
	if _, gone := errors.AsType[*ui.Obstacle](err); gone {
		return reply, nil
	}
	return reply, err
}

// pause waits until the page has stopped reacting to the pointer. arrived says that the pointer is where it will drop.
func (w dragWatch) pause(ctx context.Context, arrived bool) (dragPause, error) {
	return askDragWatch[dragPause](ctx, w, "pauseDrag", arrived)
}

// end does not wait, because the drop may have begun a navigation.
func (w dragWatch) end() {
	w.document.send(`() => globalThis.kasmstar?.answer?.("endDrag", [])`)
}
