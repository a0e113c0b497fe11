package report

import (
	"fmt"
	"slices"
	"strings"
)

// maxSummaryReasonBytes limits each reason in a summary.
const maxSummaryReasonBytes = 2000

// NotStarted is the state code of a scenario that did not start because the run was stopped.
const NotStarted Word = "not-started"

// Summary is summary.json.
type Summary struct {
	Schema  Word    `json:"schema"`
	Verdict Verdict `json:"verdict"`
	// Error says why there is no scenario.
	Error     string     `json:"error,omitempty"`
	Counts    Counts     `json:"counts"`
	DurationS float64    `json:"duration_s"`
	Shard     *Shard     `json:"shard,omitempty"`
	Scenarios []Scenario `json:"scenarios"`
}

// Shard says which part of a larger run a summary covers.
type Shard struct {
	Index int `json:"index"` // from 1
	Count int `json:"count"`
	// Plan is a hash of how all the scenarios were assigned to shards. Shards with different plans may have
	// missed a scenario, or run it twice.
	Plan Word `json:"plan"`
}

// Scenario is a scenario's entry in a summary.
type Scenario struct {
	// Name is the name of its folder.
	Name    string  `json:"name"`
	File    string  `json:"file"`
	Variant string  `json:"variant,omitempty"`
	Verdict Verdict `json:"verdict"`
	Outcome Word    `json:"outcome"`
	// Error says why it never ran.
	Error     string    `json:"error,omitempty"`
	State     State     `json:"state"`
	Result    Result    `json:"result,omitempty"`
	DurationS float64   `json:"duration_s"`
	Attempts  int       `json:"attempts"`
	Bugs      int       `json:"bugs,omitempty"`
	Reasons   []string  `json:"reasons,omitempty"`
	Warnings  []Warning `json:"warnings,omitempty"`
	// Rerun is the command that runs it again, if it did not pass.
	Rerun string `json:"rerun,omitempty"`

	// These are for the other views of a summary.
	Digest     Digest     `json:"-"`
	Failure    *Failure   `json:"-"`
	OtherDiffs []*Failure `json:"-"`
	Earlier    []Attempt  `json:"-"`
	TestRail   []int      `json:"-"`
	Steps      []Group    `json:"-"` // only with TestRail
	Screenshot File       `json:"-"` // of the failure
	Code       Word       `json:"-"`
}

// Summarize returns a report's summary entry. The entry does not keep the report's rows in memory.
func Summarize(folder string, r *Report) Scenario {
	const maxSummaryReasons = 10
	s := Scenario{
		Name: folder, File: r.Run.File, Verdict: r.Verdict, Outcome: r.Outcome, State: r.Run.State, Result: r.Run.Result,
		DurationS: r.Timings.Total, Attempts: r.Run.Attempts, Bugs: len(r.Bugs), Warnings: r.Warnings, Variant: r.Run.Variant,
		Digest: r.Digest(), Failure: r.Failure, Earlier: r.Earlier, TestRail: r.Run.TestRail, Code: r.Run.StateCode,
	}
	s.OtherDiffs = r.OtherDiffs()
	for _, reason := range r.Reasons[:min(len(r.Reasons), maxSummaryReasons)] {
		s.Reasons = append(s.Reasons, Shorten(reason, maxSummaryReasonBytes))
	}
	if len(r.Reasons) > maxSummaryReasons {
		s.Reasons = append(s.Reasons, "the report has more")
	}
	if r.Verdict == TestError && r.Run.State != Completed && len(r.Steps) == 0 && len(s.Reasons) > 0 {
		s.Error = s.Reasons[0]
	}
	if len(s.TestRail) > 0 {
		s.Steps = r.Groups
	}
	if r.Failure != nil {
		for _, file := range r.Failure.Evidence {
			if strings.HasPrefix(string(file), "screenshots/") {
				s.Screenshot = file
			}
		}
	}
	return s
}

// OtherReasons returns the reasons other than those that Failure and Warnings explain. One that has a diff is given with it.
func (s *Scenario) OtherReasons() []string {
	var explained []string
	if s.Failure != nil {
		explained = append(explained, Shorten(s.Failure.Reason(), maxSummaryReasonBytes))
	}
	for _, warning := range s.Warnings {
		explained = append(explained, Shorten(warning.Headline(), maxSummaryReasonBytes))
	}
	others := slices.DeleteFunc(slices.Clone(s.Reasons), func(reason string) bool { return slices.Contains(explained, reason) })
	for _, f := range s.OtherDiffs {
		if i := slices.Index(others, Shorten(f.Reason(), maxSummaryReasonBytes)); i >= 0 {
			brief := Failure{Message: f.Message, Action: f.Action, Source: f.Source, Wanted: f.Wanted, Seen: f.Seen, Diff: f.Diff}
			others[i] = brief.Explain("")
		}
	}
	return others
}

// Skipped reports whether the scenario has a passing verdict and the result "skipped".
func (s *Scenario) Skipped() bool { return s.Verdict.Passes() && s.Result == Result(Skipped) }

// NewSummary builds the summary of the scenarios. With none it is a test-error, because a run that tested
// nothing must not pass.
func NewSummary(scenarios []Scenario) *Summary {
	s := &Summary{Schema: Schema, Verdict: Pass, Scenarios: orEmpty(scenarios)}
	if len(scenarios) == 0 {
		s.Verdict = TestError
	}
	for i := range scenarios {
		s.Verdict = Worst(s.Verdict, scenarios[i].Verdict)
		s.Counts.Add(&scenarios[i])
	}
	return s
}

// Tally returns the counts of the scenarios, and of their warnings if there are any.
func (s *Summary) Tally() string {
	warnings := 0
	for i := range s.Scenarios {
		warnings += len(s.Scenarios[i].Warnings)
	}
	switch warnings {
	case 0:
		return s.Counts.String()
	case 1:
		return s.Counts.String() + ", with 1 warning,"
	}
	return fmt.Sprintf("%s, with %d warnings,", s.Counts, warnings)
}

// Counts counts scenarios by result. Each is counted once.
type Counts struct {
	Passed   int `json:"passed"`
	Concerns int `json:"concerns"`
	Failed   int `json:"failed"`
	Errors   int `json:"errors"`
	Skipped  int `json:"skipped"`
}

// Add counts a scenario.
func (c *Counts) Add(s *Scenario) {
	switch {
	case s.Skipped():
		c.Skipped++
	case s.Verdict == Pass:
		c.Passed++
	case s.Verdict == PassWithConcerns:
		c.Concerns++
	case s.Verdict == AppFailed:
		c.Failed++
	default:
		c.Errors++
	}
}

// Total returns the number of scenarios counted.
func (c Counts) Total() int { return c.Passed + c.Concerns + c.Failed + c.Errors + c.Skipped }

func (c Counts) String() string {
	parts := []string{fmt.Sprintf("%d passed", c.Passed)}
	for _, part := range []struct {
		n    int
		what string
	}{{c.Concerns, "passed with concerns"}, {c.Failed, "failed"}, {c.Errors, "in error"}, {c.Skipped, "skipped"}} {
		if part.n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", part.n, part.what))
		}
	}
	return strings.Join(parts, ", ")
}
