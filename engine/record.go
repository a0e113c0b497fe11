package engine

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/report"
)

// Record is a builtin's view of the trace and the output folder. Any goroutine may use it.
type Record struct{ session *Session }

// Event adds an event to the trace.
func (v Record) Event(event report.Event) {
	s := v.session
	if _, isRow := event.(report.Row); isRow {
		s.evidence.rowsEnded.Add(1)
	}
	s.mu.Lock()
	buffered := s.try != nil && belongsToRow(event)
	if buffered {
		s.try.events = append(s.try.events, event)
	}
	s.mu.Unlock()
	if !buffered && s.options.Emit != nil {
		s.options.Emit(event)
	}
}

func belongsToRow(event report.Event) bool {
	switch event.(type) {
	case report.RowStarted, report.Row, report.GroupStarted, report.Group, report.Check, report.Bug,
		report.Concern, report.Recovered, report.ATSPIAction, report.Grounding:
		return true
	}
	return false
}

// Note records a message that does not affect the verdict.
func (v Record) Note(text string) { v.Event(report.Note{Text: text}) }

// RowsEnded returns a number that grows each time that a row ends.
func (v Record) RowsEnded() int64 { return v.session.evidence.rowsEnded.Load() }

// ElapsedMS returns the milliseconds since the trace began.
func (v Record) ElapsedMS() int64 { return time.Since(v.session.options.StartTime).Milliseconds() }

// UpdateVisual changes the report's description of the screen.
func (v Record) UpdateVisual(change func(*report.Visual)) {
	s := v.session
	s.visualMu.Lock()
	defer s.visualMu.Unlock()
	change(&s.visual)
	v.Event(s.visual)
}

// AddSecret redacts the value of an environment variable from all later output.
func (v Record) AddSecret(variable string) {
	v.session.options.Redactor.Add(os.Getenv(variable))
	v.session.namedSecret.Store(true)
	v.Event(report.SecretNamed{Variable: report.Word(variable)})
}

// WriteFile writes a file to the output folder, if there is one.
func (v Record) WriteFile(file report.File, content []byte) error {
	if v.session.options.Out == "" {
		return nil
	}
	v.Event(report.FileWritten{File: file})
	path := filepath.Join(v.session.options.Out, filepath.FromSlash(string(file)))
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		err = os.WriteFile(path, content, 0o666)
	}
	if err != nil {
		return fault.New(fault.Environment, "keeping %s: %w", file, err)
	}
	return nil
}

// WritePNG writes an image to the output folder, if there is one.
func (v Record) WritePNG(file report.File, picture image.Image) error {
	var encoded bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, picture); err != nil {
		return err
	}
	return v.WriteFile(file, encoded.Bytes())
}

// InBackground runs work in a goroutine, so that the step does not wait for it. Session.Close waits for it.
func (v Record) InBackground(work func()) { v.session.evidence.writers.Go(work) }
