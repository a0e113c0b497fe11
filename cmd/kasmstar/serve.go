package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"kasmstar/engine/config"
	"kasmstar/report/store"
	"kasmstar/report/testrail"
	"kasmstar/report/web/listen"
	"kasmstar/report/web/runs"
)

func serveCommand() *cli.Command {
	return &cli.Command{
		Name:  "serve",
		Usage: "serve a web page that shows the past runs in a store",
		Flags: []cli.Flag{
			storeFlag(),
			&cli.StringFlag{Name: "addr", Value: "8420", Usage: "listen on `ADDR`: a port, or host:port"},
			configFlag(),
		},
		Action: serve,
	}
}

func serve(c *cli.Context) error {
	settings, err := operatorSettings(c)
	if err != nil {
		return err
	}
	options := runs.Options{Functions: pageFunctions(), TestRailRun: settings.TestRail.RunID}
	if options.TestRail, options.NoTestRail = testRailClient(settings); options.NoTestRail != nil && settings.TestRail.URL != "" {
		fmt.Fprintln(c.App.ErrWriter, "The export to TestRail is disabled:", options.NoTestRail)
	}
	policy := settings.Transport.ListenPolicy()
	policy.MaxBody = runs.MaxBody
	listener, err := listen.Listen(c.String("addr"), policy)
	if err != nil {
		return err
	}
	defer listener.Close()
	return withStore(c, store.Open, func(s *store.Store) error {
		view, err := runs.New(s, options)
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		fmt.Fprintln(c.App.Writer, "Runs view:", browserAddress(listener))
		return listener.Serve(ctx, view)
	})
}

func browserAddress(listener *listen.Listener) string {
	if listener.NeedsToken() {
		return listener.URL() + " (open it once with ?token= and the value of transport.token)"
	}
	return listener.URL()
}

func testRailClient(settings config.Config) (*testrail.Client, error) {
	return testrail.New(settings.TestRail.URL, settings.TestRail.User, settings.TestRail.APIKey)
}
