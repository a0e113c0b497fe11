package report

// Digest is a short summary of a run, with what one row of a table needs.
type Digest struct {
	Run     Run     `json:"run"`
	Verdict Verdict `json:"verdict"`
	// Standing maps every test type and state to one scale, so that runs can be compared. It is Failed if the
	// app misbehaved, and Blocked if the run was inconclusive.
	Standing   Outcome         `json:"standing"`
	Reason     string          `json:"reason,omitempty"`
	DurationS  float64         `json:"duration_s"`
	Checks     map[Outcome]int `json:"checks"`
	Bugs       int             `json:"bugs"`
	BugsByStep []StepBugs      `json:"bugs_by_step,omitempty"`
	// Warnings holds the code of each warning.
	Warnings []WarningCode `json:"warnings,omitempty"`
}

// StepBugs counts the bugs of one step. Step is "" for bugs outside any step.
type StepBugs struct {
	Step string `json:"step"`
	Bugs int    `json:"bugs"`
}

// Digest returns a short summary of the report.
func (r *Report) Digest() Digest {
	const maxReasonBytes = 400
	d := Digest{
		Run: r.Run, Verdict: r.Verdict, Standing: r.standing(), DurationS: r.Timings.Total,
		Checks: map[Outcome]int{}, Bugs: len(r.Bugs),
	}
	if len(r.Reasons) > 0 {
		d.Reason = Shorten(r.Reasons[0], maxReasonBytes)
	}
	for _, check := range r.Checks {
		d.Checks[check.Outcome]++
	}
	for _, warning := range r.Warnings {
		d.Warnings = append(d.Warnings, warning.Code)
	}
	type step struct {
		name        string
		id, attempt int
	}
	index := map[step]int{}
	for _, bug := range r.Bugs {
		key := step{bug.Group, bug.GroupID, bug.Attempt}
		i, known := index[key]
		if !known {
			i, index[key] = len(index), len(index)
			d.BugsByStep = append(d.BugsByStep, StepBugs{Step: bug.Group})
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
