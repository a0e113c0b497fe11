package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"kasmstar/backends/host/files"
	"kasmstar/engine/script"
	layout "kasmstar/engine/script/format"
	"kasmstar/report/format"
)

func fmtCommand() *cli.Command {
	return &cli.Command{
		Name:      "fmt",
		Usage:     "format scenario files",
		ArgsUsage: "[PATH...]",
		Description: "Rewrites each file that needs formatting, and prints its name. A folder stands for every .star\n" +
			"file below it. The default path is the working folder. The path - reads standard input and writes\n" +
			"standard output.",
		Flags:  []cli.Flag{boolFlag("check", "change no file, and exit with 1 if a file needs formatting")},
		Action: formatFiles,
	}
}

func formatFiles(c *cli.Context) error {
	if c.NArg() == 1 && c.Args().First() == "-" {
		return formatStream(c)
	}
	paths, err := sourceFiles(c)
	if err != nil {
		return err
	}
	var errs []error
	hasFindings := false
	for _, path := range paths {
		changed, err := formatFile(path, c.Bool("check"))
		if problems, ok := errors.AsType[script.Problems](err); ok {
			printProblems(c.App.Writer, problems)
			hasFindings = true
		} else if err != nil {
			errs = append(errs, err)
		} else if changed {
			fmt.Fprintln(c.App.Writer, format.Printable(path))
			hasFindings = hasFindings || c.Bool("check")
		}
	}
	if errs == nil && hasFindings {
		return exitCode(exitFindings)
	}
	return errors.Join(errs...)
}

func formatStream(c *cli.Context) error {
	data, err := io.ReadAll(io.LimitReader(os.Stdin, script.MaxFileSize+1))
	if err != nil {
		return err
	}
	text, err := formatSource("<stdin>", data)
	if problems, ok := errors.AsType[script.Problems](err); ok {
		printProblems(c.App.ErrWriter, problems)
		return exitCode(exitFindings)
	}
	if err == nil && !c.Bool("check") {
		_, err = io.WriteString(c.App.Writer, text)
	} else if err == nil && text != string(data) {
		err = exitCode(exitFindings)
	}
	return err
}

func formatSource(name string, data []byte) (string, error) {
	text, problems := script.Decode(name, data)
	if problems != nil {
		return "", problems
	}
	return layout.Source(name, text)
}

func formatFile(path string, onlyCheck bool) (changed bool, err error) {
	data, err := files.ReadBytes(path, script.MaxFileSize)
	if err != nil {
		return false, err
	}
	text, err := formatSource(path, data)
	if changed = err == nil && text != string(data); changed && !onlyCheck {
		if err = replaceFile(path, text); err != nil {
			err = fmt.Errorf("cannot rewrite %s: %w", path, err)
		}
	}
	return changed, err
}

// replaceFile writes a temporary file and renames it over path, so that a full disk loses nothing.
func replaceFile(path, text string) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".kasmstar-fmt-")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.WriteString(text)
	if err := cmp.Or(err, temp.Chmod(info.Mode().Perm()), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}
