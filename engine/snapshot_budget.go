package engine

// This file decides which actions get a snapshot, so that a scenario that passes pays little for them.

import (
	"slices"
	"strings"
	"time"
)

const (
	// freeSnapshots is how many actions get a snapshot whatever it costs, so that a short scenario has them all.
	freeSnapshots = 4
	// freeScreenshots is how many of a page's scrolls and navigations get a screenshot whatever it costs.
	freeScreenshots = 3
	// After those, the trees may take one part in budgetShare of the scenario's time, and so may the pictures.
	budgetShare = 25
	// idleTime is how much of a tree's time is not counted if it is read while the action waits for its target to be still.
	idleTime = 10 * time.Millisecond
	// repeatInterval is the least time between the snapshots of a loop.
	repeatInterval = 250 * time.Millisecond
	// An action is part of a loop if one of the last repeatWindow was the same, or its line has run maxLineRuns times.
	repeatWindow, maxLineRuns = 4, 10
)

// snapshotBudget tracks the cost of a session's snapshots.
type snapshotBudget struct {
	// unlimited is set by "evidence.screenshots: steps".
	unlimited bool
	start     time.Time

	trees, pictures        time.Duration
	snapshots, screenshots int
	lastSnapshot           time.Time
	lastActions            []actionKey
	lineRuns               map[string]int
}

type actionKey struct {
	builtin, target string
	layout          int
}

// isRepeat records an action, and reports whether it is part of a loop.
func (b *snapshotBudget) isRepeat(c *Call, layout int) bool {
	if c.Builtin.Pollable { // it mostly reads
		return true
	}
	key, line := actionKey{c.Builtin.Name, c.session.lastAction().target, layout}, c.Row.Source+strings.Join(c.Row.Stack, "")
	if key.target == "" {
		key.target = c.Row.Action
	}
	if b.lineRuns == nil {
		b.lineRuns = map[string]int{}
	}
	b.lineRuns[line]++
	isRepeat := slices.Contains(b.lastActions, key) || c.Row.Actor == "" && b.lineRuns[line] > maxLineRuns
	b.lastActions = append(b.lastActions[max(0, len(b.lastActions)-repeatWindow+1):], key)
	return isRepeat
}

// admit reports whether an action gets a snapshot, and whether it is a free one.
func (b *snapshotBudget) admit(c *Call, isRepeat bool) (admitted, free bool) {
	free = b.unlimited || b.snapshots < freeSnapshots && !c.Builtin.Pollable
	if !free && isRepeat && time.Since(b.lastSnapshot) < repeatInterval {
		return false, false
	}
	if b.lastSnapshot = time.Now(); free {
		b.snapshots++
	}
	return true, free
}

// takeFreeScreenshot reports whether there was one left.
func (b *snapshotBudget) takeFreeScreenshot() bool {
	b.screenshots++
	return b.screenshots <= freeScreenshots
}

func (b *snapshotBudget) covers(spent time.Duration) bool {
	return spent < time.Since(b.start)/budgetShare
}
