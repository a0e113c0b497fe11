package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"kasmstar/engine/config"
	"kasmstar/report/guard"
	"kasmstar/report/page"
	"kasmstar/report/runsview"
	"kasmstar/report/store"
	"kasmstar/report/testrail"
	"kasmstar/starlib"
)

func serveCommand() *cli.Command {
	return &cli.Command{
		Name:  "serve",
		Usage: "show the runs of a store in a browser",
		Flags: []cli.Flag{
			storeFlag(),
			&cli.StringFlag{Name: "addr", Value: "8420", Usage: "listen on `ADDR`: a port, or host:port"},
			configFlag(),
		},
		Action: serve,
	}
}

func serve(c *cli.Context) error {
	if c.NArg() > 0 {
		return errors.New("write: kasmstar serve --store DIR [--addr ADDR]")
	}
	settings, err := operatorSettings(c)
	if err != nil {
		return err
	}
	options := runsview.Options{Functions: pageFunctions(), TestRailRun: settings.TestRail.RunID}
	if settings.TestRail.URL != "" {
		if options.TestRail, err = testRailClient(settings); err != nil {
			return err
		}
	}
	listener, err := guard.Listen(c.String("addr"), settings.Transport.Guards())
	if err != nil {
		return err
	}
	defer listener.Close()
	return withStore(c, store.Open, func(s *store.Store) error {
		view, err := runsview.New(s, options)
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		fmt.Fprintln(c.App.Writer, "Runs view:", browserAddress(listener))
		return listener.Serve(ctx, view)
	})
}

func browserAddress(listener *guard.Listener) string {
	if listener.NeedsToken() {
		return listener.URL() + " (open it once with ?token= and the value of transport.token)"
	}
	return listener.URL()
}

// operatorSettings loads the settings for a command that runs no scenario.
func operatorSettings(c *cli.Context) (config.Config, error) {
	loaded, err := config.Load(config.Sources{File: c.String("config"), Environ: os.Environ()})
	for _, note := range loaded.Notes {
		fmt.Fprintln(c.App.ErrWriter, "note:", note)
	}
	return loaded.Config, err
}

func testRailClient(settings config.Config) (*testrail.Client, error) {
	return testrail.New(settings.TestRail.URL, settings.TestRail.User, settings.TestRail.APIKey)
}

// pageFunctions lists the builtins for the pages' Functions panel, each with its first sentence.
func pageFunctions() []page.Function {
	var functions []page.Function
	for _, builtin := range starlib.Library().Builtins {
		sentence, _, _ := strings.Cut(builtin.Doc, ". ")
		functions = append(functions, page.Function{Signature: builtin.String(), Group: builtin.Group, Doc: strings.TrimSuffix(sentence, ".") + "."})
	}
	return functions
}
