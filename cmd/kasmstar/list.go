package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"kasmstar/engine/run"
	"kasmstar/engine/run/selection"
	"kasmstar/engine/run/worker"
	"kasmstar/report"
	"kasmstar/report/format"
)

func listCommand() *cli.Command {
	return &cli.Command{
		Name:      "list",
		Usage:     "list the scenarios that kasmstar run would run",
		ArgsUsage: "[PATH...]",
		Description: "Each line has a scenario's name, the path that selects it, and its tags. The default path is the\n" +
			"working folder.",
		Flags: slices.Concat([]cli.Flag{configFlag(), paramFlag(), boolFlag("json",
			"print the list as a JSON array")}, selectionFlags()),
		Action: list,
	}
}

type listedScenario struct {
	Name    string          `json:"name"`
	Path    string          `json:"path"`
	File    string          `json:"file"`
	Test    string          `json:"test,omitempty"`
	Variant string          `json:"variant,omitempty"`
	Type    report.TestType `json:"type"`
	Tags    []string        `json:"tags"`
	Skip    string          `json:"skip,omitempty"`
	XFail   string          `json:"xfail,omitempty"`
}

func list(c *cli.Context) error {
	loaded, options, configErr := loadSettings(c, c.Args().Slice()...)
	sel, selectionErr := readSelection(c)
	if err := cmp.Or(configErr, selectionErr, chooseVariants(c, loaded.Variants, &options)); err != nil {
		return err
	}
	if len(sel.paths) == 0 {
		sel.paths = []string{"."}
	}
	if sel.warning != "" {
		printNotes(c.App.ErrWriter, sel.warning)
	}
	r := run.New(options)
	defer r.Close()
	worker.OnSignal(r.Interrupt)
	items, emptyReason := sel.apply(r.Discover(selection.Files(sel.paths)))

	scenarios := []listedScenario{}
	var problems []error
	if emptyReason != "" {
		problems = append(problems, errors.New(emptyReason))
	}
	for _, item := range items {
		if item.Ended != nil {
			problems = append(problems, errors.New(r.Redactor().Text(item.Ended.Failure.Explain(""))))
			continue
		}
		s := item.Scenario
		entry := listedScenario{
			item.Folder, item.Path(), s.File, s.Test, item.Variant, s.Type, append([]string{}, s.Tags...), s.Skip, s.XFail,
		}
		scenarios = append(scenarios, report.Redact(entry, r.Redactor()))
	}
	return errors.Join(append(problems, printList(c.App.Writer, scenarios, c.Bool("json")))...)
}

func printList(w io.Writer, scenarios []listedScenario, asJSON bool) error {
	if asJSON {
		return printJSON(w, scenarios)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, s := range scenarios {
		line := s.Name + "\t" + s.Path + "\t" + strings.Join(s.Tags, ", ")
		fmt.Fprintln(table, format.Printable(strings.TrimSuffix(line, "\t")))
	}
	return table.Flush()
}
