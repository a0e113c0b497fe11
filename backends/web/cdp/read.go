package cdp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math"
	"slices"
	"time"

	"github.com/chromedp/cdproto/page"
	"golang.org/x/image/draw"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/cdp/wire"
)

// mostNodes is how many elements of one document Tree lists.
const mostNodes = 20_000

// Tree implements ui.Elements.
func (t *Tab) Tree(ctx context.Context) ([]ui.Node, error) {
	return look(ctx, t, func(top *document) ([]ui.Node, error) { return top.tree(ctx, nil, 0) })
}

func (d *document) tree(ctx context.Context, frames []string, depth int) ([]ui.Node, error) {
	view, err := d.view(ctx)
	if err != nil {
		return nil, err
	}
	listed, err := ask[[]struct {
		ui.Node
		Selector string `json:"selector"` // of a frame
	}](ctx, d, "tree", mostNodes)
	var nodes []ui.Node
	for _, each := range listed {
		node := each.Node
		node.Depth, node.Frames = node.Depth+depth, frames
		d.publish(&node.Element, view)
		nodes = append(nodes, node)
		if each.Selector == "" || node.Hidden {
			continue
		}
		// A frame that is coming or going is listed as empty.
		if frame, err := d.enter(ctx, each.Ref); err == nil {
			inside, _ := frame.tree(ctx, append(slices.Clone(frames), each.Selector), node.Depth+1)
			nodes = append(nodes, inside...)
		}
	}
	return nodes, errors.Join(err, ctx.Err())
}

// ElementAt implements ui.Elements.
func (t *Tab) ElementAt(ctx context.Context, at ui.Point) (*ui.Element, error) {
	return look(ctx, t, func(top *document) (*ui.Element, error) { return top.elementAt(ctx, at) })
}

func (d *document) elementAt(ctx context.Context, at ui.Point) (*ui.Element, error) {
	view, err := d.view(ctx)
	if err != nil {
		return nil, err
	}
	hit, err := ask[*struct {
		ui.Element
		IsFrame bool `json:"isFrame"`
	}](ctx, d, "elementAt", view.inverse().apply(ui.Rect{X: at.X, Y: at.Y}))
	if hit == nil {
		return nil, err
	}
	if hit.IsFrame {
		frame, err := d.enter(ctx, hit.Ref)
		if err != nil {
			return nil, err
		}
		if inner, err := frame.elementAt(ctx, at); inner != nil || err != nil {
			return inner, err
		}
	}
	d.publish(&hit.Element, view)
	return &hit.Element, nil
}

// Table implements ui.Elements.
func (t *Tab) Table(ctx context.Context, table ui.Element, rows ui.Span) ([][]string, error) {
	d, ref, err := t.resolve(ctx, table)
	if err != nil {
		return nil, err
	}
	if rows == (ui.Span{}) {
		rows.End = math.MaxInt32
	}
	return ask[[][]string](ctx, d, "rows", ref, rows.Start, rows.End)
}

// pageFacts is what the script says of a whole page.
type pageFacts struct {
	Width  int    `json:"width"`
	Height int    `json:"height"`
	Status int    `json:"status"`
	URL    string `json:"url"`
	Loaded bool   `json:"loaded"`
}

func (t *Tab) facts(ctx context.Context) (pageFacts, error) {
	return look(ctx, t, func(top *document) (pageFacts, error) { return ask[pageFacts](ctx, top, "page") })
}

// Windows implements ui.App. After the page come the dialogs in it, as by.window finds them.
func (t *Tab) Windows(ctx context.Context) ([]ui.Window, error) {
	windows, err := look(ctx, t, func(top *document) ([]ui.Window, error) { return ask[[]ui.Window](ctx, top, "windows") })
	for i := range windows {
		windows[i].PID = t.PID()
	}
	return windows, err
}

// Settle implements ui.App. Input is acknowledged once it has been handled,
// so all that is left is to see that the page answers.
func (t *Tab) Settle(ctx context.Context) error {
	_, err := t.facts(ctx)
	return err
}

// Capture implements ui.App. The picture has one pixel for each CSS pixel.
func (t *Tab) Capture(ctx context.Context) (*image.RGBA, error) {
	shot, err := t.screenshot(ctx)
	if err != nil {
		return nil, err
	}
	decoded, err := png.Decode(bytes.NewReader(shot))
	if err != nil {
		return nil, fmt.Errorf("reading the browser's screenshot: %w", err)
	}
	size := decoded.Bounds()
	if t.browser.process == nil {
		// Somebody else's browser may be zoomed, or on a dense screen.
		facts, err := t.facts(ctx)
		if err != nil {
			return nil, err
		}
		size = image.Rect(0, 0, facts.Width, facts.Height)
	}
	if picture, ok := decoded.(*image.RGBA); ok && size == picture.Rect {
		return picture, nil
	}
	picture := image.NewRGBA(size)
	draw.ApproxBiLinear.Scale(picture, size, decoded, decoded.Bounds(), draw.Src, nil)
	return picture, nil
}

// screenshot tries again while a navigation has left the tab with nothing to show.
func (t *Tab) screenshot(ctx context.Context) ([]byte, error) {
	for {
		changed := t.changed.Next()
		shot, err := wire.Call(ctx, t.session.Session, page.CaptureScreenshot, page.CaptureScreenshotParams{OptimizeForSpeed: new(true)})
		if err = t.explain(ctx, err); !errors.Is(err, errDocumentGone) || pause(ctx, changed) != nil {
			return shot.Data, err
		}
	}
}

// safetyPoll bounds a wait for an announcement that may never come.
const safetyPoll = 100 * time.Millisecond

func pause(ctx context.Context, changed <-chan struct{}) error {
	select {
	case <-changed:
	case <-time.After(safetyPoll):
	case <-ctx.Done():
	}
	return ctx.Err()
}
