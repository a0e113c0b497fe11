// Package run runs scenarios, each in its own worker process. It ensures that each
// leaves a complete record, however it ends.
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
	// Variants are those in which each scenario runs. With none, it runs once with Settings.
	Variants []config.Variant
	// Out is nil for a runner that only lists.
	Out     *folder.Out
	Console *console.Console
	Record  folder.Options

	// Version, Env, Build, BuildURL, LegacyEnv and Notes go into each record.
	Version, Env, Build, BuildURL string
	LegacyEnv, Notes              []string

	FailFast bool
	// KeptServices, if set, keeps the services up from one runner to the next.
	KeptServices *KeptServices
	// Paused runs the prompt for a worker that has paused because of Settings.Pause. The worker continues when it returns.
	Paused func(conn *os.File)
	// RerunFlags are repeated in the command that runs a failure again.
	RerunFlags []string
	// Finished is called, from any goroutine, once a scenario's DONE file has been written.
	Finished func(dir string, r *report.Report)
}

// OptionsFor returns the options that follow from the loaded settings alone.
func OptionsFor(loaded config.Loaded, version string) Options {
	if pace := loaded.Config.Timing.Pace; pace > 0 {
		loaded.Notes = append(loaded.Notes,
			"this run is paced: it pauses for "+pace.String()+" after each action (timing.pace), which can hide a race")
	}
	return Options{
		Settings: Settings{Config: loaded.Config, Root: loaded.Root},
		Version:  version, LegacyEnv: loaded.LegacyEnv, Notes: loaded.Notes,
	}
}

// Runner is the parent of a run's workers.
type Runner struct {
	options  Options
	redactor *redact.Redactor
	start    time.Time
	// stopping ends when the workers are asked to stop, and killing ends when they are to be killed.
	stopping, killing context.Context
	stop              context.CancelCauseFunc
	kill              context.CancelFunc

	spares spareWorkers

	mu    sync.Mutex
	names folder.Names
	// idle is the worker that listed the run's only file, kept to run it.
	idle         *worker.Worker
	shared       shared
	firstFailure string
	writeErrors  []error
}

// New returns a runner. Close it afterwards.
func New(options Options) *Runner {
	r := &Runner{options: options, redactor: options.Settings.Redactor(), start: time.Now()}
	r.redactor.AddVariable("build URL", options.BuildURL)
	r.addVariantSecrets()
	r.stopping, r.stop = context.WithCancelCause(context.Background())
	r.killing, r.kill = context.WithCancel(context.Background())
	return r
}

// Redactor returns the redactor for the secrets that the run has seen so far.
func (r *Runner) Redactor() *redact.Redactor { return r.redactor }

// Interrupt asks the running scenarios to clean up and stop, and starts no more. A
// second call kills them.
func (r *Runner) Interrupt(reason *worker.Stop) {
	if r.stopping.Err() != nil {
		r.kill()
	}
	r.stop(reason)
}

// stopReason returns why the run was interrupted, or nil.
func (r *Runner) stopReason() *worker.Stop {
	reason, _ := errors.AsType[*worker.Stop](context.Cause(r.stopping))
	return reason
}

// Close ends the idle worker, if there is one.
func (r *Runner) Close() {
	if r.idle != nil {
		r.idle.Close()
		r.idle = nil
	}
}

// Err returns the first few errors that prevented a scenario's DONE file from being written.
func (r *Runner) Err() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return errors.Join(r.writeErrors[:min(len(r.writeErrors), 5)]...)
}

// Run runs the items, runner.jobs at a time, and returns their summary.
func (r *Runner) Run(items []*Item) *report.Summary {
	r.startServices(items)
	r.expectTests(items)
	r.options.Console.Expect(len(items))
	defer r.keepBrowsers(len(items))()
	defer r.spares.expect(len(items))()
	queue := newQueue(items)
	var slots sync.WaitGroup
	for range min(r.options.Settings.Config.Runner.Jobs, len(items)) {
		slots.Go(func() {
			for item := range queue.all {
				r.runItem(item)
				r.testEnded(item)
			}
		})
	}
	slots.Wait()
	r.awaitSetups(everySetup)
	summary := report.NewSummary(append(entriesOf(items), r.endShared()...))
	summary.DurationS = time.Since(r.start).Round(time.Millisecond).Seconds()
	return summary
}

// RunHosted runs a hosted session in a worker, with no time limit, and writes its record directly
// in the output folder. It closes this process's copy of session.Conn.
func (r *Runner) RunHosted(session HostedSession) report.Scenario {
	item := &Item{Scenario: engine.ScenarioOf(session.Name), identity: identity{name: session.Name}, hosted: &session}
	item.Scenario.File = ""
	if session.SettingsErr != nil {
		item.Ended = new(engine.Ending(session.SettingsErr))
	}
	defer session.Conn.Close()
	r.startServices([]*Item{item})
	defer r.stopServices()
	r.runItem(item)
	return item.entry
}

// notStarted returns the end event for an item that must not start, after an interrupt or because of --fail-fast, or nil.
func (r *Runner) notStarted(item *Item) *report.Ended {
	if r.stoppingFor(item).Err() != nil {
		reason := r.stopReason()
		ended := engine.Ending(reason.Fault())
		ended.Code, ended.Failure.Message = report.NotStarted, "never started: "+reason.Message
		return &ended
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.options.FailFast && r.firstFailure != "" && !item.Scenario.Setup {
		return new(engine.Ending(fault.New(fault.Skipped, "never started: --fail-fast ended the run after %s", r.firstFailure)))
	}
	return nil
}

// learnSecret adds a variable to the run's secrets, and reports whether it is new.
func (r *Runner) learnSecret(variable string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	settings := &r.options.Settings
	if slices.Contains(settings.Secrets, variable) {
		return false
	}
	settings.Secrets = append(slices.Clip(settings.Secrets), variable)
	r.redactor.Add(os.Getenv(variable))
	for _, v := range r.options.Variants {
		r.redactor.Add(v.Env[variable])
	}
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
	if conn == nil { // a connection can only be passed to a worker at its start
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
