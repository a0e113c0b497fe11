package ui

import (
	"image"
	"math"
)

// Point is a position in screenshot pixels.
type Point struct {
	X int `json:"x"`
	Y int `json:"y"`
}

// Rect is a box in screenshot pixels.
type Rect struct {
	X int `json:"x"`
	Y int `json:"y"`
	W int `json:"w"`
	H int `json:"h"`
}

// RectOf converts an image rectangle.
func RectOf(r image.Rectangle) Rect { return Rect{r.Min.X, r.Min.Y, r.Dx(), r.Dy()} }

// Bounds converts to an image rectangle.
func (r Rect) Bounds() image.Rectangle { return image.Rect(r.X, r.Y, r.X+r.W, r.Y+r.H) }

// Empty reports whether the box has no area.
func (r Rect) Empty() bool { return r.W <= 0 || r.H <= 0 }

// Center returns the middle of the box.
func (r Rect) Center() Point { return Point{r.X + r.W/2, r.Y + r.H/2} }

// Contains reports whether the point lies in the box.
func (r Rect) Contains(p Point) bool {
	return p.X >= r.X && p.X < r.X+r.W && p.Y >= r.Y && p.Y < r.Y+r.H
}

// Intersect returns the part of the box that lies in the other.
func (r Rect) Intersect(other Rect) Rect { return RectOf(r.Bounds().Intersect(other.Bounds())) }

// PointAt returns the centre, or the point at an offset from the top left, where a
// negative number counts from the far edge.
func (r Rect) PointAt(offset *Point) Point {
	if offset == nil {
		return r.Center()
	}
	at := Point{r.X + offset.X, r.Y + offset.Y}
	if offset.X < 0 {
		at.X += r.W
	}
	if offset.Y < 0 {
		at.Y += r.H
	}
	return at
}

// Nearest returns the indexes of the candidates that lie nearest to an anchor
// in the way that a Near, RightOf or Below link asks for. Several are a tie.
// To the right means in the anchor's row, and below means in its column.
func Nearest(relation LinkKind, candidates, anchors []Rect) []int {
	var nearest []int
	least := math.Inf(1)
	for i, candidate := range candidates {
		distance := math.Inf(1)
		for _, anchor := range anchors {
			if !candidate.Empty() && candidate != anchor && isInDirection(relation, candidate, anchor) {
				distance = min(distance, separation(candidate, anchor))
			}
		}
		switch {
		case distance < least:
			least, nearest = distance, []int{i}
		case distance == least && !math.IsInf(distance, 1):
			nearest = append(nearest, i)
		}
	}
	return nearest
}

func isInDirection(relation LinkKind, r, anchor Rect) bool {
	switch relation {
	case RightOf:
		return r.Center().X >= anchor.X+anchor.W && r.Y < anchor.Y+anchor.H && anchor.Y < r.Y+r.H
	case Below:
		return r.Center().Y >= anchor.Y+anchor.H && r.X < anchor.X+anchor.W && anchor.X < r.X+r.W
	default:
		return true
	}
}

// separation returns the gap between two boxes. The distance between their centres
// only breaks ties.
func separation(a, b Rect) float64 {
	gapX := max(0, a.X-(b.X+b.W), b.X-(a.X+a.W))
	gapY := max(0, a.Y-(b.Y+b.H), b.Y-(a.Y+a.H))
	ca, cb := a.Center(), b.Center()
	return math.Hypot(float64(gapX), float64(gapY)) + math.Hypot(float64(ca.X-cb.X), float64(ca.Y-cb.Y))/1e4
}
