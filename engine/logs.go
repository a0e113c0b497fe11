package engine

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"kasmstar/report"
)

// keepLogs writes the tail of each app's output, and of a Kasm container's logs.
func (s *Session) keepLogs() {
	if s.options.Out == "" {
		return
	}
	for i, app := range s.allApps() {
		what := "output"
		if app.Page != nil {
			what = "console"
		}
		name := s.options.Redactor.Text(app.Name())
		s.Record().KeepLog(name+" "+what, fmt.Sprintf("%d-%s-%s", i+1, FileLabel(name), what), app.Output())
	}
	paths := []string{"/tmp/container-init-trace.jsonl"}
	if home, err := os.UserHomeDir(); err == nil {
		paths = append(paths, filepath.Join(home, ".xsession-errors"))
	}
	for _, path := range paths {
		s.Record().KeepLog(path, strings.ReplaceAll(strings.TrimPrefix(path, "/"), "/", "_"), endOfFile(path))
	}
}

// KeepLog writes the last lines of a log, if it has any, as logs/<stem>.tail.
func (v Record) KeepLog(name, stem, text string) {
	lines := strings.SplitAfter(strings.TrimRight(v.session.options.Redactor.Text(text), "\n"), "\n")
	tail := strings.Join(lines[max(0, len(lines)-v.session.Env().Config().Evidence.LogTailLines):], "")
	if tail == "" {
		return
	}
	file := report.File("logs/" + stem + ".tail")
	if err := v.WriteFile(file, []byte(tail+"\n")); err != nil {
		v.Note(err.Error())
		return
	}
	v.Event(report.Log{Name: name, File: file})
}

// endOfFile returns the whole lines in the last part of a file, or "".
func endOfFile(path string) string {
	const most = 1 << 20
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	content, _ := io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-most), most))
	text := string(content)
	if info.Size() > most {
		_, text, _ = strings.Cut(text, "\n") // half a line could hold half a secret
	}
	return text
}
