package engine

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unicode"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine/locators"
	"kasmstar/report"
	"kasmstar/report/picture"
)

const (
	failurePicture report.File = "screenshots/99-failure.png"
	failureTree    report.File = "failure-tree.txt"
	// mostSetbacks keeps a check that fails in a loop from filling the disk.
	mostSetbacks = 20
	// mostQueued bounds the memory of pictures that wait to be encoded.
	mostQueued = 2
)

// evidence is a session's pictures and files.
type evidence struct {
	shots, setbacks int
	// setback is the scene of the first failure that the scenario went on from.
	setback *scene

	encoder picture.JPEG
	queue   chan struct{}
	writing sync.WaitGroup
	mu      sync.Mutex
	lost    error
}

// scene is what there was to see at a failure.
type scene struct {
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
		if app, err = c.Screen(); err != nil {
			return "", nil, err
		}
	}
	picture, err := c.Picture(app)
	if err != nil {
		return "", nil, fmt.Errorf("taking a screenshot: %w", err)
	}
	c.Row.Screenshot = c.Session.keepScreenshot(scene{row: c.Row.N, atMS: c.Session.ElapsedMS(), player: app.Player, picture: picture}, label)
	return c.Row.Screenshot, picture, nil
}

// Picture photographs the screen once the app has handled its input, with
// secrets painted over.
func (c *Call) Picture(app *App) (*image.RGBA, error) {
	return Ask(c, app, func(ctx context.Context) (*image.RGBA, error) {
		if err := app.Settle(ctx); err != nil {
			return nil, err
		}
		c.Session.trackSecrets(ctx, app)
		return c.Session.Picture(ctx, app)
	})
}

// keepScreenshot numbers a picture and has it encoded off the step's path.
func (s *Session) keepScreenshot(at scene, label string) report.File {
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
		e.encoder.Quality = s.Config().Evidence.JPEGQuality
	}
	e.queue <- struct{}{}
	e.writing.Go(func() {
		defer func() { <-e.queue }()
		encoded, err := e.encoder.Encode(at.picture)
		if err == nil {
			err = s.WriteFile(file, encoded)
		}
		e.lose(err)
	})
	return file
}

// Meanwhile does some work for the record off the step's path, and before the run ends.
func (s *Session) Meanwhile(work func()) { s.evidence.writing.Go(work) }

func (s *Session) recordPicture(file report.File, label string, at scene) {
	size := at.picture.Bounds().Size()
	s.Record(report.Screenshot{File: file, Label: label, AtMS: at.atMS, Row: at.row, Player: at.player, Width: size.X, Height: size.Y})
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

// WriteFile puts a file in the output folder, if there is one.
func (s *Session) WriteFile(file report.File, content []byte) error {
	if s.options.Out == "" {
		return nil
	}
	s.Record(report.Kept{File: file})
	path := filepath.Join(s.options.Out, filepath.FromSlash(string(file)))
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		err = os.WriteFile(path, content, 0o666)
	}
	if err != nil {
		return fault.New(fault.Environment, "keeping %s: %w", file, err)
	}
	return nil
}

// WritePNG puts a picture in the output folder, if there is one.
func (s *Session) WritePNG(file report.File, picture image.Image) error {
	var encoded bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, picture); err != nil {
		return err
	}
	return s.WriteFile(file, encoded.Bytes())
}

// survey takes in the scene of a failure, as far as the app still lets it.
func (s *Session) survey(row int) *scene {
	app := s.Current()
	if app == nil || s.options.Out == "" {
		return nil
	}
	patience := s.Config().Timing.Hang
	if app.hung {
		patience = time.Second
	}
	at := &scene{row: row, atMS: s.ElapsedMS(), player: app.Player}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if !app.gone() && !app.hung {
		at.tree, _ = app.Elements.Tree(ctx) // an app with no accessibility has none
		s.trackSecrets(ctx, app)
	}
	ctx, cancel = context.WithTimeout(context.Background(), patience)
	defer cancel()
	var err error
	if at.picture, err = s.Picture(ctx, app); err != nil {
		s.Note("the screen at the failure could not be photographed: " + err.Error())
	}
	return at
}

// keepFailure keeps the scene of the failure that ends the run.
func (s *Session) keepFailure(failure *report.Failure) {
	failure.Evidence = append(failure.Evidence, s.writeScene(s.survey(failure.Row))...)
}

func (s *Session) writeScene(at *scene) []report.File {
	var files []report.File
	kept := func(file report.File, err error) bool {
		if err != nil {
			s.Note(err.Error())
			return false
		}
		files = append(files, file)
		return true
	}
	if at != nil && at.picture != nil && kept(failurePicture, s.WritePNG(failurePicture, at.picture)) {
		s.recordPicture(failurePicture, "failure", *at)
	}
	if at != nil && len(at.tree) > 0 {
		kept(failureTree, s.WriteFile(failureTree, []byte(locators.Outline(at.tree, s.options.Redactor.Text))))
	}
	return files
}

// keepSetback photographs a failure that the scenario goes on from.
func (s *Session) keepSetback(failure *report.Failure) report.File {
	e := &s.evidence
	if s.flow.polling > 0 || e.setbacks >= mostSetbacks {
		return ""
	}
	at := s.survey(failure.Row)
	if at == nil || at.picture == nil {
		return ""
	}
	e.setbacks++
	if e.setback == nil {
		e.setback = at
	}
	file := s.keepScreenshot(*at, "failed")
	failure.Evidence = append(failure.Evidence, file)
	return file
}

func (e *evidence) forgetSetback(since Mark) {
	if e.setback != nil && e.setback.row > since.Rows {
		e.setback = nil
	}
}

// keepLastSetback makes a failure that did not end the run the run's failure scene.
func (s *Session) keepLastSetback() { s.writeScene(s.evidence.setback) }
