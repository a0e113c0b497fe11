package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"time"

	"kasmstar/report/redact"
)

// Trace writes events as lines of JSON. It is safe for concurrent use.
type Trace struct {
	began    time.Time
	redactor *redact.Redactor

	mu      sync.Mutex
	w       io.Writer
	line    bytes.Buffer
	encoder *json.Encoder
	err     error
}

// NewTrace returns a trace whose clock starts at began.
func NewTrace(w io.Writer, began time.Time, redactor *redact.Redactor) *Trace {
	t := &Trace{w: w, began: began, redactor: redactor}
	t.encoder = json.NewEncoder(&t.line)
	t.encoder.SetEscapeHTML(false)
	return t
}

// Emit redacts a copy of an event, and writes it with a single Write.
func (t *Trace) Emit(event Event) {
	entry := Entry{Type: event.eventType(), Event: Redact(event, t.redactor)}

	t.mu.Lock()
	defer t.mu.Unlock()
	if t.err != nil {
		return // writing on after a lost line would make an incomplete trace look complete
	}
	entry.AtMS = t.Now()
	t.line.Reset()
	err := t.encoder.Encode(entry)
	if err == nil {
		_, err = t.w.Write(t.line.Bytes())
	}
	if err != nil {
		t.err = fmt.Errorf("cannot write the trace: %w", err)
	}
}

// Now returns the milliseconds since the run began.
func (t *Trace) Now() int64 { return time.Since(t.began).Milliseconds() }

// Err returns the error that stopped the trace, if there was one.
func (t *Trace) Err() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.err
}
