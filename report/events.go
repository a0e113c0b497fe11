package report

// Event is one line of the trace. Besides the types in this file, these parts of a report are events. Probes,
// Launch, ATSPI, CDP, Visual, Vision, GroundingAudit, Agentic, Plan, Escalation and Inbox replace the
// previous value. Timings is added to it. Row, Group and Grounding replace the entry that has the same
// number. Check, Bug, Transfer, ATSPIAction, Screenshot, Snapshot, Log, Video, Frame, Connection, Message,
// Attempt and Warning are appended.
type Event interface{ eventType() Word }

// Started is the first event of a trace.
type Started struct {
	Run    Run   `json:"run"`
	Agent  Agent `json:"agent"`
	Strict bool  `json:"strict,omitempty"`
	// WarningsAreConcerns is set by "runner.warnings: concern".
	WarningsAreConcerns bool `json:"warnings_are_concerns,omitempty"`
	// XFail is why the test is expected to fail, or "".
	XFail string `json:"xfail,omitempty"`
}

// Outline lists the steps and checks that have a literal name in the scenario's source. If the run ends
// early, those that it did not reach are reported as never-reached.
type Outline struct {
	Groups []Group `json:"groups,omitempty"`
	Checks []Check `json:"checks,omitempty"`
}

// Subject names the app under test. Only the first Subject of a trace counts.
type Subject struct {
	App string `json:"app"`
}

// RowStarted is written before a row acts, with what is known by then.
type RowStarted Row

// RowNoted adds to the result of a row what was noticed after its end.
type RowNoted struct {
	Row  int    `json:"row"`
	Text string `json:"text"`
}

// GroupStarted is written when a step begins.
type GroupStarted Group

// Recovered says that the failures in rows First to Last were handled: by retry, by a plan's fallback, or by
// a caller that may try again. The report leaves out those rows' checks and warnings, and the steps from
// FirstGroup to LastGroup.
type Recovered struct {
	First      int `json:"first"`
	Last       int `json:"last"`
	FirstGroup int `json:"first_group,omitempty"`
	LastGroup  int `json:"last_group,omitempty"`
}

// Concern turns a pass into a pass with concerns.
type Concern struct {
	Text string `json:"text"`
}

// Note is information about the run that does not affect the verdict.
type Note struct {
	Text string `json:"text"`
}

// SecretNamed says that an environment variable holds a secret, so that the process that finishes the record
// can redact it too.
type SecretNamed struct {
	Variable Word `json:"variable"`
}

// Attempt is an earlier attempt at the same scenario, which did not pass.
type Attempt struct {
	N       int      `json:"n"`
	Verdict Verdict  `json:"verdict"`
	Reasons []string `json:"reasons"`
	// Folder holds that attempt's record.
	Folder File  `json:"folder"`
	Bugs   []Bug `json:"bugs,omitempty"`
}

// FileWritten names a file that the run wrote, so that a rerun knows to remove it.
type FileWritten struct {
	File File `json:"file"`
}

// ModelCalled is one call to the model.
type ModelCalled struct {
	Seconds float64 `json:"seconds"`
	Usage   *Usage  `json:"usage,omitempty"`
}

// ModelGivenUp says that the run goes on without its model.
type ModelGivenUp struct {
	Reason string `json:"reason"`
}

// Cause is what ended a run.
type Cause string

// The causes.
const (
	CauseFinished    Cause = "finished"
	CauseFailed      Cause = "failed"
	CauseAppDown     Cause = "app-down"
	CauseScenario    Cause = "scenario-error"
	CauseEnvironment Cause = "environment-error"
	CauseBudget      Cause = "out-of-budget"
	CauseInterrupted Cause = "interrupted"
	CauseEscalated   Cause = "escalated"
	CauseSkipped     Cause = "skipped"
	CauseBlocked     Cause = "blocked"
)

// Ended is the last event of a trace. The verdict is derived from it and from the earlier events.
type Ended struct {
	Cause Cause `json:"cause"`
	// Code distinguishes causes of the same kind, such as "crashed" and "hung".
	Code      Word     `json:"code,omitempty"`
	Failure   *Failure `json:"failure,omitempty"` // nil when the run finished
	StoppedBy string   `json:"stopped_by,omitempty"`
}

func (Started) eventType() Word        { return "started" }
func (Outline) eventType() Word        { return "outline" }
func (Subject) eventType() Word        { return "subject" }
func (RowStarted) eventType() Word     { return "step_started" }
func (Row) eventType() Word            { return "step" }
func (RowNoted) eventType() Word       { return "step_noted" }
func (GroupStarted) eventType() Word   { return "group_started" }
func (Group) eventType() Word          { return "group" }
func (Recovered) eventType() Word      { return "recovered" }
func (Check) eventType() Word          { return "check" }
func (Bug) eventType() Word            { return "bug" }
func (Concern) eventType() Word        { return "concern" }
func (Note) eventType() Word           { return "note" }
func (SecretNamed) eventType() Word    { return "secret_named" }
func (Transfer) eventType() Word       { return "transfer" }
func (ATSPIAction) eventType() Word    { return "atspi_action" }
func (Screenshot) eventType() Word     { return "screenshot" }
func (Log) eventType() Word            { return "log" }
func (Video) eventType() Word          { return "video" }
func (Connection) eventType() Word     { return "connection" }
func (Probes) eventType() Word         { return "probes" }
func (Launch) eventType() Word         { return "launch" }
func (ATSPI) eventType() Word          { return "atspi" }
func (CDP) eventType() Word            { return "cdp" }
func (Visual) eventType() Word         { return "visual" }
func (Timings) eventType() Word        { return "timings" }
func (Vision) eventType() Word         { return "vision" }
func (ModelCalled) eventType() Word    { return "model_called" }
func (ModelGivenUp) eventType() Word   { return "model_given_up" }
func (Grounding) eventType() Word      { return "grounding" }
func (GroundingAudit) eventType() Word { return "grounding_audit" }
func (Agentic) eventType() Word        { return "agentic" }
func (Message) eventType() Word        { return "message" }
func (Plan) eventType() Word           { return "plan" }
func (Escalation) eventType() Word     { return "escalation" }
func (Inbox) eventType() Word          { return "inbox" }
func (Attempt) eventType() Word        { return "attempt" }
func (FileWritten) eventType() Word    { return "kept" }
func (Ended) eventType() Word          { return "ended" }
