package run

import (
	"fmt"
	"slices"

	"kasmstar/report"
)

// failedAttempt is the attempt before the current one.
type failedAttempt struct {
	report *report.Report
	ending report.Ended
}

// standingFailure returns the ending for a retry that skipped what the attempt before it had failed on, or nil.
// Such a retry has not shown that the failure is gone.
func (a *attempt) standingFailure() *report.Ended {
	if a.previous == nil || a.report.Failure != nil || !a.skippedFailedPart() {
		return nil
	}
	ending, failure := a.previous.ending, *a.previous.report.Failure
	if a.previous.report.Run.State == report.Completed {
		ending.Cause = report.CauseFailed
		if a.item.Scenario.XFail != "" {
			ending.Cause = report.CauseBlocked // xfail would excuse a failure
		}
	}
	earlier := a.earlier[len(a.earlier)-1]
	// The row and the evidence belong to the earlier record.
	failure.Row, failure.Evidence = 0, nil
	failure.Message += fmt.Sprintf(" (in attempt %d, kept in %s; the retry skipped this, so the failure stands)", earlier.N, earlier.Folder)
	ending.Failure = &failure
	return &ending
}

func (a *attempt) skippedFailedPart() bool {
	before, now := a.previous.report, a.report
	failedRow := before.Row(before.Failure.Row)
	if failedRow != nil && passedCalls(now, failedRow) > passedCalls(before, failedRow) {
		return false
	}
	if a.ending.Cause == report.CauseSkipped {
		// A failure outside any row, such as a crash at the end, is gone if the retry came as far and passed something.
		return failedRow != nil || now.Run.Result == report.Result(report.Skipped) || len(now.Steps) < len(before.Steps)
	}
	if a.item.Scenario.XFail != "" {
		return false // its failed steps are shown as skipped
	}
	return slices.ContainsFunc(now.Groups, func(step report.Group) bool {
		return step.Outcome == report.Skipped && slices.ContainsFunc(before.Groups, func(old report.Group) bool {
			return old.Name == step.Name && (old.Outcome == report.Failed || old.Outcome == report.Blocked)
		})
	})
}

// passedCalls counts the rows that passed and come from the same call in the source as like. A loop has several.
func passedCalls(r *report.Report, like *report.Row) int {
	count := 0
	for _, row := range r.Steps {
		if row.OK && row.Source == like.Source {
			count++
		}
	}
	return count
}
