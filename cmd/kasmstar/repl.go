package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"

	"kasmstar/engine"
	"kasmstar/engine/author/repl"
	"kasmstar/engine/run"
	"kasmstar/engine/run/worker"
)

func replCommand() *cli.Command {
	return &cli.Command{
		Name:      "repl",
		Usage:     "run statements interactively on an app, and save those that worked",
		ArgsUsage: appUsage,
		Description: "The app stays open when a statement fails. Type :help to list the commands. With piped input, repl\n" +
			"runs every entry, and exits with 1 if any of them failed.",
		Flags: slices.Concat(appFlags(), []cli.Flag{
			&cli.StringFlag{Name: "save", Usage: "on exit, write the entries that worked to this new `FILE`"},
		}, sessionFlags()),
		Action: runREPL,
	}
}

func runREPL(c *cli.Context) error {
	_, options, configErr := loadSettings(c)
	opening, appErr := openingStatement(c)
	if err := cmp.Or(configErr, appErr); err != nil {
		return err
	}
	if parent, ok := c.Context.Value(workerParentKey{}).(*worker.Parent); ok {
		session := openScratchSession(c.Context, &options.Settings, "repl")
		repl.Serve(c.Context, session, parent.Conn(), "")
		_ = session.Close(nil) // it has no verdict
		return nil
	}

	terminal := repl.Terminal{History: historyFile(), First: opening}
	if path := c.String("save"); path != "" {
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s exists already, and is not overwritten: give --save another name", path)
		}
		terminal.Last = ":save " + path
	}
	stopServices, err := startServicesToAuthor(c.Context, c.App.ErrWriter, &options.Settings)
	if err != nil {
		return err
	}
	defer stopServices()
	return runTerminal(c, &terminal, &options.Settings)
}

// runTerminal starts a worker for the session, and runs the line editor in this process, since a worker cannot read the terminal.
func runTerminal(c *cli.Context, terminal *repl.Terminal, settings *run.Settings) error {
	parentEnd, workerEnd, err := worker.Pair()
	if err != nil {
		return err
	}
	w, err := worker.Start(worker.Spec{Args: os.Args[1:], MemoryMB: settings.Config.Runner.MemoryMB, Conn: workerEnd})
	workerEnd.Close()
	if err != nil {
		return err
	}
	defer w.Close()

	interactive := repl.Interactive()
	stopSignals := []os.Signal{syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE}
	if interactive {
		interrupts := make(chan os.Signal, 1)
		signal.Notify(interrupts, syscall.SIGINT)
		terminal.Interrupts = interrupts
		fmt.Fprintf(c.App.Writer, "kasmstar %s. Type :help for help, and Ctrl+D to leave.\n", buildVersion())
	} else {
		stopSignals = append(stopSignals, syscall.SIGINT)
	}
	stopped, release := signal.NotifyContext(c.Context, stopSignals...)
	defer release()
	context.AfterFunc(stopped, func() { parentEnd.Close() })

	failed, err := terminal.Run(parentEnd)
	parentEnd.Close()
	if stopped.Err() != nil {
		return context.Cause(stopped)
	}
	// The worker runs the deferred functions and releases the apps.
	finished := false
	for range w.Lines() {
		finished = true
	}
	switch {
	case !finished:
		return w.ExitError()
	case err == nil && failed && !interactive:
		return exitCode(exitFindings)
	}
	return err
}

func historyFile() string {
	state := os.Getenv("XDG_STATE_HOME")
	if home, err := os.UserHomeDir(); state == "" && err == nil {
		state = filepath.Join(home, ".local", "state")
	}
	if state == "" {
		return ""
	}
	return filepath.Join(state, "kasmstar", "history")
}

// pauseAtPrompt is the parent's side of run --pause-on-failure.
func pauseAtPrompt(c *cli.Context) func(conn *os.File) {
	terminal := repl.Terminal{History: historyFile()}
	return func(conn *os.File) {
		if _, err := terminal.Run(conn); err != nil && !errors.Is(err, repl.ErrWorkerExited) {
			fmt.Fprintln(c.App.ErrWriter, "kasmstar:", err)
		}
	}
}

// servePause is the worker's side of run --pause-on-failure.
func servePause(ctx context.Context, session *engine.Session, failure error, conn *os.File) {
	where := ""
	if name := session.FailedScope().Function; name != "" {
		where = " in " + name
	}
	greeting := repl.Explain(session, failure) + "\nPaused" + where + ", with the apps still up. Type :help for help, and Ctrl+D to go on."
	repl.Serve(ctx, session, conn, greeting)
}
