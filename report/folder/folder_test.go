package folder

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"kasmstar/report"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func touch(t *testing.T, dir string, names ...string) {
	t.Helper()
	for _, name := range names {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(name), 0o666))
	}
}

func filesIn(dir string) (names []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry.Type().IsRegular() && name != manifestFile {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// writeTrace writes a complete trace for a scenario, and returns its folder.
func writeTrace(t *testing.T, out *Out, name string, events ...report.Event) string {
	t.Helper()
	dir, err := out.Scenario(name)
	must(t, err)
	file, err := CreateTrace(dir)
	must(t, err)
	defer file.Close()
	trace := report.NewTrace(file, time.Now(), nil)
	ended := report.Ended{Cause: report.CauseFinished}
	for _, event := range slices.Concat([]report.Event{report.Started{}}, events, []report.Event{ended}) {
		trace.Emit(event)
	}
	return dir
}

func mustOpen(t *testing.T, dir string, inputs ...string) *Out {
	t.Helper()
	out, err := Open(dir, inputs...)
	must(t, err)
	t.Cleanup(out.Close)
	return out
}

func finishRecord(t *testing.T, dir string) *report.Report {
	t.Helper()
	r, err := WriteViews(dir, Options{})
	must(t, err)
	must(t, WriteDone(dir, r.Verdict))
	return r
}

func TestARerunRemovesWhatARunWroteAndNothingElse(t *testing.T) {
	top := t.TempDir()
	dir := filepath.Join(top, "out")
	out := mustOpen(t, dir)
	one := writeTrace(t, out, "one", report.Transfer{File: "files/got.txt"}, report.Log{File: "../../outside.txt"})
	touch(t, one, "files/got.txt", "screenshots/01-launch.jpg", "screenshots/99-failure.png", "logs/app.tail", "replay.star")
	r, err := WriteViews(one, Options{})
	must(t, err)
	_, err = ArchiveAttempt(one, r, Options{})
	must(t, err)
	if !exists(filepath.Join(one, "attempts/1/files/got.txt")) || exists(filepath.Join(one, "screenshots")) ||
		!exists(filepath.Join(one, "replay.star")) {
		t.Fatalf("after a retry there are %q", filesIn(dir))
	}
	r = finishRecord(t, writeTrace(t, out, "one", report.FileWritten{File: "replay.star"}))
	writeTrace(t, out, "killed")
	must(t, out.Finish(report.NewSummary([]report.Scenario{report.Summarize("one", r)}), ""))

	userFiles := []string{"copy/DONE", "copy/trace.jsonl", "logs/mine.tail", "one/files/mine.txt", "one/replay.star",
		"one/screenshots/mine.png", "one/video.mp4", "report.md"}
	touch(t, dir, userFiles...)
	touch(t, top, "outside.txt")
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "another run") || !exists(filepath.Join(dir, DoneFile)) {
		t.Errorf("a second run got %v", err)
	}
	out.Close()

	mustOpen(t, dir, filepath.Join(dir, "one/replay.star"))
	if got := filesIn(dir); !slices.Equal(got, userFiles) || !exists(filepath.Join(top, "outside.txt")) ||
		exists(filepath.Join(dir, "killed")) {
		t.Errorf("there are %q, want %q", got, userFiles)
	}
}

func TestDoneIsWithheldWhenTheRecordsDisagree(t *testing.T) {
	for name, corrupt := range map[string]func(dir string) error{
		"another verdict": func(dir string) error { return WriteDone(dir, report.AppFailed) },
		"no DONE":         func(dir string) error { return os.Remove(filepath.Join(dir, DoneFile)) },
		"no report":       func(dir string) error { return os.Remove(filepath.Join(dir, ReportFile)) },
		"no summary":      func(dir string) error { return os.MkdirAll(filepath.Join(dir, "..", SummaryFile, "x"), 0o777) },
	} {
		out := mustOpen(t, t.TempDir())
		dir := writeTrace(t, out, "a")
		r := finishRecord(t, dir)
		must(t, corrupt(dir))
		summary := report.NewSummary([]report.Scenario{report.Summarize("a", r)})
		if err := out.Finish(summary, ""); err == nil || exists(filepath.Join(out.Dir, DoneFile)) {
			t.Errorf("with %s there is a DONE, or no error: %v", name, err)
		}
	}
}

func TestAppendingDropsAPartialLine(t *testing.T) {
	for _, partial := range []string{"", "{", strings.Repeat("x", 10000)} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, TraceFile), []byte("{}\n"+partial), 0o666))
		file, err := AppendTrace(dir)
		must(t, err)
		_, err = file.WriteString("[]\n")
		must(t, err)
		must(t, file.Close())
		if got, _ := os.ReadFile(file.Name()); string(got) != "{}\n[]\n" {
			t.Errorf("after %d torn bytes the trace is %.20q", len(partial), got)
		}
	}
}

func TestNamesAreSafeAndNeverShared(t *testing.T) {
	awkward := rapid.SampledFrom([]string{
		"", ".", "..", "../x", "DONE", "done", "summary.json", "a", "A", "a~2", ". .", strings.Repeat("é", 200), "a\xffb",
	})
	rapid.Check(t, func(t *rapid.T) {
		var names Names
		seen := map[string]bool{"done": true, SummaryFile: true}
		for _, wanted := range rapid.SliceOf(rapid.OneOf(awkward, rapid.String())).Draw(t, "wanted") {
			name := names.Take(wanted)
			if seen[strings.ToLower(name)] || name != SafeName(name) || name != filepath.Base(name) || name[0] == '.' || len(name) > 255 {
				t.Fatalf("%q gives %q", wanted, name)
			}
			seen[strings.ToLower(name)] = true
		}
	})
}
