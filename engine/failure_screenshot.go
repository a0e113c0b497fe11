package engine

// This file takes and saves the screenshot of a failure.

import (
	"context"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/engine/locators"
	"kasmstar/report"
)

const (
	failureScreenshotFile report.File = "screenshots/99-failure.png"
	failureTreeFile       report.File = "failure-tree.txt"
	// maxSoftFailures keeps a check that fails in a loop from filling the disk.
	maxSoftFailures = 20
)

// captureFailure captures the screen and the element tree at a failure. It leaves out what the app can no longer provide.
func (s *Session) captureFailure(row int) *screenCapture {
	app := s.Current()
	if app == nil || s.options.Out == "" {
		return nil
	}
	timeout := s.Env().Config().Timing.Hang
	if app.hung {
		timeout = time.Second
	}
	snap := &screenCapture{row: row, atMS: s.Record().ElapsedMS()}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	if !app.hasEnded() && !app.hung {
		snap.tree, _ = app.Elements.Tree(ctx) // an app with no accessibility has none
		_ = app.awaitPaint(ctx)               // the screen is kept as it is
		s.updateSecretBoxes(ctx, app)
	}
	ctx, cancel = context.WithTimeout(context.Background(), timeout)
	defer cancel()
	var err error
	if snap.picture, err = s.Capture(ctx, app); err != nil {
		s.Record().Note("no screenshot could be taken at the failure: " + err.Error())
	} else if s.namedSecret.Load() || s.showsAnySecret(snap.tree) {
		s.maskShownSecrets(snap.picture, app)
	}
	snap.scene = s.sceneOf(app)
	return snap
}

// asSnapshot returns the snapshot of a failure, whose picture has been saved as file. It returns nil for nil.
func (snap *screenCapture) asSnapshot(file report.File) *snapshot {
	if snap == nil {
		return nil
	}
	failure := &snapshot{
		scene: snap.scene, row: snap.row, isFailure: true, at: time.Now(), tree: ui.TreeOf(snap.tree), secretFields: snap.app.secretBoxes(),
	}
	if snap.picture != nil {
		failure.file, failure.savedSize = file, snap.picture.Rect.Size()
	}
	return failure
}

// saveFailure saves the screen for the failure that ends the run.
func (s *Session) saveFailure(failure *report.Failure) {
	snap := s.captureFailure(failure.Row)
	s.evidence.keepSnapshots(snap.asSnapshot(failureScreenshotFile))
	failure.Evidence = append(failure.Evidence, s.writeFailure(snap)...)
}

func (s *Session) writeFailure(snap *screenCapture) []report.File {
	var files []report.File
	addFile := func(file report.File, err error) bool {
		if err != nil {
			s.Record().Note(err.Error())
			return false
		}
		files = append(files, file)
		return true
	}
	if snap != nil && snap.picture != nil && addFile(failureScreenshotFile, s.Record().WritePNG(failureScreenshotFile, snap.picture)) {
		s.recordScreenshot(failureScreenshotFile, "failure", *snap)
	}
	if snap != nil && len(snap.tree) > 0 {
		addFile(failureTreeFile, s.Record().WriteFile(failureTreeFile, []byte(locators.Outline(snap.tree, s.options.Redactor.Text))))
	}
	return files
}

// saveSoftFailure saves a screenshot for a failure that does not end the scenario.
func (s *Session) saveSoftFailure(failure *report.Failure) report.File {
	e := &s.evidence
	if s.flow.pollDepth > 0 || e.softFailureCount >= maxSoftFailures {
		return ""
	}
	snap := s.captureFailure(failure.Row)
	if snap == nil || snap.picture == nil {
		return ""
	}
	e.softFailureCount++
	if e.firstSoftFailure == nil {
		e.firstSoftFailure = snap
	}
	file := s.saveScreenshot(*snap, "failed")
	if e.failuresWithSnapshots() < maxFailuresWithSnapshots {
		e.keepSnapshots(snap.asSnapshot(file))
	}
	failure.Evidence = append(failure.Evidence, file)
	return file
}

func (e *evidence) discardSoftFailure(since Mark) {
	if e.firstSoftFailure != nil && e.firstSoftFailure.row > since.Rows {
		e.firstSoftFailure = nil
	}
	e.unkeepSnapshots(since)
}

// saveFirstSoftFailure writes the screen at the first soft failure as the run's failure evidence.
func (s *Session) saveFirstSoftFailure() { s.writeFailure(s.evidence.firstSoftFailure) }
