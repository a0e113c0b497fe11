package run

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/engine/run/worker"
	"kasmstar/report"
	"kasmstar/report/console"
	"kasmstar/report/folder"
)

// stopGrace is how long a worker that was told to stop has before it is killed.
const stopGrace = engine.CleanUpTime + 5*time.Second

// attempt is the latest try of an item.
type attempt struct {
	runner  *Runner
	item    *Item
	shown   *console.Scenario
	dir     string
	earlier []report.Attempt

	began  time.Time
	report *report.Report
	data   json.RawMessage
	pause  pause
}

// progress is what the parent has heard of a job.
type progress struct {
	// open is the row that has started last, until it ends.
	open  report.Row
	rows  bool
	ended bool
	// lateSecret is set when a secret was first named after rows had been written.
	lateSecret bool
	done       *done
}

// record leaves a trace that has both its start and its ending, or says why not.
func (a *attempt) record() error {
	a.began, a.data = time.Now(), nil
	if err := a.write(folder.CreateTrace, a.opening()...); err != nil {
		return err
	}
	if a.item.Ended != nil {
		return a.write(folder.AppendTrace, *a.item.Ended)
	}
	trace, err := followTrace(a.dir)
	if err != nil {
		return fmt.Errorf("cannot read the trace: %w", err)
	}
	defer trace.close()
	var conn *os.File
	if a.item.visit != nil {
		conn = a.item.visit.Conn
	} else if a.runner.options.Settings.Pause {
		if a.pause.conn, conn, err = worker.Pair(); err != nil {
			return err
		}
		defer a.pause.end()
	}
	w, err := a.runner.startWorker(conn)
	if err != nil {
		return a.write(folder.AppendTrace, engine.Ending(err))
	}
	if conn != nil {
		conn.Close() // so that the other end learns of the worker's death
	}

	p, watch := a.supervise(w, trace)
	if p.done != nil && p.done.TraceErr != "" {
		lost := errors.New(p.done.TraceErr)
		_ = a.write(folder.AppendTrace, engine.Ending(lost)) // there may be room again
		return lost
	}
	if p.done != nil {
		a.data = p.done.Data
	}
	if !p.ended {
		if err := a.write(folder.AppendTrace, a.postMortem(w, watch.death(), p.open)...); err != nil {
			return err
		}
	}
	if p.lateSecret {
		return folder.RedactTrace(a.dir, a.runner.redactor)
	}
	return nil
}

func (a *attempt) write(open func(dir string) (*os.File, error), events ...report.Event) error {
	file, err := open(a.dir)
	if err != nil {
		return fmt.Errorf("cannot write the trace: %w", err)
	}
	trace := report.NewTrace(file, a.began, a.runner.redactor)
	for _, event := range events {
		trace.Emit(event)
	}
	return errors.Join(trace.Err(), file.Close())
}

// supervise gives a worker its job, and follows it until it and all that it started have ended.
func (a *attempt) supervise(w *worker.Worker, trace *follower) (*progress, *watch) {
	settings := a.runner.settings()
	j := &job{Scenario: a.item.Scenario, Began: a.began}
	limit := cmp.Or(j.Scenario.Timeout, settings.Config.Timing.Scenario)
	if a.item.visit != nil {
		j.Guest, limit = a.item.visit.Name, 0
	} else if settings.Pause {
		limit = 0 // a person takes their time, and the worker still keeps the scenario's
	}
	late := &worker.Stop{Kind: fault.OutOfBudget, Code: "timeout", Message: fmt.Sprintf("the scenario used up its %s", limit)}
	watch := a.runner.watch(w, limit, late, stopGrace)
	defer watch.end()
	defer w.Close()

	p := &progress{}
	if worker.Send(w, newRequest(settings, j.Scenario.File, a.dir, j)) != nil {
		return p, watch
	}
	poll := time.NewTicker(followPoll)
	defer poll.Stop()
	for open := true; open; {
		var line []byte
		select {
		case line, open = <-w.Lines():
		case <-poll.C:
		}
		// A reply comes after the events that led to it.
		trace.catchUp(func(event report.Event) { a.follow(p, event) })
		var heard reply
		if json.Unmarshal(line, &heard) == nil {
			p.done = cmp.Or(heard.Done, p.done)
		}
		if heard.Paused {
			a.pause.begin(a.runner.options)
		}
		if heard.NeedsSetup != nil {
			resume := watch.clock.Pause()
			a.runner.setupFor(a.item, *heard.NeedsSetup, func(outcome setupOutcome) {
				resume()
				_ = worker.Send(w, request{Setup: &outcome}) // it came as JSON
			})
		}
	}
	return p, watch
}

func (a *attempt) follow(p *progress, event report.Event) {
	switch e := event.(type) {
	case report.RowStarted:
		p.open, p.rows = report.Row(e), true
	case report.Row:
		p.open, p.rows = report.Row{}, true
	case report.SecretNamed:
		p.lateSecret = a.runner.learnSecret(string(e.Variable)) && p.rows || p.lateSecret
	case report.Ended:
		p.ended = true
	}
	a.shown.Event(event)
}

// postMortem returns the events that end the trace of a worker that could not.
func (a *attempt) postMortem(w *worker.Worker, death error, open report.Row) []report.Event {
	const logFile = "logs/worker.tail"
	ended := engine.Ending(death)
	f := ended.Failure
	f.Row, f.Action, f.Source, f.Code, f.Stack = open.N, open.Action, cmp.Or(open.Source, a.item.Scenario.File), open.Code, open.Stack

	var events []report.Event
	if said := report.Shorten(a.runner.redactor.Text(w.Stderr()), 64<<10); said != "" {
		path := filepath.Join(a.dir, logFile)
		if os.MkdirAll(filepath.Dir(path), 0o777) == nil && os.WriteFile(path, []byte(said), 0o666) == nil {
			events, f.Evidence = append(events, report.Log{Name: "the worker", File: logFile}), []report.File{logFile}
		}
	}
	return slices.Concat(events, []report.Event{ended})
}
