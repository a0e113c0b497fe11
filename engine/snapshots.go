package engine

// This file keeps, in memory, what the app showed before each of the latest actions. That is also what it showed after the
// action before.

import (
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
	// outline stands in for a tree that would have cost too much.
	outline ui.DeferredTree
	// file and savedSize are set for a picture that has been saved already.
	file      report.File
	savedSize image.Point
	picture   ui.DeferredPicture
	// isFrame is set for a picture from a screencast, and isEarly for a capture of an app that may still have been drawing.
	isFrame, isEarly bool
	// rebuild gives the picture and the tree at the end of the scenario. isRebuilt is set if the picture came from that.
	rebuild   ui.Rebuild
	isRebuilt bool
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
