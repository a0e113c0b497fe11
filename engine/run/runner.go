// Package run runs scenarios, each in a worker of its own, and sees to it that
// each leaves a whole record however it ends.
package run

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/engine/config"
	"kasmstar/engine/run/worker"
	"kasmstar/report"
	"kasmstar/report/console"
	"kasmstar/report/folder"
	"kasmstar/report/redact"
)

// Options describes a run.
type Options struct {
	Settings Settings
	// Out is nil for a runner that only lists.
	Out     *folder.Out
	Console *console.Console
	Record  folder.Options

	// Version, Env, Build, BuildURL, LegacyEnv and Notes go into each record.
	Version, Env, Build, BuildURL string
	LegacyEnv, Notes              []string

	FailFast bool
	// Paused talks to a worker under Settings.Pause. The worker goes on when it returns.
	Paused func(conn *os.File)
	// RerunFlags are repeated in the command that runs a failure again.
	RerunFlags []string
	// Finished is called, from any goroutine, once a scenario's folder has its DONE.
	Finished func(dir string, r *report.Report)
}

// OptionsFor returns the options that follow from the loaded settings alone.
func OptionsFor(loaded config.Loaded, version string) Options {
	return Options{
		Settings: Settings{Config: loaded.Config, Root: loaded.Root},
		Record:   folder.Options{LogLines: loaded.Config.Evidence.ReportLogLines},
		Version:  version, LegacyEnv: loaded.LegacyEnv, Notes: loaded.Notes,
	}
}

// Runner is the parent of a run's workers.
type Runner struct {
	options  Options
	redactor *redact.Redactor
	began    time.Time
	// stopping ends when the workers are asked to stop, and killing when they are not asked.
	stopping, killing context.Context
	stop              context.CancelCauseFunc
	kill              context.CancelFunc

	mu    sync.Mutex
	names folder.Names
	// idle is the worker that listed the run's only file, kept to run it.
	idle   *worker.Worker
	setups map[setupKey]*setup
	// setupsRunning outlasts a test that gave up waiting for one.
	setupsRunning sync.WaitGroup
	firstFailure  string
	unwritten     []error
}

// New returns a runner. Close it afterwards.
func New(options Options) *Runner {
	r := &Runner{options: options, redactor: options.Settings.Redactor(), began: time.Now(), setups: map[setupKey]*setup{}}
	r.stopping, r.stop = context.WithCancelCause(context.Background())
	r.killing, r.kill = context.WithCancel(context.Background())
	return r
}

// Redactor knows the secrets of the run so far.
func (r *Runner) Redactor() *redact.Redactor { return r.redactor }

// Interrupt has the scenarios clean up and stop, and starts no more. A second
// call does not wait for them.
func (r *Runner) Interrupt(why *worker.Stop) {
	if r.stopping.Err() != nil {
		r.kill()
	}
	r.stop(why)
}

// stopped returns why the run was interrupted, or nil.
func (r *Runner) stopped() *worker.Stop {
	why, _ := errors.AsType[*worker.Stop](context.Cause(r.stopping))
	return why
}

// Close ends a worker that was never needed.
func (r *Runner) Close() {
	if r.idle != nil {
		r.idle.Close()
		r.idle = nil
	}
}

// Err returns the reasons why a scenario's DONE was withheld.
func (r *Runner) Err() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return errors.Join(r.unwritten[:min(len(r.unwritten), 5)]...)
}

// Run runs the items, runner.jobs at a time, and returns their summary.
func (r *Runner) Run(items []*Item) *report.Summary {
	r.options.Console.Expect(len(items))
	queue := make(chan *Item)
	var slots sync.WaitGroup
	for range min(r.options.Settings.Config.Runner.Jobs, len(items)) {
		slots.Go(func() {
			for item := range queue {
				r.runItem(item)
			}
		})
	}
	for _, item := range items {
		queue <- item
	}
	close(queue)
	slots.Wait()
	r.setupsRunning.Wait()

	var entries []report.Scenario
	var add func(item *Item)
	add = func(item *Item) {
		for _, setup := range item.setups {
			add(setup)
		}
		entries = append(entries, item.entry)
	}
	for _, item := range items {
		add(item)
	}
	summary := report.NewSummary(entries)
	summary.DurationS = time.Since(r.began).Round(time.Millisecond).Seconds()
	return summary
}

// Host runs a guest in a worker, with no time limit, and leaves its record in the
// output folder itself. It closes the guest's end of the connection here.
func (r *Runner) Host(guest Visit) report.Scenario {
	item := &Item{Scenario: engine.ScenarioOf(guest.Name), visit: &guest}
	item.Scenario.File = ""
	if guest.Mistake != nil {
		item.Ended = new(engine.Ending(guest.Mistake))
	}
	defer guest.Conn.Close()
	r.runItem(item)
	return item.entry
}

// notStarted returns the ending of an item that the run no longer wants, or nil.
func (r *Runner) notStarted(item *Item) *report.Ended {
	if why := r.stopped(); why != nil {
		ended := engine.Ending(why.Fault())
		ended.Code, ended.Failure.Message = report.NotStarted, "never started: "+why.Message
		return &ended
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.options.FailFast && r.firstFailure != "" && !item.Scenario.Setup {
		return new(engine.Ending(fault.New(fault.Skipped, "never started: --fail-fast ended the run after %s", r.firstFailure)))
	}
	return nil
}

// learnSecret reports whether the variable is news.
func (r *Runner) learnSecret(variable string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	settings := &r.options.Settings
	if slices.Contains(settings.Secrets, variable) {
		return false
	}
	settings.Secrets = append(slices.Clip(settings.Secrets), variable)
	r.redactor.Add(os.Getenv(variable))
	return true
}

func (r *Runner) settings() *Settings {
	r.mu.Lock()
	defer r.mu.Unlock()
	return new(r.options.Settings)
}

func (r *Runner) startWorker(conn *os.File) (*worker.Worker, error) {
	r.mu.Lock()
	var idle *worker.Worker
	if conn == nil { // a worker that is already running cannot be handed one
		idle, r.idle = r.idle, nil
	}
	r.mu.Unlock()
	if idle != nil {
		return idle, nil
	}
	spec := worker.Spec{MemoryMB: r.options.Settings.Config.Runner.MemoryMB, Conn: conn}
	if r.options.Out != nil {
		spec.Lock = r.options.Out.Lock()
	}
	return worker.Start(spec)
}
