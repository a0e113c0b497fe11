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

// followPoll is how often the parent reads what a worker has added to the trace.
// Being woken for each line would take a core from the step that wrote it.
const followPoll = 25 * time.Millisecond

// follower reads a trace while it is being written.
type follower struct {
	file   *os.File
	offset int64
	lines  *bufio.Reader
}

// followTrace starts at the present end of the trace in dir.
func followTrace(dir string) (*follower, error) {
	file, err := os.Open(filepath.Join(dir, folder.TraceFile))
	if err != nil {
		return nil, err
	}
	f := &follower{file: file, lines: bufio.NewReaderSize(nil, 32<<10)}
	f.offset = f.size()
	return f, nil
}

func (f *follower) size() int64 {
	size, _ := f.file.Seek(0, io.SeekEnd) // the fold reports a trace that cannot be read
	return size
}

// catchUp passes on the events of the lines that have become whole since the last call.
func (f *follower) catchUp(each func(report.Event)) {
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

func (f *follower) close() { f.file.Close() }
