package e2e

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kasmstar/report"
)

var exitCodes = map[report.Verdict]int{report.Pass: 0, report.PassWithConcerns: 0, report.AppFailed: 1, report.TestError: 2}

// result is a finished run and its record.
type result struct {
	t *testing.T
	// Report and Folder are those of the first scenario.
	*report.Report
	Folder string
	// Reports holds every scenario's report by its folder's name, which is "" when there is no summary.
	Reports map[string]*report.Report
	Out     string
	Console string
}

// Finish waits for a run. It checks the verdict, the exit code, that the record
// is complete and that nothing was left behind.
func (c *child) Finish(verdict report.Verdict) *result {
	t := c.w.t
	t.Helper()
	code := c.Wait()
	r := &result{t: t, Out: c.Out, Console: c.Console.String(), Reports: map[string]*report.Report{}}
	if done, _ := os.ReadFile(filepath.Join(r.Out, "DONE")); string(done) != string(verdict)+"\n" || code != exitCodes[verdict] {
		t.Fatalf("got exit code %d and DONE %q, want %s; it printed:\n%s", code, done, verdict, r.Console)
	}
	r.readRecord(verdict)
	c.LeftNothing()
	return r
}

func (r *result) readRecord(verdict report.Verdict) {
	r.t.Helper()
	if _, err := os.Stat(filepath.Join(r.Out, "summary.json")); err != nil {
		r.readScenario("", verdict)
		return
	}
	var summary struct {
		Verdict   report.Verdict
		Scenarios []struct {
			Name    string
			Verdict report.Verdict
		}
	}
	readJSON(r.t, filepath.Join(r.Out, "summary.json"), &summary)
	same(r.t, "the summary's verdict", summary.Verdict, verdict)
	order := []report.Verdict{report.Pass, report.PassWithConcerns, report.AppFailed, report.TestError}
	worst, earlier := 0, []string{filepath.Join(r.Out, "summary.json")}
	for _, entry := range summary.Scenarios {
		r.readScenario(entry.Name, entry.Verdict)
		worst = max(worst, slices.Index(order, entry.Verdict))
		earlier = append(earlier, filepath.Join(r.Out, entry.Name, "DONE"))
	}
	if len(summary.Scenarios) > 0 {
		same(r.t, "the worst verdict", order[worst], verdict)
	}
	same(r.t, "how many names the scenarios have", len(r.Reports), len(summary.Scenarios))
	r.checkDoneIsNewest(r.Out, earlier)
}

func (r *result) readScenario(name string, verdict report.Verdict) {
	t, folder := r.t, filepath.Join(r.Out, name)
	t.Helper()
	rep := new(report.Report)
	readJSON(t, filepath.Join(folder, "report.json"), rep)
	if r.Reports[name] = rep; r.Report == nil {
		r.Report, r.Folder = rep, folder
	}
	same(t, name+": schema", rep.Schema, report.Schema)
	same(t, name+": verdict", rep.Verdict, verdict)
	same(t, name+": DONE", readText(t, filepath.Join(folder, "DONE")), string(verdict)+"\n")
	same(t, name+": whether it has a result", rep.Run.Result != "", rep.Run.State == report.Completed)
	if verdict != report.Pass && len(rep.Reasons) == 0 {
		t.Errorf("%s: %s with no reason", name, verdict)
	}
	for i, row := range rep.Steps {
		same(t, name+": the number of "+row.Action, row.N, i+1)
	}
	has(t, readText(t, filepath.Join(folder, "report.md")), string(verdict))
	for line := range strings.Lines(readText(t, filepath.Join(folder, "trace.jsonl"))) {
		if line[0] != '{' || !json.Valid([]byte(line)) {
			t.Errorf("%s: the trace has the line %q", name, line)
		}
	}
	r.checkDoneIsNewest(folder, filesBelow(folder))
}

func (r *result) checkDoneIsNewest(folder string, files []string) {
	r.t.Helper()
	done, err := os.Stat(filepath.Join(folder, "DONE"))
	must(r.t, err)
	for _, path := range files {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(done.ModTime()) {
			r.t.Errorf("%s was written after DONE", path)
		}
	}
}

// Rows returns the first scenario's rows whose action starts with prefix.
func (r *result) Rows(prefix string) []report.Row {
	return slices.DeleteFunc(slices.Clone(r.Steps), func(row report.Row) bool { return !strings.HasPrefix(row.Action, prefix) })
}

// Row returns the first of Rows(prefix). It fails the test if there are none.
func (r *result) Row(prefix string) report.Row {
	r.t.Helper()
	rows := r.Rows(prefix)
	if len(rows) == 0 {
		r.t.Fatalf("no row starts with %q; the run printed:\n%s", prefix, r.Console)
	}
	return rows[0]
}

// Why returns the reasons of every scenario, one a line.
func (r *result) Why() string {
	var reasons []string
	for _, rep := range r.Reports {
		reasons = append(reasons, rep.Reasons...)
	}
	return strings.Join(reasons, "\n")
}

// File returns the content of a file in the first scenario's folder.
func (r *result) File(name string) string {
	r.t.Helper()
	return readText(r.t, filepath.Join(r.Folder, name))
}

// NowhereHolds checks that no file of the record, no file's name and no console line contains one of the texts.
func (r *result) NowhereHolds(texts ...string) {
	r.t.Helper()
	places := map[string]string{"the console": r.Console}
	for _, path := range filesBelow(r.Out) {
		places[path] = path + "\n" + readText(r.t, path)
	}
	for place, content := range places {
		for _, text := range texts {
			if at := strings.Index(content, text); at >= 0 {
				r.t.Errorf("%s holds %q: %q", place, text, content[max(0, at-120):at+len(text)])
			}
		}
	}
}

func filesBelow(folder string) []string {
	var files []string
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files = append(files, path)
		}
		return nil
	})
	return files
}

func readText(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func readJSON[T any](t *testing.T, path string, into *T) {
	t.Helper()
	if err := json.Unmarshal([]byte(readText(t, path)), into); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
}
