package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"kasmstar/engine/run"
	"kasmstar/engine/run/selection"
	"kasmstar/report"
	"kasmstar/report/folder"
)

func choiceFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "tag", Usage: "take the scenarios whose tags fit `EXPR`, such as \"smoke and not slow\""},
		&cli.StringSliceFlag{Name: "k", Usage: "take the scenarios whose name fits `EXPR`, such as \"login or cart\""},
		&cli.StringFlag{Name: "shard", Usage: "take part `i/n` of the scenarios; k8s/n and gitlab read that system's variables"},
		&cli.StringFlag{Name: "durations", Usage: "balance the shards by an earlier run's summary.json, or the `PATH` of its folder"},
	}
}

// choice is which of the scenarios in the given paths are wanted.
type choice struct {
	paths   []string
	filter  selection.Filter
	shard   *report.Shard
	seconds map[string]float64
	// remark is worth saying, and no reason to stop.
	remark string
}

func readChoice(c *cli.Context) (*choice, error) {
	ch := &choice{paths: c.Args().Slice(), seconds: map[string]float64{}}
	var err error
	if ch.filter, err = selection.NewFilter(c.StringSlice("k"), c.StringSlice("tag")); err != nil {
		return ch, mistake(err)
	}
	if c.IsSet("shard") {
		shard, err := selection.ParseShard(c.String("shard"), os.Getenv)
		if err != nil {
			return ch, mistake(err)
		}
		ch.shard = &shard
	}
	if path := c.String("durations"); path != "" {
		earlier, err := folder.ReadSummary(path)
		if errors.Is(err, fs.ErrNotExist) {
			// A pipeline's first run has none, and merge catches shards that disagree.
			ch.remark = fmt.Sprintf("there are no durations at %s, so the shards are balanced by count", path)
			return ch, nil
		} else if err != nil {
			return ch, mistake(fmt.Errorf("--durations: %w", err))
		}
		for _, s := range earlier.Scenarios {
			if !s.Skipped() {
				ch.seconds[s.Name] = s.DurationS
			}
		}
	}
	return ch, nil
}

// apply returns the items that are wanted, or else why there are none. A file
// that could not be read passes any filter, as it may hold what was asked for.
func (ch *choice) apply(all []*run.Item) (items []*run.Item, whyNone string) {
	items = slices.DeleteFunc(slices.Clone(all), func(item *run.Item) bool {
		return item.Ended == nil && !ch.filter.Matches(item.Scenario.Name, item.Scenario.Tags)
	})
	var names []string
	for _, item := range items {
		names = append(names, item.Folder)
	}
	if ch.shard != nil {
		var shardOf map[string]int
		shardOf, ch.shard.Plan = selection.AssignShards(names, ch.seconds, ch.shard.Count)
		items = slices.DeleteFunc(items, func(item *run.Item) bool { return shardOf[item.Folder] != ch.shard.Index })
	}
	switch {
	case len(all) == 0:
		whyNone = "there is no scenario in " + strings.Join(ch.paths, ", ")
	case len(names) == 0:
		whyNone = fmt.Sprintf("no scenario fits --tag and -k, of the %d found; kasmstar list shows their names and tags", len(all))
	case len(items) == 0:
		whyNone = fmt.Sprintf("shard %d/%d has no scenario, as there are only %d in all", ch.shard.Index, ch.shard.Count, len(names))
	}
	return items, whyNone
}
