package report

import (
	"cmp"
	"fmt"
	"slices"
)

// findings collects what a run's checks, steps and ending report, grouped by severity.
type findings struct {
	failures     []*Failure
	blockReasons []string
	unjudged     []string
	skipReasons  []string
	concerns     []string
	// warnings holds the warnings that count as concerns.
	warnings []Warning
	// passed is set if a check or a step passed, or if there was nothing to evaluate.
	passed bool
	// endedByFailure is set if the last of the failures ended the run.
	endedByFailure bool
	// endedBySkip and endedByBlock are set if the last of the skip or block reasons ended the run.
	endedBySkip, endedByBlock bool
}

// outcome returns the most severe outcome of the whole run.
func (f *findings) outcome() Outcome {
	switch {
	case len(f.failures) > 0:
		return Failed
	case len(f.blockReasons)+len(f.unjudged) > 0:
		return Blocked
	case f.passed:
		return Passed
	}
	return Skipped
}

// collectFindings lists each failure once, although one failure can appear as a check, as each enclosing step
// and as the ending.
func (r *Report) collectFindings(ended Ended) findings {
	var f findings
	var ending *Failure
	if ended.Cause.outcome() == Failed {
		ending = ended.Failure
	}
	for _, c := range r.Checks {
		where := FileLine(c.Source)
		switch {
		case c.Outcome == Passed || c.Outcome == Skipped || c.Outcome == NeverReached:
		case c.Outcome == Blocked && c.Unjudged:
			f.unjudged = append(f.unjudged, joinText(": ", where, "not judged", c.Name, c.Detail))
		case c.Outcome == Blocked:
			f.blockReasons = append(f.blockReasons, joinText(": ", where, "blocked", c.Name, c.Detail))
		case ending == nil || c.Row == 0 || c.Row != ending.Row:
			f.failures = append(f.failures, r.checkFailure(c))
		}
	}
	for _, g := range r.Groups {
		switch g.Outcome {
		case Passed, NeverReached:
		case Skipped:
			f.skipReasons = append(f.skipReasons, joinText(": ", fmt.Sprintf("step %q is skipped", g.Name), g.Reason))
		case Blocked:
			f.blockReasons = append(f.blockReasons, joinText(": ", FileLine(g.Source), fmt.Sprintf("step %q is blocked", g.Name), g.Reason))
		default:
			if !explains(ending, g) && !slices.ContainsFunc(f.failures, func(known *Failure) bool { return explains(known, g) }) {
				f.failures = append(f.failures, r.groupFailure(g))
			}
		}
	}
	slices.SortStableFunc(f.failures, func(a, b *Failure) int { return cmp.Compare(a.Row, b.Row) })

	evaluated, passed := r.ownOutcomes()
	f.passed = passed
	switch ended.Cause {
	case CauseFinished:
		f.passed = passed || !evaluated
	case CauseFailed:
		f.failures, f.endedByFailure = append(f.failures, ending), true
	case CauseBlocked:
		f.blockReasons = append(f.blockReasons, joinText(": ", FileLine(ended.Failure.Source), "blocked", ended.Failure.Message))
		f.endedByBlock = true
	case CauseSkipped:
		f.skipReasons, f.endedBySkip = append(f.skipReasons, "skipped: "+ended.Failure.Message), true
	}
	return f
}

// inOrder returns the failures in the order in which they happened. Those of a clean-up come after the one that ended the run.
func (f *findings) inOrder() []*Failure {
	last := len(f.failures) - 1
	if !f.endedByFailure || last < 0 || f.failures[last].Row == 0 {
		return f.failures
	}
	return slices.SortedStableFunc(slices.Values(f.failures), func(a, b *Failure) int { return cmp.Compare(a.Row, b.Row) })
}

// explains reports whether a failure is the one that ended a step.
func explains(f *Failure, g Group) bool {
	return f != nil && (g.Reason == unfinishedReason || g.Row > 0 && g.Row == f.Row)
}

// Row returns the row with a number, or nil.
func (r *Report) Row(n int) *Row {
	if i, found := slices.BinarySearchFunc(r.Steps, n, func(row Row, n int) int { return cmp.Compare(row.N, n) }); found {
		return &r.Steps[i]
	}
	return nil
}

// Explanation returns why a row failed, with the row's number, action and source filled in.
func (row *Row) Explanation() *Failure {
	f := *cmp.Or(row.Failure, &Failure{Message: row.Result})
	f.Row, f.Action = row.N, cmp.Or(f.Action, row.Action)
	f.Source, f.Code = cmp.Or(f.Source, row.Source), cmp.Or(f.Code, row.Code)
	return &f
}

func (r *Report) checkFailure(c Check) *Failure {
	if row := r.Row(c.Row); row != nil && row.Failure != nil {
		return row.Explanation()
	}
	return &Failure{Row: c.Row, Source: c.Source, Message: joinText(": ", fmt.Sprintf("check %q failed", c.Name), c.Detail)}
}

func (r *Report) groupFailure(g Group) *Failure {
	if row := r.Row(g.Row); row != nil {
		return row.Explanation()
	}
	return &Failure{Row: g.Row, Source: g.Source, Message: joinText(": ", fmt.Sprintf("step %q failed", g.Name), g.Reason)}
}
