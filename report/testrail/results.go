package testrail

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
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

const (
	resultsPerRequest = 100
	maxVersionBytes   = 250
)

type result struct {
	CaseID   int    `json:"case_id"`
	StatusID int    `json:"status_id"`
	Comment  string `json:"comment"`
	Version  string `json:"version,omitempty"`
	Elapsed  string `json:"elapsed"`

	run report.Word
}

// Receipt is the result of an export.
type Receipt struct {
	Results int `json:"results"`
	// Unknown lists the cases that the TestRail run does not hold.
	Unknown []int `json:"unknown,omitempty"`
	// LeftOut counts the runs that were skipped, or name no case.
	LeftOut int `json:"left_out"`
}

func (r Receipt) String() string {
	text := fmt.Sprintf("results sent: %d", r.Results)
	if r.LeftOut > 0 {
		text += fmt.Sprintf("; runs that were skipped or name no case: %d", r.LeftOut)
	}
	if len(r.Unknown) > 0 {
		names := make([]string, len(r.Unknown))
		for i, id := range r.Unknown {
			names[i] = fmt.Sprintf("C%d", id)
		}
		text += "; not in the TestRail run, and not sent: " + strings.Join(names, ", ")
	}
	return text
}

// Export adds the results of runs to a TestRail run, and records that in the store. After an error, the
// receipt counts what was sent before it.
func (c *Client) Export(ctx context.Context, from *store.Store, entries []*store.Entry, run int) (Receipt, error) {
	var receipt Receipt
	if run < 1 {
		return receipt, errors.New("name the TestRail run to add to, by its number or with the setting testrail.run_id")
	}
	var results []result
	for _, e := range inSendingOrder(entries) {
		if len(e.Run.TestRail) == 0 || e.Standing == report.Skipped {
			receipt.LeftOut++
			continue
		}
		results = append(results, resultsOf(e)...)
	}
	if len(results) == 0 {
		return receipt, errors.New("nothing to send: these runs were skipped, or name no case with scenario(testrail=)")
	}
	// One unknown case would fail the whole request.
	cases, err := c.casesOf(ctx, run)
	if err != nil {
		return receipt, err
	}
	results = slices.DeleteFunc(results, func(r result) bool {
		if !cases[r.CaseID] && !slices.Contains(receipt.Unknown, r.CaseID) {
			receipt.Unknown = append(receipt.Unknown, r.CaseID)
		}
		return !cases[r.CaseID]
	})
	slices.Sort(receipt.Unknown)
	var sent []report.Word
	for batch := range slices.Chunk(results, resultsPerRequest) {
		if err = c.addResults(ctx, run, batch); err != nil {
			break
		}
		receipt.Results += len(batch)
		for _, r := range batch {
			sent = append(sent, r.run)
		}
	}
	return receipt, errors.Join(err, from.MarkSent(slices.Compact(sent), run))
}

func (c *Client) addResults(ctx context.Context, run int, results []result) error {
	body, err := json.Marshal(map[string][]result{"results": results})
	if err != nil {
		return err
	}
	reply, err := c.call(ctx, fmt.Sprintf("add_results_for_cases/%d", run), body)
	if err != nil {
		return err
	}
	var added []json.RawMessage
	if json.Unmarshal(reply, &added) != nil || len(added) != len(results) {
		return fmt.Errorf("TestRail confirmed %d of %d results", len(added), len(results))
	}
	return nil
}

// inSendingOrder sorts runs for export, because TestRail shows a case's last result. Runs that a later job
// repeated go first. The others follow with the worst last, so that one test's pass cannot hide another's
// failure of the same case.
func inSendingOrder(entries []*store.Entry) []*store.Entry {
	type subject struct{ file, test, env string }
	ordered := slices.SortedStableFunc(slices.Values(entries), func(a, b *store.Entry) int { return a.Run.Started.Compare(b.Run.Started) })
	latestJob := map[subject]report.Word{}
	for _, e := range ordered {
		if e.Standing != report.Skipped {
			latestJob[subject{e.Run.File, e.Run.Name, e.Run.Env}] = e.Job
		}
	}
	rank := func(e *store.Entry) int {
		if e.Job != latestJob[subject{e.Run.File, e.Run.Name, e.Run.Env}] {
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
	facts := [][2]string{{"reason", e.Reason}, {"env", e.Run.Env}, {"build", e.Run.BuildURL}, {"kasmstar run", string(e.Run.ID)}}
	for _, fact := range facts {
		if fact[1] != "" {
			lines = append(lines, fact[0]+": "+fact[1])
		}
	}
	one := result{
		StatusID: statusOf(e), run: e.Run.ID,
		// TestRail renders a comment as Markdown. Indenting makes it a code block, which is shown verbatim.
		Comment: "    " + strings.NewReplacer("\r\n", "\n    ", "\r", "\n    ", "\n", "\n    ").Replace(strings.Join(lines, "\n")),
		Version: report.Shorten(e.Run.Build, maxVersionBytes),
		Elapsed: fmt.Sprintf("%.0fs", max(math.Round(e.DurationS), 1)), // TestRail counts whole seconds, and refuses 0s
	}
	results := make([]result, len(e.Run.TestRail))
	for i, id := range e.Run.TestRail {
		results[i], results[i].CaseID = one, id
	}
	return results
}
