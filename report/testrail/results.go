package testrail

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"kasmstar/report"
	"kasmstar/report/store"
)

// The built-in statuses. Untested, 3, cannot be given to a result.
const (
	statusPassed  = 1
	statusBlocked = 2
	statusRetest  = 4
	statusFailed  = 5
)

const maxVersionBytes = 250

type result struct {
	CaseID   int    `json:"case_id"`
	StatusID int    `json:"status_id"`
	Comment  string `json:"comment"`
	Version  string `json:"version,omitempty"`
	Elapsed  string `json:"elapsed"`

	entry *store.Entry
}

func (r result) delivery() store.Delivery {
	return store.Delivery{Run: r.entry.Run.ID, Case: r.CaseID, Status: r.StatusID}
}

// runLabel begins a comment's last line, by which an export recognises a result that TestRail already has.
const runLabel = "kasmstar run"

// runNamedIn returns the id of the run that a comment is about, or "". TestRail may have wrapped the comment in HTML.
func runNamedIn(comment string) report.Word {
	at := strings.LastIndex(comment, runLabel+": ")
	if at < 0 {
		return ""
	}
	id := comment[at+len(runLabel+": "):] + "\n"
	return report.Word(id[:strings.IndexAny(id, " \r\n<&")])
}

// inSendingOrder sorts runs for export, because TestRail shows a case's last result. Runs that a later job
// repeated go first. The others follow with the worst last, so that one test's pass cannot hide another's
// failure of the same case.
func inSendingOrder(entries []*store.Entry) []*store.Entry {
	type subject struct{ test, env string }
	ordered := slices.SortedStableFunc(slices.Values(entries), func(a, b *store.Entry) int { return a.Run.Started.Compare(b.Run.Started) })
	latestJob, tried := map[subject]report.Word{}, map[subject]bool{}
	for _, e := range ordered {
		key := subject{e.Run.TestID, e.Run.Env}
		if e.Tried() || !tried[key] && e.Standing != report.Skipped {
			latestJob[key], tried[key] = e.Job, e.Tried()
		}
	}
	rank := func(e *store.Entry) int {
		if e.Job != latestJob[subject{e.Run.TestID, e.Run.Env}] {
			return 0
		}
		return statusOf(e) // the ids rise with severity
	}
	slices.SortStableFunc(ordered, func(a, b *store.Entry) int { return cmp.Compare(rank(a), rank(b)) })
	return ordered
}

func statusOf(e *store.Entry) int {
	switch {
	case e.Standing == report.Failed:
		return statusFailed
	case e.Standing == report.Passed:
		return statusPassed
	case e.Run.State == report.Completed:
		return statusBlocked
	}
	return statusRetest
}

func resultsOf(e *store.Entry) []result {
	lines := []string{fmt.Sprintf("%s: %s (%s)", e.Run.Name, e.Verdict, cmp.Or(string(e.Run.Result), string(e.Run.State)))}
	facts := [][2]string{{"reason", e.Reason}, {"env", e.Run.Env}, {"build", e.Run.BuildURL}, {runLabel, string(e.Run.ID)}}
	for _, fact := range facts {
		if fact[1] != "" {
			lines = append(lines, fact[0]+": "+fact[1])
		}
	}
	one := result{
		StatusID: statusOf(e), entry: e,
		// TestRail renders a comment as Markdown. Indenting makes it a code block, which is shown verbatim.
		Comment: "    " + strings.NewReplacer("\r\n", "\n    ", "\r", "\n    ", "\n", "\n    ").Replace(strings.Join(lines, "\n")),
		Version: report.Shorten(e.Run.Build, maxVersionBytes),
		Elapsed: fmt.Sprintf("%.0fs", max(math.Round(e.DurationS), 1)), // TestRail counts whole seconds, and refuses 0s
	}
	cases := slices.Compact(slices.Sorted(slices.Values(e.Run.TestRail)))
	results := make([]result, len(cases))
	for i, id := range cases {
		results[i], results[i].CaseID = one, id
	}
	return results
}
