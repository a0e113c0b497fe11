package web

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"kasmstar/backends/ui"
)

// maxTreeNodes is how many elements of one document Tree lists.
const maxTreeNodes = 20_000

// Tree implements ui.Elements.
func (t *Tab) Tree(ctx context.Context) ([]ui.Node, error) {
	return readPage(ctx, t, func(top *document) ([]ui.Node, error) { return top.tree(ctx, nil, 0) })
}

// listedNode is a node as the injected script lists it.
type listedNode struct {
	ui.Node
	Selector string `json:"selector"` // of a frame
}

func (d *document) tree(ctx context.Context, frames []string, depth int) ([]ui.Node, error) {
	listed, err := callScript[[]listedNode](ctx, d, "tree", maxTreeNodes)
	if err != nil {
		return nil, errors.Join(err, ctx.Err())
	}
	return d.withFrames(ctx, listed, frames, depth)
}

// withFrames converts a document's nodes to the page's, and adds those of its visible frames.
func (d *document) withFrames(ctx context.Context, listed []listedNode, frames []string, depth int) ([]ui.Node, error) {
	view, err := d.view(ctx)
	if err != nil {
		return nil, err
	}
	var nodes []ui.Node
	for _, each := range listed {
		node := each.Node
		node.Depth, node.Frames = node.Depth+depth, frames
		d.translateToPage(&node.Element, view)
		nodes = append(nodes, node)
		if each.Selector == "" || node.Hidden {
			continue
		}
		// A frame that is loading or unloading is listed as empty.
		if frame, err := d.enterFrame(ctx, each.Ref); err == nil {
			inside, _ := frame.tree(ctx, append(slices.Clone(frames), each.Selector), node.Depth+1)
			for i := range inside {
				inside[i].Inert = cmp.Or(node.Inert, inside[i].Inert)
			}
			nodes = append(nodes, inside...)
		}
	}
	return nodes, ctx.Err()
}

// ElementAt implements ui.Elements.
func (t *Tab) ElementAt(ctx context.Context, at ui.Point) (*ui.Element, error) {
	return readPage(ctx, t, func(top *document) (*ui.Element, error) { return top.elementAt(ctx, at) })
}

func (d *document) elementAt(ctx context.Context, at ui.Point) (*ui.Element, error) {
	view, err := d.view(ctx)
	if err != nil {
		return nil, err
	}
	hit, err := callScript[*struct {
		ui.Element
		IsFrame bool `json:"isFrame"`
	}](ctx, d, "elementAt", view.inverse().apply(ui.Rect{X: at.X, Y: at.Y}))
	if hit == nil {
		return nil, err
	}
	if hit.IsFrame {
		frame, err := d.enterFrame(ctx, hit.Ref)
		if err != nil {
			return nil, err
		}
		if inner, err := frame.elementAt(ctx, at); inner != nil || err != nil {
			return inner, err
		}
	}
	d.translateToPage(&hit.Element, view)
	return &hit.Element, nil
}

// pageInfo is the injected script's description of a whole page.
type pageInfo struct {
	Width  int    `json:"width"`
	Height int    `json:"height"`
	Status int    `json:"status"`
	URL    string `json:"url"`
	Loaded bool   `json:"loaded"`
	// AwaitsParsing is set while the document is being parsed, but only for a few seconds.
	AwaitsParsing bool `json:"awaitsParsing"`
}

func (t *Tab) info(ctx context.Context) (pageInfo, error) {
	return readPage(ctx, t, func(top *document) (pageInfo, error) { return callScript[pageInfo](ctx, top, "page") })
}

// Windows implements ui.App. It lists the page and then the dialogs in it, as by.window finds them.
func (t *Tab) Windows(ctx context.Context) ([]ui.Window, error) {
	windows, err := readPage(ctx, t, func(top *document) ([]ui.Window, error) { return callScript[[]ui.Window](ctx, top, "windows") })
	for i := range windows {
		windows[i].PID = t.PID()
	}
	return windows, err
}

// Settle implements ui.App. The browser acknowledges input only after it has been handled,
// so Settle only checks that the page responds.
func (t *Tab) Settle(ctx context.Context) error {
	_, err := t.info(ctx)
	return err
}
