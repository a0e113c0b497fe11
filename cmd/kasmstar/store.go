package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"kasmstar/engine/run"
	"kasmstar/report"
	"kasmstar/report/store"
)

func storeFlag() cli.Flag {
	return &cli.StringFlag{Name: "store", Usage: "use the store of past runs in `DIR`"}
}

// withStore opens the store that --store names, calls use and closes the store.
func withStore(c *cli.Context, open func(dir string) (*store.Store, error), use func(*store.Store) error) error {
	if c.String("store") == "" {
		return errors.New("name the store's folder with --store DIR")
	}
	s, err := open(c.String("store"))
	if err != nil {
		return err
	}
	return errors.Join(use(s), s.Close())
}

// storeRuns arranges for each finished scenario to be added to the store, if --store is given.
func storeRuns(c *cli.Context, options *run.Options) (closeStore func(), err error) {
	if !c.IsSet("store") {
		return func() {}, nil
	}
	if c.String("store") == "" {
		return func() {}, configError(errors.New("--store needs a folder"))
	}
	s, err := store.Create(c.String("store"))
	if err != nil {
		return func() {}, configError(err)
	}
	labels := store.Labels{Job: report.Word("job-" + strings.ToLower(rand.Text()[:16]))}
	whenFinished(options, func(dir string, r *report.Report) {
		// A failure to store a run must not change the verdict or the exit code, which describe the app.
		if _, err := s.Add(dir, labels); err != nil {
			options.Console.Say(fmt.Sprintf("%s is NOT in the store (%v); add it with kasmstar runs import", r.Run.Name, err))
		}
	})
	return func() { s.Close() }, nil
}
