package engine

// This file keeps, in memory, what the app showed before each of the latest actions. That is also what it showed after the
// action before.

import (
	"context"
	"image"
	"slices"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/report"
)

const (
	// maxRecentSnapshots is how many actions before a failure have their snapshots saved.
	maxRecentSnapshots = 10
	// maxRecentBoxes is how many rows before a failure have their boxes matched to those snapshots.
	maxRecentBoxes = 100
	// maxFailuresWithSnapshots limits the memory for the failures that do not end a scenario.
	maxFailuresWithSnapshots = 5
	// maxInputDelay is how much a snapshot may delay input before its target has to be reached again.
	maxInputDelay = 10 * time.Millisecond
)

// snapshot is what an app showed before an action's input, or at a failure. Any part may be missing.
type snapshot struct {
	scene
	row       int
	isFailure bool
	// at is when it was completed, and afterInput when the input before it was sent.
	at, afterInput time.Time

	tree   ui.DeferredTree
	treeAt time.Time
	// file and savedSize are set for a picture that has been saved already.
	file      report.File
	savedSize image.Point
	picture   ui.DeferredPicture
	// isFrame is set for a picture from a screencast.
	isFrame bool
	// target is the box of the action's element, if that was the same before and after the picture was taken.
	target *report.Box

	// secretFields holds the fields that had been given a secret.
	secretFields map[string]ui.Rect
	// windows lists those in a picture of a whole screen. isShared is set if some may be of other apps.
	windows  []ui.DesktopWindow
	isShared bool
}

// snapshotList is some snapshots in order, and the boxes of the rows around them.
type snapshotList struct {
	snapshots []*snapshot
	boxes     []measuredBox
}

func (l *snapshotList) add(snap *snapshot) {
	l.snapshots = append(slices.Delete(l.snapshots, 0, max(0, len(l.snapshots)-maxRecentSnapshots+1)), snap)
}

func (l *snapshotList) addBox(box measuredBox) {
	if len(l.boxes) == 2*maxRecentBoxes {
		l.boxes = slices.Delete(l.boxes, 0, maxRecentBoxes)
	}
	l.boxes = append(l.boxes, box)
}

// pendingSnapshot is the snapshot of the action in progress. Its snapshot is nil if the action gets none.
type pendingSnapshot struct {
	*snapshot
	isFree, isRepeat bool
	// wantsFrames is set if the screencast is to run for the next action. isCasting is set if it has run since the last.
	wantsFrames, isCasting bool
	// isStale is set if the tree must be read again.
	isStale, hasPicture, isDone bool
	// videoMS is the time of the video frame that was taken for it, or 0.
	videoMS int64
}

// FilmInput makes capture run before an action's input. It adds a frame of the app to the video, and returns its time or 0.
func (v Apps) FilmInput(capture func(*App) int64) { v.call.session.evidence.filmInput = capture }

// reachForInput calls reach, and prepares the action's snapshot meanwhile. found is where the target was found.
func (c *Call) reachForInput(app *App, found ui.Rect, reach func() (ui.Spot, error)) (ui.Spot, error) {
	p := c.beginSnapshot(app, idleTime)
	spot, err := reach()
	if p.snapshot == nil || p.hasPicture {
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

// beginSnapshot decides, once, whether the action gets a snapshot, and reads its tree. idle is how long the action would wait anyway.
func (c *Call) beginSnapshot(app *App, idle time.Duration) *pendingSnapshot {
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
	budget.unlimited, budget.start = c.Env().Config().Evidence.Screenshots == "steps", s.options.StartTime
	p.isRepeat = budget.isRepeat(c, now.layout)
	admitted, isFree := budget.admit(c, p.isRepeat)
	switch p.wantsFrames = app.Screencast != nil && admitted && (isFree || !p.isRepeat); {
	case p.wantsFrames && !app.screen.screenshot.isCurrent(now): // else its first frame would only repeat the screenshot
		p.isCasting = app.Screencast.Start()
	case !p.wantsFrames && app.Screencast != nil && !c.Builtin.Pollable:
		app.Screencast.Stop()
	}
	if !admitted {
		return p
	}
	if p.isRepeat {
		idle = 0
	}
	p.snapshot, p.isFree = &snapshot{scene: now, row: c.Row.N, afterInput: s.evidence.lastInput}, isFree
	c.readSnapshotTree(p, idle)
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
	if p.tree = nil; !p.isFree && !budget.covers(budget.trees) || app.Page == nil && c.Env().Scenario().NoATSPI {
		return
	}
	spent := c.timed(func(ctx context.Context) error {
		tree, err := app.Snapshots.QuickTree(ctx)
		if err == nil {
			p.tree, p.treeAt = app.noticeTyped(tree), time.Now()
		}
		return err
	})
	if p.scene = c.session.sceneOf(app); !p.isFree {
		budget.trees += max(0, spent-idle)
	}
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

// completeSnapshot takes the picture, unless a screenshot or the screencast has it already.
func (c *Call) completeSnapshot(p *pendingSnapshot) {
	s, app, budget := c.session, p.app, &c.session.evidence.budget
	if p.isStale || s.sceneOf(app) != p.scene {
		c.readSnapshotTree(p, 0)
	}
	p.scene, p.hasPicture = s.sceneOf(app), true
	p.secretFields = app.secretBoxes()
	if s.evidence.filmInput != nil {
		c.timed(func(context.Context) error { p.videoMS = s.evidence.filmInput(app); return nil })
	}
	if shot := app.screen.screenshot; shot.isCurrent(p.scene) {
		p.file, p.savedSize = shot.file, shot.size
		return
	}
	isFree := p.isFree
	if app.Screencast != nil {
		// A frame that lags is most wrong after a scroll or a navigation.
		if p.isCasting && p.layout == app.screen.snapshotLayout && !budget.unlimited {
			return
		}
		isFree = budget.unlimited || !p.isRepeat && budget.takeFreeScreenshot()
	}
	if isFree || budget.covers(budget.pictures) {
		if spent := c.timed(func(ctx context.Context) error { return s.captureForSnapshot(ctx, p.snapshot) }); !isFree {
			budget.pictures += spent
		}
	}
}

func (s *Session) captureForSnapshot(ctx context.Context, snap *snapshot) (err error) {
	app := snap.app
	if !app.CapturesAppOnly && app.Display != nil {
		snap.isShared = len(s.appsOnSameScreen(app)) > 1
		if snap.windows, err = app.Display.Windows(ctx); err != nil {
			return err
		}
	}
	snap.picture, err = app.Snapshots.QuickCapture(ctx)
	return err
}

// snapshotBeforeInput ends the action's snapshot. Call it just before any input.
func (c *Call) snapshotBeforeInput(app *App) {
	s, p := c.session, c.beginSnapshot(app, 0)
	if p.snapshot == nil || p.isDone || p.app != app {
		return
	}
	if !p.hasPicture {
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
	app.screen.snapshotLayout = p.layout
	s.evidence.recent.add(p.snapshot)
}

// noteInput records that something may have changed what the apps show.
func (e *evidence) noteInput(at time.Time) { e.inputs, e.lastInput = e.inputs+1, at }

// keepSnapshots sets the latest snapshots aside for a failure, with that of the failure itself, which may be nil.
func (e *evidence) keepSnapshots(failure *snapshot) {
	e.kept.snapshots, e.kept.boxes = append(e.kept.snapshots, e.recent.snapshots...), append(e.kept.boxes, e.recent.boxes...)
	if e.recent = (snapshotList{}); failure != nil {
		e.kept.snapshots = append(e.kept.snapshots, failure)
	}
}

func (e *evidence) failuresWithSnapshots() (count int) {
	for _, snap := range e.kept.snapshots {
		if snap.isFailure {
			count++
		}
	}
	return count
}

// unkeepSnapshots undoes keepSnapshots for the failures since a mark, which a retry has discarded.
func (e *evidence) unkeepSnapshots(since Mark) {
	kept, end := e.kept.snapshots, 0
	for i, snap := range kept {
		if snap.isFailure && snap.row <= since.Rows {
			end = i + 1
		}
	}
	actions := slices.DeleteFunc(slices.Concat(kept[end:], e.recent.snapshots), func(snap *snapshot) bool { return snap.isFailure })
	e.kept.snapshots, e.recent.snapshots = slices.Delete(kept, end, len(kept)), actions[max(0, len(actions)-maxRecentSnapshots):]
}

// cancelScreencasts spares the apps the frames that nothing would use.
func (s *Session) cancelScreencasts() {
	for _, app := range s.allApps() {
		if app.Screencast != nil {
			app.Screencast.Cancel()
		}
	}
}
