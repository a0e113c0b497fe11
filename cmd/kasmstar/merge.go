package main

import (
	"errors"
	"io"
	"os"

	"github.com/urfave/cli/v2"

	"kasmstar/report"
	"kasmstar/report/console"
	"kasmstar/report/folder"
	"kasmstar/report/format"
)

func mergeCommand() *cli.Command {
	return &cli.Command{
		Name:        "merge",
		Usage:       "join the output folders of shards into one",
		ArgsUsage:   "DIR...",
		Description: "It refuses a shard that is missing, repeated or unfinished, and exits as the whole run would have.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "out", Usage: "write the joined record to `DIR`"},
			junitFlag(),
		},
		Action: merge,
	}
}

func junitFlag() cli.Flag {
	return &cli.StringFlag{Name: "junit", Usage: "write a copy of junit.xml to `FILE`"}
}

func merge(c *cli.Context) error {
	if c.NArg() == 0 || c.String("out") == "" {
		return errors.New("write: kasmstar merge DIR... --out DIR")
	}
	if err := folder.CheckApart(c.Args().Slice(), c.String("out")); err != nil {
		return err
	}
	// Opened first, so that a refusal leaves no DONE of an earlier merge.
	out, err := folder.Open(c.String("out"))
	if err != nil {
		return err
	}
	defer out.Close()
	parts, err := folder.ReadParts(c.Args().Slice())
	if err != nil {
		return err
	}
	summary, err := out.Merge(parts)
	if err != nil {
		return err
	}
	return conclude(c, console.New(c.App.Writer, console.Options{}), out, summary)
}

// conclude finishes the output folder of several scenarios, tells the person and
// the CI system, and gives the exit code.
func conclude(c *cli.Context, screen *console.Console, out *folder.Out, summary *report.Summary) error {
	err := out.Finish(summary, c.String("junit"))
	screen.Close()
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		if err := tellGitHub(c.App.Writer, summary, folder.Display(out.Dir)); err != nil {
			screen.Say("cannot write the job summary: " + err.Error())
		}
	}
	if err != nil {
		return withheld(err)
	}
	screen.Summary(summary, folder.Display(out.Dir))
	return exitCode(summary.Verdict.ExitCode())
}

func tellGitHub(log io.Writer, summary *report.Summary, dir string) error {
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
