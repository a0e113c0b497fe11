package web

import (
	"context"
	"math"

	"kasmstar/backends/ui"
)

// view is the matrix that takes a point of a document's viewport to another's, as in CSS's matrix(a, b, c, d, e, f).
type view struct {
	A float64 `json:"a"`
	B float64 `json:"b"`
	C float64 `json:"c"`
	D float64 `json:"d"`
	E float64 `json:"e"`
	F float64 `json:"f"`
}

// view returns where the document lies within the page.
func (d *document) view(ctx context.Context) (view, error) {
	if d.parent == nil {
		return view{A: 1, D: 1}, nil
	}
	outer, err := d.parent.view(ctx)
	if err != nil {
		return view{}, err
	}
	inner, err := callScript[view](ctx, d.parent, "view", d.owner)
	return outer.around(inner), err
}

// around returns the view that applies inner, and then v.
func (v view) around(inner view) view {
	e, f := v.point(inner.E, inner.F)
	return view{v.A*inner.A + v.C*inner.B, v.B*inner.A + v.D*inner.B, v.A*inner.C + v.C*inner.D, v.B*inner.C + v.D*inner.D, e, f}
}

func (v view) inverse() view {
	area := v.A*v.D - v.B*v.C
	if area == 0 {
		return view{}
	}
	return view{A: v.D / area, B: -v.B / area, C: -v.C / area, D: v.A / area}.around(view{A: 1, D: 1, E: -v.E, F: -v.F})
}

func (v view) point(x, y float64) (float64, float64) { return v.A*x + v.C*y + v.E, v.B*x + v.D*y + v.F }

func (v view) applyToPoint(p ui.Point) ui.Point {
	moved := v.apply(ui.Rect{X: p.X, Y: p.Y})
	return ui.Point{X: moved.X, Y: moved.Y}
}

// apply returns the upright box around a rectangle.
func (v view) apply(r ui.Rect) ui.Rect {
	w, h := float64(r.W), float64(r.H)
	x, y := v.point(float64(r.X), float64(r.Y))
	x, y = x+min(0, v.A*w)+min(0, v.C*h), y+min(0, v.B*w)+min(0, v.D*h)
	round := func(n float64) int { return int(math.Round(n)) }
	return ui.Rect{X: round(x), Y: round(y), W: round(math.Abs(v.A*w) + math.Abs(v.C*h)), H: round(math.Abs(v.B*w) + math.Abs(v.D*h))}
}
