package main

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"kasmstar/engine/config"
	"kasmstar/engine/run"
	"kasmstar/report"
	"kasmstar/report/console"
)

// pathsToRun returns the command's paths. Under --last-failed they default to the files of the failures.
func pathsToRun(c *cli.Context) ([]string, error) {
	if c.Args().Present() {
		return c.Args().Slice(), nil
	}
	if !c.Bool("last-failed") {
		return nil, commandLineError{errors.New("name the files or folders to run: kasmstar run PATH")}
	}
	loaded, _, _ := loadSettings(c) // the run reports a mistake in them
	if paths := run.FailedFiles(loaded.Out, loaded.Root); paths != nil {
		return paths, nil
	}
	return nil, commandLineError{errors.New("no failure is recorded in the output folder; name the files or folders to run: " +
		"kasmstar run PATH")}
}

// selectedRun is a run whose settings have no mistake.
type selectedRun struct {
	runner  *run.Runner
	console *console.Console
	view    liveView
	loaded  config.Loaded
	// watcher is nil without --watch.
	watcher *watcher
}

// run runs the wanted ones of the discovered items, and updates the output folder's list of failures.
func (s selectedRun) run(c *cli.Context, sel *scenarioSelection, discovered []*run.Item) *report.Summary {
	failures := s.runner.RecallFailures(discovered, s.loaded.Variants)
	items, emptyReason := sel.apply(discovered)
	switch {
	case s.watcher != nil && s.watcher.runs > 0:
		items = slices.DeleteFunc(items, func(item *run.Item) bool { return !s.watcher.Affects(item) })
	case c.Bool("last-failed") && len(items) > 0:
		var message string
		items, message = failures.Only(items)
		for _, text := range append(failures.Gone, message) {
			s.console.Say("--last-failed: " + text)
		}
	}
	items = s.runner.Repeat(items, c.Int("repeat"))
	s.view.offerStopAll(s.runner, len(items))

	_ = failures.Begin(items) // End writes the same file, and reports its error
	summary := s.runner.Run(items)
	if err := failures.End(items); err != nil {
		s.console.Say("this run could not be saved for --last-failed: " + err.Error())
	}
	summary.Error, summary.Shard = emptyReason, sel.shard
	if s.watcher != nil {
		s.watcher.Learn(slices.Concat(discovered, items), s.loaded.Out)
		s.watcher.earlierFailures = failures.CountOutside(items)
	}
	return summary
}
