package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/urfave/cli/v2"

	"kasmstar/backends/fault"
	"kasmstar/report"
	"kasmstar/report/format"
	"kasmstar/report/store"
)

func runsCommand() *cli.Command {
	command := &cli.Command{
		Name:  "runs",
		Usage: "import, list, export, delete and prune the past runs in a store",
		Subcommands: []*cli.Command{{
			Name: "import", Usage: "add output folders to a store, and create the store if it does not exist",
			ArgsUsage: "DIR...", Action: importRuns,
			Description: "Adds the record of every run in DIR or below it. It skips those that the store already has.",
			Flags: []cli.Flag{
				storeFlag(),
				&cli.StringFlag{Name: "build", Usage: "label the runs that have no build name with this `NAME`"},
				&cli.StringFlag{Name: "build-url", Usage: "label the runs that have no build URL with this `URL`"},
				&cli.StringFlag{Name: "env", Usage: "label the runs that have no environment with this `NAME`"},
				&cli.StringSliceFlag{Name: "tag", Usage: "add this `TAG` to each run"},
			},
		}, {
			Name: "list", Usage: "list runs, newest first", ArgsUsage: "[ID...]", Action: listRuns,
			Flags: slices.Concat([]cli.Flag{storeFlag(), boolFlag("json", "print the runs as a JSON array")}, runFilterFlags()),
		}, {
			Name: "export", Usage: "print runs as JSON or CSV, or send their results to TestRail", ArgsUsage: "[ID...]", Action: exportRuns,
			Flags: slices.Concat([]cli.Flag{
				storeFlag(),
				&cli.StringFlag{Name: "format", Value: "json", Usage: "export in this `FORMAT`: json, csv or testrail"},
				&cli.IntFlag{
					Name: "testrail-run", Usage: "add the results to the TestRail run with this `NUMBER`", DefaultText: "testrail.run_id",
				},
				configFlag(),
			}, runFilterFlags()),
		}, {
			Name: "delete", Usage: "delete runs and their files", ArgsUsage: "ID...", Action: deleteRuns,
			Flags: []cli.Flag{storeFlag()},
		}, {
			Name: "prune", Usage: "delete old runs and their files", Action: pruneRuns,
			Description: "If you give both --older-than and --keep, a run is deleted only if both flags allow it.",
			Flags: []cli.Flag{
				storeFlag(),
				&cli.StringFlag{Name: "older-than", Usage: "delete the runs older than this `AGE`, such as 30d, or than a date"},
				&cli.IntFlag{Name: "keep", Usage: "keep the newest `N` runs of each test", DefaultText: "none"},
				boolFlag("dry-run", "list the runs that would be deleted, and delete nothing"),
			},
		}},
	}
	command.Action = func(c *cli.Context) error {
		var names []string
		for _, sub := range command.Subcommands {
			names = append(names, sub.Name)
		}
		return fmt.Errorf("write: kasmstar runs %s%s", strings.Join(names, "|"), fault.DidYouMean(c.Args().First(), names))
	}
	return command
}

// runFilterFlags returns a flag for each filter of the Runs view.
func runFilterFlags() []cli.Flag {
	flags := []cli.Flag{
		&cli.IntFlag{Name: "limit", Usage: "select only the newest `N` runs", DefaultText: "all"},
		&cli.StringFlag{Name: "search", Usage: "select the runs whose name, file, id, labels or reason contain these `WORDS`"},
		&cli.StringFlag{Name: "since", Usage: "select the runs that started at this `TIME` or later: a date, or an age such as 7d"},
		&cli.StringFlag{Name: "until", Usage: "select the runs that started before this `TIME`"},
	}
	for _, criterion := range store.Criteria() {
		usage := "select a run by " + criterion.Doc
		if criterion.Choices != nil {
			usage += ": " + strings.Join(criterion.Choices, ", ")
		}
		flags = append(flags, &cli.StringSliceFlag{Name: criterion.Name, Usage: usage})
	}
	return flags
}

// withSelectedRuns calls use with the runs that the flags and the ids select.
func withSelectedRuns(c *cli.Context, use func(*store.Store, []*store.Entry) error) error {
	values := url.Values{}
	for _, flag := range []string{"search", "since", "until"} {
		if c.IsSet(flag) {
			values.Set(flag, strings.TrimSpace(c.String(flag)))
		}
	}
	for _, criterion := range store.Criteria() {
		values[criterion.Name] = c.StringSlice(criterion.Name)
	}
	for flag, given := range values {
		// An unset shell variable must not widen an export to every run.
		if slices.Contains(given, "") {
			return fmt.Errorf("--%s is empty", flag)
		}
	}
	values["q"] = values["search"]
	values.Del("search")
	values["id"] = append(values["id"], c.Args().Slice()...)
	filter, err := store.ParseFilter(values, time.Now())
	if err != nil {
		return err
	}
	if c.Int("limit") < 0 {
		return errors.New("--limit cannot be negative")
	}
	return withStore(c, store.Open, func(s *store.Store) error {
		for _, id := range values["id"] {
			if _, err := s.Get(report.Word(id)); err != nil {
				return err
			}
		}
		entries, err := s.List(filter, c.Int("limit"))
		if err != nil {
			return err
		}
		return use(s, entries)
	})
}

func importRuns(c *cli.Context) error {
	if c.NArg() == 0 {
		return errors.New("write: kasmstar runs import DIR... --store DIR")
	}
	labels := store.Labels{Build: c.String("build"), BuildURL: c.String("build-url"), Env: c.String("env"), Tags: c.StringSlice("tag")}
	return withStore(c, store.Create, func(s *store.Store) error {
		var added, known int
		var errs []error
		for _, top := range c.Args().Slice() {
			fresh, old, err := s.Import(top, labels)
			added, known, errs = added+fresh, known+old, append(errs, err)
		}
		fmt.Fprintf(c.App.Writer, "%d imported, %d already in the store\n", added, known)
		return errors.Join(errs...)
	})
}

func listRuns(c *cli.Context) error {
	return withSelectedRuns(c, func(_ *store.Store, entries []*store.Entry) error {
		if !c.Bool("json") {
			return printRuns(c.App.Writer, entries)
		}
		runs := make([]report.Run, len(entries))
		for i, e := range entries {
			runs[i] = e.Run
		}
		return printJSON(c.App.Writer, runs)
	})
}

func printRuns(w io.Writer, entries []*store.Entry) error {
	out := bufio.NewWriter(w)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tSTARTED\tTEST\tSTATE\tRESULT\tBUGS\tBUILD\tENV\tDURATION")
	for _, e := range entries {
		run := e.Run
		cells := []string{string(run.ID), run.Started.Local().Format(time.DateTime), run.Name, string(run.State), string(run.Result),
			fmt.Sprint(e.Bugs), run.Build, run.Env, format.Seconds(e.DurationS)}
		for i, cell := range cells {
			cells[i] = cmp.Or(strings.Join(strings.Fields(format.Printable(cell)), " "), "-")
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return errors.Join(table.Flush(), out.Flush())
}

func exportRuns(c *cli.Context) error {
	return withSelectedRuns(c, func(s *store.Store, entries []*store.Entry) error {
		switch c.String("format") {
		case "json":
			return exportJSON(c, s, entries)
		case "csv":
			return store.WriteCSV(c.App.Writer, entries)
		case "testrail":
			return sendToTestRail(c, s, entries)
		}
		return fmt.Errorf("--format is json, csv or testrail, not %q", c.String("format"))
	})
}

func exportJSON(c *cli.Context, s *store.Store, entries []*store.Entry) error {
	unread, err := s.WriteJSON(c.App.Writer, entries)
	for _, problem := range unread {
		fmt.Fprintln(c.App.ErrWriter, "exported without its report:", format.Printable(problem.Error()))
	}
	if err == nil && len(unread) > 0 {
		return exitCode(exitFindings)
	}
	return err
}

func sendToTestRail(c *cli.Context, s *store.Store, entries []*store.Entry) error {
	settings, err := operatorSettings(c)
	if err != nil {
		return err
	}
	client, err := testRailClient(settings)
	if err != nil {
		return err
	}
	receipt, err := client.Export(c.Context, s, entries, cmp.Or(c.Int("testrail-run"), settings.TestRail.RunID))
	fmt.Fprintln(c.App.Writer, receipt)
	if err == nil && len(receipt.Unknown) > 0 {
		return exitCode(exitFindings)
	}
	return err
}

func deleteRuns(c *cli.Context) error {
	if c.NArg() == 0 {
		return errors.New("write: kasmstar runs delete ID... --store DIR")
	}
	var ids []report.Word
	for _, id := range slices.Compact(slices.Sorted(slices.Values(c.Args().Slice()))) {
		ids = append(ids, report.Word(id))
	}
	return withStore(c, store.Open, func(s *store.Store) error { return deleteAndPrintCount(c, s, ids) })
}

func deleteAndPrintCount(c *cli.Context, s *store.Store, ids []report.Word) error {
	err := s.Delete(ids...)
	if err == nil {
		fmt.Fprintf(c.App.Writer, "%d deleted\n", len(ids))
	}
	return err
}

func pruneRuns(c *cli.Context) (err error) {
	if !c.IsSet("older-than") && !c.IsSet("keep") || c.Int("keep") < 0 {
		return errors.New("write: kasmstar runs prune --store DIR, with --older-than AGE, --keep N or both")
	}
	var before time.Time
	if c.IsSet("older-than") {
		if before, err = store.ParseTime(c.String("older-than"), time.Now()); err != nil {
			return fmt.Errorf("--older-than: %w", err)
		}
	}
	return withStore(c, store.Open, func(s *store.Store) error {
		expired, err := s.Expired(before, c.Int("keep"))
		switch {
		case err != nil:
			return err
		case c.Bool("dry-run"):
			return printRuns(c.App.Writer, expired)
		}
		return deleteAndPrintCount(c, s, store.IDs(expired))
	})
}
