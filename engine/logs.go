package engine

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"kasmstar/report"
)

// saveLogs writes the tail of each app's output, and of a Kasm container's logs.
func (s *Session) saveLogs() {
	if s.options.Out == "" {
		return
	}
	for i, app := range s.allApps() {
		stream := "output"
		if app.Page != nil {
			stream = "console"
		}
		name := s.options.Redactor.Text(app.Name())
		s.Record().SaveLog(name+" "+stream, fmt.Sprintf("%d-%s-%s", i+1, fileLabel(name), stream), app.Output())
	}
	paths := []string{"/tmp/container-init-trace.jsonl"}
	if home, err := os.UserHomeDir(); err == nil {
		paths = append(paths, filepath.Join(home, ".xsession-errors"))
	}
	for _, path := range paths {
		s.Record().SaveLog(path, strings.ReplaceAll(strings.TrimPrefix(path, "/"), "/", "_"), readFileTail(path))
	}
}

// SaveLog writes the last lines of a log, if it has any, as logs/<stem>.tail.
func (v Record) SaveLog(name, stem, text string) {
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

// readFileTail returns the complete lines in the last MiB of a file, or "" if it cannot be read.
func readFileTail(path string) string {
	const maxBytes = 1 << 20
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	content, _ := io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-maxBytes), maxBytes))
	text := string(content)
	if info.Size() > maxBytes {
		_, text, _ = strings.Cut(text, "\n") // a cut line could hold part of a secret, which redaction would miss
	}
	return text
}
