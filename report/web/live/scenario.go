package live

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net"
	"os"
	"path/filepath"

	"kasmstar/report"
	"kasmstar/report/folder"
)

// scenario is one attempt that has joined.
type scenario struct {
	dir     string
	earlier []report.Attempt
	// trace stays open, because a retry moves the file.
	trace *os.File
	conn  net.Conn
	// commandLock is held from sending a command until its reply. replies is closed when the worker disconnects.
	commandLock chan struct{}
	replies     chan reply

	status status
}

// status is a scenario as the page lists it. The hub's lock guards the fields that change: Running, Verdict and State.
type status struct {
	ID    int         `json:"id"`
	RunID report.Word `json:"run_id"`
	// Key is the same for each attempt at a scenario. Names need not be unique.
	Key     string         `json:"key"`
	Name    string         `json:"name"`
	Attempt int            `json:"attempt"`
	Running bool           `json:"running"`
	Verdict report.Verdict `json:"verdict,omitempty"`
	State
}

// openScenario reads the start of the trace in dir, for the worker at the other end of conn.
func openScenario(dir string, conn net.Conn) (*scenario, error) {
	trace, err := os.Open(filepath.Join(dir, folder.TraceFile))
	if err != nil {
		return nil, err
	}
	s := &scenario{dir: dir, trace: trace, conn: conn, commandLock: make(chan struct{}, 1), replies: make(chan reply, 1)}
	key := sha256.Sum256([]byte(dir))
	err = report.ReadTrace(trace, func(entry report.Entry) {
		switch e := entry.Event.(type) {
		case report.Started:
			s.status = status{RunID: e.Run.ID, Key: hex.EncodeToString(key[:8]), Name: e.Run.Name, Attempt: e.Run.Attempts, Running: true}
		case report.Attempt:
			s.earlier = append(s.earlier, e)
		}
	})
	if err != nil || !s.status.Running {
		return nil, errors.Join(report.ErrNoTrace, err, trace.Close())
	}
	return s, nil
}

// dirOf returns the folder that holds one of the attempt's files now. A retry moves them, the trace last, and then
// writes its own under the same names.
func (s *scenario) dirOf(name string) string {
	archive := filepath.Join(s.dir, string(folder.AttemptFolder(s.status.Attempt)))
	root, err := os.OpenRoot(archive)
	if err != nil {
		return s.dir
	}
	defer root.Close()
	for _, moved := range []string{folder.TraceFile, name} {
		if _, err := root.Stat(moved); err == nil {
			return archive
		}
	}
	return s.dir
}

// sendCommand sends a command to the worker, and returns the screenshot in its reply, if any.
func (s *scenario) sendCommand(ctx context.Context, c Command) ([]byte, error) {
	select {
	case s.commandLock <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	defer func() { <-s.commandLock }()
	if json.NewEncoder(s.conn).Encode(c) != nil {
		return nil, ErrEnded
	}
	// Wait for the reply even if the browser has disconnected. Otherwise the next command would receive it.
	a, alive := <-s.replies
	switch {
	case !alive:
		return nil, ErrEnded
	case a.Error != "":
		return nil, errors.New(a.Error)
	}
	return a.Screenshot, nil
}
