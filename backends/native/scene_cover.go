package native

import (
	"context"
	"image"
	"maps"
	"slices"
	"time"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

const (
	// minDimming is the least loss of brightness that shows a modal pop-up. The lightest style takes 17 from its background.
	minDimming = 8
	// fadeTimeout is how long after some input a pop-up may still be fading in or out.
	fadeTimeout = 700 * time.Millisecond
)

// dimming is what has been seen of the pop-ups of an app's scenes. A modal one shows only in that it dims what is behind it.
type dimming struct {
	undimmed map[tree.Ref]int  // the brightest pixel that each scene has had outside its pop-ups
	modal    map[tree.Ref]bool // the open pop-ups that have dimmed their scene. They block input until they have faded out.
	lasting  map[tree.Ref]bool // the sidebars that have stayed open after input
}

// checkNotDimmed returns an obstacle if a modal pop-up of its scene would take a node's input.
func (l *look) checkNotDimmed(ctx context.Context, n *tree.Node) error {
	d, scene := &l.app.dimming, n.Scene()
	if d.modal == nil {
		*d = dimming{map[tree.Ref]int{}, map[tree.Ref]bool{}, map[tree.Ref]bool{}}
	}
	popups := tree.Keep(scene.Children, func(p *tree.Node) bool { return p.IsScenePopup() && !p.Hidden })
	maps.DeleteFunc(d.modal, func(ref tree.Ref, _ bool) bool { return l.Lookup(ref) == nil || !l.Lookup(ref).IsOpenPopup() })
	if err := l.Load(ctx, append(slices.Clone(popups), scene), tree.Position); err != nil {
		return err
	}
	if l.windowOf[n.Top()].Active { // otherwise the pixels may be another window's
		if err := l.noteDimming(ctx, scene, popups); err != nil {
			return err
		}
	}
	for _, popup := range slices.Backward(n.PopupsOver()) {
		if d.modal[popup.Ref] && popup.IsMenu() {
			return ui.Obstructed("behind an open menu")
		} else if d.modal[popup.Ref] {
			return ui.Obstructed("behind the modal %s", l.Summary(popup))
		}
	}
	return l.awaitFade(ctx, n)
}

// awaitFade gives the pop-ups over a node time to close after the last input. It returns an obstacle if one has closed.
func (l *look) awaitFade(ctx context.Context, n *tree.Node) error {
	d, end := &l.app.dimming, l.app.lastInput.handledAt.Add(fadeTimeout)
	popups := tree.Keep(n.PopupsOver(), func(p *tree.Node) bool { return !d.lasting[p.Ref] })
	if len(popups) == 0 || time.Now().After(end) {
		return nil
	}
	for time.Now().Before(end) {
		if err := ui.Sleep(ctx, stableDelay); err != nil {
			return err
		}
		if err := l.refresh(ctx, popups...); err != nil {
			return err
		}
		if slices.ContainsFunc(popups, func(p *tree.Node) bool { return !p.IsOpenPopup() }) {
			l.app.lastLook = nil
			l.app.desktop.changed.Fire()
			return ui.Obstructed("behind a pop-up that is closing")
		}
	}
	for _, popup := range popups {
		d.lasting[popup.Ref] = isSidebar(popup)
	}
	return l.checkNotDimmed(ctx, n) // one may have faded in
}

// isSidebar reports whether a pop-up may be a drawer that stays open beside the content.
func isSidebar(popup *tree.Node) bool {
	scene := popup.Scene().Rect
	atSide := popup.Rect.X == scene.X || popup.Rect.X+popup.Rect.W == scene.X+scene.W
	return popup.Hidden || popup.Name() == "" && !popup.IsMenu() && atSide
}

func (l *look) noteDimming(ctx context.Context, scene *tree.Node, popups []*tree.Node) error {
	d := &l.app.dimming
	screen, err := l.app.display.Capture(ctx)
	if err != nil {
		return err
	}
	area := scene.Rect.Intersect(l.windowOf[scene.Top()].Rect)
	before, known := d.undimmed[scene.Ref]
	for i, popup := range popups {
		outside := brightest(screen, area, popups[i:])
		if outside >= 0 && outside <= brightest(screen, popup.Rect.Intersect(area), popups[i+1:])-minDimming &&
			(known && outside <= before-minDimming || !known && popup.Name() != "") {
			d.modal[popup.Ref] = true
		}
	}
	if len(d.modal) == 0 {
		d.undimmed[scene.Ref] = max(before, brightest(screen, area, popups))
	}
	return nil
}

// brightest returns the brightness of the brightest pixel of an area that is in none of some nodes, or -1 if there is no such pixel.
func brightest(screen *image.RGBA, area ui.Rect, except []*tree.Node) int {
	const white = 255
	most, bounds := -1, area.Bounds().Intersect(screen.Bounds())
	for y := bounds.Min.Y; y < bounds.Max.Y && most < white; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			if level := brightness(screen, x, y); level > most &&
				!slices.ContainsFunc(except, func(n *tree.Node) bool { return n.Rect.Contains(ui.Point{X: x, Y: y}) }) {
				most = level
			}
		}
	}
	return most
}

// checkUncoveredInScene is checkNotOverlapped for a node of a scene.
func (l *look) checkUncoveredInScene(ctx context.Context, n *tree.Node, at ui.Point) error {
	if n == n.Scene() {
		return nil
	}
	if err := l.Load(ctx, l.shownIn(n.Scene()), tree.Position); err != nil {
		return err
	}
	for _, popup := range slices.Backward(n.PopupsOver()) {
		if popup.Rect.Contains(at) {
			return ui.Obstructed("covered by %s", l.Summary(popup))
		}
	}
	// A bar is drawn over the content that comes after it.
	for inner := n; inner != n.Layer() && !isBar(inner); inner = inner.Parent {
		siblings := inner.Parent.Children
		if cover := controlAt(siblings[slices.Index(siblings, inner)+1:], inner, at); cover != nil {
			return ui.Obstructed("covered by %s", l.Summary(cover))
		}
	}
	return nil
}

// controlAt returns a control at a point, among some nodes and their descendants. It skips the rows of a view that a target is
// not in, which may be clipped there.
func controlAt(nodes []*tree.Node, target *tree.Node, at ui.Point) *tree.Node {
	for _, n := range nodes {
		if n.Hidden || n.Implied || n.IsScenePopup() || n.Is(tree.ScrollBar, tree.ListItem) || !n.Rect.Contains(at) {
			continue
		}
		if run := runOf(n); run != nil && !slices.Contains(run, target) && max(boundsOf(run).W, boundsOf(run).H) > rowBuffer {
			continue
		}
		if n.IsControl() {
			return n
		}
		if inner := controlAt(n.Children, target, at); inner != nil {
			return inner
		}
	}
	return nil
}
