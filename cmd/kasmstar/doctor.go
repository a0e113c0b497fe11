package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"kasmstar/backends/host/proc"
	"kasmstar/engine/run/worker"
	"kasmstar/report/format"
	"kasmstar/starlib/doctor"
)

func doctorCommand() *cli.Command {
	return &cli.Command{
		Name:  "doctor",
		Usage: "check that this machine can run scenarios, and say how to install what is missing",
		Description: "Starts a desktop and a browser. If a model is configured, it also asks the model one question.\n" +
			"Exits with 1 if this machine cannot run any scenario.",
		Flags:  desktopFlags(),
		Action: runDoctor,
	}
}

func runDoctor(c *cli.Context) error {
	loaded, options, configErr := loadSettings(c)
	_ = proc.Subreap() // if this fails, a daemon is still found by the mark in its environment
	ctx, stop := context.WithCancel(c.Context)
	defer stop()
	worker.OnSignal(func(*worker.Stop) { stop() })
	secrets := options.Settings.Redactor()

	found := doctor.Check(ctx, loaded, configErr, func(finding doctor.Finding) {
		line := fmt.Sprintf("%-8s%-19s%s", finding.State, finding.Subject, strings.Join(strings.Fields(finding.Detail), " "))
		fmt.Fprintln(c.App.Writer, format.Printable(secrets.Text(line)))
	})
	_, err := io.WriteString(c.App.Writer, "\n"+found.Summary()+"\n")
	if err == nil && !found.CanRun() {
		return exitCode(exitFindings)
	}
	return err
}
