package report

// Event is one line of the trace. Besides the types in this file, these parts
// of a report are events: Probes, Launch, ATSPI, CDP, Visual, Vision,
// GroundingAudit, Agentic, Plan, Escalation and Inbox replace what was there;
// Timings adds to it; Row, Group and Grounding complete the entry with their
// number; Check, Bug, Transfer, ATSPIAction, Screenshot, Log, Video, Connection,
// Message and Attempt are appended.
type Event interface{ eventType() Word }

// Started opens a trace.
type Started struct {
	Run    Run   `json:"run"`
	Agent  Agent `json:"agent"`
	Strict bool  `json:"strict,omitempty"`
	// XFail is why the test is expected to fail, or "".
	XFail string `json:"xfail,omitempty"`
}

// Outline lists the steps and checks with a literal name that the scenario's
// code holds. Those that a run cut short had yet to reach become never-reached.
type Outline struct {
	Groups []Group `json:"groups,omitempty"`
	Checks []Check `json:"checks,omitempty"`
}

// Subject names the app under test. The first one stands.
type Subject struct {
	App string `json:"app"`
}

// RowStarted is written before a row acts, with what is known by then.
type RowStarted Row

// GroupStarted is written when a step begins.
type GroupStarted Group

// Recovered says that failures in the rows First to Last were made good, by
// retry, a plan's fallback or a caller that may try again. Their checks, and the
// steps from FirstGroup to LastGroup, no longer count.
type Recovered struct {
	First      int `json:"first"`
	Last       int `json:"last"`
	FirstGroup int `json:"first_group,omitempty"`
	LastGroup  int `json:"last_group,omitempty"`
}

// Concern is something that a passing run should be looked at for.
type Concern struct {
	Text string `json:"text"`
}

// Note is a remark on the run that leaves the verdict alone.
type Note struct {
	Text string `json:"text"`
}

// SecretNamed says that a variable holds a secret, so that whoever finishes the
// record can keep it out too.
type SecretNamed struct {
	Variable Word `json:"variable"`
}

// Attempt is an earlier try of the same scenario, which did not pass.
type Attempt struct {
	N       int      `json:"n"`
	Verdict Verdict  `json:"verdict"`
	Reasons []string `json:"reasons"`
	// Folder holds that try's own record.
	Folder File `json:"folder"`
}

// Kept names a file that the run wrote, so that a rerun knows to remove it.
type Kept struct {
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

// Ended closes a trace. The verdict follows from it and from what went before.
type Ended struct {
	Cause Cause `json:"cause"`
	// Code tells causes of one kind apart, such as "crashed" and "hung".
	Code      Word     `json:"code,omitempty"`
	Failure   *Failure `json:"failure,omitempty"` // nil when the run finished
	StoppedBy string   `json:"stopped_by,omitempty"`
}

func (Started) eventType() Word        { return "started" }
func (Outline) eventType() Word        { return "outline" }
func (Subject) eventType() Word        { return "subject" }
func (RowStarted) eventType() Word     { return "step_started" }
func (Row) eventType() Word            { return "step" }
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
func (Kept) eventType() Word           { return "kept" }
func (Ended) eventType() Word          { return "ended" }
