package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"kasmstar/engine/config"
	"kasmstar/engine/run/selection"
	"kasmstar/engine/script"
	"kasmstar/report/format"
	"kasmstar/starlib"
	"kasmstar/stdlib"
)

func checkCommand() *cli.Command {
	return &cli.Command{
		Name:      "check",
		Usage:     "find errors in scenario files without running them",
		ArgsUsage: "[PATH...]",
		Description: "Prints each error as FILE:LINE:COLUMN, and exits with 1 if there are any. It also prints the\n" +
			"warnings that it can find without a run. Warnings do not change the exit code.\n" +
			"A folder stands for every .star file below it, including libraries. The default path is the\n" +
			"working folder.",
		Flags:  []cli.Flag{configFlag()},
		Action: runInWorker(check),
	}
}

func check(c *cli.Context) error {
	loaded, _, err := loadSettings(c, c.Args().Slice()...)
	if err != nil {
		return err
	}
	paths, err := sourceFiles(c)
	if err != nil {
		return err
	}
	printNotes(c.App.ErrWriter, loaded.Notes...)
	loader := script.NewLoader(loaded.Root, stdlib.Files, starlib.Library().Language())
	checked := map[*script.File]bool{}
	mistakes, warnings := 0, 0
	for _, path := range paths {
		for _, file := range loader.Read(path).WithLibraries() {
			if !checked[file] {
				checked[file] = true
				mistakes += printProblems(c.App.Writer, file.OwnProblems())
				warnings += printWarnings(c.App.Writer, file.Warnings(), loaded.Config.Runner)
			}
		}
	}
	found := "no mistakes"
	if mistakes > 0 {
		found = countNoun(mistakes, "mistake")
	}
	if warnings > 0 {
		found += " and " + countNoun(warnings, "warning")
	}
	fmt.Fprintf(c.App.ErrWriter, "%s in %s\n", found, countNoun(len(paths), "file"))
	if mistakes > 0 {
		return exitCode(exitFindings)
	}
	return nil
}

// printWarnings prints the warnings that the settings do not ignore, and returns their number.
func printWarnings(w io.Writer, warnings []script.Warning, settings config.Runner) (printed int) {
	for _, warning := range warnings {
		if !settings.Ignores(warning.Code) {
			fmt.Fprintln(w, format.Printable(warning.Report().Explain()))
			printed++
		}
	}
	return printed
}

// sourceFiles expands a command's paths. Finding nothing is an error, so that a
// wrong path in CI does not pass.
func sourceFiles(c *cli.Context) ([]string, error) {
	given := c.Args().Slice()
	if len(given) == 0 {
		given = []string{"."}
	}
	var paths []string
	for _, file := range selection.Sources(given) {
		if _, err := os.Lstat(file.Path); err != nil || file.Err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", file.Path, errors.Unwrap(cmp.Or(file.Err, err)))
		}
		paths = append(paths, file.Path)
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("there are no .star files in %s", strings.Join(given, ", "))
	}
	return paths, nil
}
