package report

import (
	"cmp"
	"fmt"
	"slices"
)

// The results of a task and of a discovery. A verification's is an Outcome.
const (
	Success   Result = "success"
	NoSuccess Result = "no success"
	Bugs      Result = "bugs"
	NoBugs    Result = "no bugs"
)

// maxReasons stops a check that fails in a loop from flooding the reasons.
const maxReasons = 50

// ExitCode returns the exit code that goes with a verdict.
func (v Verdict) ExitCode() int {
	switch v {
	case Pass, PassWithConcerns:
		return 0
	case AppFailed:
		return 1
	}
	return 2
}

// Passes reports whether the verdict is a pass, with or without concerns.
func (v Verdict) Passes() bool { return v.ExitCode() == 0 }

// outcome returns the outcome of a step that the cause ended.
func (c Cause) outcome() Outcome {
	switch c {
	case CauseFinished:
		return Passed
	case CauseSkipped:
		return Skipped
	case CauseFailed, CauseAppDown:
		return Failed
	}
	return Blocked
}

// state returns how a cause ends a run's execution.
func (c Cause) state() State {
	switch c {
	case CauseFinished, CauseFailed, CauseSkipped, CauseBlocked:
		return Completed
	case CauseBudget:
		return TimedOut
	case CauseInterrupted, CauseEscalated:
		return Stopped
	}
	return Errored
}

// judge sets the verdict and every field that depends on it. No other code decides a verdict.
func (r *Report) judge(started Started, ended Ended, concerns []string) {
	if ended.Failure == nil {
		ended.Failure = &Failure{Message: string(ended.Cause)}
	}
	f := r.collectFindings(ended)
	f.concerns = concerns
	r.Run.State = ended.Cause.state()
	if r.Run.State == Completed {
		r.judgeCompleted(f, started)
	} else {
		r.judgeEndedEarly(f, ended)
	}
	rollUp(r.Groups, r.Checks)

	r.Outcome = cmp.Or(r.Outcome, Word(r.Verdict))
	r.Reasons = orEmpty(slices.Compact(r.Reasons))
	if more := len(r.Reasons) - maxReasons; more > 1 {
		r.Reasons = append(r.Reasons[:maxReasons], fmt.Sprintf("and %d more", more))
	}
}

func (r *Report) judgeEndedEarly(f findings, ended Ended) {
	r.Verdict, r.Failure = TestError, ended.Failure
	switch ended.Cause {
	case CauseAppDown:
		r.Verdict = AppFailed
	case CauseInterrupted, CauseEscalated:
		r.Outcome = Word(ended.Cause)
	}
	r.Run.StateCode = cmp.Or(ended.Code, Word(ended.Cause))
	r.Run.StateReason, r.Run.StoppedBy = ended.Failure.Message, ended.StoppedBy
	r.Reasons = slices.Concat([]string{ended.Failure.Reason()}, reasons(f.failures), f.unjudged, f.concerns)
}

func (r *Report) judgeCompleted(f findings, started Started) {
	if started.WarningsAreConcerns && f.outcome() != Failed {
		f.warnings = r.Warnings
	}
	switch {
	case started.XFail != "":
		r.expectFailure(&f, started.XFail)
	case r.Run.Type == Discovery:
		r.fileAsBugs(&f)
	}
	outcome := f.outcome()
	if outcome != Failed {
		f.concerns = append(f.concerns, r.impliedConcerns(len(f.concerns) > 0)...)
		for _, w := range f.warnings {
			f.concerns = append(f.concerns, w.Headline())
		}
	}
	r.Reasons = slices.Concat(reasons(f.inOrder()), f.blockReasons, f.unjudged, f.concerns)

	switch {
	case outcome == Failed:
		r.Verdict, r.Failure = AppFailed, f.failures[len(f.failures)-1]
		if !f.endedByFailure {
			r.Failure = f.failures[0]
		}
	case len(f.blockReasons) > 0:
		r.Verdict = TestError
	case started.Strict && len(f.unjudged) > 0:
		r.Verdict, r.Reasons = TestError, append(r.Reasons, "a strict run fails if a check was not judged")
	case started.Strict && len(f.concerns) > 0:
		r.Verdict, r.Reasons, outcome = AppFailed, append(r.Reasons, "a strict run fails if it has a concern"), Failed
	case len(r.Reasons) > 0:
		r.Verdict = PassWithConcerns
	default:
		r.Verdict = Pass
	}
	if outcome == Skipped {
		r.Reasons = append(r.Reasons, f.skipReasons...)
	} else if f.endedBySkip {
		// The result comes from the checks before the skip, so a reason says that the rest did not run.
		r.Reasons = append(r.Reasons, "the rest was "+f.skipReasons[len(f.skipReasons)-1])
	}
	r.Run.Result = r.result(outcome)
}

// expectFailure inverts the outcome of a test that is marked xfail.
func (r *Report) expectFailure(f *findings, why string) {
	switch f.outcome() {
	case Passed:
		if f.endedBySkip { // the skip may have come before the expected failure
			f.passed = false
			return
		}
		f.failures = []*Failure{{Source: r.Run.File, Message: "the test passed, but is marked xfail: " + why}}
	case Failed:
		excused := findings{concerns: f.concerns, skipReasons: append([]string{"failed as expected: " + why}, reasons(f.failures)...)}
		if f.endedByBlock { // xfail covers the app's mistakes, and not a test that could not run
			excused.blockReasons = f.blockReasons[len(f.blockReasons)-1:]
		}
		*f = excused
		// A run that passes holds no failed or blocked check.
		for i, c := range r.Checks {
			if WorstOutcome(c.Outcome, Passed) != Passed {
				r.Checks[i].Outcome, r.Checks[i].Detail = Skipped, joinText(": ", string(c.Outcome)+" as expected", c.Detail)
			}
		}
		for i, g := range r.Groups {
			if WorstOutcome(g.Outcome, Passed) != Passed {
				r.Groups[i].Outcome, r.Groups[i].Reason = Skipped, joinText(": ", string(g.Outcome)+" as expected", g.Reason)
			}
		}
	}
}

// fileAsBugs turns the failures of a discovery test, which cannot fail, into bugs.
func (r *Report) fileAsBugs(f *findings) {
	for _, failure := range f.failures {
		bug := Bug{ID: len(r.Bugs) + 1, Title: failure.Headline(), Severity: "medium", Detail: failure.Explain(""), Row: failure.Row}
		if row := r.Row(failure.Row); row != nil {
			bug.Group, bug.Screenshot = row.Group, row.Screenshot
		}
		r.Bugs = append(r.Bugs, bug)
		f.concerns = append(f.concerns, "filed as a bug: "+failure.Reason())
	}
	if len(f.failures) > 0 {
		// Steps that a failure blocked become concerns too.
		f.concerns, f.blockReasons = append(f.concerns, f.blockReasons...), nil
		f.failures, f.passed = nil, true
	}
}

// impliedConcerns derives concerns from the rest of the report. The agent and a plan raise their own
// concerns, so the ones derived for them are used only if the run has no explicit concern.
func (r *Report) impliedConcerns(hasExplicitConcern bool) []string {
	var concerns []string
	switch {
	case hasExplicitConcern:
	case r.Agentic.ModelVerdict == "goal-not-met":
		concerns = append(concerns, joinText(": ", "the agent did not meet its goal", r.Agentic.ModelSummary))
	case r.Agentic.Degraded:
		concerns = append(concerns, "the agent gave up before it finished")
	case r.Plan != nil && r.Plan.FailedStep > 0:
		concerns = append(concerns, joinText(": ", fmt.Sprintf("the plan fell back at step %d", r.Plan.FailedStep), r.Plan.Reason))
	}
	for _, earlier := range r.Earlier {
		what := fmt.Sprintf("attempt %d of %d was %s", earlier.N, r.Run.Attempts, earlier.Verdict)
		concerns = append(concerns, joinText(": ", append([]string{what}, earlier.Reasons[:min(len(earlier.Reasons), 1)]...)...))
	}
	return concerns
}

// result translates an outcome into the result for the run's test type.
func (r *Report) result(outcome Outcome) Result {
	judged := outcome == Passed || outcome == Failed
	switch {
	case r.Run.Type == Discovery && len(r.Bugs) > 0:
		return Bugs
	case r.Run.Type == Discovery && judged:
		return NoBugs
	case r.Run.Type == Task && outcome == Passed && !r.goalMissed():
		return Success
	case r.Run.Type == Task && judged:
		return NoSuccess
	}
	return Result(outcome)
}

// goalMissed reports whether the agent said that it failed, or gave up and no check passed.
func (r *Report) goalMissed() bool {
	checked := slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Outcome == Passed })
	return r.Agentic.ModelVerdict == "goal-not-met" || r.Agentic.Degraded && !checked
}

func reasons(failures []*Failure) []string {
	texts := make([]string, len(failures))
	for i, failure := range failures {
		texts[i] = failure.Reason()
	}
	return texts
}
