package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine/script"
	"kasmstar/report"
)

// Scenario is one thing to run: a script, a test of a suite, or a suite's setup.
type Scenario struct {
	File string `json:"file"`
	// Name is the scenario's own name. It is not sanitized for use as a folder name.
	Name string `json:"name"`
	// Test is the name within a suite, and "" for a script.
	Test string `json:"test,omitempty"`
	// Setup is set when Test names a setup function.
	Setup bool `json:"setup,omitempty"`
	// SharedAs is set for a setup that the whole run shares. It is the script.FileID of the file that declares it.
	SharedAs string `json:"shared_as,omitempty"`
	// HasTeardown is set for a setup that has one. With Teardown, the scenario is that teardown.
	HasTeardown bool `json:"has_teardown,omitempty"`
	Teardown    bool `json:"teardown,omitempty"`

	App      string              `json:"app,omitempty"`
	Type     report.TestType     `json:"type"`
	Version  string              `json:"version,omitempty"`
	Tags     []string            `json:"tags,omitempty"`
	TestRail []int               `json:"testrail,omitempty"`
	Points   map[string]ui.Point `json:"points,omitempty"`
	NoATSPI  bool                `json:"no_atspi,omitempty"`

	// Timeout, MaxSteps and Retries override the settings, unless they are zero or nil.
	Timeout  time.Duration `json:"timeout,omitempty"`
	MaxSteps int           `json:"max_steps,omitempty"`
	Retries  *int          `json:"retries,omitempty"`
	// XFail and Skip hold the reason, or "".
	XFail string `json:"xfail,omitempty"`
	Skip  string `json:"skip,omitempty"`
	// Locks is sorted. No two scenarios that share a lock run at the same time.
	Locks []string `json:"locks,omitempty"`
	// Excerpt is the part of a large suite that the test needs.
	Excerpt *script.Excerpt `json:"excerpt,omitempty"`
}

// ScenarioOf returns the default Scenario for a file, without reading it.
func ScenarioOf(file string) Scenario {
	return Scenario{File: file, Name: strings.TrimSuffix(filepath.Base(file), ".star"), Type: report.Verification}
}

// Discover lists a file's scenarios. It evaluates a suite's top level, and a script
// only up to scenario(...). Pass its error to Ending to record it.
func Discover(ctx context.Context, options Options, path string) ([]Scenario, error) {
	options.Emit, options.OnOpen, options.Out = nil, nil, ""
	s := Open(ctx, options, ScenarioOf(path))
	defer s.release()
	file, err := s.openFile()
	if err != nil {
		return nil, s.Classify(err)
	}
	if !file.IsSuite() {
		s.declared.declaring = true
		_, err := file.ExecHead(s.thread, s.predeclared)
		return []Scenario{s.scenario}, s.Classify(err)
	}
	if err := s.declareSuite(file); err != nil {
		return nil, s.Classify(err)
	}
	var scenarios []Scenario
	excerpter := file.Excerpter(len(s.declared.tests))
	for _, test := range s.declared.tests {
		scenario := s.scenarioFor(test)
		if excerpter != nil {
			scenario.Excerpt = excerpter.For(test.line, test.Case)
		}
		scenarios = append(scenarios, scenario)
	}
	return scenarios, nil
}

// Run runs a scenario that Discover listed, and records every event after
// Started. For a setup that passed, it returns the function's data.
func Run(ctx context.Context, options Options, scenario Scenario) json.RawMessage {
	limit := cmp.Or(scenario.Timeout, options.Config.Timing.Scenario)
	timedOut := fault.New(fault.OutOfBudget, "the scenario reached its timeout of %s", limit)
	timedOut.Code = "timeout"
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	clock := StartClock(limit, func() { cancel(timedOut) })
	defer clock.Stop()
	if setup := options.Setup; setup != nil {
		// A setup has its own time limit. Pause the clock, or the first test to call the setup would be charged for it.
		options.Setup = func(ctx context.Context, scenario Scenario) (json.RawMessage, error) {
			defer clock.Pause()()
			return setup(ctx, scenario)
		}
	}

	s := Open(ctx, options, scenario)
	s.clock = clock
	data, err := s.runScenario()
	if s.Close(err) != nil || s.FailedSince(Mark{}) {
		return nil
	}
	return data
}

func (s *Session) runScenario() (json.RawMessage, error) {
	if s.scenario.App != "" {
		s.Record().Event(report.Subject{App: s.scenario.App})
	}
	file, err := s.openFile()
	if err != nil {
		return nil, err
	}
	s.stop.mayAwaitExit = s.mayAwaitExit(file) || s.options.OnFailure != nil
	s.declared.frozen = true
	s.readsOutput = file.UsesMember("stdout") || file.UsesMember("stderr")
	if s.scenario.Setup {
		return s.runSetup(file)
	}
	if !file.IsSuite() {
		s.recordOutline(file, nil)
		_, err := file.Exec(s.thread, s.predeclared)
		if len(file.Syntax.Stmts) == 0 {
			s.Record().Event(report.Concern{Text: file.Path + ": the script is empty"})
		}
		if name, found := file.UncalledFunction(); found && err == nil && s.rowCount == 0 {
			text := fmt.Sprintf("%s: the script did nothing: it never calls %s; call it, or name it test_%[2]s", name.NamePos, name.Name)
			s.Record().Event(report.Concern{Text: text})
		}
		return nil, err
	}
	if err := s.declareSuite(file); err != nil {
		return nil, err
	}
	return nil, s.runTest(file)
}

// mayAwaitExit reports whether the scenario's code mentions a method that waits for an exit.
func (s *Session) mayAwaitExit(file *script.File) bool {
	return slices.ContainsFunc(s.options.Library.Builtins, func(b Builtin) bool {
		_, member, _ := strings.Cut(b.Name, ".")
		return b.Method && b.OnlyWaits && file.UsesMember(member)
	})
}

func (s *Session) openFile() (*script.File, error) {
	excerpt := s.scenario.Excerpt
	if s.options.OnFailure != nil {
		excerpt = nil // the prompt offers every function of the file
	}
	file, err := s.options.Loader.OpenExcerpt(s.scenario.File, excerpt)
	if err != nil {
		return nil, err
	}
	// Register the secrets now, so that they are redacted even before the call of secret(...).
	for _, variable := range file.Secrets() {
		s.Record().AddSecret(variable)
	}
	return file, nil
}

func (s *Session) recordOutline(file *script.File, fn starlark.Callable) {
	name := ""
	if fn != nil {
		name = fn.Name()
	}
	var outline report.Outline
	for _, planned := range file.Outline(name) {
		if planned.IsStep {
			outline.Groups = append(outline.Groups, report.Group{Name: planned.Name, Source: planned.Pos.String()})
		} else {
			outline.Checks = append(outline.Checks, report.Check{Name: planned.Name, Group: planned.Parent, Source: planned.Pos.String()})
		}
	}
	if len(outline.Groups)+len(outline.Checks) > 0 {
		s.Record().Event(outline)
	}
}
