package engine

// This file fills in the snapshots that were too costly to take, by rewinding a page once the scenario is over.

import (
	"context"
	"image"
	"slices"
	"time"

	"kasmstar/backends/ui"
)

// rewindTimeout limits the rewinding for one snapshot.
const rewindTimeout = 3 * time.Second

// markForRewinding lets a snapshot be made later, unless it is whole and exact already.
func (c *Call) markForRewinding(snap *snapshot, at ui.Spot) {
	if snap.app.Mark == nil || snap.tree != nil && !snap.isFrame && (snap.file != "" || snap.picture != nil) {
		return
	}
	c.timed(func(ctx context.Context) (err error) {
		snap.rewind, err = snap.app.Mark(ctx, at)
		return err
	})
}

// rewindApps goes from the latest snapshot to the earliest, since an app cannot go forward again.
func rewindApps(snapshots []*snapshot) {
	tooSlow := map[*App]bool{}
	for _, snap := range slices.Backward(snapshots) {
		if snap.rewind == nil || snap.app.hung || tooSlow[snap.app] || !snap.app.Alive() {
			continue
		}
		hasPicture, mayLag := snap.decodePicture()
		if hasPicture && !mayLag && snap.tree != nil {
			continue
		}
		snap.app.isRewound.Store(true)
		ctx, cancel := context.WithTimeout(context.Background(), rewindTimeout)
		rewound, err := snap.rewind(ctx)
		tooSlow[snap.app] = ctx.Err() != nil
		cancel()
		if err != nil {
			continue // the recording says that the row has no picture of its own
		}
		switch tree := snap.app.noticeTyped(rewound.Tree); {
		case !hasPicture || snap.file == "" && !rewound.HasBlanks:
			snap.picture, snap.tree, snap.target = rewound.Picture, tree, nil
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
