package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"kasmstar/engine/run/selection"
	"kasmstar/engine/script"
	"kasmstar/starlib"
	"kasmstar/stdlib"
)

func checkCommand() *cli.Command {
	return &cli.Command{
		Name:      "check",
		Usage:     "find the mistakes in scenario files, without running them",
		ArgsUsage: "[PATH...]",
		Description: "It prints each mistake as FILE:LINE:COLUMN, and exits with 1 if there are any. A folder gives\n" +
			"every .star file below it, libraries too. With no path it checks the working folder.",
		Flags:  []cli.Flag{configFlag()},
		Action: runInWorker(check),
	}
}

func check(c *cli.Context) error {
	loaded, _, err := loadSettings(c)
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
	mistakes := 0
	for _, path := range paths {
		for _, file := range loader.Read(path).WithLibraries() {
			if !checked[file] {
				checked[file] = true
				mistakes += printProblems(c.App.Writer, file.OwnProblems())
			}
		}
	}
	if mistakes > 0 {
		fmt.Fprintf(c.App.ErrWriter, "%s in %s\n", countNoun(mistakes, "mistake"), countNoun(len(paths), "file"))
		return exitCode(exitFindings)
	}
	fmt.Fprintf(c.App.ErrWriter, "no mistakes in %s\n", countNoun(len(paths), "file"))
	return nil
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
