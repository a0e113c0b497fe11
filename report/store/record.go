package store

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"kasmstar/report"
	"kasmstar/report/folder"
)

const maxReportBytes = 512 << 20

var validID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w[\w.:+-]{0,127}$`) })

// readRecord reads an output folder, which another runtime may have written, and derives the fields that its
// record lacks. partial is set if the folder has a trace and no report.
func readRecord(dir string, known report.Run) (r *report.Report, partial bool, err error) {
	main := filepath.Join(dir, folder.ReportFile)
	data, written, err := readRegular(main)
	if partial = errors.Is(err, fs.ErrNotExist); partial {
		main = filepath.Join(dir, folder.TraceFile)
		data, written, err = readRegular(main)
	}
	if err != nil {
		return nil, false, err
	}
	if partial {
		r = fromTrace(data)
	} else if r, err = parseReport(data); err != nil {
		return nil, false, fmt.Errorf("%s: %w", main, err)
	}
	completeRun(r, dir, known, written)
	completeTestID(&r.Run, settingsFileOf(r))
	completeBugs(r, dir)
	if len(r.Screenshots) == 0 {
		findScreenshots(r, dir)
	}
	return r, partial, nil
}

// readRegular returns a file's content and the time of its last change.
func readRegular(path string) ([]byte, time.Time, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, time.Time{}, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxReportBytes {
		return nil, time.Time{}, fmt.Errorf("%s is not a file, or is larger than %d MiB", path, maxReportBytes>>20)
	}
	data, err := os.ReadFile(path)
	return data, info.ModTime(), err
}

// fromTrace builds a report from the readable part of a trace. The run always ends in an error, because it
// did not finish its record.
func fromTrace(data []byte) *report.Report {
	var b report.Builder
	message := "the run left a trace and no report"
	if err := report.ReadTrace(bytes.NewReader(data), b.Add); err != nil {
		message += "; " + err.Error()
	}
	b.Add(report.Entry{Event: report.Ended{Cause: report.CauseEnvironment, Code: "no-report", Failure: &report.Failure{Message: message}}})
	return b.Report()
}

func parseReport(data []byte) (*report.Report, error) {
	var r report.Report
	// The format does not specify the type of some fields, so a field of another type is left empty.
	if err := json.Unmarshal(data, &r); err != nil {
		if _, isTypeError := errors.AsType[*json.UnmarshalTypeError](err); !isTypeError {
			return nil, err
		}
	}
	if r.Schema != report.Schema {
		return nil, fmt.Errorf("its schema is %q, not %s", r.Schema, report.Schema)
	}
	if !slices.Contains([]report.Verdict{report.Pass, report.PassWithConcerns, report.AppFailed, report.TestError}, r.Verdict) {
		return nil, fmt.Errorf("%q is not a verdict", r.Verdict)
	}
	if r.Run.ID == "" && !slices.ContainsFunc(r.Steps, func(row report.Row) bool { return row.OK }) {
		completeRows(&r)
	}
	for i := range r.Bugs {
		r.Bugs[i].ID = i + 1 // reviews refer to bugs by this id
	}
	return &r, nil
}

// completeRows derives a start time and an outcome for rows that have only the format's standard fields. It
// also derives a check from each postcondition.
func completeRows(r *report.Report) {
	at := int64((r.Timings.Boot + r.Timings.Launch) * 1000)
	deriveChecks := len(r.Checks) == 0
	for i := range r.Steps {
		row := &r.Steps[i]
		row.AtMS, row.OK, row.Kind = at, true, "read"
		at += row.DurationMS
		if row.Rung != "" || row.Backend == report.ViaXTEST {
			row.Kind = "act"
		}
		for _, post := range row.Post {
			name := strings.TrimSpace(string(post.Kind) + " " + post.Arg)
			check := report.Check{Name: name, Outcome: report.Passed, Row: row.N, Detail: post.Detail}
			if !post.Held {
				row.OK, check.Outcome = false, report.Failed
			}
			if deriveChecks {
				r.Checks = append(r.Checks, check)
			}
		}
	}
}

func completeRun(r *report.Report, dir string, known report.Run, written time.Time) {
	run := &r.Run
	absolute, _ := filepath.Abs(dir) // the folder has just been read
	run.Name, run.File = cmp.Or(run.Name, known.Name, r.App, filepath.Base(absolute)), cmp.Or(run.File, known.File)
	run.Type, run.Attempts = cmp.Or(run.Type, report.Verification), max(run.Attempts, 1)
	if !validID().MatchString(string(run.ID)) {
		run.ID = cmp.Or(known.ID, "imported-"+fingerprint(dir, known.Name))
	}
	if run.Started.IsZero() {
		run.Started = cmp.Or(known.Started, written.Add(-time.Duration(r.Timings.Total*float64(time.Second))).Round(time.Millisecond))
	}
	if run.State == "" {
		run.State, run.StateCode = stateOf(r)
	}
	if run.State != report.Completed {
		run.Result = ""
		if run.StateReason == "" && len(r.Reasons) > 0 {
			run.StateReason = r.Reasons[0]
		}
	} else if run.Result == "" {
		run.Result = report.Result(r.Digest().Standing)
	}
	if run.StoppedBy == "" && r.Escalation != nil && run.State == report.Stopped {
		run.StoppedBy = cmp.Or(string(r.Escalation.EndedBy), "the model")
	}
}

func stateOf(r *report.Report) (report.State, report.Word) {
	switch {
	case r.Verdict == report.AppFailed && r.Launch != nil && r.Launch.WindowMissed && len(r.Steps) == 0:
		return report.Errored, "not-launched"
	case r.Verdict != report.TestError:
		return report.Completed, ""
	case r.Outcome == report.Word(report.CauseInterrupted) || r.Outcome == report.Word(report.CauseEscalated):
		return report.Stopped, r.Outcome
	}
	return report.Errored, report.Word(r.Verdict)
}

// findScreenshots adds the folder's screenshots to a report that lists none. Their times come from the files.
func findScreenshots(r *report.Report, dir string) {
	names, _ := fs.Glob(os.DirFS(dir), "screenshots/*.[jp][pn]g") // the pattern is well formed
	for _, name := range names {
		shot := report.Screenshot{File: report.File(name), Label: strings.TrimSuffix(path.Base(name), path.Ext(name))}
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil {
			shot.AtMS = max(0, min(info.ModTime().Sub(r.Run.Started).Milliseconds(), int64(r.Timings.Total*1000)))
		}
		r.Screenshots = append(r.Screenshots, shot)
		if shot.Label == "99-failure" && r.Failure == nil && len(r.Reasons) > 0 {
			r.Failure = &report.Failure{Message: r.Reasons[0], Evidence: []report.File{shot.File}}
		}
	}
}

// fingerprint hashes a record's content, so that a copy of the record gets the same id.
func fingerprint(dir, name string) report.Word {
	hash := sha256.New()
	hash.Write([]byte(name))
	for _, part := range []string{folder.ReportFile, folder.TraceFile} {
		if info, err := os.Stat(filepath.Join(dir, part)); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if file, err := os.Open(filepath.Join(dir, part)); err == nil {
			_, _ = io.Copy(hash, file) // a file that cannot be read fails the copy into the store
			file.Close()
		}
	}
	return report.Word(hex.EncodeToString(hash.Sum(nil)[:8]))
}
