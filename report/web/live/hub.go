// Package live serves the live view of a run. The run's parent process holds the Hub, and each scenario's
// worker connects to it with Connect.
package live

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"kasmstar/report"
	"kasmstar/report/folder"
	"kasmstar/report/page"
	"kasmstar/report/web/listen"
)

// maxFinished is how many finished scenarios stay on the page. Each holds a file open.
const maxFinished = 50

// Options says what the live view offers.
type Options struct {
	// Input allows chat, attachments, stop and resume.
	Input     bool
	Functions []page.Function
}

// Hub follows the scenarios of a run, and serves their page.
type Hub struct {
	options  Options
	listener *listen.Listener
	workers  *net.UnixListener
	// ctx is cancelled when the run is over.
	ctx    context.Context
	cancel context.CancelFunc
	served sync.WaitGroup

	mu        sync.Mutex
	scenarios []*scenario
	lastID    int
	stopAll   func()
}

// Start serves the live view on an address until Close.
func Start(address string, policy listen.Policy, options Options) (*Hub, error) {
	policy.MaxBody = maxRequestBytes
	listener, err := listen.Listen(address, policy)
	if err != nil {
		return nil, err
	}
	workers, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: "@kasmstar-live-" + rand.Text()})
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	h := &Hub{options: options, listener: listener, workers: workers}
	h.ctx, h.cancel = context.WithCancel(context.Background())
	h.served.Go(func() { _ = listener.Serve(h.ctx, h.routes()) }) // the run does not depend on being watched
	h.served.Go(func() {
		for {
			conn, err := workers.AcceptUnix()
			if err != nil {
				return
			}
			go h.serveWorker(conn)
		}
	})
	return h, nil
}

// Listener returns where the page is served.
func (h *Hub) Listener() *listen.Listener { return h.listener }

// Address returns what workers give to Connect.
func (h *Hub) Address() string { return h.workers.Addr().String() }

// OfferStopAll gives the page a button that stops the whole run.
func (h *Hub) OfferStopAll(stop func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stopAll = stop
}

// Finished records the verdict of the scenario in a folder.
func (h *Hub) Finished(dir string, r *report.Report) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, s := range h.scenarios {
		if s.dir == dir && s.runID == r.Run.ID {
			s.status.Verdict = r.Verdict
		}
	}
}

// Close sends the remaining events to the open pages, and stops serving.
func (h *Hub) Close() {
	h.cancel()
	h.workers.Close()
	h.served.Wait()
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, s := range h.scenarios {
		s.trace.Close()
	}
}

// scenario is one attempt that has joined.
type scenario struct {
	dir   string
	runID report.Word
	// trace stays open, because a retry moves the file.
	trace *os.File
	conn  net.Conn
	// commandLock is held from sending a command until its reply. replies is closed when the worker disconnects.
	commandLock chan struct{}
	replies     chan reply

	status status // guarded by the hub's lock
}

// status is a scenario as the page lists it.
type status struct {
	ID      int            `json:"id"`
	Name    string         `json:"name"`
	Attempt int            `json:"attempt"`
	Running bool           `json:"running"`
	Verdict report.Verdict `json:"verdict,omitempty"`
	Pause   *Pause         `json:"pause,omitempty"`
}

func (h *Hub) serveWorker(conn *net.UnixConn) {
	defer conn.Close()
	messages := json.NewDecoder(conn)
	var greeting hello
	if !isOwnUser(conn) || messages.Decode(&greeting) != nil {
		return
	}
	trace, run, err := openTrace(greeting.Dir)
	if err != nil {
		return
	}
	s := &scenario{
		dir: greeting.Dir, runID: run.ID, trace: trace, conn: conn,
		commandLock: make(chan struct{}, 1), replies: make(chan reply, 1),
	}
	s.status = status{Name: run.Name, Attempt: run.Attempts, Running: true}
	s.commandLock <- struct{}{} // no command may be sent before the Welcome
	h.addScenario(s)
	err = json.NewEncoder(conn).Encode(Welcome{RunID: run.ID, Input: h.options.Input})
	<-s.commandLock
	for err == nil {
		var n workerMessage
		if err = messages.Decode(&n); n.Reply != nil {
			s.replies <- *n.Reply
			continue
		}
		h.mu.Lock()
		s.status.Pause, s.status.Running = n.Pause, err == nil
		h.mu.Unlock()
	}
	close(s.replies)
}

func openTrace(dir string) (*os.File, report.Run, error) {
	trace, err := os.Open(filepath.Join(dir, folder.TraceFile))
	if err != nil {
		return nil, report.Run{}, err
	}
	line, _ := bufio.NewReader(trace).ReadBytes('\n') // a line cut short does not parse
	entry, _ := report.ParseEntry(line)
	started, ok := entry.Event.(report.Started)
	if !ok {
		return nil, report.Run{}, errors.Join(report.ErrNoTrace, trace.Close())
	}
	return trace, started.Run, nil
}

func (h *Hub) addScenario(s *scenario) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lastID++
	s.status.ID = h.lastID
	h.scenarios = append(h.scenarios, s)
	finished := 0
	for i, old := range slices.Backward(h.scenarios) {
		if !old.status.Running {
			finished++
		}
		if finished > maxFinished {
			old.trace.Close()
			h.scenarios = slices.Delete(h.scenarios, i, i+1)
			return
		}
	}
}

func (h *Hub) find(id int) *scenario {
	h.mu.Lock()
	defer h.mu.Unlock()
	if i := slices.IndexFunc(h.scenarios, func(s *scenario) bool { return s.status.ID == id }); i >= 0 {
		return h.scenarios[i]
	}
	return nil
}

var errEnded = errors.New("the scenario has ended")

// sendCommand sends a command to the worker, and returns the screenshot in its reply, if any.
func (s *scenario) sendCommand(ctx context.Context, c Command) ([]byte, error) {
	select {
	case s.commandLock <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	defer func() { <-s.commandLock }()
	if json.NewEncoder(s.conn).Encode(c) != nil {
		return nil, errEnded
	}
	// Wait for the reply even if the browser has disconnected. Otherwise the next command would receive it.
	a, alive := <-s.replies
	switch {
	case !alive:
		return nil, errEnded
	case a.Error != "":
		return nil, errors.New(a.Error)
	}
	return a.Screenshot, nil
}
