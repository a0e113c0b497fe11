package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"github.com/urfave/cli/v2"

	"kasmstar/engine/run"
	"kasmstar/engine/run/selection"
	"kasmstar/engine/run/worker"
	"kasmstar/report"
	"kasmstar/report/console"
	"kasmstar/report/folder"
	"kasmstar/report/format"
)

func outFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "out", Aliases: []string{"o"}, Usage: "write the reports, screenshots and logs to `DIR`", DefaultText: "kasmstar-out",
	}
}

func junitFlag() cli.Flag {
	return &cli.StringFlag{Name: "junit", Usage: "write a copy of junit.xml to `FILE`"}
}

// removeOldJUnit removes the results that --junit would replace. If this run never finished,
// a CI system would mistake them for this run's.
func removeOldJUnit(path string) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return
	}
	if earlier, _ := os.ReadFile(path); bytes.Contains(earlier, []byte("<testsuites")) {
		_ = os.Remove(path) // writing the new copy reports any problem with the path
	}
}

// openRun opens and clears the output folder, but keeps any of the run's input files that are in it.
// It returns a runner that is interrupted on a signal. options.Console must be set.
func openRun(dir string, options *run.Options, files []selection.File) (r *run.Runner, closeRun func(), err error) {
	if options.Out, err = folder.Open(dir, pathsOf(files)...); err != nil {
		options.Console.Close()
		return nil, nil, err
	}
	options.Record.Functions = pageFunctions()
	r = run.New(*options)
	interrupt := func(why *worker.Stop) {
		r.Interrupt(why)
		go options.Console.Say(why.By + ": stopping; a second signal ends the scenarios without their clean-up")
	}
	// A handler cannot be removed, and under --watch another run follows this one.
	var handler atomic.Pointer[func(*worker.Stop)]
	handler.Store(&interrupt)
	worker.OnSignal(func(why *worker.Stop) {
		if interrupt := handler.Load(); interrupt != nil {
			(*interrupt)(why)
		}
	})
	for _, note := range options.Notes {
		options.Console.Say("note: " + r.Redactor().Text(note))
	}
	return r, func() {
		handler.Store(nil)
		r.Close()
		options.Console.Close()
		options.Out.Close()
	}, nil
}

func pathsOf(files []selection.File) []string {
	var paths []string
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return paths
}

// whenFinished adds a callback for each finished scenario, after any existing one.
func whenFinished(options *run.Options, then func(dir string, r *report.Report)) {
	first := options.Finished
	options.Finished = func(dir string, r *report.Report) {
		if first != nil {
			first(dir, r)
		}
		then(dir, r)
	}
}

// finishRun finishes the output folder of several scenarios, and reports to the console and the CI system.
// It returns the exit code.
func finishRun(c *cli.Context, screen *console.Console, out *folder.Out, summary *report.Summary) error {
	err := out.Finish(summary, c.String("junit"))
	screen.Close()
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		if err := reportToGitHub(c.App.Writer, summary, folder.Display(out.Dir)); err != nil {
			screen.Say("cannot write the job summary: " + err.Error())
		}
	}
	if err != nil {
		return noVerdictError(err)
	}
	screen.Summary(summary, folder.Display(out.Dir))
	return exitCode(summary.Verdict.ExitCode())
}

func reportToGitHub(log io.Writer, summary *report.Summary, dir string) error {
	err := format.Annotations(log, summary, dir, os.Getenv("GITHUB_WORKSPACE"))
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if err != nil || path == "" {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(format.JobSummary(file, summary, dir), file.Close())
}

// exitForVerdict returns the exit code of a run that has one record and no summary.
func exitForVerdict(r *run.Runner, verdict report.Verdict) error {
	if err := r.Err(); err != nil {
		return noVerdictError(err)
	}
	return exitCode(verdict.ExitCode())
}

func noVerdictError(err error) error {
	return fmt.Errorf("%w\nDONE is not written, and the run has no verdict", err)
}
