package engine

// This file decides which actions get a snapshot, so that a scenario that passes pays little for them.

import (
	"runtime"
	"slices"
	"strings"
	"time"
)

const (
	// freeSnapshots is how many actions get a snapshot whatever it costs, so that a short scenario has them all.
	// With a screencast they get only a frame.
	freeSnapshots = 4
	// With those, the trees may take one part in budgetShare of the scenario's time, and so may the pictures.
	budgetShare = 30
	// outlineShares is how many such parts the outlines and pictures of a native app may take.
	outlineShares = 2
	// idleTime is how much of a tree's time is not counted if it is read while the action waits for its target to be still.
	idleTime = 10 * time.Millisecond
	// repeatInterval is the least time between the snapshots of a long loop. They tell less, so they get a smaller share too.
	repeatInterval, loopWeight = 250 * time.Millisecond, 4
	// These are about how much a page's screenshot, and a frame that is made in the background, delay a scenario.
	screenshotCost, frameCost = 45 * time.Millisecond, 10 * time.Millisecond
	// A screencast's first and last frames are wasted. Without an idle core, it starts only at this snapshot.
	crowdedScreencastFrom = 3
	// An action is part of a loop if one of the last repeatWindow was the same, or its line has run maxLineRuns times.
	repeatWindow, maxLineRuns = 4, 10
)

// snapshotBudget tracks the cost of a session's snapshots.
type snapshotBudget struct {
	// unlimited is set by "evidence.screenshots: steps".
	unlimited bool
	// isCrowded is set if the run has a job for each core, so that work in the background delays it too.
	isCrowded bool
	start     time.Time

	trees, pictures, outlines time.Duration
	snapshots                 int
	lastSnapshot, lastAction  time.Time
	// repeats counts the latest actions in a row that were part of a loop.
	repeats     int
	lastActions []actionKey
	lineRuns    map[string]int
}

type actionKey struct{ builtin, target string }

func newSnapshotBudget(options Options) snapshotBudget {
	return snapshotBudget{
		unlimited: options.Config.Evidence.Screenshots == "steps", start: options.StartTime,
		isCrowded: options.Config.Runner.Jobs >= runtime.GOMAXPROCS(0),
	}
}

// isRepeat records an action, and reports whether it is part of a loop.
func (b *snapshotBudget) isRepeat(c *Call) bool {
	if c.Builtin.Pollable { // it mostly reads
		return true
	}
	key, line := actionKey{c.Builtin.Name, c.session.lastAction().target}, c.Row.Source+strings.Join(c.Row.Stack, "")
	if key.target == "" {
		key.target = c.Row.Action
	}
	if b.lineRuns == nil {
		b.lineRuns = map[string]int{}
	}
	b.lineRuns[line]++
	isRepeat := slices.Contains(b.lastActions, key) || c.Row.Actor == "" && b.lineRuns[line] > maxLineRuns
	b.lastActions = append(b.lastActions[max(0, len(b.lastActions)-repeatWindow+1):], key)
	if b.repeats++; !isRepeat {
		b.repeats = 0
	}
	return isRepeat
}

// allowance is what an action's snapshot may cost. The zero value is for an action that gets none.
type allowance struct {
	isAdmitted bool
	// isFree is set if the budget does not limit it. wantsFrames is set if the screencast is to run for the next action.
	isFree, wantsFrames bool
	// isBrief is set if it is to have an outline and no tree.
	isBrief bool
	// isOnlyMarked is set if it is not admitted, but can be made later by rebuilding the app.
	isOnlyMarked bool
	// weight is how many times its cost counts.
	weight int
}

// admit decides what an action's snapshot may cost. A picture of an app that has a screencast takes as long as a click.
func (b *snapshotBudget) admit(c *Call, app *App, isRepeat bool, layout int) allowance {
	hasScreencast := app.Screencast != nil
	allowed, reads := allowance{isAdmitted: true, wantsFrames: hasScreencast, weight: 1}, c.Builtin.Pollable
	isNewLayout, isSlow := layout != app.screen.snapshotLayout, time.Since(b.lastAction) >= repeatInterval
	if !reads {
		b.lastAction = time.Now()
	}
	switch {
	case b.unlimited, !reads && b.snapshots < freeSnapshots && !hasScreencast:
		allowed.isFree = true
	case !isRepeat, !reads && b.coversShortLoop(app), hasScreencast && !reads && isNewLayout && isSlow:
	case time.Since(b.lastSnapshot) >= repeatInterval:
		allowed.wantsFrames, allowed.weight = false, loopWeight
	case app.Mark != nil && !reads:
		b.lastSnapshot = time.Now()
		return allowance{isOnlyMarked: true}
	default:
		return allowance{isAdmitted: app.Outline != nil && !reads, isBrief: true, weight: 1}
	}
	if b.lastSnapshot = time.Now(); !reads {
		b.snapshots++
	}
	allowed.wantsFrames = allowed.wantsFrames && b.admitFrame()
	return allowed
}

// coversShortLoop reports whether a loop's first actions get snapshots like any other. A page's do not, since it can be rebuilt.
func (b *snapshotBudget) coversShortLoop(app *App) bool {
	return app.Mark == nil && b.repeats <= freeSnapshots && !b.isCrowded && b.covers((b.trees+b.pictures)/2)
}

// admitFrame decides whether a page's screencast runs for the next action, and counts its cost.
func (b *snapshotBudget) admitFrame() bool {
	switch {
	case b.unlimited:
	case b.snapshots < freeSnapshots:
		return !b.isCrowded || b.snapshots >= crowdedScreencastFrom
	case b.covers(b.pictures + frameCost):
		b.pictures += frameCost
	default:
		return false
	}
	return true
}

// coversOutline reports whether an outline may be read, or a picture taken that copies only what has changed. They are so cheap
// that it takes an unusual app to reach the limit.
func (b *snapshotBudget) coversOutline() bool { return b.covers(b.outlines / outlineShares) }

func (b *snapshotBudget) coversPicture(app *App) bool {
	if app.Outline != nil {
		return b.coversOutline()
	}
	return b.covers(b.pictures + screenshotCost)
}

func (b *snapshotBudget) covers(spent time.Duration) bool {
	return spent < time.Since(b.start)/budgetShare
}
