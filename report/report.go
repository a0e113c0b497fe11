// Package report defines the record of a run: the events of its trace, and the report that is built from them.
//
// A field of type string is free text and is redacted. A fixed word, an id or a file name has its own type,
// and is never redacted.
package report

import (
	"encoding/json"
	"time"
)

// Schema names the format of report.json and summary.json.
const Schema Word = "nix-testbench-report/1"

// Word is a fixed word or an id.
type Word string

// File is a slash-separated path inside a scenario's output folder.
type File string

// Verdict is the overall result of a scenario.
type Verdict string

// The verdicts, from best to worst.
const (
	Pass             Verdict = "pass"
	PassWithConcerns Verdict = "pass-with-concerns"
	AppFailed        Verdict = "app-failed"
	TestError        Verdict = "test-error"
)

// Report is report.json.
type Report struct {
	Schema  Word     `json:"schema"`
	App     string   `json:"app"`
	Screen  Word     `json:"screen,omitempty"`
	Verdict Verdict  `json:"verdict"`
	Outcome Word     `json:"outcome"`
	Reasons []string `json:"reasons"`
	// Failure explains what ended the run, or else its first failed check.
	Failure *Failure `json:"failure,omitempty"`
	// Warnings lists the steps whose pass may prove nothing.
	Warnings []Warning `json:"warnings,omitempty"`
	Run      Run       `json:"run"`
	// Earlier lists the attempts that failed before this one.
	Earlier []Attempt `json:"earlier_attempts,omitempty"`

	Probes Probes  `json:"probes"`
	Launch *Launch `json:"launch,omitempty"`
	ATSPI  *ATSPI  `json:"atspi,omitempty"`
	CDP    *CDP    `json:"cdp,omitempty"`
	Visual Visual  `json:"visual"`

	Steps        []Row         `json:"steps"`
	Groups       []Group       `json:"groups,omitempty"`
	Checks       []Check       `json:"checks,omitempty"`
	Bugs         []Bug         `json:"bugs,omitempty"`
	Transfers    []Transfer    `json:"transfers,omitempty"`
	ATSPIActions []ATSPIAction `json:"atspi_actions,omitempty"`
	Screenshots  []Screenshot  `json:"screenshots,omitempty"`
	Snapshots    []Snapshot    `json:"snapshots,omitempty"`
	Logs         []Log         `json:"logs,omitempty"`
	Videos       []Video       `json:"videos,omitempty"`
	Frames       []Frame       `json:"frames,omitempty"`
	Backends     []Connection  `json:"backends,omitempty"`

	Grounding      []Grounding     `json:"grounding,omitempty"`
	GroundingAudit *GroundingAudit `json:"grounding_audit,omitempty"`
	Agentic        Agentic         `json:"agentic"`
	Transcript     []Message       `json:"transcript,omitempty"`
	Plan           *Plan           `json:"plan,omitempty"`
	Escalation     *Escalation     `json:"escalation,omitempty"`
	Inbox          *Inbox          `json:"inbox,omitempty"`

	Timings Timings  `json:"timings"`
	Agent   Agent    `json:"agent"`
	Notes   []string `json:"notes,omitempty"`
}

// TestType is what a scenario is for.
type TestType string

// The test types.
const (
	Verification TestType = "verification"
	Task         TestType = "task"
	Discovery    TestType = "discovery"
)

// State is how a run's execution ended.
type State string

// The states. Incomplete is only ever imported.
const (
	Completed  State = "completed"
	Stopped    State = "stopped"
	TimedOut   State = "timeout"
	Errored    State = "error"
	Incomplete State = "incomplete"
)

// Result is a completed run's verdict, in the words of its test type.
type Result string

// Run says which run this is and how it ended.
type Run struct {
	ID          Word      `json:"id"`
	TestID      string    `json:"test_id,omitempty"` // the same in every run of one test
	Name        string    `json:"name"`
	File        string    `json:"file"`
	Variant     string    `json:"variant,omitempty"`
	Type        TestType  `json:"type"`
	Version     string    `json:"version,omitempty"`
	State       State     `json:"state,omitempty"`
	StateCode   Word      `json:"state_code,omitempty"`
	StateReason string    `json:"state_reason,omitempty"`
	StoppedBy   string    `json:"stopped_by,omitempty"`
	Result      Result    `json:"result,omitempty"`
	Started     time.Time `json:"started"`
	StartedBy   string    `json:"started_by,omitempty"`
	Tags        []string  `json:"tags,omitempty"`
	Env         string    `json:"env,omitempty"`
	Build       string    `json:"build,omitempty"`
	BuildURL    string    `json:"build_url,omitempty"`
	Players     []string  `json:"players,omitempty"`
	Attempts    int       `json:"attempts"`
	TestRail    []int     `json:"testrail,omitempty"`
}

// Timings holds durations in seconds.
type Timings struct {
	Total   float64 `json:"total_s"`
	Boot    float64 `json:"boot_s"`
	Launch  float64 `json:"launch_s"`
	Steps   float64 `json:"steps_s"`
	Plan    float64 `json:"plan_s"`
	Agentic float64 `json:"agentic_s"`
	Model   float64 `json:"model_s"`
}

// Agent says which binary and configuration made the report.
type Agent struct {
	Version           Word            `json:"version"`
	DeterministicOnly bool            `json:"deterministic_only"`
	Vision            *Vision         `json:"vision,omitempty"`
	LegacyEnv         []Word          `json:"legacy_env,omitempty"`
	OperatorConfig    json.RawMessage `json:"operator_config"`
}
