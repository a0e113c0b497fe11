package store

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kasmstar/report"
	"kasmstar/report/store/storetest"
)

// foreignReport has none of our additions, and types that differ from ours where the format leaves them open.
func foreignReport(verdict, outcome string) string {
	return fmt.Sprintf(`{"schema": "nix-testbench-report/1", "app": "gedit", "verdict": %q, "outcome": %q, "reasons": ["why"],
		"launch": {"cmd": "gedit --new-window"}, "plan": {"steps": 2, "completed": true}, "inbox": {"summary": {"n": 1}},
		"visual": {"rendered": null, "luminance": null}, "timings": {"total_s": 3, "launch_s": 1},
		"steps": [{"n": 1, "action": "click", "backend": "xtest", "result": "ok", "duration_ms": 20},
			{"n": 2, "action": "type", "backend": "xtest", "result": "ok", "duration_ms": 5,
				"post": [{"kind": "window", "arg": 7, "held": %t, "ms": 1.5}]}]}`,
		verdict, outcome, verdict != "app-failed")
}

func importAll(t *testing.T, s *Store, top string) (added int) {
	t.Helper()
	added, _, err := s.Import(top, Labels{})
	must(t, err)
	return added
}

func TestImportDerivesWhatAForeignRecordLacks(t *testing.T) {
	s, top := newStore(t), t.TempDir()
	storetest.Write(t, top, map[string]string{
		"run/summary.json": `{"schema": "nix-testbench-report/1", "verdict": "test-error", "scenarios": [
			{"name": "good", "file": "good.yaml"}, {"name": "twin", "file": "twin.yaml"},
			{"name": "bad"}, {"name": "cut"}, {"name": "broken"}]}`,
		"run/good/report.json":               foreignReport("pass", "pass"),
		"run/twin/report.json":               foreignReport("pass", "pass"),
		"run/bad/report.json":                foreignReport("app-failed", "app-failed"),
		"run/bad/screenshots/99-failure.png": "",
		"run/cut/report.json":                foreignReport("test-error", "interrupted"),
		"run/broken/report.json":             foreignReport("test-error", "test-error"),
		"alone/report.json":                  foreignReport("pass-with-concerns", "pass-with-concerns"),
		"killed/trace.jsonl":                 `{"event": "theirs", "ts": 1}` + "\n" + `{"torn`,
		"old/report.json": `{"schema": "nix-testbench-report/1", "verdict": "test-error",
			"run": {"id": "../x", "name": "old", "state": "incomplete"}}`,
	})
	checkEqual(t, "imported", importAll(t, s, top), 8)
	elsewhere := filepath.Join(t.TempDir(), "copy")
	must(t, os.CopyFS(elsewhere, os.DirFS(top)))
	checkEqual(t, "imported from a copy", importAll(t, s, elsewhere), 0)

	entries, err := s.List(Filter{}, 0)
	must(t, err)
	got, byName := map[string]string{}, map[string]*Entry{}
	for _, e := range entries {
		got[e.Run.Name], byName[e.Run.Name] = fmt.Sprint(e.Run.File, "|", e.Run.State, "|", e.Run.Result), e
		if !strings.HasPrefix(string(e.Run.ID), "imported-") || e.Run.Started.IsZero() {
			t.Errorf("%s has the id %s and began at %s", e.Run.Name, e.Run.ID, e.Run.Started)
		}
	}
	checkEqual(t, "runs", got, map[string]string{
		"good": "good.yaml|completed|passed", "twin": "twin.yaml|completed|passed", "bad": "|completed|failed", "cut": "|stopped|",
		"broken": "|error|", "gedit": "|completed|passed", "killed": "|error|", "old": "|incomplete|",
	})
	checkEqual(t, "one job",
		[]bool{byName["good"].Job == byName["bad"].Job, byName["good"].Job == byName["gedit"].Job}, []bool{true, false})

	bad, err := s.Report(byName["bad"])
	must(t, err)
	checkEqual(t, "rows", []any{bad.Steps[0].OK, bad.Steps[1].OK, bad.Steps[1].AtMS}, []any{true, false, int64(1020)})
	checkEqual(t, "checks", byName["bad"].Checks, map[report.Outcome]int{report.Failed: 1})
	checkEqual(t, "evidence", bad.Failure.Evidence, []report.File{"screenshots/99-failure.png"})
}

func TestATraceAloneIsAnErrorUntilItsReportComes(t *testing.T) {
	s, dir := newStore(t), t.TempDir()
	finished := storetest.Run("a", 1, report.Passed)
	var lines strings.Builder
	trace := report.NewTrace(&lines, finished.Run.Started, nil)
	trace.Emit(report.Started{Run: finished.Run})
	trace.Emit(report.Ended{Cause: report.CauseFinished})

	for _, step := range []struct {
		files map[string]string
		state report.State
	}{{map[string]string{"trace.jsonl": lines.String()}, report.Errored}, {storetest.Files(finished), report.Completed}} {
		storetest.Write(t, dir, step.files)
		checkEqual(t, "imported", importAll(t, s, dir)+importAll(t, s, dir), 1)
		e, err := s.Get("a-1")
		must(t, err)
		checkEqual(t, "state", e.Run.State, step.state)
		checkEqual(t, "folders", len(keptFolders(t, s)), 1)
	}
}

func TestBadRecordsAreRefusedByName(t *testing.T) {
	s := newStore(t)
	for text, want := range map[string]string{
		`{"schema": "nix-test`: "unexpected end", `{"schema": "other/1"}`: "its schema", `[]`: "its schema",
		`{"schema": "nix-testbench-report/1", "verdict": "fine"}`: "not a verdict",
	} {
		dir := t.TempDir()
		storetest.Write(t, dir, map[string]string{"report.json": text})
		if _, err := s.Add(dir, Labels{}); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), dir) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	add(t, s, storetest.Run("a", 1, report.Passed))
	if dirs, err := findRunDirs(filepath.Dir(s.dir)); err == nil {
		t.Errorf("the store's own copies were found: %v", dirs)
	}
}

func FuzzRecord(f *testing.F) {
	f.Add(foreignReport("app-failed", "app-failed"))
	f.Add(`{"type":"step","at_ms":1,"data":{"n":-1}}` + "\n")
	f.Fuzz(func(t *testing.T, text string) {
		if r, err := parseReport([]byte(text)); err == nil && r.Digest().Verdict == "" {
			t.Error("a report has no verdict")
		}
		if r := fromTrace([]byte(text)); r.Run.State != report.Errored {
			t.Errorf("a trace alone is %s", r.Run.State)
		}
	})
}
