package store

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"path/filepath"
	"slices"

	"kasmstar/report"
	"kasmstar/report/folder"
	"kasmstar/report/testid"
)

// This file derives what the records and rows of earlier releases lack.

// settingsFileOf returns the operator file that a record names, or "".
func settingsFileOf(r *report.Report) string {
	var settings struct {
		File string `json:"config_file"`
	}
	_ = json.Unmarshal(r.Agent.OperatorConfig, &settings) // another runtime's settings may have any shape
	return settings.File
}

func completeTestID(run *report.Run, settingsFile string) {
	if run.TestID == "" {
		run.TestID = testid.Derive(run.File, run.Name, run.Variant, settingsFile)
	}
}

// completeBugs finds each bug's step in the trace, and the bugs of earlier attempts in their own records.
func completeBugs(r *report.Report, dir string) {
	if slices.ContainsFunc(r.Bugs, func(bug report.Bug) bool { return bug.Group != "" && bug.GroupID == 0 && bug.Attempt == 0 }) {
		if trace, _, err := readRegular(filepath.Join(dir, folder.TraceFile)); err == nil {
			var b report.Builder
			_ = report.ReadTrace(bytes.NewReader(trace), b.Add) // the readable part will do
			traced := b.Report().Bugs
			for i, bug := range traced[:min(len(traced), len(r.Bugs))] {
				if bug.Row == r.Bugs[i].Row {
					r.Bugs[i].GroupID = bug.GroupID
				}
			}
		}
	}
	for i, attempt := range r.Earlier {
		if attempt.Bugs != nil || !filepath.IsLocal(string(attempt.Folder)) {
			continue
		}
		if data, _, err := readRegular(filepath.Join(dir, string(attempt.Folder), folder.ReportFile)); err == nil {
			if earlier, err := parseReport(data); err == nil {
				r.Earlier[i].Bugs = earlier.OwnBugs()
			}
		}
	}
	r.AddEarlierBugs()
}

// upgradeEntries brings the rows of schema version 1 up to date. A row whose folder is gone keeps what it has.
func (s *Store) upgradeEntries(tx *sql.Tx) error {
	entries, err := readableEntries(tx)
	if err != nil {
		return err
	}
	// Reading every report would keep a large store locked for minutes, and a job has one operator file.
	settingsFiles := map[report.Word]string{}
	for _, e := range entries {
		_, known := settingsFiles[e.Job]
		if !known || e.Run.Attempts > 1 || e.Bugs > 1 {
			if r, _, err := readRecord(s.Dir(e), e.Run); err == nil {
				settingsFiles[e.Job] = settingsFileOf(r)
				digest := r.Digest()
				e.Bugs, e.BugsByStep, e.Run.Result, e.PassedOnRetry = digest.Bugs, digest.BugsByStep, r.Run.Result, passedOnRetry(r)
			}
		}
		completeTestID(&e.Run, settingsFiles[e.Job])
		if err := put(tx, e); err != nil {
			return err
		}
	}
	return nil
}

// readableEntries returns the rows as they were written. It leaves out a damaged one, which a list of the runs reports.
func readableEntries(tx *sql.Tx) ([]*Entry, error) {
	rows, err := tx.Query(`SELECT folder, entry FROM runs`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var entries []*Entry
	for rows.Next() {
		e := &Entry{}
		var data sql.RawBytes
		if err := rows.Scan(&e.folder, &data); err != nil {
			return nil, err
		}
		if json.Unmarshal(data, e) == nil {
			entries = append(entries, e)
		}
	}
	return entries, rows.Err()
}
