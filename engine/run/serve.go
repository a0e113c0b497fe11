package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"runtime/debug"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/engine/config"
	"kasmstar/engine/run/worker"
	"kasmstar/engine/script"
	"kasmstar/report"
	"kasmstar/report/folder"
	"kasmstar/report/redact"
)

// Runtime is what a worker runs scenarios with.
type Runtime struct {
	Version string
	Library engine.Library
	// Std holds the files of @std.
	Std fs.FS
	// Handlers holds the handlers of hosted sessions, by HostedSession.Name.
	Handlers map[string]SessionHandler
	// Prepare may modify a job's options. It may also keep stop, which ends the job as a signal would.
	Prepare func(options *engine.Options, settings *Settings, stop context.CancelCauseFunc)
	// KeepBrowsers lends browsers to the workers that connect, until the listener closes. It keeps up to size unused ones.
	KeepBrowsers func(listener *net.UnixListener, size int)
	// StartDesktop starts a private desktop in the background, for the job that the worker will get.
	StartDesktop func(settings *config.Config)
	// Pause serves conn from a session that has failed, if Settings.Pause is set.
	Pause func(ctx context.Context, session *engine.Session, failure error, conn *os.File)
}

// Options returns the options for opening a session with these settings.
func (r Runtime) Options(settings *Settings) engine.Options {
	loader := script.NewLoader(settings.Root, r.Std, r.Library.Language())
	loader.FilesMayBeMissing = settings.UpdateImages
	return r.optionsWith(settings, loader)
}

func (r Runtime) optionsWith(settings *Settings, loader *script.Loader) engine.Options {
	return engine.Options{
		Config: settings.Config, Library: r.Library, Loader: loader, Params: settings.Params, Variant: settings.Variant,
		UpdateImages: settings.UpdateImages, BrowserPool: settings.BrowserPool, Redactor: settings.Redactor(), Version: r.Version,
	}
}

// SessionHandler opens a session, serves conn from it and closes it, which ends the trace.
type SessionHandler func(ctx context.Context, options engine.Options, scenario engine.Scenario, conn *os.File)

type server struct {
	Runtime
	parent   *worker.Parent
	settings *Settings
	loader   *script.Loader
}

// Serve handles the parent's requests, until it has run a job or the parent has exited.
func Serve(parent *worker.Parent, runtime Runtime) {
	s := &server{Runtime: runtime, parent: parent}
	for {
		var next request
		if !worker.Receive(parent, &next) {
			return
		}
		if next.Settings != nil {
			next.Settings.Root = string(next.Paths.Root)
			s.configure(next.Settings)
		}
		switch {
		case next.KeepBrowsers:
			s.keepBrowsers()
			return
		case next.StartDesktop:
			s.StartDesktop(&s.settings.Config)
		case next.Job != nil:
			next.Job.Scenario.File = string(next.Paths.File)
			s.reply(reply{Done: s.run(next.Job, string(next.Paths.Dir))})
			return
		default:
			s.reply(reply{Listed: s.list(string(next.Paths.File))})
		}
	}
}

func (s *server) configure(settings *Settings) {
	s.settings = settings
	settings.applyEnv()
	if s.loader == nil {
		s.loader = s.Options(settings).Loader
	}
	// Collect garbage early, so that garbage alone never takes the worker to the size at which it is killed.
	debug.SetMemoryLimit(int64(settings.Config.Runner.MemoryMB) << 20 * 3 / 4)
}

func (s *server) reply(r reply) { _ = json.NewEncoder(s.parent).Encode(r) }

func (s *server) options() engine.Options { return s.optionsWith(s.settings, s.loader) }

func (s *server) list(path string) *listing {
	limit := listingTimeout(&s.settings.Config)
	ctx, cancel := context.WithTimeoutCause(s.parent.Context(), limit, listingTimeoutStop(path, limit).Fault())
	defer cancel()

	options := s.options()
	used := s.collectInputs(&options)
	scenarios, err := engine.Discover(ctx, options, path)
	if options.OnInput != nil {
		for _, source := range s.loader.Read(path).Sources() {
			options.OnInput(source, true)
		}
	}
	found := &listing{Scenarios: scenarios, Inputs: used()}
	if file, err := s.loader.Open(path); err == nil {
		found.Secrets, found.Written = file.Secrets(), file.WrittenSecrets()
	}
	if err != nil {
		found.Ended = new(report.Redact(engine.Ending(err), options.Redactor))
	}
	return found
}

func listingTimeoutStop(path string, limit time.Duration) *worker.Stop {
	message := "the top level of " + path + " took more than " + limit.String()
	return &worker.Stop{Kind: fault.OutOfBudget, Code: "timeout", Message: message}
}

func (s *server) run(j *job, dir string) *jobResult {
	file, err := folder.AppendTrace(dir)
	if err != nil {
		return &jobResult{TraceErr: "cannot write the trace: " + err.Error()}
	}
	ctx, cancel := context.WithCancelCause(s.parent.Context())
	defer cancel(nil)

	options := s.options()
	// Began is computed back from the current time, so that it has a monotonic clock reading.
	options.Out, options.StartTime = dir, time.Now().Add(-max(time.Since(j.Began), 0))
	options.Setup = func(ctx context.Context, setup engine.Scenario) (json.RawMessage, error) {
		return s.requestSetup(ctx, setup, options.Redactor)
	}
	trace := report.NewTrace(&boundedTrace{file: file, stop: cancel}, options.StartTime, options.Redactor)
	options.Emit = func(event report.Event) {
		if trace.Emit(event); trace.Err() != nil {
			cancel(fault.Of(trace.Err())) // stop, because no action may go unrecorded
		}
	}
	if s.settings.Pause {
		options.OnFailure = func(session *engine.Session, failure error) {
			s.reply(reply{Paused: true})
			conn := s.parent.Conn()
			defer conn.Close()
			s.Pause(ctx, session, failure, conn)
		}
	}
	if s.Prepare != nil {
		s.Prepare(&options, s.settings, cancel)
	}

	options.Mutation = j.Mutation
	used := s.collectInputs(&options)
	d := jobResult{Mutation: j.Mutation}
	if j.Handler != "" {
		s.Handlers[j.Handler](ctx, options, j.Scenario, s.parent.Conn())
	} else {
		d.Data = engine.Run(ctx, options, j.Scenario)
	}
	d.Inputs = used()
	if len(s.settings.Config.Services) > 0 {
		d.Secrets = options.Redactor.Learned()
	}
	if err := errors.Join(trace.Err(), file.Close()); err != nil {
		d.TraceErr = err.Error()
	}
	return &d
}

// maxTraceBytes stops a script that prints forever from filling the disk, and
// then the memory of whatever reads the trace.
const maxTraceBytes = 256 << 20

// boundedTrace stops a job whose trace exceeds maxTraceBytes. It keeps writing, so that the end event is recorded.
type boundedTrace struct {
	file    *os.File
	stop    context.CancelCauseFunc
	written int
}

func (t *boundedTrace) Write(line []byte) (int, error) {
	if t.written += len(line); t.written > maxTraceBytes {
		message := fmt.Sprintf("the trace grew past its limit of %d MiB", maxTraceBytes>>20)
		tooLong := &worker.Stop{Kind: fault.OutOfBudget, Code: "trace-too-long", Message: message}
		t.stop(tooLong.Fault())
	}
	return t.file.Write(line)
}

func (s *server) requestSetup(ctx context.Context, setup engine.Scenario, redactor *redact.Redactor) (json.RawMessage, error) {
	s.reply(reply{NeedsSetup: &setup})
	answered := make(chan *setupOutcome, 1)
	go func() {
		var answer request
		if worker.Receive(s.parent, &answer) {
			answered <- answer.Setup
		}
	}()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case outcome := <-answered:
		redactor.AddEnv(os.Environ(), outcome.Secrets)
		if outcome.Skipped {
			return nil, fault.New(fault.Skipped, "%s", outcome.Problem)
		}
		if outcome.Problem != "" {
			return nil, errors.New(outcome.Problem)
		}
		return outcome.Data, nil
	}
}
