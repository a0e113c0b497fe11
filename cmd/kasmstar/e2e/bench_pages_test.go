//go:build bench

package e2e

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"strconv"
	"testing"
	"time"

	"kasmstar/report"
	"kasmstar/report/store"
	"kasmstar/report/store/storetest"
)

// storeRows writes the rows of 200 builds of 500 tests straight into a store. The Runs table reads no artifact, so none is written.
func storeRows(w *world, runs int) {
	s, err := store.Create(w.Path("store"))
	must(w.t, err)
	must(w.t, s.Close())
	db, err := sql.Open("sqlite", w.Path("store/runs.db"))
	must(w.t, err)
	defer db.Close()
	tx, err := db.Begin()
	must(w.t, err)
	insert, err := tx.Prepare(`INSERT INTO runs (id, started, folder, entry) VALUES (?, ?, 'none', ?)`)
	must(w.t, err)
	for i := range runs {
		r := storetest.Run(fmt.Sprintf("checkout_%d.test_case_%d", i%50, i%500), i, report.Passed)
		if i%7 == 0 {
			r = storetest.Run(r.Run.Name, i, report.Failed)
			r.Reasons = []string{fmt.Sprintf(`%s:18: click("Pay"): timed out after 5s; `+
				`wanted: one visible, enabled match; seen: button "Pay %d", disabled`, r.Run.File, i)}
		}
		r.Run.Build, r.Run.Env, r.Run.StartedBy = fmt.Sprint("2.", i/500), fmt.Sprint("env", i%3), fmt.Sprint("user", i%11)
		r.Run.Tags = []string{"web", fmt.Sprint("team", i%13)}
		r.Timings.Total, r.Bugs = float64(i*7919%60000)/1000, make([]report.Bug, i%29/27)
		entry, err := json.Marshal(store.Entry{Digest: r.Digest(), Job: report.Word(fmt.Sprint("job-", i/500))})
		must(w.t, err)
		_, err = insert.Exec(string(r.Run.ID), r.Run.Started.Format(time.RFC3339), string(entry))
		must(w.t, err)
	}
	must(w.t, tx.Commit())
}

func TestBenchRunsView(t *testing.T) {
	w := newWorld(t)
	storeRows(w, 100_000)
	began := time.Now()
	url := announcedURL(w, w.Start("serve", "--store", "store", "--addr", "0"))
	expectUnder(t, "serve starts, with 100,000 runs", time.Since(began).Seconds(), 10, " s")

	responseMS := func(path string) float64 {
		began := time.Now()
		status, _, _ := send(t, "GET", url+"api/"+path, nil)
		same(t, path, status, 200)
		return float64(time.Since(began).Microseconds()) / 1000
	}
	for _, path := range []string{
		"runs", "runs?page=2000", "runs?sort=-duration&page=1500", "runs?sort=test&result=failed&env=env1&tag=web&page=90",
		"runs?sort=by&q=checkout+disabled&page=200", "runs?q=nothing+like+it", "runs?build=2.100&size=500", "builds", "tests", "compare",
	} {
		expectUnder(t, "100,000 runs: "+path, medians(func() float64 { return responseMS(path) })[0], 100, " ms")
	}
	expectUnder(t, "100,000 runs: the first page after a new run", medians(func() float64 {
		w.Run(report.Pass, "expect(True)", "--store", "store")
		return responseMS("runs")
	})[0], 100, " ms")
}

func TestBenchLongReportPage(t *testing.T) {
	w := newWorld(t)
	w.Run(report.Pass, "for i in range(10000):\n    check('number %d' % i, True)")
	w.Write("open.star", `
		browse("data:text/html,")
		web.navigate("file://$DIR/out/case/report.html#recording")
		expect(by.role("option").filter(text = "number 9999"))
		print(web.eval("new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"))
	`)
	w.Out = w.Path("opened")
	expectUnder(t, "a report of 10,000 rows is open and drawn", medians(func() float64 {
		ms, err := strconv.ParseFloat(w.RunPaths(report.Pass, "open.star").Row("print(").Result, 64)
		must(t, err)
		return ms
	})[0], 1000, " ms")
}
