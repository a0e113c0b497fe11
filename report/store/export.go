package store

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"

	"kasmstar/report"
)

// WriteJSON writes an array of runs, each with its whole report. A run whose report cannot be read has an error in
// its place, which is also among those returned as unread.
func (s *Store) WriteJSON(w io.Writer, entries []*Entry) (unread []error, err error) {
	out := bufio.NewWriter(w) // it keeps its first error for Encode and Flush to return
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	_ = out.WriteByte('[')
	for i, e := range entries {
		item := struct {
			*Entry
			Report *report.Report `json:"report"`
			Error  string         `json:"error,omitempty"`
		}{Entry: e}
		if item.Report, err = s.Report(e); err != nil {
			item.Error, unread = err.Error(), append(unread, err)
		}
		if i > 0 {
			_ = out.WriteByte(',')
		}
		if err := encoder.Encode(item); err != nil {
			return unread, err
		}
	}
	_, _ = out.WriteString("]\n")
	return unread, out.Flush()
}

type column struct {
	name  string
	value func(*Entry) string
}

func csvColumns() []column {
	columns := []column{
		{"id", func(e *Entry) string { return string(e.Run.ID) }},
		{"job", func(e *Entry) string { return string(e.Job) }},
		{"test", func(e *Entry) string { return e.Run.Name }},
		{"file", func(e *Entry) string { return e.Run.File }},
		{"type", func(e *Entry) string { return string(e.Run.Type) }},
		{"version", func(e *Entry) string { return e.Run.Version }},
		{"state", func(e *Entry) string { return string(e.Run.State) }},
		{"state_code", func(e *Entry) string { return string(e.Run.StateCode) }},
		{"result", func(e *Entry) string { return string(e.Run.Result) }},
		{"verdict", func(e *Entry) string { return string(e.Verdict) }},
		{"reason", func(e *Entry) string { return e.Reason }},
		{"started", func(e *Entry) string { return e.Run.Started.Format(time.RFC3339) }},
		{"started_by", func(e *Entry) string { return e.Run.StartedBy }},
		{"duration_s", func(e *Entry) string { return strconv.FormatFloat(e.DurationS, 'f', -1, 64) }},
		{"attempts", func(e *Entry) string { return strconv.Itoa(e.Run.Attempts) }},
		{"env", func(e *Entry) string { return e.Run.Env }},
		{"build", func(e *Entry) string { return e.Run.Build }},
		{"build_url", func(e *Entry) string { return e.Run.BuildURL }},
		{"tags", func(e *Entry) string { return strings.Join(e.Run.Tags, ", ") }},
		{"bugs", func(e *Entry) string { return strconv.Itoa(e.Bugs) }},
		{"bugs_reviewed", func(e *Entry) string { return strconv.Itoa(len(e.Reviewed)) }},
	}
	for _, outcome := range []report.Outcome{report.Passed, report.Failed, report.Blocked, report.Skipped, report.NeverReached} {
		name := "checks_" + strings.ReplaceAll(string(outcome), "-", "_")
		columns = append(columns, column{name, func(e *Entry) string { return strconv.Itoa(e.Checks[outcome]) }})
	}
	return append(columns, column{"test_id", func(e *Entry) string { return e.Run.TestID }})
}

// WriteCSV writes a heading, and a line for each run.
func WriteCSV(w io.Writer, entries []*Entry) error {
	out := csv.NewWriter(w)
	columns := csvColumns()
	cells := make([]string, len(columns))
	for i, c := range columns {
		cells[i] = c.name
	}
	_ = out.Write(cells) // out.Error returns the first failure
	for _, e := range entries {
		for i, c := range columns {
			cells[i] = escapeFormulas(c.value(e))
		}
		_ = out.Write(cells)
	}
	out.Flush()
	return out.Error()
}

// escapeFormulas puts an apostrophe before anything that a spreadsheet could evaluate as a formula. That
// applies at the start of the text, and after a semicolon, tab or line break, where a spreadsheet that uses
// another separator starts a new cell.
func escapeFormulas(text string) string {
	var out strings.Builder
	atStart := true
	for _, r := range text {
		if atStart && strings.ContainsRune("=+-@＝＋－＠", r) {
			out.WriteByte('\'')
		}
		out.WriteRune(r)
		atStart = strings.ContainsRune(";\t\r\n", r) || atStart && (unicode.IsSpace(r) || unicode.IsControl(r) || r == '"')
	}
	return out.String()
}
