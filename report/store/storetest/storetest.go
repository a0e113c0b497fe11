// Package storetest builds fake finished runs, for tests of the store and of the code that reads it.
package storetest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"kasmstar/report"
)

// Run returns the report of a run with one check, which started minute minutes into 2026. Its id is name-minute.
func Run(name string, minute int, outcome report.Outcome) *report.Report {
	r := &report.Report{
		Schema: report.Schema, Verdict: report.Pass, Timings: report.Timings{Total: 2},
		Checks: []report.Check{{Name: "it works", Outcome: outcome}},
		Run: report.Run{
			ID: report.Word(fmt.Sprintf("%s-%d", name, minute)), Name: name, File: name + ".star", Type: report.Verification,
			State: report.Completed, Result: report.Result(outcome), Attempts: 1, Started: time.Date(2026, 1, 1, 0, minute, 0, 0, time.UTC),
		},
	}
	switch outcome {
	case report.Failed:
		r.Verdict, r.Reasons = report.AppFailed, []string{"it did not work"}
	case report.Blocked:
		r.Verdict, r.Reasons = report.TestError, []string{"it could not be tried"}
	}
	r.Outcome = report.Word(r.Verdict)
	return r
}

// Files returns the minimal files of a run's folder.
func Files(r *report.Report) map[string]string {
	encoded, _ := json.Marshal(r) // a report always encodes
	return map[string]string{"report.json": string(encoded), "DONE": string(r.Verdict) + "\n"}
}

// Folder writes a run into a new folder, and returns that.
func Folder(t testing.TB, r *report.Report) string {
	t.Helper()
	dir := t.TempDir()
	Write(t, dir, Files(r))
	return dir
}

// Write writes files below dir, or fails the test.
func Write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	if err := WriteFiles(dir, files); err != nil {
		t.Fatal(err)
	}
}

// WriteFiles writes files below dir.
func WriteFiles(dir string, files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}
