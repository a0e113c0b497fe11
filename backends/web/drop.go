package web

import (
	"context"
	"slices"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/wire"
)

// scriptedDrop is the Go side of inject/js/dropping.js. It ends an HTML drag in a browser that never drops.
type scriptedDrop struct {
	source, target *document
	// effect is that of the drop.
	effect string
}

// watchDrop returns nil if the browser drops by itself.
func (t *Tab) watchDrop(ctx context.Context, from, to ui.Spot) (*scriptedDrop, error) {
	if t.dragNote = ""; !t.browser.driver.Gaps().Drop {
		return nil, nil
	}
	s := &scriptedDrop{effect: "none"}
	var err error
	if s.source, err = t.documentAt(ctx, from); err != nil {
		return nil, err
	}
	if s.target, err = t.documentAt(ctx, to); err != nil {
		return nil, err
	}
	if err := callScriptNoResult(ctx, s.source, "watchDrop"); err != nil {
		return nil, err
	}
	return s, callScriptNoResult(ctx, s.target, "watchDrop")
}

func (t *Tab) documentAt(ctx context.Context, spot ui.Spot) (*document, error) {
	if spot.Element != nil {
		d, _, err := t.resolve(ctx, *spot.Element)
		return d, err
	}
	return t.walkFrames(ctx, func(d *document) (*innerFrame, error) {
		inPage, err := d.view(ctx)
		if err != nil {
			return nil, err
		}
		return callScript[*innerFrame](ctx, d, "frameAt", inPage.inverse().applyToPoint(spot.Point))
	})
}

// drop drops what is being dragged, if the page has begun an HTML drag. The button is still down.
func (s *scriptedDrop) drop(ctx context.Context, at ui.Point) error {
	if s == nil {
		return nil
	}
	t := s.source.tab
	cargo, err := callScript[*wire.JSON](ctx, s.source, "dragCargo")
	if cargo == nil {
		return unlessObstacle(err)
	}
	frames, err := t.framesAt(ctx, at)
	if err != nil {
		return unlessObstacle(err)
	}
	if !slices.EqualFunc(frames, t.pointerFrames, func(x, y inputFrame) bool { return x.id == y.id }) && t.driver.HasRemoteFrames() {
		return fault.New(fault.Scenario, "%s cannot drop into a frame of another origin", t.browser.name())
	}
	t.dragNote = "a script sent drop and dragend, which " + t.browser.name() + " leaves out"
	s.effect, err = callScript[string](ctx, s.target, "drop", cargo)
	return unlessObstacle(err)
}

// end is called once the button is up. It does not wait, because the drop may have begun a navigation.
func (s *scriptedDrop) end() {
	if s != nil {
		for _, d := range []*document{s.source, s.target} {
			d.send(`(args) => globalThis.kasmstar?.answer?.("endDrop", args)`, s.effect)
		}
	}
}
