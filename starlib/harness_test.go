package starlib

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"kasmstar/engine"
	"kasmstar/engine/config"
	"kasmstar/engine/script"
	"kasmstar/report"
	"kasmstar/report/redact"
	"kasmstar/stdlib"
)

// harness runs scenarios in the test's own process.
type harness struct {
	t       *testing.T
	dir     string
	options engine.Options
}

func newHarness(t *testing.T, extra ...engine.Builtin) *harness {
	t.Helper()
	library := Library()
	library.Builtins = append(library.Builtins, extra...)
	h := &harness{t: t, dir: t.TempDir(), options: engine.Options{Config: config.Default(), Library: library}}
	h.options.Setup = func(ctx context.Context, setup engine.Scenario) (json.RawMessage, error) {
		if _, data := h.runOne(ctx, setup); data != nil {
			return data, nil
		}
		return nil, errors.New("it failed")
	}
	return h
}

func (h *harness) write(name, text string) string {
	h.t.Helper()
	path := filepath.Join(h.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		h.t.Fatal(err)
	}
	return path
}

// run runs every scenario in source and returns their reports.
func (h *harness) run(source string) []*report.Report {
	h.t.Helper()
	path := h.write("case.star", source)
	h.options.Loader = script.NewLoader(h.dir, stdlib.Files, h.options.Library.Language())
	scenarios, err := engine.Discover(h.t.Context(), h.options, path)
	if err != nil {
		return []*report.Report{h.record(engine.ScenarioOf(path), func(options engine.Options) { options.Emit(engine.Ending(err)) })}
	}
	var reports []*report.Report
	for _, scenario := range scenarios {
		r, _ := h.runOne(h.t.Context(), scenario)
		reports = append(reports, r)
	}
	return reports
}

func (h *harness) runOne(ctx context.Context, scenario engine.Scenario) (r *report.Report, data json.RawMessage) {
	r = h.record(scenario, func(options engine.Options) { data = engine.Run(ctx, options, scenario) })
	return r, data
}

// record calls work with options that write a trace, and folds that trace into a report.
func (h *harness) record(scenario engine.Scenario, work func(engine.Options)) *report.Report {
	var lines bytes.Buffer
	options := h.options
	options.Out, options.StartTime, options.Redactor = filepath.Join(h.dir, "out"), time.Now(), redact.New()
	trace := report.NewTrace(&lines, options.StartTime, options.Redactor)
	options.Emit = trace.Emit
	trace.Emit(report.Started{Run: report.Run{Name: scenario.Name, Type: scenario.Type, Tags: scenario.Tags}, XFail: scenario.XFail})
	work(options)
	r, err := report.Fold(&lines)
	if err != nil {
		h.t.Fatal(err)
	}
	return r
}
