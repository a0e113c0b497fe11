package store

import (
	"database/sql"
	"encoding/csv"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"kasmstar/report"
	"kasmstar/report/store/storetest"
)

// viewOf stores rows with no artifacts, and returns a view of them.
func viewOf(t *testing.T, reports ...*report.Report) *View {
	t.Helper()
	s := newStore(t)
	must(t, s.write(func(tx *sql.Tx) error {
		for _, r := range reports {
			must(t, put(tx, &Entry{Digest: r.Digest(), Job: report.Word(r.App), PassedOnRetry: passedOnRetry(r)}))
		}
		return nil
	}))
	view, err := NewCatalog(s).View()
	must(t, err)
	return view
}

func TestSpliceMatchesAFullSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		order, current := orderings["duration"], map[int]*Entry{}
		var sorted []*Entry
		for range 4 {
			var removed, added []*Entry
			for _, id := range rapid.SliceOfDistinct(rapid.IntRange(0, 12), rapid.ID).Draw(t, "changed") {
				if old := current[id]; old != nil {
					removed = append(removed, old)
				}
				delete(current, id)
				if seconds := rapid.IntRange(0, 3).Draw(t, "seconds"); seconds > 0 {
					run := report.Run{ID: report.Word(fmt.Sprint(id))}
					current[id] = &Entry{Digest: report.Digest{DurationS: float64(seconds), Run: run}}
					added = append(added, current[id])
				}
			}
			var want []*Entry
			for _, e := range current {
				want = append(want, e)
			}
			slices.SortFunc(want, order)
			if sorted = splice(sorted, removed, added, order); !slices.Equal(sorted, want) {
				t.Fatalf("got %v, want %v", IDs(sorted), IDs(want))
			}
		}
	})
}

func TestCatalogFollowsAnotherWriter(t *testing.T) {
	writer := newStore(t)
	reader, err := Open(writer.dir)
	must(t, err)
	defer reader.Close()
	catalog := NewCatalog(reader)
	seen := func() string {
		view, err := catalog.View()
		must(t, err)
		page, err := view.Page(Query{Sort: "-review"})
		must(t, err)
		return fmt.Sprint(IDs(page.Runs))
	}
	checkEqual(t, "at first", seen(), "[]")
	buggy := storetest.Run("a", 1, report.Passed)
	buggy.Bugs = make([]report.Bug, 1)
	add(t, writer, buggy)
	add(t, writer, storetest.Run("b", 2, report.Passed))
	checkEqual(t, "after adding", seen(), "[a-1 b-2]")
	_, err = writer.Review("a-1", nil, true)
	must(t, err)
	checkEqual(t, "after a review", seen(), "[b-2 a-1]")
	must(t, writer.Delete("a-1"))
	checkEqual(t, "after a delete", seen(), "[b-2]")
}

func TestFiltersOrdersAndPages(t *testing.T) {
	a, b, c := storetest.Run("Login", 1, report.Passed), storetest.Run("pay", 2, report.Failed), storetest.Run("pay", 3, report.Blocked)
	a.Run.Tags, a.Run.Build, a.Timings.Total = []string{"smoke", "100%"}, "1", 9
	b.Run.Build, b.Bugs, c.Run.State, c.Run.Result = "2", make([]report.Bug, 1), report.TimedOut, ""
	view := viewOf(t, a, b, c)
	for query, want := range map[string]string{
		"":                            "[pay-3 pay-2 Login-1]",
		"sort=-duration":              "[Login-1 pay-3 pay-2]",
		"sort=-result":                "[pay-2 pay-3 Login-1]",
		"state=timeout":               "[pay-3]",
		"result=failed&result=passed": "[pay-2 Login-1]",
		"test=pay&build=2":            "[pay-2]",
		"test=pay.star":               "[pay-3 pay-2]",
		"since=30s&since=90s":         "[pay-3 pay-2]",
		"build=2&build=":              "the filter build is empty",
		"status=failed":               `there is no filter "status"`,
		"tag=smoke":                   "[Login-1]",
		"tag=smo":                     "[]",
		"bugs=unreviewed":             "[pay-2]",
		"q=LOGIN+smo":                 "[Login-1]",
		"q=%25":                       "[Login-1]",
		"q=not+work":                  "[pay-2]",
		"since=90s":                   "[pay-3 pay-2]",
		"until=2026-01-01T00:02:00Z":  "[Login-1]",
		"state=done":                  `state must be one of completed, stopped, timeout, error, incomplete, not "done"`,
		"since=-1d":                   `since: "-1d" is not a date`,
		"sort=colour":                 "sort must be one of",
	} {
		values, _ := url.ParseQuery(query)
		order := values.Get("sort")
		values.Del("sort")
		filter, err := ParseFilter(values, c.Run.Started)
		var page Page
		if err == nil {
			page, err = view.Page(Query{Filter: filter, Sort: order})
		}
		got := fmt.Sprint(IDs(page.Runs))
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
	page, err := view.Page(Query{Offset: 1, Limit: 1})
	must(t, err)
	checkEqual(t, "a page", fmt.Sprint(IDs(page.Runs), page.Total, page.Standings), "[pay-2] 3 {1 1 1 0}")
}

func inBuild(build, name string, minute int, outcome report.Outcome, seconds float64) *report.Report {
	r := storetest.Run(name, minute, outcome)
	r.Run.Build, r.Timings.Total, r.App = build, seconds, fmt.Sprint("job", minute/10)
	return r
}

func TestCompareNamesEachKindOfChange(t *testing.T) {
	const p, f, b, s = report.Passed, report.Failed, report.Blocked, report.Skipped
	view := viewOf(t,
		inBuild("1", "broke", 0, p, 2), inBuild("2", "broke", 10, f, 2),
		inBuild("1", "broke.repeated", 0, p, 2), inBuild("2", "broke.repeated", 10, f, 2), inBuild("2", "broke.repeated", 11, p, 2),
		inBuild("2", "broke.new", 10, f, 2),
		inBuild("1", "blocked", 0, f, 2), inBuild("2", "blocked", 10, b, 2),
		inBuild("1", "fixed", 0, f, 2), inBuild("2", "fixed", 10, f, 2), inBuild("2", "fixed", 20, p, 2),
		inBuild("1", "failing", 0, f, 2), inBuild("2", "failing", 10, f, 2),
		inBuild("1", "skipped", 0, f, 2), inBuild("2", "skipped", 10, s, 2),
		inBuild("1", "slower", 0, p, 2), inBuild("2", "slower", 10, p, 4),
		inBuild("1", "faster", 0, p, 4), inBuild("2", "faster", 10, p, 2),
		inBuild("1", "same", 0, p, 0.1), inBuild("2", "same", 10, p, 0.9),
		inBuild("1", "removed", 0, p, 2), inBuild("2", "added", 10, p, 2), inBuild("3", "other", 30, p, 2))
	differences := view.Compare("1", "2")
	checkEqual(t, "tests", len(differences), 12)
	for _, d := range differences {
		either := d.Head
		if either == nil {
			either = d.Base
		}
		want, _, _ := strings.Cut(either.Run.Name, ".")
		checkEqual(t, either.Run.Name, string(d.Kind), want)
	}
	second := view.Builds()[1]
	checkEqual(t, "the second build", fmt.Sprint(second.Name, second.Previous, second.Standings), "21{6 5 1 1}")
}

func TestComparePairsRunsOfOneTest(t *testing.T) {
	const p, f, s = report.Passed, report.Failed, report.Skipped
	type run struct {
		build, env string
		outcome    report.Outcome
		change     func(*report.Report)
	}
	bugs := func(r *report.Report) { r.Bugs = make([]report.Bug, 3) }
	stopped := func(r *report.Report) { r.Run.State = report.Stopped }
	otherFile := func(r *report.Report) { r.Run.File = "shop/a.star" }
	for want, runs := range map[string][]run{
		"more-bugs":       {{"1", "", p, nil}, {"2", "", p, bugs}},
		"fewer-bugs":      {{"1", "", p, bugs}, {"2", "", p, nil}},
		"broke":           {{"1", "", p, nil}, {"2", "", f, nil}, {"2", "", s, nil}, {"2", "", report.Blocked, stopped}},
		"failing":         {{"1", "old", f, nil}, {"2", "new", f, nil}},
		"same failing":    {{"1", "a", f, nil}, {"1", "b", p, nil}, {"2", "c", p, nil}, {"2", "d", f, nil}},
		"same broke":      {{"1", "a", p, nil}, {"2", "a", p, nil}, {"2", "b", f, nil}},
		"removed added":   {{"1", "", f, nil}, {"2", "", p, otherFile}},
		"fixed removed":   {{"1", "a", f, nil}, {"1", "b", f, nil}, {"2", "a", p, nil}},
		"skipped removed": {{"1", "", p, nil}, {"1", "", p, otherFile}, {"2", "", s, nil}},
	} {
		var reports []*report.Report
		for i, each := range runs {
			r := inBuild(each.build, "a", i*10, each.outcome, 2)
			if r.Run.Env = each.env; each.change != nil {
				each.change(r)
			}
			reports = append(reports, r)
		}
		var kinds []string
		for _, d := range viewOf(t, reports...).Compare("1", "2") {
			kinds = append(kinds, string(d.Kind))
		}
		checkEqual(t, "changes", strings.Join(kinds, " "), want)
	}
}

func TestBuildsSortByTheirNumbers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		numbers := rapid.SliceOfN(rapid.IntRange(0, 1200), 1, 3)
		a, b := numbers.Draw(t, "a"), numbers.Draw(t, "b")
		key := func(parts []int) string {
			return buildOrder("v" + strings.ReplaceAll(strings.Trim(fmt.Sprint(parts), "[]"), " ", "."))
		}
		if got, want := strings.Compare(key(a), key(b)), slices.Compare(a, b); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}

func TestFlakinessIsAChangeWithNoChangeOfBuild(t *testing.T) {
	const p, f = report.Passed, report.Failed
	retried := inBuild("3", "a", 5, p, 3)
	retried.Run.Attempts = 2
	view := viewOf(t,
		inBuild("1", "a", 0, p, 2), inBuild("2", "a", 1, f, 9), inBuild("2", "a", 2, report.Blocked, 9), inBuild("2", "a", 3, p, 2),
		inBuild("3", "a", 4, p, 3), retried, inBuild("1", "b", 0, f, 1))
	test, _ := view.Test("a.star")
	var flaky []report.Word
	for _, point := range test.Recent {
		if point.Flaky {
			flaky = append(flaky, point.ID)
		}
	}
	checkEqual(t, "flaky runs", flaky, []report.Word{"a-3", "a-5"})
	checkEqual(t, "median and trend", []float64{test.MedianS, *test.Trend}, []float64{2.5, 0.5})
	checkEqual(t, "tests", len(view.Tests()), 2)
}

func TestNoCSVCellIsAFormula(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"=", "+", "-", "@", "1", "a", " ", "\t", "\n", ";", ",", `"`})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		var out strings.Builder
		if err := WriteCSV(&out, []*Entry{{Digest: report.Digest{Run: report.Run{Name: text}}}}); err != nil {
			t.Fatal(err)
		}
		lines, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
		if err != nil || len(lines) != 2 || strings.ReplaceAll(lines[1][2], "'", "") != text {
			t.Fatalf("got %q (%v)", lines, err)
		}
		for cell := range strings.FieldsFuncSeq(lines[1][2], func(r rune) bool { return strings.ContainsRune(";\t\n", r) }) {
			if strings.IndexAny(strings.TrimLeft(cell, ` "`), "=+-@") == 0 {
				t.Fatalf("%q starts a formula", cell)
			}
		}
	})
}

func FuzzFilter(f *testing.F) {
	f.Add("state=error&since=30d&q=a+b")
	f.Fuzz(func(t *testing.T, query string) {
		values, _ := url.ParseQuery(query)
		if filter, err := ParseFilter(values, time.Now()); err == nil && !filter.Matches(&Entry{}) && len(values) == 0 {
			t.Error("an empty filter left a run out")
		}
	})
}
