package main

import (
	"context"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"kasmstar/engine"
	"kasmstar/engine/config"
	"kasmstar/engine/run"
	"kasmstar/engine/run/live"
	"kasmstar/engine/run/service"
	"kasmstar/engine/run/worker"
	"kasmstar/starlib"
	"kasmstar/starlib/resources"
	"kasmstar/stdlib"
)

// workerRuntime returns what the engine needs in a worker: the language, the hooks and the guests.
func workerRuntime() run.Runtime {
	return run.Runtime{
		Version:  buildVersion(),
		Library:  starlib.Library(),
		Pause:    servePause,
		Std:      stdlib.Files,
		Handlers: map[string]run.SessionHandler{mcpGuest: workForMCP},
	}
}

// workerMain is the main function of a worker, and does not return. With arguments it
// runs a command for runInWorker or the REPL.
func workerMain(args []string) {
	parent, err := worker.Connect()
	if err != nil {
		fmt.Fprintln(os.Stderr, "kasmstar:", err)
		os.Exit(exitError)
	}
	if len(args) == 0 {
		serveRunner(parent)
		parent.Exit(0)
	}
	if args[0] == service.KeeperCommand {
		service.Keep(parent)
		parent.Exit(0)
	}
	code := execute(context.WithValue(parent.Context(), workerParentKey{}, parent), args)
	_, _ = parent.Write([]byte("finished\n"))
	parent.Exit(code)
}

// serveRunner does the work of a run's worker.
func serveRunner(parent *worker.Parent) {
	var spare resources.SpareDesktop
	defer spare.Close()
	runtime := workerRuntime()
	runtime.KeepBrowsers, runtime.StartDesktop = resources.KeepBrowsers, spare.Start
	runtime.Prepare = func(options *engine.Options, settings *run.Settings, stop context.CancelCauseFunc) {
		options.OnOpen = func(s *engine.Session) {
			spare.OfferTo(s)
			if settings.Live != "" {
				live.Attach(s, settings.Live, stop)
			}
		}
	}
	run.Serve(parent, runtime)
}

// workerParentKey is the key under which a worker's context holds its *worker.Parent.
type workerParentKey struct{}

// runInWorker wraps an action so that it runs in a worker. There a file that it parses cannot exceed the memory limit
// or crash this process. The worker inherits standard input and output. The action should end when its context does.
func runInWorker(action cli.ActionFunc) cli.ActionFunc {
	return func(c *cli.Context) error {
		if c.Context.Value(workerParentKey{}) != nil {
			return action(c)
		}
		// The action reports any error in the settings.
		loaded, _ := config.Load(config.Sources{File: c.String("config"), Environ: os.Environ()})
		w, err := worker.Start(worker.Spec{Args: os.Args[1:], MemoryMB: loaded.Config.Runner.MemoryMB, Stdin: os.Stdin, Stdout: os.Stdout})
		if err != nil {
			return err
		}
		defer w.Close()
		interrupted := make(chan *worker.Stop, 1)
		worker.OnSignal(func(why *worker.Stop) { interrupted <- why })
		for finished := false; ; {
			select {
			case why := <-interrupted:
				return why
			case _, open := <-w.Lines():
				switch {
				case open:
					finished = true
				case finished:
					fmt.Fprint(c.App.ErrWriter, w.Stderr())
					return exitCode(w.Status().Code)
				default:
					return w.ExitError()
				}
			}
		}
	}
}
