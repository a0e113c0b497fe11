package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"kasmstar/report/console"
	"kasmstar/report/folder"
)

func mergeCommand() *cli.Command {
	return &cli.Command{
		Name:      "merge",
		Usage:     "merge the output folders of a sharded run into one",
		ArgsUsage: "DIR...",
		Description: "Refuses to merge if a shard is missing, repeated, unfinished or from another build. Otherwise the\n" +
			"exit code is the one that the run would have had without shards.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "out", Aliases: []string{"o"}, Usage: "write the merged results to `DIR`"},
			junitFlag(),
		},
		Action: merge,
	}
}

func merge(c *cli.Context) error {
	if c.NArg() == 0 || c.String("out") == "" {
		return commandLineError{errors.New("merge needs the shards' folders and --out; write: kasmstar merge DIR... --out DIR")}
	}
	if err := folder.CheckNotNested(c.Args().Slice(), c.String("out")); err != nil {
		return commandLineError{err}
	}
	removeOldJUnit(c.String("junit"))
	// The folder is opened first, so that a refused merge does not leave the DONE file of an earlier one.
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
	return finishRun(c, console.New(c.App.Writer, console.Options{}), out, summary)
}
