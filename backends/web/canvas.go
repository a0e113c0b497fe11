package web

import (
	"cmp"
	"context"
	"errors"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
)

// canvas implements ui.Canvas.
type canvas struct {
	tab *Tab
	// scrolled holds the documents in which ShowPart may have scrolled, by their frame.
	scrolled map[driver.FrameID]*document
}

// Canvas returns what takes one picture beyond the viewport.
func (t *Tab) Canvas() ui.Canvas { return &canvas{tab: t, scrolled: map[driver.FrameID]*document{}} }

func (c *canvas) ShowPart(ctx context.Context, element *ui.Element, part ui.Rect) (box, shown ui.Rect, err error) {
	d, ref, err := c.tab.resolve(ctx, *cmp.Or(element, &ui.Element{}))
	if err != nil {
		return box, shown, err
	}
	if box, shown, err = c.showInDocument(ctx, d, ref, part); err != nil {
		return box, shown, err
	}
	// Each frame is in turn an element that the panes around it may cut off.
	for ; d.parent != nil; d = d.parent {
		before, err := d.parent.rectInPage(ctx, d.owner)
		if err != nil {
			return box, shown, err
		}
		wanted := shown.Intersect(ui.Rect{X: box.X + part.X, Y: box.Y + part.Y, W: part.W, H: part.H})
		wanted.X, wanted.Y = wanted.X-before.X, wanted.Y-before.Y
		frame, frameShown, err := c.showInDocument(ctx, d.parent, d.owner, wanted)
		if err != nil {
			return box, shown, err
		}
		moved := frame.Bounds().Min.Sub(before.Bounds().Min)
		box, shown = ui.RectOf(box.Bounds().Add(moved)), ui.RectOf(shown.Bounds().Add(moved)).Intersect(frameShown)
	}
	return box, shown, nil
}

func (c *canvas) showInDocument(ctx context.Context, d *document, ref string, part ui.Rect) (box, shown ui.Rect, err error) {
	c.scrolled[d.world.Frame()] = d
	reply, err := callScript[struct {
		Box   ui.Rect `json:"box"`
		Shown ui.Rect `json:"shown"`
	}](ctx, d, "showPart", ref, part)
	if err != nil {
		return box, shown, err
	}
	inPage, err := d.view(ctx)
	return inPage.apply(reply.Box), inPage.apply(reply.Shown), err
}

func (c *canvas) ScrollBack(ctx context.Context) (err error) {
	for _, d := range c.scrolled {
		if failed := callScriptNoResult(ctx, d, "scrollBack"); !errors.Is(failed, errDocumentGone) {
			err = errors.Join(err, failed)
		}
	}
	return err
}
