package engine

// This file fills in the snapshots that were too costly to take, by rebuilding a page once the scenario is over.

import (
	"context"
	"image"
	"slices"
	"time"

	"kasmstar/backends/ui"
)

// rebuildTimeout limits the rebuilding of one snapshot.
const rebuildTimeout = 3 * time.Second

// markForRebuilding lets a snapshot be made later, unless it is whole and exact already.
func (c *Call) markForRebuilding(snap *snapshot, at ui.Spot) {
	if snap.app.Mark == nil || snap.tree != nil && !snap.isFrame && (snap.file != "" || snap.picture != nil) {
		return
	}
	c.timed(func(ctx context.Context) (err error) {
		snap.rebuild, err = snap.app.Mark(ctx, at)
		return err
	})
}

// rebuildSnapshots starts with the latest, which tells most.
func rebuildSnapshots(snapshots []*snapshot, usesSecrets bool) {
	tooSlow := map[*App]bool{}
	for _, snap := range slices.Backward(snapshots) {
		if snap.rebuild == nil || snap.app.hung || tooSlow[snap.app] {
			continue
		}
		hasPicture, mayLag := snap.decodePicture()
		// maskSnapshot would refuse such a picture, and a rebuilt one has a tree that fits it exactly.
		if usesSecrets && snap.file == "" && (snap.isFrame || snap.tree == nil) {
			hasPicture = false
		}
		if hasPicture && !mayLag && snap.tree != nil {
			continue
		}
		snap.app.showsCopies.Store(true)
		ctx, cancel := context.WithTimeout(context.Background(), rebuildTimeout)
		rebuilt, err := snap.rebuild(ctx)
		tooSlow[snap.app] = ctx.Err() != nil
		cancel()
		if err != nil {
			continue // the recording says that the row has no picture of its own
		}
		switch tree := snap.app.noticeTyped(rebuilt.Tree); {
		case !hasPicture || snap.file == "" && !rebuilt.HasBlanks:
			snap.picture, snap.tree, snap.target = rebuilt.Picture, tree, nil
			snap.isFrame, snap.isEarly, snap.isRebuilt = false, false, true
		case snap.tree == nil && snap.file != "":
			snap.tree = tree
		case snap.tree == nil: // the tree lacks the other frames, so it cannot say where the secrets in the real picture are
			snap.outline = tree
		}
	}
}

// decodePicture reports what picture a snapshot has, and keeps it decoded.
func (snap *snapshot) decodePicture() (hasPicture, mayLag bool) {
	if snap.picture == nil {
		return snap.file != "", false
	}
	picture, drawn := snap.picture()
	snap.picture = func() (*image.RGBA, time.Time) { return picture, drawn }
	return picture != nil, snap.lagsIfDrawn(drawn)
}
