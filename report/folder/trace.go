package folder

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	"kasmstar/report"
	"kasmstar/report/redact"
)

// CreateTrace starts an empty trace in dir.
func CreateTrace(dir string) (*os.File, error) {
	return os.OpenFile(filepath.Join(dir, TraceFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o666)
}

// AppendTrace opens the trace in dir for more events. It first drops a last
// line that a killed writer left unfinished.
func AppendTrace(dir string) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(dir, TraceFile), os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return nil, err
	}
	if err := dropPartialLine(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func dropPartialLine(file *os.File) error {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	block := make([]byte, 4096)
	whole := size
	for whole > 0 {
		start := max(whole-int64(len(block)), 0)
		n, err := file.ReadAt(block[:whole-start], start)
		if err != nil {
			return err
		}
		i := bytes.LastIndexByte(block[:n], '\n')
		if whole = start + int64(i+1); i >= 0 {
			break
		}
	}
	if whole == size {
		return nil
	}
	return file.Truncate(whole)
}

// RedactTrace redacts the trace in dir again, for secrets that were added after some of it was written.
func RedactTrace(dir string, redactor *redact.Redactor) error {
	return rewriteTrace(dir, func(entry report.Entry) report.Entry { return report.Redact(entry, redactor) })
}

// ReplaceEnding replaces the end event of the trace in dir. The new one must already be redacted.
func ReplaceEnding(dir string, ending report.Ended) error {
	return rewriteTrace(dir, func(entry report.Entry) report.Entry {
		if _, ok := entry.Event.(report.Ended); ok {
			entry.Event = ending
		}
		return entry
	})
}

func rewriteTrace(dir string, change func(report.Entry) report.Entry) error {
	trace, err := os.Open(filepath.Join(dir, TraceFile))
	if err != nil {
		return err
	}
	defer trace.Close()
	return writeFile(trace.Name(), func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		var writeErr error
		readErr := report.ReadTrace(trace, func(entry report.Entry) {
			if writeErr == nil {
				writeErr = encoder.Encode(change(entry))
			}
		})
		return errors.Join(readErr, writeErr)
	})
}
