package headed

import (
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"kasmstar/backends/ui"
)

// hasDialog reports whether a native dialog is in front of the page.
func (p *Page) hasDialog(ctx context.Context) bool {
	windows, _ := p.dialogs(ctx) // the step itself reports a lost display
	return len(windows) > 0
}

// mark refuses while a dialog is open, since the page would be rebuilt without it.
func (p *Page) mark(ctx context.Context, at ui.Spot) (ui.Rebuild, error) {
	if p.hasDialog(ctx) {
		return nil, errors.ErrUnsupported
	}
	return p.Mark(ctx, at)
}

// Layout implements ui.Snapshots.
func (p *Page) Layout() string {
	if p.hasDialog(context.Background()) {
		return "dialog"
	}
	return p.Tab.Layout()
}

// QuickTree implements ui.Snapshots. While a dialog is open it lists only that, as the picture shows nothing else.
func (p *Page) QuickTree(ctx context.Context) (ui.DeferredTree, error) {
	if !p.hasDialog(ctx) {
		return p.Tab.QuickTree(ctx)
	}
	nodes, err := p.Tree(ctx)
	return ui.TreeOf(slices.DeleteFunc(nodes, func(node ui.Node) bool { return node.WindowID == 0 })), err
}

// QuickCapture implements ui.Snapshots.
func (p *Page) QuickCapture(ctx context.Context) (ui.DeferredPicture, error) {
	if !p.hasDialog(ctx) {
		return p.Tab.QuickCapture(ctx)
	}
	picture, err := p.Capture(ctx)
	if err != nil {
		return nil, err
	}
	return ui.Tiled(picture.Pix, picture.Stride, picture.Rect.Size()).Deferred(time.Now(), func(to *image.RGBA, from []byte) {
		copy(to.Pix, from)
	}), nil
}
