package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"

	"github.com/urfave/cli/v2"

	"kasmstar/engine/run"
	"kasmstar/engine/run/selection"
	"kasmstar/report"
	"kasmstar/report/console"
	"kasmstar/report/folder"
	"kasmstar/report/format"
)

func mutateCommand() *cli.Command {
	return &cli.Command{
		Name:      "mutate",
		Usage:     "find the actions that no assertion depends on",
		ArgsUsage: "PATH...",
		Description: "Runs each scenario as written. It then reruns each passing scenario, leaving out one action at a\n" +
			"time. If the scenario still passes, mutate reports that action and exits with 1.\n" +
			"It exits with 2 if it reports no action, but a scenario did not pass as written or a rerun was\n" +
			"inconclusive.",
		Flags:  slices.Concat([]cli.Flag{outFlag()}, sessionFlags(), selectionFlags(), []cli.Flag{timeoutFlag(), jobsFlag()}),
		Action: mutate,
	}
}

func mutate(c *cli.Context) error {
	if c.NArg() == 0 {
		return commandLineError{errors.New("name the files or folders to mutate: kasmstar mutate PATH")}
	}
	loaded, options, configErr := loadSettings(c, c.Args().Slice()...)
	sel, selectionErr := readSelection(c)
	variantsErr := chooseVariants(c, loaded.Variants, &options)
	if err := cmp.Or(configErr, selectionErr, variantsErr, checkJobs(options.Settings.Config.Runner)); err != nil {
		return err
	}
	// Only a check may notice that an action is missing, and not a warning about it.
	options.Settings.Config.Runner.Strict, options.Settings.Config.Runner.Warnings = false, "report"
	for i := range options.Variants {
		options.Variants[i].Config.Runner.Strict, options.Variants[i].Config.Runner.Warnings = false, "report"
	}
	options.Console = console.New(c.App.Writer, console.Options{Quiet: true})
	files := selection.Files(sel.paths)
	r, closeRun, err := openRun(loaded.Out, &options, files)
	if err != nil {
		return err
	}
	defer closeRun()
	items, emptyReason := sel.apply(r.Discover(files))
	if len(items) == 0 {
		return errors.New(emptyReason)
	}
	result := r.Mutate(items)
	options.Console.Close()
	return cmp.Or(r.Err(), reportMutations(c.App.Writer, result, folder.Display(options.Out.Dir)))
}

// reportMutations prints the result, and returns the exit code.
func reportMutations(w io.Writer, result run.Mutations, dir string) error {
	say := func(text string, args ...any) { fmt.Fprintln(w, format.Printable(fmt.Sprintf(text, args...))) }
	var unchecked []report.Scenario
	noticed, unclear := 0, 0
	for _, m := range result.Mutants {
		record := path.Join(dir, m.Folder)
		switch {
		case m.Unclear != "":
			unclear++
			say("no answer for %s:%d, %s: %s\n  record: %s", m.File, m.Line, m.Action, m.Unclear, record)
		case m.Noticed:
			noticed++
		default:
			say("%s\n  record: %s", m.Warning().Explain(), record)
			unchecked = append(unchecked, report.Scenario{Name: m.Scenario, Verdict: report.Pass, Warnings: []report.Warning{m.Warning()}})
		}
	}
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		_ = format.Annotations(w, &report.Summary{Scenarios: unchecked}, dir, os.Getenv("GITHUB_WORKSPACE")) // as with say
	}
	if result.Untried > 0 {
		say("%s in long loops could not be tested", countNoun(result.Untried, "more action"))
	}
	counts := result.Summary.Counts
	if failed := counts.Failed + counts.Errors; failed > 0 {
		say("%s did not pass as written, and gave no answer", countNoun(failed, "scenario"))
	}
	say("%s left out: %d noticed, %d not noticed, %d with no answer",
		countNoun(len(result.Mutants), "action"), noticed, len(unchecked), unclear)
	switch {
	case len(unchecked) > 0:
		return exitCode(exitFindings)
	case unclear > 0 || !result.Summary.Verdict.Passes():
		return exitCode(exitError)
	}
	return nil
}
