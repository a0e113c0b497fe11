package folder

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"kasmstar/report"
	"kasmstar/report/format"
	"kasmstar/report/page"
)

// tempSuffix ends the name of a file that is still being written.
const tempSuffix = ".part"

// Options says how a record is shown.
type Options struct {
	// LogLines is how much of each log report.md shows.
	LogLines int
	// Functions are the builtins that report.html lists.
	Functions []page.Function
	// Source is the scenario's redacted source, or "" to keep no copy.
	Source string
	// Within is the output folder above, which has the run's index. It is nil for a record that stands alone.
	Within *Out
}

// WriteViews writes report.json, report.md and report.html from the trace in dir. If it fails, it still
// returns the report, unless the trace could not be read.
func WriteViews(dir string, options Options) (*report.Report, error) {
	r, err := fold(dir)
	if err != nil {
		return nil, err
	}
	if err := writeFile(filepath.Join(dir, ReportFile), asJSON(r)); err != nil {
		return r, err
	}
	if err := writeMarkdown(dir, r, options); err != nil {
		return r, err
	}
	return r, writePage(dir, r, options)
}

func writeMarkdown(dir string, r *report.Report, options Options) error {
	excerpts := logExcerpts(dir, r.Logs, options.LogLines)
	return writeFile(filepath.Join(dir, MarkdownFile), func(w io.Writer) error { return format.Markdown(w, r, excerpts) })
}

// WriteDone marks the record in dir as complete.
func WriteDone(dir string, verdict report.Verdict) error {
	return writeFile(filepath.Join(dir, DoneFile), func(w io.Writer) error {
		_, err := fmt.Fprintln(w, verdict)
		return err
	})
}

// Read returns the report of a scenario's folder. Without a report.json, it builds the report from the trace.
func Read(dir string) (*report.Report, error) {
	var r report.Report
	err := readJSON(filepath.Join(dir, ReportFile), &r)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fold(dir)
	case err != nil:
		return nil, err
	case r.Schema != report.Schema:
		return nil, fmt.Errorf("%s has the schema %q, not %s", filepath.Join(dir, ReportFile), r.Schema, report.Schema)
	}
	return &r, nil
}

func fold(dir string) (*report.Report, error) {
	trace, err := os.Open(filepath.Join(dir, TraceFile))
	if err != nil {
		return nil, err
	}
	defer trace.Close()
	r, err := report.Fold(trace)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", trace.Name(), err)
	}
	return r, nil
}

func logExcerpts(dir string, logs []report.Log, lines int) []format.Excerpt {
	var excerpts []format.Excerpt
	for _, log := range logs {
		data, err := os.ReadFile(filepath.Join(dir, string(log.File)))
		if text := strings.TrimRight(string(data), "\n"); err == nil && text != "" && lines > 0 {
			all := strings.Split(text, "\n")
			excerpts = append(excerpts, format.Excerpt{Log: log, Text: strings.Join(all[max(len(all)-lines, 0):], "\n")})
		}
	}
	return excerpts
}

// Finish writes the summary, its views and then DONE. It writes a second copy of the JUnit file to junit,
// unless that is "". It writes no DONE unless each scenario's own DONE matches its verdict in the summary.
func (o *Out) Finish(summary *report.Summary, junit string) error {
	// Attachment paths are relative to the working directory, where CI systems look for them.
	asJUnit := func(w io.Writer) error { return format.JUnit(w, summary, Display(o.Dir)) }
	errs := []error{
		writeFile(filepath.Join(o.Dir, SummaryFile), asJSON(summary)),
		writeFile(filepath.Join(o.Dir, JUnitFile), asJUnit),
		writeFile(filepath.Join(o.Dir, PageFile), func(w io.Writer) error { return page.WriteIndex(w, summary) }),
	}
	if junit != "" {
		errs = append(errs, os.MkdirAll(filepath.Dir(junit), 0o777), writeInPlace(junit, asJUnit))
	}
	for _, s := range summary.Scenarios {
		errs = append(errs, checkDone(filepath.Join(o.Dir, s.Name), s.Verdict))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return WriteDone(o.Dir, summary.Verdict)
}

func checkDone(dir string, verdict report.Verdict) error {
	done, err := os.ReadFile(filepath.Join(dir, DoneFile))
	if err != nil || !exists(filepath.Join(dir, ReportFile)) {
		return fmt.Errorf("the record in %s is not complete", Display(dir))
	}
	if string(done) != string(verdict)+"\n" {
		return fmt.Errorf("%s says %q, but the verdict was %s", Display(filepath.Join(dir, DoneFile)), done, verdict)
	}
	return nil
}

// Display returns a path relative to the working directory if it is inside it, and otherwise unchanged.
func Display(path string) string {
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}

func asJSON[T any](value T) func(io.Writer) error {
	return func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	}
}

// writeFile writes a file atomically, through a temporary file.
func writeFile(path string, write func(io.Writer) error) error {
	part := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+tempSuffix)
	err := writeInPlace(part, write)
	if err == nil {
		err = os.Rename(part, path)
	}
	if err != nil {
		_ = os.Remove(part)
		if cause := errors.Unwrap(err); cause != nil {
			err = cause // the rest only names the temporary file
		}
		return fmt.Errorf("cannot write %s: %w", Display(path), err)
	}
	return nil
}

func writeInPlace(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}
