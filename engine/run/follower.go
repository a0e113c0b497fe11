package run

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"time"

	"kasmstar/report"
	"kasmstar/report/folder"
)

// followInterval is how often the parent reads what a worker has added to the trace.
// Waking the parent for each line would take a CPU core from the step that wrote it.
const followInterval = 25 * time.Millisecond

// traceFollower reads a trace while it is being written.
type traceFollower struct {
	file   *os.File
	offset int64
	lines  *bufio.Reader
}

// followTrace starts reading at the current end of the trace in dir.
func followTrace(dir string) (*traceFollower, error) {
	file, err := os.Open(filepath.Join(dir, folder.TraceFile))
	if err != nil {
		return nil, err
	}
	f := &traceFollower{file: file, lines: bufio.NewReaderSize(nil, 32<<10)}
	f.offset = f.size()
	return f, nil
}

func (f *traceFollower) size() int64 {
	size, _ := f.file.Seek(0, io.SeekEnd) // writing the reports detects an unreadable trace
	return size
}

// readNew calls each for the event of every line that has been completed since the last call.
func (f *traceFollower) readNew(each func(report.Event)) {
	f.lines.Reset(io.NewSectionReader(f.file, f.offset, max(0, f.size()-f.offset)))
	for {
		line, err := f.lines.ReadBytes('\n')
		if err != nil {
			return
		}
		f.offset += int64(len(line))
		if entry, err := report.ParseEntry(line); err == nil {
			each(entry.Event)
		}
	}
}

func (f *traceFollower) close() { f.file.Close() }
