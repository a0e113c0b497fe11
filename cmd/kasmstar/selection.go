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

func selectionFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "tag", Usage: "select the scenarios whose tags match `EXPR`, such as \"smoke and not slow\""},
		&cli.StringSliceFlag{Name: "k", Usage: "select the scenarios whose name matches `EXPR`, such as \"login or cart\""},
		variantFlag(),
		&cli.StringFlag{
			Name: "shard", Usage: "select shard `i/n` of the scenarios; k8s/n and gitlab read the shard from that system's variables",
		},
		&cli.StringFlag{
			Name: "durations", Usage: "balance the shards by the durations of an earlier run: the `PATH` of its summary.json or its folder",
		},
	}
}

// scenarioSelection says which of the scenarios in the given paths are wanted.
type scenarioSelection struct {
	paths     []string
	filter    selection.Filter
	shard     *report.Shard
	durations map[string]float64
	// warning is printed, and does not stop the command.
	warning string
}

func readSelection(c *cli.Context) (*scenarioSelection, error) {
	sel := &scenarioSelection{paths: c.Args().Slice(), durations: map[string]float64{}}
	var err error
	if sel.filter, err = selection.NewFilter(c.StringSlice("k"), c.StringSlice("tag")); err != nil {
		return sel, configError(err)
	}
	if c.IsSet("shard") {
		shard, err := selection.ParseShard(c.String("shard"), os.Getenv)
		if err != nil {
			return sel, configError(err)
		}
		sel.shard = &shard
	}
	if path := c.String("durations"); path != "" {
		earlier, err := folder.ReadSummary(path)
		if errors.Is(err, fs.ErrNotExist) {
			// A pipeline's first run has no durations. If the shards then disagree, merge reports it.
			sel.warning = fmt.Sprintf("there are no durations at %s, so the shards are balanced by count", path)
			return sel, nil
		} else if err != nil {
			return sel, configError(fmt.Errorf("--durations: %w", err))
		}
		for _, s := range earlier.Scenarios {
			if !s.Skipped() {
				sel.durations[s.Name] = s.DurationS
			}
		}
	}
	return sel, nil
}

// apply returns the wanted items, or else the reason why there are none. A file
// that could not be read passes any filter, as it may hold a wanted scenario.
func (sel *scenarioSelection) apply(all []*run.Item) (items []*run.Item, emptyReason string) {
	items = slices.DeleteFunc(slices.Clone(all), func(item *run.Item) bool {
		return item.Ended == nil && !sel.filter.Matches(item.Scenario.Name, item.Variant, item.Scenario.Tags)
	})
	var names []string
	for _, item := range items {
		names = append(names, item.Folder)
	}
	if sel.shard != nil {
		var shardOf map[string]int
		shardOf, sel.shard.Plan = selection.AssignShards(names, sel.durations, sel.shard.Count)
		items = slices.DeleteFunc(items, func(item *run.Item) bool { return shardOf[item.Folder] != sel.shard.Index })
	}
	switch {
	case len(all) == 0:
		emptyReason = "there is no scenario in " + strings.Join(sel.paths, ", ")
	case len(names) == 0:
		emptyReason = fmt.Sprintf("no scenario matches --tag and -k, of the %d found; kasmstar list shows their names and tags", len(all))
	case len(items) == 0:
		emptyReason = fmt.Sprintf("shard %d/%d has no scenario, as there are only %d in all", sel.shard.Index, sel.shard.Count, len(names))
	}
	return items, emptyReason
}
