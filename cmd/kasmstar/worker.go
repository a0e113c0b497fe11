package main

import (
	"context"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"kasmstar/engine/config"
	"kasmstar/engine/run"
	"kasmstar/engine/run/worker"
	"kasmstar/starlib"
	"kasmstar/stdlib"
)

// workerRuntime hands the engine its language, and lists the guests.
func workerRuntime() run.Runtime {
	return run.Runtime{
		Library: starlib.Library(),
		Pause:   servePause,
		Prepare: joinLive,
		Std:     stdlib.Files,
		Guests:  map[string]run.Guest{mcpGuest: workForMCP},
	}
}

// work is the main function of a worker, and does not return. With arguments it
// carries out a contained command.
func work(args []string) {
	parent, err := worker.Join()
	if err != nil {
		fmt.Fprintln(os.Stderr, "kasmstar:", err)
		os.Exit(exitTrouble)
	}
	if len(args) == 0 {
		run.Serve(parent, workerRuntime())
		parent.Leave(0)
	}
	code := execute(context.WithValue(parent.Context(), inWorker{}, parent), args)
	_, _ = parent.Write([]byte("finished\n"))
	parent.Leave(code)
}

// inWorker is the key under which a worker's context holds its *worker.Parent.
type inWorker struct{}

// contained has an action carried out by a worker, where no file that it parses
// can take more than its share of memory or end in a crash. Standard input and
// output are handed over. The action should end when its context does.
func contained(action cli.ActionFunc) cli.ActionFunc {
	return func(c *cli.Context) error {
		if c.Context.Value(inWorker{}) != nil {
			return action(c)
		}
		loaded, _ := config.Load(config.Sources{File: c.String("config"), Environ: os.Environ()}) // the action reports mistakes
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
					return w.Death()
				}
			}
		}
	}
}
