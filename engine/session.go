package engine

import (
	"context"
	"encoding/json"
	"os"
	"sync"
	"time"

	"go.starlark.net/starlark"

	"kasmstar/engine/config"
	"kasmstar/engine/script"
	"kasmstar/report"
	"kasmstar/report/redact"
)

// Options is what a session needs from whoever starts it.
type Options struct {
	Config  config.Config
	Library Library
	Loader  *script.Loader
	Params  map[string]string
	// UpdateImages makes looks_like write its references.
	UpdateImages bool

	// Out is the scenario's output folder. With none, no evidence is kept.
	Out string
	// Emit takes each event for the trace. With none, nothing is recorded.
	Emit func(report.Event)
	// Began is the moment that the trace counts from.
	Began    time.Time
	Redactor *redact.Redactor

	// Setup returns what a setup function gave, running it as a scenario of its
	// own if no test of the file has asked before. An error blocks the test.
	Setup func(context.Context, Scenario) (json.RawMessage, error)
	// Opened is called once the session exists, before anything runs in it.
	Opened func(*Session)
	// OnFailure is called after a failure that ends the scenario, with the apps
	// still up and the session ready for more calls.
	OnFailure func(*Session, error)
}

// Session is one scenario's world: its apps, rows and evidence. Calls are made
// from one goroutine at a time; Record, Stop and Picture may come from any.
type Session struct {
	options     Options
	scenario    Scenario
	builtins    map[string]*Builtin
	predeclared starlark.StringDict
	thread      *starlark.Thread
	declared    declarations
	watch       watch
	resources   []resource
	flow        flow
	evidence    evidence
	popups      []*popup
	rows        int
	// lastAction is the row of the latest action.
	lastAction   int
	launchFailed bool

	mu sync.Mutex // guards the fields below
	// held collects the events of a try of eventually, which may be dropped.
	held    *[]report.Event
	apps    []*App
	current *App

	visualMu sync.Mutex
	visual   report.Visual
}

// Open starts a session. Cancelling ctx with a fault as the cause ends it so.
func Open(ctx context.Context, options Options, scenario Scenario) *Session {
	if options.Redactor == nil {
		options.Redactor = redact.New()
	}
	if options.Began.IsZero() {
		options.Began = time.Now()
	}
	s := &Session{options: options, scenario: scenario, thread: &starlark.Thread{Name: scenario.Name}}
	s.watch.mayWait = true
	s.flow.outcomes = map[string]report.Outcome{}
	s.visual = report.Visual{
		Render:      "unknown",
		Description: "no model read the screen",
		Baseline:    report.Baseline{Assessment: "nothing was compared"},
	}
	s.bind()
	s.openScope(ctx)
	if options.Opened != nil {
		options.Opened(s)
	}
	return s
}

// Options returns what the session was opened with.
func (s *Session) Options() *Options { return &s.options }

// Config returns the settings.
func (s *Session) Config() *config.Config { return &s.options.Config }

// Scenario describes what the session runs.
func (s *Session) Scenario() Scenario { return s.scenario }

// Thread returns the thread on which the session's Starlark runs.
func (s *Session) Thread() *starlark.Thread { return s.thread }

// ElapsedMS returns the time on the trace's clock.
func (s *Session) ElapsedMS() int64 { return time.Since(s.options.Began).Milliseconds() }

// Record adds an event to the trace.
func (s *Session) Record(event report.Event) {
	s.mu.Lock()
	held := s.held != nil && belongsToRow(event)
	if held {
		*s.held = append(*s.held, event)
	}
	s.mu.Unlock()
	if !held && s.options.Emit != nil {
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

// Note records a remark that leaves the verdict alone.
func (s *Session) Note(text string) { s.Record(report.Note{Text: text}) }

// UpdateVisual changes what the record says of the screen.
func (s *Session) UpdateVisual(change func(*report.Visual)) {
	s.visualMu.Lock()
	defer s.visualMu.Unlock()
	change(&s.visual)
	s.Record(s.visual)
}

// KeepSecret keeps a variable's value out of the record from now on.
func (s *Session) KeepSecret(variable string) {
	s.options.Redactor.Add(os.Getenv(variable))
	s.Record(report.SecretNamed{Variable: report.Word(variable)})
}
