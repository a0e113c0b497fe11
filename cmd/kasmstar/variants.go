package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"kasmstar/backends/fault"
	"kasmstar/engine/config"
	"kasmstar/engine/run"
)

func variantFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "variant", Usage: "select only the variant with this `NAME`, from " + config.FileName}
}

// chooseVariants gives a run the variants that --variant names, or else all of them.
func chooseVariants(c *cli.Context, all []config.Variant, options *run.Options) error {
	var known, wanted []string
	for _, v := range all {
		known = append(known, v.Name)
	}
	for name := range strings.SplitSeq(strings.Join(c.StringSlice("variant"), ","), ",") {
		switch name = strings.TrimSpace(name); {
		case name == "": // CI systems pass an omitted input as empty
		case len(known) == 0:
			return configError(fmt.Errorf("--variant %s: the settings have no variants", name))
		case !slices.Contains(known, name):
			advice := fault.DidYouMean(name, known)
			return configError(fmt.Errorf("--variant %s: the variants are %s%s", name, strings.Join(known, ", "), advice))
		default:
			wanted = append(wanted, name)
		}
	}
	for _, v := range all {
		if wanted != nil && !slices.Contains(wanted, v.Name) {
			continue
		}
		if err := checkJobs(v.Config.Runner); err != nil {
			return err
		}
		options.Variants, options.Notes = append(options.Variants, v), append(options.Notes, v.Notes...)
	}
	return nil
}
