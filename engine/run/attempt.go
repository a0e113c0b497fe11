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
	"kasmstar/report/redact"
)

// stopTimeout is how long a worker has to stop before it is killed.
const stopTimeout = engine.CleanupTimeout + 5*time.Second

// attempt is the current attempt to run an item.
type attempt struct {
	runner  *Runner
	item    *Item
	console *console.Scenario
	dir     string
	earlier []report.Attempt
	// previous is nil in the first attempt.
	previous *failedAttempt

	start  time.Time
	report *report.Report
	ending report.Ended
	data   json.RawMessage
	pause  pausePrompt
	// secrets holds those that the worker knew at its end, if the run has services.
	secrets []redact.Learned
	// serviceProblem says how a service died, if one has.
	serviceProblem string
}

// progress is what the parent knows about a running job.
type progress struct {
	// openRow is the row that started last, until it ends.
	openRow report.Row
	hasRows bool
	ended   bool
	// lateSecret is set when a secret was first named after rows had been written.
	lateSecret bool
	done       *jobResult
}

// run runs the attempt. Unless it returns an error, the trace has both its start and its end event.
func (a *attempt) run() error {
	a.start, a.data, a.ending = time.Now(), nil, report.Ended{}
	if err := a.writeEvents(folder.CreateTrace, a.startEvents()...); err != nil {
		return err
	}
	if a.item.Ended != nil {
		return a.writeEvents(folder.AppendTrace, *a.item.Ended)
	}
	trace, err := followTrace(a.dir)
	if err != nil {
		return fmt.Errorf("cannot read the trace: %w", err)
	}
	defer trace.close()
	var conn *os.File
	if a.item.hosted != nil {
		conn = a.item.hosted.Conn
	} else if a.runner.options.Settings.Pause {
		if a.pause.conn, conn, err = worker.Pair(); err != nil {
			return err
		}
		defer a.pause.end()
	}
	w := a.runner.spares.take(a.item.Variant)
	if w == nil {
		if w, err = a.runner.startWorker(conn); err != nil {
			return a.writeEvents(folder.AppendTrace, engine.Ending(err))
		}
	}
	if conn != nil {
		conn.Close() // so that the other end sees EOF when the worker dies
	}

	p, dog := a.supervise(w, trace)
	if p.done != nil && p.done.TraceErr != "" {
		traceErr := errors.New(p.done.TraceErr)
		_ = a.writeEvents(folder.AppendTrace, engine.Ending(traceErr)) // the disk may have space again
		return traceErr
	}
	if p.done != nil {
		a.data, a.item.mutation, a.secrets = p.done.Data, p.done.Mutation, p.done.Secrets
		a.item.inputs = append(a.item.inputs, p.done.Inputs...)
	}
	if !p.ended {
		if err := a.writeEvents(folder.AppendTrace, a.crashEvents(w, dog.exitError(), p.openRow)...); err != nil {
			return err
		}
	}
	if p.lateSecret {
		return folder.RedactTrace(a.dir, a.runner.redactor)
	}
	return nil
}

func (a *attempt) writeEvents(open func(dir string) (*os.File, error), events ...report.Event) error {
	file, err := open(a.dir)
	if err != nil {
		return fmt.Errorf("cannot write the trace: %w", err)
	}
	trace := report.NewTrace(file, a.start, a.runner.redactor)
	for _, event := range events {
		trace.Emit(event)
		if ended, ok := event.(report.Ended); ok {
			a.ending = ended
		}
	}
	return errors.Join(trace.Err(), file.Close())
}

// supervise sends a worker its job and follows the trace, until the worker and all its descendants have exited.
func (a *attempt) supervise(w *worker.Worker, trace *traceFollower) (*progress, *watchdog) {
	settings := a.runner.settingsFor(a.item.Variant)
	j := &job{Scenario: a.item.Scenario, Began: a.start, Mutation: a.item.mutation}
	limit := cmp.Or(j.Scenario.Timeout, settings.Config.Timing.Scenario)
	if a.item.hosted != nil {
		j.Handler, limit = a.item.hosted.Name, 0
	} else if settings.Pause || settings.Config.Timing.Pace > 0 {
		limit = 0 // a pause has no time limit; the worker still enforces the scenario's
	}
	message := fmt.Sprintf("the scenario reached its timeout of %s", limit)
	timeoutStop := &worker.Stop{Kind: fault.OutOfBudget, Code: "timeout", Message: message}
	dog := a.runner.startWatchdog(a.runner.stoppingFor(a.item), w, limit, timeoutStop, stopTimeout)
	defer dog.end()
	defer w.Close()

	p := &progress{}
	if worker.Send(w, newRequest(settings, j.Scenario.File, a.dir, j)) != nil {
		return p, dog
	}
	poll := time.NewTicker(followInterval)
	defer poll.Stop()
	for open := true; open; {
		var line []byte
		select {
		case line, open = <-w.Lines():
		case <-poll.C:
		}
		// Read the trace first, because a reply comes after the events that led to it.
		trace.readNew(func(event report.Event) { a.handleEvent(p, event) })
		var message reply
		if json.Unmarshal(line, &message) == nil {
			p.done = cmp.Or(message.Done, p.done)
		}
		if message.Paused {
			a.pause.begin(a.runner.options)
		}
		if message.NeedsSetup != nil {
			resume := dog.clock.Pause()
			a.runner.requestSetup(a.item, *message.NeedsSetup, func(outcome setupOutcome) {
				resume()
				_ = worker.Send(w, request{Setup: &outcome}) // cannot fail: the data was decoded from JSON
			})
		}
	}
	return p, dog
}

func (a *attempt) handleEvent(p *progress, event report.Event) {
	switch e := event.(type) {
	case report.RowStarted:
		p.openRow, p.hasRows = report.Row(e), true
	case report.Row:
		p.openRow, p.hasRows = report.Row{}, true
	case report.SecretNamed:
		p.lateSecret = a.runner.learnSecret(string(e.Variable)) && p.hasRows || p.lateSecret
	case report.Connection:
		if e.Backend == report.ViaXTEST && e.Connected {
			a.runner.prepareDesktop(a.item.Variant)
		}
	case report.Ended:
		p.ended, a.ending = true, e
	}
	a.console.Event(event)
}

// crashEvents returns the events that end the trace of a worker that died before it could write them.
func (a *attempt) crashEvents(w *worker.Worker, exitErr error, openRow report.Row) []report.Event {
	const logFile = "logs/worker.tail"
	ended := engine.Ending(exitErr)
	f := ended.Failure
	f.Row, f.Action, f.Code, f.Stack = openRow.N, openRow.Action, openRow.Code, openRow.Stack
	f.Source = cmp.Or(openRow.Source, a.item.Scenario.File)

	var events []report.Event
	if stderr := report.Shorten(a.runner.redactor.Text(w.Stderr()), 64<<10); stderr != "" {
		path := filepath.Join(a.dir, logFile)
		if os.MkdirAll(filepath.Dir(path), 0o777) == nil && os.WriteFile(path, []byte(stderr), 0o666) == nil {
			events, f.Evidence = append(events, report.Log{Name: "the worker", File: logFile}), []report.File{logFile}
		}
	}
	return slices.Concat(events, []report.Event{ended})
}
