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

// bench runs scenarios in this process.
type bench struct {
	t       *testing.T
	dir     string
	options engine.Options
}

func newBench(t *testing.T, extra ...engine.Builtin) *bench {
	t.Helper()
	library := Library()
	library.Builtins = append(library.Builtins, extra...)
	b := &bench{t: t, dir: t.TempDir(), options: engine.Options{Config: config.Default(), Library: library}}
	b.options.Setup = func(ctx context.Context, setup engine.Scenario) (json.RawMessage, error) {
		if _, data := b.runOne(ctx, setup); data != nil {
			return data, nil
		}
		return nil, errors.New("it failed")
	}
	return b
}

func (b *bench) write(name, text string) string {
	b.t.Helper()
	path := filepath.Join(b.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		b.t.Fatal(err)
	}
	return path
}

// run returns the report of each scenario in a source.
func (b *bench) run(source string) []*report.Report {
	b.t.Helper()
	path := b.write("case.star", source)
	b.options.Loader = script.NewLoader(b.dir, stdlib.Files, b.options.Library.Language())
	scenarios, err := engine.Discover(b.t.Context(), b.options, path)
	if err != nil {
		return []*report.Report{b.record(engine.ScenarioOf(path), func(options engine.Options) { options.Emit(engine.Ending(err)) })}
	}
	var reports []*report.Report
	for _, scenario := range scenarios {
		r, _ := b.runOne(b.t.Context(), scenario)
		reports = append(reports, r)
	}
	return reports
}

func (b *bench) runOne(ctx context.Context, scenario engine.Scenario) (r *report.Report, data json.RawMessage) {
	r = b.record(scenario, func(options engine.Options) { data = engine.Run(ctx, options, scenario) })
	return r, data
}

func (b *bench) record(scenario engine.Scenario, work func(engine.Options)) *report.Report {
	var lines bytes.Buffer
	options := b.options
	options.Out, options.Began, options.Redactor = filepath.Join(b.dir, "out"), time.Now(), redact.New()
	trace := report.NewTrace(&lines, options.Began, options.Redactor)
	options.Emit = trace.Emit
	trace.Emit(report.Started{Run: report.Run{Name: scenario.Name, Type: scenario.Type, Tags: scenario.Tags}, XFail: scenario.XFail})
	work(options)
	r, err := report.Fold(&lines)
	if err != nil {
		b.t.Fatal(err)
	}
	return r
}
