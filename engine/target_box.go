package engine

// This file works out which picture a row's target box belongs to.

import (
	"image"
	"slices"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/report"
)

// scene identifies what an app shows. Two boxes or pictures of one scene differ only by what the app has done on its own.
type scene struct {
	app *App
	// layout changes with the app's document, size, windows or scrolling. inputs counts the input to all apps.
	layout, inputs int
}

// appScreen is what a session knows about an app's screen.
type appScreen struct {
	// surface numbers the session's apps from 1. It is 0 for a bare desktop.
	surface    int
	layout     int
	layoutText string
	// snapshotLayout is the layout of its latest snapshot.
	snapshotLayout int
	// screenshot is the latest one of the whole app.
	screenshot savedScreenshot
}

type savedScreenshot struct {
	scene
	file report.File
	size image.Point
	// changed is closed once the screenshot may be out of date. It is nil if that cannot be known.
	changed <-chan struct{}
	// tree was read along with it, or is nil.
	tree ui.DeferredTree
}

// Surface returns the number by which the record tells the app's pictures from those of other apps.
func (a *App) Surface() int { return a.screen.surface }

// sceneOf returns an app's scene as of its latest read.
func (s *Session) sceneOf(app *App) scene {
	if app.Snapshots != nil {
		if text := app.Snapshots.Layout(); text != app.screen.layoutText {
			app.screen.layoutText, app.screen.layout = text, 0
		}
	}
	if app.screen.layout == 0 {
		s.evidence.layouts++
		app.screen.layout = s.evidence.layouts
	}
	return scene{app, app.screen.layout, s.evidence.inputs}
}

// mustScrollTo reports whether a box is outside the screen, as far as its size is known.
func (s *appScreen) mustScrollTo(box ui.Rect) bool {
	return s.screenshot.file != "" && !box.Bounds().Overlaps(image.Rectangle{Max: s.screenshot.size})
}

// noteScrolled starts a new layout.
func (a *App) noteScrolled() { a.screen.layout = 0 }

// isCurrent reports whether the screenshot still shows a scene as it is.
func (shot savedScreenshot) isCurrent(now scene) bool {
	select {
	case <-shot.changed:
		return false
	default:
		return shot.changed != nil && shot.file != "" && shot.scene == now
	}
}

// measuredBox is a target's box, and where and when it was measured.
type measuredBox struct {
	scene
	row int
	box *report.Box
	at  time.Time
	// in is a picture that is known to show it.
	in report.File
}

func boxOf(r ui.Rect) report.Box { return report.Box{X: r.X, Y: r.Y, W: r.W, H: r.H} }

// SetTargetBox records the screen position of the row's target.
func (c *Call) SetTargetBox(r ui.Rect) {
	if r.Empty() {
		return
	}
	c.Row.Target = new(boxOf(r))
	if c.app == nil || c.Row.N == 0 {
		return
	}
	measured := measuredBox{scene: c.session.sceneOf(c.app), row: c.Row.N, box: c.Row.Target, at: time.Now()}
	if shot := c.app.screen.screenshot; shot.isCurrent(measured.scene) {
		measured.in = shot.file
	}
	// A builtin may go back to the box that it had before some input.
	c.boxes = append(slices.DeleteFunc(c.boxes, func(old measuredBox) bool { return old.inputs == measured.inputs }), measured)
}

// targetBox returns the measurement of the row's box, or nil.
func (c *Call) targetBox() *measuredBox {
	if i := slices.IndexFunc(c.boxes, func(m measuredBox) bool { return m.box == c.Row.Target }); i >= 0 {
		return &c.boxes[i]
	}
	return nil
}

// placeRow records what the row was about: its app, and the layout and picture that its box belongs to.
func (c *Call) placeRow() {
	s, measured := c.session, c.targetBox()
	switch {
	case measured != nil:
		c.Row.Surface, c.Row.Layout, c.Row.TargetIn = measured.app.Surface(), measured.layout, measured.in
		if s.flow.pollDepth == 0 {
			s.evidence.recent.addBox(*measured)
		}
	case c.app != nil:
		c.Row.Surface = c.app.Surface()
	}
}

// confirmTargetInScreenshot looks whether the element of an action is still in its box, in the screenshot after the action.
func (c *Call) confirmTargetInScreenshot() {
	measured, shot := c.targetBox(), c.app.screen.screenshot
	if measured == nil || measured.in != "" || measured.layout != shot.layout || c.reached.ref == "" {
		return
	}
	found, _ := c.session.glanceFor(c.app, c.reached.target)
	if slices.ContainsFunc(found.Elements, func(e ui.Element) bool { return e.Ref == c.reached.ref && boxOf(e.Rect) == *measured.box }) {
		measured.in = shot.file
	}
}

// reachedTarget is the latest element that an action has reached by a locator.
type reachedTarget struct {
	target ui.Locator
	ref    string
}

// hasBox reports whether a visible element of a tree is exactly in a box.
func hasBox(tree []ui.Node, box report.Box) bool {
	return slices.ContainsFunc(tree, func(node ui.Node) bool { return !node.Hidden && boxOf(node.Rect) == box })
}
