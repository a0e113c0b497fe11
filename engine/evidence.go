package engine

import (
	"context"
	"fmt"
	"image"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"kasmstar/backends/ui"
	"kasmstar/report"
	"kasmstar/report/picture"
)

// maxQueuedScreenshots bounds the memory used by screenshots that wait to be encoded.
const maxQueuedScreenshots = 2

// evidence tracks a session's screenshots and background file writes.
type evidence struct {
	screenshotCount, softFailureCount int
	// firstSoftFailure is the screen at the first failure that did not end the scenario.
	firstSoftFailure *screenCapture

	// inputs counts what may have changed the apps' screens, and layouts their layouts.
	inputs, layouts int
	lastInput       time.Time
	// recent holds the latest snapshots, and kept those that came before a failure.
	recent, kept snapshotList
	budget       snapshotBudget
	filmInput    func(*App) int64
	rowsEnded    atomic.Int64

	encoder  picture.JPEG
	queue    chan struct{}
	writers  sync.WaitGroup
	mu       sync.Mutex
	writeErr error
}

// screenCapture is the screen, and for a failure also the element tree, at one moment.
type screenCapture struct {
	scene
	row  int
	atMS int64
	// isPart is set for a picture of an element or of a whole page, which is not in the screen's coordinates.
	isPart  bool
	picture *image.RGBA
	tree    []ui.Node
}

// Screenshot takes a screenshot and attaches it to the row. It returns the file and
// the image, in which secrets are masked.
func (c *Call) Screenshot(label string) (report.File, *image.RGBA, error) {
	app := c.app
	if app == nil || app.hasEnded() {
		var err error
		if app, err = c.Apps().CurrentOrScreen(); err != nil {
			return "", nil, err
		}
	}
	if err := c.Send(app, 0, app.awaitPaint); err != nil {
		return "", nil, fmt.Errorf("taking a screenshot: %w", err)
	}
	return c.ScreenshotAtOnce(app, label)
}

// ScreenshotAtOnce is Screenshot for an app that has had no input, and so has nothing left to draw.
func (c *Call) ScreenshotAtOnce(app *App, label string) (report.File, *image.RGBA, error) {
	var changed <-chan struct{}
	if app.Snapshots != nil {
		changed = app.Snapshots.Outdated()
	}
	awaitTree := c.readFirstTree(app)
	picture, err := c.captureMasked(app)
	tree := awaitTree()
	if err != nil {
		return "", nil, fmt.Errorf("taking a screenshot: %w", err)
	}
	snap := screenCapture{scene: c.session.sceneOf(app), row: c.Row.N, atMS: c.Record().ElapsedMS(), picture: picture}
	c.Row.Screenshot = c.session.saveScreenshot(snap, label)
	if c.session.flow.pollDepth == 0 {
		app.screen.screenshot = savedScreenshot{snap.scene, c.Row.Screenshot, picture.Rect.Size(), changed, tree}
	}
	return c.Row.Screenshot, picture, nil
}

// CaptureSettled waits for the app to handle its input, and then captures the screen with
// secrets masked.
func (v Apps) CaptureSettled(app *App) (*image.RGBA, error) {
	c := v.call
	return Ask(c, app, func(ctx context.Context) (*image.RGBA, error) {
		if err := app.Settle(ctx); err != nil {
			return nil, err
		}
		c.session.updateSecretBoxes(ctx, app)
		return c.session.Capture(ctx, app)
	})
}

// awaitPaint gives an app on a desktop the time to draw what its elements already say. A toolkit handles input and answers
// reads before it draws, which it does at its next frame. A page draws a frame for each screenshot.
func (a *App) awaitPaint(ctx context.Context) error {
	if a.Screencast != nil {
		return nil
	}
	if err := a.Settle(ctx); err != nil {
		return err
	}
	select {
	case <-a.Repainted():
	case <-time.After(2 * frameTime):
	}
	return a.Settle(ctx) // it may be in the middle of that frame
}

// saveScreenshot numbers a screenshot and writes it in the background, so that the step does not wait for it.
func (s *Session) saveScreenshot(snap screenCapture, label string) report.File {
	if s.options.Out == "" {
		return ""
	}
	e := &s.evidence
	if e.screenshotCount++; e.screenshotCount == 99 {
		e.screenshotCount++ // 99 is reserved for failureScreenshotFile
	}
	file := report.File(fmt.Sprintf("screenshots/%02d-%s.jpg", e.screenshotCount, fileLabel(s.options.Redactor.Text(label))))
	s.whenKept(func() { s.writeScreenshot(file, label, snap) })
	return file
}

func (s *Session) writeScreenshot(file report.File, label string, snap screenCapture) {
	e := &s.evidence
	s.recordScreenshot(file, label, snap)
	if e.queue == nil {
		e.queue = make(chan struct{}, maxQueuedScreenshots)
		e.encoder.Quality = s.Env().Config().Evidence.JPEGQuality
	}
	e.queue <- struct{}{}
	e.writers.Go(func() {
		defer func() { <-e.queue }()
		encoded, err := e.encoder.Encode(snap.picture)
		if err == nil {
			err = s.Record().WriteFile(file, encoded)
		}
		e.setWriteError(err)
	})
}

func (s *Session) recordScreenshot(file report.File, label string, snap screenCapture) {
	size := snap.picture.Bounds().Size()
	s.Record().Event(report.Screenshot{
		File: file, Label: label, AtMS: snap.atMS, Row: snap.row, Player: snap.app.Player, Width: size.X, Height: size.Y,
		Surface: snap.app.Surface(), Layout: snap.layout, Part: snap.isPart,
	})
}

func (e *evidence) setWriteError(err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.writeErr == nil {
		e.writeErr = err
	}
}

// flush waits for the background writes, and returns the first error in writing a screenshot.
func (e *evidence) flush() error {
	e.writers.Wait()
	return e.writeErr
}

// fileLabel converts a user's text into a safe part of a file name.
func fileLabel(label string) string {
	const maxLength = 60
	words := strings.FieldsFunc(label, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	joined := strings.Join(words, "-")
	if joined = strings.ToValidUTF8(joined[:min(len(joined), maxLength)], ""); joined == "" {
		return "screen"
	}
	return joined
}
