package store

import (
	"cmp"
	"slices"
	"time"

	"kasmstar/report"
)

// maxRecentRuns is how many of a test's latest runs its statistics cover.
const maxRecentRuns = 50

// Test summarizes the history of one test.
type Test struct {
	Latest *Entry `json:"latest"`
	Runs   int    `json:"runs"`
	// Recent holds the latest runs, oldest first. The fields below cover only these runs.
	Recent    []Point `json:"recent"`
	Standings Tally   `json:"standings"`
	Flaky     int     `json:"flaky"`
	// MedianS is the median duration of those that passed.
	MedianS float64 `json:"median_s"`
	// Trend compares the median duration of the newer half of the passed runs with the older half: 0.25 is
	// 25% slower. It is nil with fewer than four passed runs.
	Trend *float64 `json:"trend,omitempty"`
}

// Point is a run in a test's history.
type Point struct {
	ID        report.Word    `json:"id"`
	Standing  report.Outcome `json:"standing"`
	Started   time.Time      `json:"started"`
	DurationS float64        `json:"duration_s"`
	Build     string         `json:"build,omitempty"`
	// Flaky means that it passed only on a retry, or that it passed where the last
	// run of the same version, build and environment did not, or the reverse.
	Flaky bool `json:"flaky,omitempty"`
}

// Tests returns every test, by name.
func (v *View) Tests() []Test { return v.tests() }

// Test returns the test with an id.
func (v *View) Test(id string) (Test, bool) {
	runs := runsWith(v.sorted["test_id"], id, testIDOf)
	if len(runs) == 0 {
		return Test{}, false
	}
	return summarizeTest(runs), true
}

// TestsNamed returns the id of each test that has run under a name, the one that did so last first.
func (v *View) TestsNamed(name string) []string {
	var ids firstValues
	for _, e := range slices.Backward(runsWith(v.sorted["test"], name, nameOf)) {
		ids.add(e.Run.TestID)
	}
	return ids.inOrder
}

func (v *View) summarizeTests() []Test {
	tests := []Test{}
	for rest := v.sorted["test_id"]; len(rest) > 0; {
		runs := runsWith(rest, rest[0].Run.TestID, testIDOf)
		tests, rest = append(tests, summarizeTest(runs)), rest[len(runs):]
	}
	slices.SortStableFunc(tests, func(a, b Test) int { return cmp.Compare(a.Latest.Run.Name, b.Latest.Run.Name) })
	return tests
}

// attemptOutcome returns Passed or Failed for a run that counts towards flakiness, and "" for any other.
// A timeout or an error is a way of not passing. A block and a wrong setting say that the test could not be tried.
func attemptOutcome(e *Entry) report.Outcome {
	switch {
	case e.Standing == report.Passed || e.PassedOnRetry:
		return report.Passed
	case e.Standing == report.Failed || e.Tried() && e.Run.State != report.Completed && e.Run.StateCode != "configuration":
		return report.Failed
	}
	return ""
}

func summarizeTest(runs []*Entry) Test {
	type conditions struct{ version, build, env string }
	t := Test{Latest: runs[len(runs)-1], Runs: len(runs)}
	last := map[conditions]report.Outcome{}
	var durations []float64
	for _, e := range runs[max(len(runs)-maxRecentRuns, 0):] {
		point := Point{ID: e.Run.ID, Standing: e.Standing, Started: e.Run.Started, DurationS: e.DurationS, Build: e.Run.Build}
		if outcome := attemptOutcome(e); outcome != "" {
			same := conditions{e.Run.Version, e.Run.Build, e.Run.Env}
			point.Flaky = cmp.Or(last[same], outcome) != outcome || outcome == report.Passed && e.Run.Attempts > 1
			last[same] = outcome
		}
		if point.Flaky {
			t.Flaky++
		}
		if e.Standing == report.Passed {
			durations = append(durations, e.DurationS)
		}
		t.Standings.add(e)
		t.Recent = append(t.Recent, point)
	}
	t.MedianS = median(durations)
	if half := len(durations) / 2; half >= 2 && median(durations[:half]) > 0 {
		t.Trend = new(median(durations[half:])/median(durations[:half]) - 1)
	}
	return t
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
