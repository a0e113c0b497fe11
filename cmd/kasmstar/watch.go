package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"kasmstar/engine/run"
	"kasmstar/engine/run/selection"
	"kasmstar/engine/run/worker"
	"kasmstar/report/format"
)

// watcher is what --watch keeps from one run to the next.
type watcher struct {
	*run.Watch
	services run.KeptServices
	// stopped ends at the first signal.
	stopped context.Context
	// runs counts the runs that have ended.
	runs int
	// earlierFailures counts the scenarios that did not pass before, and were not in the latest run.
	earlierFailures int
}

// watchScenarios runs the scenarios, and then those that a saved file affects, until a signal. It returns the last run's result.
func watchScenarios(c *cli.Context, paths []string) error {
	if _, err := readSelection(c); err != nil || checkCommandLine(c) != nil {
		return runOnce(c, paths, nil) // it records the mistake, which no saved file can correct
	}
	stopped, stop := context.WithCancelCause(c.Context)
	defer stop(nil)
	worker.OnSignal(func(why *worker.Stop) { stop(why) })
	w := &watcher{Watch: run.NewWatch(paths), stopped: stopped}
	defer w.services.Close()
	for {
		result := runOnce(c, paths, w)
		if !errors.As(result, new(exitCode)) || !w.awaitWork(c, paths) {
			return result
		}
		w.runs++
	}
}

// awaitWork waits for a change that affects a wanted scenario. It returns false after a signal.
func (w *watcher) awaitWork(c *cli.Context, paths []string) bool {
	for w.stopped.Err() == nil {
		if w.earlierFailures > 0 {
			fmt.Fprintf(c.App.Writer, "%s did not run again\n", countNoun(w.earlierFailures, "earlier failure"))
		}
		fmt.Fprintln(c.App.Writer, "waiting for a change; Ctrl-C ends the watch")
		changed := w.Wait(w.stopped)
		if changed == nil {
			break
		}
		if w.announce(c, paths, changed) {
			return w.stopped.Err() == nil
		}
	}
	return false
}

// announce prints a change, and reports whether it needs a run. It finds that out before the output folder is cleared.
func (w *watcher) announce(c *cli.Context, paths, changed []string) bool {
	const maxNamed = 5
	if len(changed) > maxNamed {
		changed = append(changed[:maxNamed], fmt.Sprintf("and %d more", len(changed)-maxNamed))
	}
	loaded, options, configErr := loadSettings(c, paths...)
	sel, selectionErr := readSelection(c)
	needed := cmp.Or(configErr, selectionErr, chooseVariants(c, loaded.Variants, &options)) != nil
	r := run.New(options)
	defer r.Close()
	defer w.interruptOnStop(r)()
	if !needed {
		discovered := r.Discover(w.AffectedFiles(selection.Files(paths)))
		w.Learn(discovered, loaded.Out)
		items, _ := sel.apply(discovered)
		needed = slices.ContainsFunc(items, w.Affects)
	}
	text := "changed: " + strings.Join(changed, ", ")
	if !needed {
		text += "; that affects none of the chosen scenarios"
	}
	fmt.Fprintf(c.App.Writer, "\n%s\n", format.Printable(r.Redactor().Text(text)))
	return needed
}

// interruptOnStop passes the first signal to a runner that does not get signals itself, until cancel is called.
func (w *watcher) interruptOnStop(r *run.Runner) (cancel func() bool) {
	return context.AfterFunc(w.stopped, func() { w.passOnStop(r) })
}

// passOnStop interrupts a runner if a signal has come already.
func (w *watcher) passOnStop(r *run.Runner) {
	if why, ok := errors.AsType[*worker.Stop](context.Cause(w.stopped)); ok {
		r.Interrupt(why)
	}
}
