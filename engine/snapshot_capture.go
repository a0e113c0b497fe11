package engine

// This file takes the snapshot of an action, while the action makes its target ready.

import (
	"context"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/report"
)

// maxInputDelay is how much a snapshot may delay input before its target has to be reached again.
const maxInputDelay = 10 * time.Millisecond

// pendingSnapshot is the snapshot of the action in progress. Its snapshot is nil if the action gets none.
type pendingSnapshot struct {
	*snapshot
	allowance
	// isCasting is set if the screencast has run since the last action.
	isCasting bool
	// isStale is set if the app must be read again.
	isStale, isComplete, isDone bool
	// videoMS is the time of the video frame that was taken for it, or 0.
	videoMS int64
}

// FilmInput makes capture run before an action's input. It adds a frame of the app to the video, and returns its time or 0.
func (v Apps) FilmInput(capture func(*App) int64) { v.call.session.evidence.filmInput = capture }

// reachForInput calls reach, and prepares the action's snapshot meanwhile. found is where the target was found.
func (c *Call) reachForInput(app *App, found ui.Rect, reach func() (ui.Spot, error)) (ui.Spot, error) {
	p := c.beginSnapshot(app, idleTime, app.screen.mustScrollTo(found))
	spot, err := reach()
	if p.snapshot == nil || p.isComplete {
		return spot, err
	}
	if p.isStale = p.isStale || err != nil || spot.Element == nil || spot.Element.Rect != found; err != nil {
		return spot, err
	}
	start, box := time.Now(), c.Row.Target
	c.completeSnapshot(p)
	if time.Since(start) > maxInputDelay {
		spot, err = reach()
	}
	if err == nil && box != nil && *c.Row.Target == *box && c.session.sceneOf(app) == p.scene {
		p.target = box
	}
	return spot, err
}

// beginSnapshot decides, once, whether the action gets a snapshot, and starts it unless the action will scroll first.
// idle is how long the action would wait anyway.
func (c *Call) beginSnapshot(app *App, idle time.Duration, willScroll bool) *pendingSnapshot {
	s, p := c.session, c.snapshot
	if p != nil {
		return p
	}
	p = new(pendingSnapshot)
	c.snapshot = p
	if app.Snapshots == nil || s.options.Out == "" || s.flow.pollDepth > 0 || c.Row.N == 0 || app.hung {
		return p
	}
	budget, now := &s.evidence.budget, s.sceneOf(app)
	switch p.allowance = budget.admit(c, app, budget.isRepeat(c), now.layout); {
	case p.wantsFrames && !app.screen.screenshot.isCurrent(now): // else its first frame would only repeat the screenshot
		p.isCasting = app.Screencast.Start()
	case !p.wantsFrames && app.Screencast != nil && !c.Builtin.Pollable:
		app.Screencast.Stop()
	}
	if !p.isAdmitted {
		return p
	}
	if p.weight > 1 {
		idle = 0
	}
	p.snapshot = &snapshot{scene: now, row: c.Row.N, afterInput: s.evidence.lastInput}
	if p.isStale = willScroll; !willScroll {
		c.readSnapshot(p, idle)
	}
	return p
}

// timed runs part of a snapshot as a glance, and returns its time. That does not count against the call's timeout.
func (c *Call) timed(read func(context.Context) error) time.Duration {
	start := time.Now()
	_ = c.sendGlance(read) // the snapshot does without what the app does not give at once
	spent := time.Since(start)
	c.deadline = c.deadline.Add(spent)
	return spent
}

func (c *Call) readSnapshotTree(p *pendingSnapshot, idle time.Duration) {
	app, budget := p.app, &c.session.evidence.budget
	if shot := app.screen.screenshot; shot.tree != nil && shot.isCurrent(p.scene) {
		p.tree, p.treeAt = app.noticeTyped(shot.tree), time.Now()
		return
	}
	if p.tree, p.outline = nil, nil; app.Page == nil && c.Env().Scenario().NoATSPI {
		return
	}
	defer c.readOutline(p)
	if p.isBrief || !p.isFree && !budget.covers(budget.trees) {
		return
	}
	spent := c.timed(func(ctx context.Context) error {
		tree, err := app.Snapshots.QuickTree(ctx)
		if err == nil {
			p.tree, p.treeAt = app.noticeTyped(tree), time.Now()
		}
		return err
	})
	p.scene = c.session.sceneOf(app)
	budget.trees += max(0, spent-idle) * time.Duration(p.weight)
}

// readOutline gives a snapshot an outline if it has no tree.
func (c *Call) readOutline(p *pendingSnapshot) {
	if budget := &c.session.evidence.budget; p.tree == nil && p.app.Outline != nil {
		budget.outlines += c.timed(func(ctx context.Context) error {
			outline, err := p.app.Outline(ctx, budget.coversOutline())
			if outline != nil {
				p.outline = p.app.noticeTyped(outline)
			}
			return err
		})
		p.scene = c.session.sceneOf(p.app)
	}
}

// readFirstTree reads a page's tree for its first action while the browser takes its first screenshot, when the page is idle.
// It returns a function that waits for the tree, which may be nil.
func (c *Call) readFirstTree(app *App) func() ui.DeferredTree {
	if app.Screencast == nil || app.screen.screenshot.file != "" || c.session.options.Out == "" || c.session.flow.pollDepth > 0 {
		return func() ui.DeferredTree { return nil }
	}
	read := make(chan ui.DeferredTree, 1)
	time.AfterFunc(frameTime, func() { // as in startPicture
		var tree ui.DeferredTree
		if c.sendGlance(func(ctx context.Context) (err error) { tree, err = app.Snapshots.QuickTree(ctx); return err }) != nil {
			tree = nil
		}
		read <- tree
	})
	return func() ui.DeferredTree { return <-read }
}

// noticeTyped shows a tree to the app's typed fields at once, since by the time of a failure they may have been forgotten.
func (a *App) noticeTyped(tree ui.DeferredTree) ui.DeferredTree {
	if !a.wasGivenSecret() {
		return tree
	}
	nodes, partial := tree()
	for i := range nodes {
		a.typed.notice(&nodes[i].Element)
	}
	return func() ([]ui.Node, bool) { return nodes, partial }
}

// completeSnapshot takes what the snapshot still lacks, or all of it again if the app has changed since.
func (c *Call) completeSnapshot(p *pendingSnapshot) {
	s, app := c.session, p.app
	if s.evidence.filmInput != nil {
		c.timed(app.awaitPaint)
	}
	if now := s.sceneOf(app); p.isStale || now != p.scene || p.file != "" && !app.screen.screenshot.isCurrent(now) {
		c.readSnapshot(p, 0)
	}
	if app.Screencast == nil { // a native app draws some time after its elements change
		c.startPicture(p)()
	}
	p.isComplete, p.secretFields = true, app.secretBoxes()
	if s.evidence.filmInput != nil {
		c.timed(func(context.Context) error { p.videoMS = s.evidence.filmInput(app); return nil })
	}
}

// readSnapshot reads the tree, and meanwhile takes a page's picture.
func (c *Call) readSnapshot(p *pendingSnapshot, idle time.Duration) {
	before := c.session.sceneOf(p.app)
	if p.scene = before; p.app.Screencast != nil {
		defer c.startPicture(p)()
	}
	c.readSnapshotTree(p, idle)
	p.isStale = p.scene != before
}

// startPicture begins a picture, unless a screenshot or the screencast has it already. It returns a function that waits for it.
func (c *Call) startPicture(p *pendingSnapshot) (wait func()) {
	app, budget := p.app, &c.session.evidence.budget
	p.file, p.picture, p.isEarly = "", nil, false
	if shot := app.screen.screenshot; shot.isCurrent(p.scene) {
		p.file, p.savedSize = shot.file, shot.size
		return func() {}
	}
	// A frame that lags is most wrong after a scroll or a navigation.
	if p.isCasting && p.layout == app.screen.snapshotLayout && !budget.unlimited {
		return func() {}
	}
	if !p.isFree && !budget.coversPicture(app) {
		return func() {}
	}
	p.isEarly = app.Snapshots.IsDrawing()
	p.isShared = !app.CapturesAppOnly && len(c.session.appsOnSameScreen(app)) > 1
	if app.Outline != nil {
		if spent := c.timed(p.capture); !p.isFree {
			budget.outlines += spent
		}
		return func() {}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = c.sendGlance(p.capture) // as in timed
	}()
	await := func(until <-chan time.Time) {
		budget.pictures += time.Duration(p.weight) * c.timed(func(context.Context) error {
			select {
			case <-done:
			case <-until:
			}
			return nil
		})
	}
	await(time.After(frameTime)) // a page cannot draw the picture's frame while it lists its elements
	return func() { await(nil) }
}

func (snap *snapshot) capture(ctx context.Context) (err error) {
	app := snap.app
	if !app.CapturesAppOnly && app.Display != nil {
		if snap.windows, err = app.Display.Windows(ctx); err != nil {
			return err
		}
	}
	snap.picture, err = app.Snapshots.QuickCapture(ctx)
	return err
}

// snapshotBeforeInput ends the action's snapshot. Call it just before any input.
func (c *Call) snapshotBeforeInput(app *App, at ui.Spot) {
	s, p := c.session, c.beginSnapshot(app, 0, false)
	if p.isOnlyMarked && !p.isDone {
		marked := &snapshot{scene: s.sceneOf(app), row: c.Row.N, at: time.Now(), secretFields: app.secretBoxes()}
		c.markForRebuilding(marked, at)
		s.evidence.recent.add(marked)
		p.isDone = true
	}
	if p.snapshot == nil || p.isDone || p.app != app {
		return
	}
	if !p.isComplete {
		c.completeSnapshot(p)
	}
	p.isDone, p.at = true, time.Now()
	if app.Screencast != nil && p.file == "" && p.picture == nil {
		p.picture, p.isFrame = app.Screencast.Frame(), true
	}
	if p.wantsFrames {
		app.Screencast.Start()
	}
	if p.videoMS > 0 {
		s.Record().Event(report.Frame{AtMS: p.videoMS, Player: app.Player, Surface: app.Surface(), Row: p.row, Target: p.target})
	}
	c.markForRebuilding(p.snapshot, at)
	app.screen.snapshotLayout = p.layout
	s.evidence.recent.add(p.snapshot)
}
