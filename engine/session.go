package engine

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	"go.starlark.net/starlark"

	"kasmstar/engine/config"
	"kasmstar/engine/decl"
	"kasmstar/engine/script"
	"kasmstar/report"
	"kasmstar/report/redact"
)

// Options configures a Session.
type Options struct {
	Config  config.Config
	Library Library
	Loader  *script.Loader
	Params  map[string]string
	// Version is kasmstar's.
	Version string
	// Variant is the name of the run's variant, or "".
	Variant string
	// UpdateImages makes looks_like write its reference images.
	UpdateImages bool
	// BrowserPool is the address at which the run's browsers can be borrowed, or "".
	BrowserPool string
	// Mutation is set for a run of kasmstar mutate.
	Mutation *Mutation

	// Out is the scenario's output folder. If it is empty, no evidence is saved.
	Out string
	// Emit receives each trace event. If it is nil, nothing is recorded.
	Emit func(report.Event)
	// StartTime is time zero of the trace.
	StartTime time.Time
	Redactor  *redact.Redactor

	// Setup returns the data of a setup function. The first request from a file's tests runs
	// the function as a scenario of its own. An error blocks the test.
	Setup func(context.Context, Scenario) (json.RawMessage, error)
	// OnInput, if set, is given each path that the scenario resolves and, with isPath false, each string that it passes to a builtin.
	OnInput func(text string, isPath bool)
	// OnOpen is called once the session exists, before anything runs in it.
	OnOpen func(*Session)
	// OnFailure is called after a failure that ends the scenario. The apps are still
	// running, and the session accepts more calls.
	OnFailure func(*Session, error)
}

// Session is one running scenario: its apps, rows and evidence. It is for code that
// calls builtins, such as the runner, the agent and the REPL. A builtin sees only its Call.
//
// Calls come from one goroutine at a time. Record, Stop, Current and Capture may come from any.
type Session struct {
	options     Options
	scenario    Scenario
	builtins    map[string]*Builtin
	predeclared starlark.StringDict
	thread      *starlark.Thread
	declared    declarations
	stop        stopState
	state       []stateEntry
	// beforeClose holds the functions given to Apps.BeforeClose.
	beforeClose []func()
	// atFailure holds the functions given to Record.AtFailure.
	atFailure []func() report.File
	suspects  []suspect
	flow      flowState
	evidence  evidence
	popups    []*popup
	rowCount  int
	// lastActionRow is the row number of the latest action.
	lastActionRow int
	launchFailed  bool
	actions       []action
	clicked       *clicked
	shifts        []string // the clicks whose targets left their places
	absences      absences
	watcher       *script.Watcher
	failedScope   script.Scope
	// clock enforces the scenario's time limit. It is nil if there is none.
	clock *Clock
	// readsOutput is set when the scenario's code may read what an app that it waited for has printed.
	readsOutput bool

	mu sync.Mutex // guards the fields below
	// try collects what the current try of eventually records, which may be dropped.
	try      *tryRecord
	warnings warnings
	apps     []*App
	current  *App

	// namedSecret is set once the scenario has named a secret, which it may then give to an app in any way.
	namedSecret atomic.Bool

	visualMu sync.Mutex
	visual   report.Visual
}

// Open starts a session. If ctx is cancelled with a fault as its cause, the session ends with that fault.
func Open(ctx context.Context, options Options, scenario Scenario) *Session {
	if options.Redactor == nil {
		options.Redactor = redact.New()
	}
	if options.StartTime.IsZero() {
		options.StartTime = time.Now()
	}
	s := &Session{options: options, scenario: scenario, thread: &starlark.Thread{Name: scenario.Name}}
	s.stop.mayAwaitExit = true
	s.evidence.budget = newSnapshotBudget(options)
	s.flow.outcomes = map[string]report.Outcome{}
	s.visual = report.Visual{
		Render:      "unknown",
		Description: "no model read the screen",
		Baseline:    report.Baseline{Assessment: "nothing was compared"},
	}
	s.watcher = script.Watch(s.thread, func(warning decl.Warning) { s.warnIfKept(s.here(), warning) })
	if options.OnFailure != nil {
		script.KeepScopes(s.thread)
	}
	s.bindBuiltins()
	s.resetContext(ctx)
	if options.OnOpen != nil {
		options.OnOpen(s)
	}
	return s
}

// Record returns the view of the trace and the output folder.
func (s *Session) Record() Record { return Record{s} }

// Flow returns the view of the scenario's structure.
func (s *Session) Flow() Flow { return Flow{s} }

// Env returns the view of the settings and inputs.
func (s *Session) Env() Env { return Env{s} }

// Language returns the declarations of the session's builtins.
func (s *Session) Language() decl.Language { return s.options.Library.Language() }

// Thread returns the thread on which the session's Starlark runs.
func (s *Session) Thread() *starlark.Thread { return s.thread }
