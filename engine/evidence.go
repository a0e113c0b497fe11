package engine

import (
	"context"
	"fmt"
	"image"
	"strings"
	"sync"
	"time"
	"unicode"

	"kasmstar/backends/ui"
	"kasmstar/engine/locators"
	"kasmstar/report"
	"kasmstar/report/picture"
)

const (
	failurePicture report.File = "screenshots/99-failure.png"
	failureTree    report.File = "failure-tree.txt"
	// maxSoftFailures keeps a check that fails in a loop from filling the disk.
	maxSoftFailures = 20
	// mostQueued bounds the memory of pictures that wait to be encoded.
	mostQueued = 2
)

// evidence is a session's pictures and files.
type evidence struct {
	shots, softFailures int
	// softFailure is the scene of the first failure that the scenario went on from.
	softFailure *failureSnapshot

	encoder picture.JPEG
	queue   chan struct{}
	writing sync.WaitGroup
	mu      sync.Mutex
	lost    error
}

// failureSnapshot is what there was to see at a failure.
type failureSnapshot struct {
	row     int
	atMS    int64
	player  string
	picture *image.RGBA
	tree    []ui.Node
}

// Screenshot photographs the screen for the row, and returns the picture with
// its secrets painted over.
func (c *Call) Screenshot(label string) (report.File, *image.RGBA, error) {
	app := c.app
	if app == nil || app.gone() {
		var err error
		if app, err = c.Apps().CurrentOrScreen(); err != nil {
			return "", nil, err
		}
	}
	picture, err := c.Apps().Picture(app)
	if err != nil {
		return "", nil, fmt.Errorf("taking a screenshot: %w", err)
	}
	c.Row.Screenshot = c.session.keepScreenshot(failureSnapshot{row: c.Row.N, atMS: c.Record().ElapsedMS(), player: app.Player, picture: picture}, label)
	return c.Row.Screenshot, picture, nil
}

// Picture photographs the screen once the app has handled its input, with
// secrets painted over.
func (v Apps) Picture(app *App) (*image.RGBA, error) {
	c := v.call
	return Ask(c, app, func(ctx context.Context) (*image.RGBA, error) {
		if err := app.Settle(ctx); err != nil {
			return nil, err
		}
		c.session.trackSecrets(ctx, app)
		return c.session.Capture(ctx, app)
	})
}

// keepScreenshot numbers a picture and has it encoded off the step's path.
func (s *Session) keepScreenshot(at failureSnapshot, label string) report.File {
	if s.options.Out == "" {
		return ""
	}
	e := &s.evidence
	if e.shots++; e.shots == 99 {
		e.shots++ // 99 is the failure's
	}
	file := report.File(fmt.Sprintf("screenshots/%02d-%s.jpg", e.shots, FileLabel(s.options.Redactor.Text(label))))
	s.recordPicture(file, label, at)
	if e.queue == nil {
		e.queue = make(chan struct{}, mostQueued)
		e.encoder.Quality = s.Env().Config().Evidence.JPEGQuality
	}
	e.queue <- struct{}{}
	e.writing.Go(func() {
		defer func() { <-e.queue }()
		encoded, err := e.encoder.Encode(at.picture)
		if err == nil {
			err = s.Record().WriteFile(file, encoded)
		}
		e.lose(err)
	})
	return file
}

func (s *Session) recordPicture(file report.File, label string, at failureSnapshot) {
	size := at.picture.Bounds().Size()
	s.Record().Event(report.Screenshot{File: file, Label: label, AtMS: at.atMS, Row: at.row, Player: at.player, Width: size.X, Height: size.Y})
}

func (e *evidence) lose(err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.lost == nil {
		e.lost = err
	}
}

// flush waits for the pictures, and returns the first error in writing one.
func (e *evidence) flush() error {
	e.writing.Wait()
	return e.lost
}

// FileLabel makes a user's text into part of a file's name.
func FileLabel(label string) string {
	const longest = 60
	words := strings.FieldsFunc(label, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	joined := strings.Join(words, "-")
	if joined = strings.ToValidUTF8(joined[:min(len(joined), longest)], ""); joined == "" {
		return "screen"
	}
	return joined
}

// takeSnapshot takes in the scene of a failure, as far as the app still lets it.
func (s *Session) takeSnapshot(row int) *failureSnapshot {
	app := s.Current()
	if app == nil || s.options.Out == "" {
		return nil
	}
	patience := s.Env().Config().Timing.Hang
	if app.hung {
		patience = time.Second
	}
	at := &failureSnapshot{row: row, atMS: s.Record().ElapsedMS(), player: app.Player}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if !app.gone() && !app.hung {
		at.tree, _ = app.Elements.Tree(ctx) // an app with no accessibility has none
		s.trackSecrets(ctx, app)
	}
	ctx, cancel = context.WithTimeout(context.Background(), patience)
	defer cancel()
	var err error
	if at.picture, err = s.Capture(ctx, app); err != nil {
		s.Record().Note("the screen at the failure could not be photographed: " + err.Error())
	}
	return at
}

// keepFailure keeps the scene of the failure that ends the run.
func (s *Session) keepFailure(failure *report.Failure) {
	failure.Evidence = append(failure.Evidence, s.writeSnapshot(s.takeSnapshot(failure.Row))...)
}

func (s *Session) writeSnapshot(at *failureSnapshot) []report.File {
	var files []report.File
	kept := func(file report.File, err error) bool {
		if err != nil {
			s.Record().Note(err.Error())
			return false
		}
		files = append(files, file)
		return true
	}
	if at != nil && at.picture != nil && kept(failurePicture, s.Record().WritePNG(failurePicture, at.picture)) {
		s.recordPicture(failurePicture, "failure", *at)
	}
	if at != nil && len(at.tree) > 0 {
		kept(failureTree, s.Record().WriteFile(failureTree, []byte(locators.Outline(at.tree, s.options.Redactor.Text))))
	}
	return files
}

// keepSoftFailure photographs a failure that the scenario goes on from.
func (s *Session) keepSoftFailure(failure *report.Failure) report.File {
	e := &s.evidence
	if s.flow.polling > 0 || e.softFailures >= maxSoftFailures {
		return ""
	}
	at := s.takeSnapshot(failure.Row)
	if at == nil || at.picture == nil {
		return ""
	}
	e.softFailures++
	if e.softFailure == nil {
		e.softFailure = at
	}
	file := s.keepScreenshot(*at, "failed")
	failure.Evidence = append(failure.Evidence, file)
	return file
}

func (e *evidence) forgetSoftFailure(since Mark) {
	if e.softFailure != nil && e.softFailure.row > since.Rows {
		e.softFailure = nil
	}
}

// keepFirstSoftFailure makes a failure that did not end the run the run's failure scene.
func (s *Session) keepFirstSoftFailure() { s.writeSnapshot(s.evidence.softFailure) }
