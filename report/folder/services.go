package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kasmstar/report"
)

// A service's log is the file service-NAME.log in the output folder.
const serviceLogPrefix, serviceLogSuffix = "service-", ".log"

// serviceOfLog returns the name of the service whose log has this file name.
func serviceOfLog(dir, file string) (name string, isLog bool) {
	rest, hasPrefix := strings.CutPrefix(file, serviceLogPrefix)
	name, hasSuffix := strings.CutSuffix(rest, serviceLogSuffix)
	if !hasPrefix || !hasSuffix || file != SafeName(file) {
		return "", false
	}
	info, err := os.Lstat(filepath.Join(dir, file))
	return name, err == nil && info.Mode().IsRegular()
}

// WriteServiceLog writes the output of a service, which must already be redacted. If the file's name is taken, as it is
// by an earlier shard in a merge, the name gets a number.
func (o *Out) WriteServiceLog(service, text string) error {
	file := serviceLogPrefix + service + serviceLogSuffix
	for i := 2; exists(filepath.Join(o.Dir, file)); i++ {
		file = fmt.Sprintf("%s%s~%d%s", serviceLogPrefix, service, i, serviceLogSuffix)
	}
	if err := o.addToManifest(file); err != nil {
		return err
	}
	return writeFile(filepath.Join(o.Dir, file), func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

func (o *Out) copyServiceLogs(from string) error {
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		if service, isLog := serviceOfLog(from, entry.Name()); isLog {
			text, readErr := os.ReadFile(filepath.Join(from, entry.Name()))
			if err = errors.Join(err, readErr); readErr == nil {
				err = errors.Join(err, o.WriteServiceLog(service, string(text)))
			}
		}
	}
	return err
}

// InsertBeforeEnding adds events, which must already be redacted, to the finished trace in dir. The end event stays last.
func InsertBeforeEnding(dir string, events []report.Event) error {
	path := filepath.Join(dir, TraceFile)
	trace, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	lastLine := bytes.LastIndexByte(bytes.TrimSuffix(trace, []byte("\n")), '\n') + 1
	ending, err := report.ParseEntry(trace[lastLine:])
	if err != nil {
		return err
	}
	var inserted bytes.Buffer
	writer := report.NewTrace(&inserted, time.Now().Add(-time.Duration(ending.AtMS)*time.Millisecond), nil)
	for _, event := range events {
		writer.Emit(event)
	}
	return errors.Join(writer.Err(), writeFile(path, func(w io.Writer) error {
		_, err := w.Write(slices.Concat(trace[:lastLine], inserted.Bytes(), trace[lastLine:]))
		return err
	}))
}
