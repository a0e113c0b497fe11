package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"kasmstar/report/console"
	"kasmstar/report/folder"
)

func mergeCommand() *cli.Command {
	return &cli.Command{
		Name:        "merge",
		Usage:       "join the output folders of shards into one",
		ArgsUsage:   "DIR...",
		Description: "It refuses a shard that is missing, repeated, unfinished or of another build, and exits as the whole run would have.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "out", Aliases: []string{"o"}, Usage: "write the joined record to `DIR`"},
			junitFlag(),
		},
		Action: merge,
	}
}

func merge(c *cli.Context) error {
	if c.NArg() == 0 || c.String("out") == "" {
		return commandLineError{errors.New("write: kasmstar merge DIR... --out DIR")}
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
