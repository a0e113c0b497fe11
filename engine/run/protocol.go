package run

import (
	"encoding/json"
	"os"
	"slices"
	"time"

	"kasmstar/engine"
	"kasmstar/engine/config"
	"kasmstar/report"
	"kasmstar/report/redact"
)

// Settings is the configuration that is sent to every worker of a run.
type Settings struct {
	Config config.Config
	// Root is the project's root folder, to which paths that start with // are relative.
	Root         string
	Params       map[string]string
	UpdateImages bool
	// Variant is the name of the variant that these settings are for, or "". Env holds its environment variables.
	Variant string
	Env     map[string]string
	// Pause hands a scenario that has failed to Runtime.Pause and Options.Paused.
	Pause bool
	// Watch makes a worker report the files that a listing or a scenario depends on.
	Watch bool
	// Secrets names the variables that any file of the run asks for with secret().
	Secrets []string
	// Live is the address at which a worker connects to the live view, or "".
	Live string
	// BrowserPool is the address at which a worker borrows a browser, or "".
	BrowserPool string
}

// Redactor returns a redactor for every secret in the settings and the environment.
func (s *Settings) Redactor() *redact.Redactor {
	r := redact.New()
	r.AddEnv(os.Environ(), slices.Concat(s.Config.Transport.RedactEnvNames, s.Secrets))
	s.addOwnSecrets(r)
	return r
}

func (s *Settings) addOwnSecrets(r *redact.Redactor) {
	r.AddEnv(s.Environ(), slices.Concat(s.Config.Transport.RedactEnvNames, s.Secrets))
	s.Config.AddSecrets(r)
	for name, value := range s.Params {
		r.AddVariable(name, value)
	}
}

// request is a message to a worker. A worker lists any number of files, and then
// runs at most one job.
type request struct {
	Settings *Settings `json:",omitempty"`
	Paths    paths
	// Job is nil in a request to list the file.
	Job *job `json:",omitempty"`
	// KeepBrowsers makes the worker the run's browser pool, which runs no job.
	KeepBrowsers bool `json:",omitempty"`
	// StartDesktop makes the worker start a desktop for the job that it will get.
	StartDesktop bool `json:",omitempty"`
	// Setup answers a reply's NeedsSetup.
	Setup *setupOutcome `json:",omitempty"`
}

// paths are sent as bytes, because a JSON string must be UTF-8 and a file name need not be.
type paths struct {
	Root, File []byte
	// Dir is the folder of a job's trace, which the parent has already created.
	Dir []byte
}

func newRequest(settings *Settings, file, dir string, j *job) request {
	return request{Settings: settings, Paths: paths{[]byte(settings.Root), []byte(file), []byte(dir)}, Job: j}
}

type job struct {
	Scenario engine.Scenario
	Began    time.Time
	// Handler is the key in Runtime.Handlers of what runs in place of a scenario file, or "".
	Handler  string           `json:",omitempty"`
	Mutation *engine.Mutation `json:",omitempty"`
}

type setupOutcome struct {
	Data json.RawMessage `json:",omitempty"`
	// Secrets names the secret variables that the run knows of by now, because Data may hold their values.
	Secrets []string `json:",omitempty"`
	// Problem says why there is no data. If Skipped is set, it is the reason for the skip.
	Problem string `json:",omitempty"`
	Skipped bool   `json:",omitempty"`
}

// reply is a message from a worker.
type reply struct {
	Listed     *listing         `json:",omitempty"`
	NeedsSetup *engine.Scenario `json:",omitempty"`
	Paused     bool             `json:",omitempty"`
	Done       *jobResult       `json:",omitempty"`
}

type listing struct {
	Scenarios []engine.Scenario
	Secrets   []string
	// Written holds the secrets that the file spells out.
	Written []redact.Learned
	Inputs  [][]byte `json:",omitempty"`
	// Ended says why the file has no scenarios.
	Ended *report.Ended
}

type jobResult struct {
	Data     json.RawMessage  `json:",omitempty"`
	Mutation *engine.Mutation `json:",omitempty"`
	Inputs   [][]byte         `json:",omitempty"`
	// Secrets is set if the run has services, whose logs may show them.
	Secrets []redact.Learned `json:",omitempty"`
	// TraceErr says why the trace is incomplete.
	TraceErr string `json:",omitempty"`
}

// listingTimeout limits the evaluation of a file's declarations.
func listingTimeout(c *config.Config) time.Duration { return min(c.Timing.Scenario, time.Minute) }
