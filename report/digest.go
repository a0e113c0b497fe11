package report

import "slices"

// Digest is a run in brief, as one row of a table shows it.
type Digest struct {
	Run     Run     `json:"run"`
	Verdict Verdict `json:"verdict"`
	// Standing puts every type and state on one scale, so that runs can be
	// compared: failed if the app did wrong, blocked if there is no telling.
	Standing   Outcome         `json:"standing"`
	Reason     string          `json:"reason,omitempty"`
	DurationS  float64         `json:"duration_s"`
	Checks     map[Outcome]int `json:"checks"`
	Bugs       int             `json:"bugs"`
	BugsByStep []StepBugs      `json:"bugs_by_step,omitempty"`
}

// StepBugs counts the bugs of one step, or of none when Step is "".
type StepBugs struct {
	Step string `json:"step"`
	Bugs int    `json:"bugs"`
}

// Digest returns the report in brief.
func (r *Report) Digest() Digest {
	const maxReasonBytes = 400
	d := Digest{Run: r.Run, Verdict: r.Verdict, Standing: r.standing(), DurationS: r.Timings.Total, Checks: map[Outcome]int{}, Bugs: len(r.Bugs)}
	if len(r.Reasons) > 0 {
		d.Reason = Shorten(r.Reasons[0], maxReasonBytes)
	}
	for _, check := range r.Checks {
		d.Checks[check.Outcome]++
	}
	for _, bug := range r.Bugs {
		i := slices.IndexFunc(d.BugsByStep, func(s StepBugs) bool { return s.Step == bug.Group })
		if i < 0 {
			i, d.BugsByStep = len(d.BugsByStep), append(d.BugsByStep, StepBugs{Step: bug.Group})
		}
		d.BugsByStep[i].Bugs++
	}
	return d
}

func (r *Report) standing() Outcome {
	switch {
	case r.Verdict == AppFailed || r.Run.Result == NoSuccess:
		return Failed
	case r.Verdict == TestError || r.Run.Result == Result(Blocked):
		return Blocked
	case r.Run.Result == Result(Skipped):
		return Skipped
	}
	return Passed
}
