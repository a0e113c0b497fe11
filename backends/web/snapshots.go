package web

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/jpeg"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

const (
	// maxWholeTree is the most elements of a document of which QuickTree lists more than those in view.
	maxWholeTree = 500
	quickQuality = 85
)

// Layout implements ui.Snapshots.
func (t *Tab) Layout() string { return t.Document() + locked(t, func() string { return t.layout }) }

// Outdated implements ui.Snapshots. Unlike Changed, it ignores requests and messages.
func (t *Tab) Outdated() <-chan struct{} { return t.documentChanged.Next() }

// IsDrawing implements ui.Snapshots. The browser draws a frame for each capture.
func (t *Tab) IsDrawing() bool { return false }

// QuickTree implements ui.Snapshots. It does not wait for a navigation.
func (t *Tab) QuickTree(ctx context.Context) (ui.DeferredTree, error) {
	if locked(t, func() bool { return t.loading.inProgress() }) {
		return nil, errStillParsing
	}
	top, err := t.topDocument(ctx)
	if err != nil {
		return nil, err
	}
	return top.quickTree(ctx)
}

func (d *document) quickTree(ctx context.Context) (ui.DeferredTree, error) {
	// The browser passes on a text several times faster than the objects in it.
	tree, err := callScript[struct {
		JSON      string `json:"json"`
		Partial   bool   `json:"partial"`
		HasFrames bool   `json:"hasFrames"`
	}](ctx, d, "quickTree", maxTreeNodes, maxWholeTree)
	if err != nil {
		return nil, err
	}
	decode := func(ctx context.Context) (nodes []ui.Node, err error) {
		var listed []listedNode
		if err := wire.Decode([]byte(tree.JSON), &listed); err != nil {
			return nil, err
		}
		return d.withFrames(ctx, listed, nil, 0)
	}
	if tree.HasFrames {
		nodes, err := decode(ctx)
		return func() ([]ui.Node, bool) { return nodes, tree.Partial }, err
	}
	return func() ([]ui.Node, bool) {
		nodes, _ := decode(context.Background()) // the script's own JSON, and no frame to ask
		return nodes, tree.Partial
	}, nil
}

// QuickCapture implements ui.Snapshots.
func (t *Tab) QuickCapture(ctx context.Context) (ui.DeferredPicture, error) {
	shot, err := t.driver.Screenshot(ctx, quickQuality)
	if err != nil {
		return nil, t.translateError(ctx, err)
	}
	taken := time.Now()
	view, err := t.viewport(ctx)
	if err != nil {
		return nil, err
	}
	return func() (*image.RGBA, time.Time) {
		decoded, err := jpeg.Decode(bytes.NewReader(shot))
		if err != nil {
			return nil, taken
		}
		return view.inCSSPixels(decoded), taken
	}, nil
}

// fittedScreencast gives each frame the size of the viewport. While a screenshot is taken, a frame has that in device pixels.
type fittedScreencast struct {
	ui.Screencast
	tab *Tab
}

func (t *Tab) screencast() ui.Screencast {
	if frames := t.driver.Screencast(); frames != nil {
		return fittedScreencast{frames, t}
	}
	return nil
}

// Frame implements ui.Screencast.
func (s fittedScreencast) Frame() ui.DeferredPicture {
	frame, layout := s.Screencast.Frame(), locked(s.tab, func() string { return s.tab.layout })
	return func() (*image.RGBA, time.Time) {
		picture, drawn := frame()
		var view image.Point
		if _, err := fmt.Sscanf(layout, " %dx%d", &view.X, &view.Y); err != nil || picture == nil || picture.Rect.Size() == view {
			return picture, drawn
		}
		if skew := picture.Rect.Dx()*view.Y - picture.Rect.Dy()*view.X; max(skew, -skew) > max(view.X, view.Y) {
			return nil, drawn // it is of another viewport
		}
		fitted := image.NewRGBA(image.Rectangle{Max: view})
		driver.DrawScaled(fitted, fitted.Rect, picture)
		return fitted, drawn
	}
}
