// Package live serves the live view of a run. The run's parent process holds the Hub, and each scenario's
// worker connects to it with Connect.
package live

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"kasmstar/report"
	"kasmstar/report/page"
	"kasmstar/report/web/listen"
)

// maxFinished is how many finished scenarios stay on the page. Each holds a file open.
const maxFinished = 50

// stopAllTimeout is how long Stop all waits for a worker to record it. A worker that hangs must not keep the run going.
const stopAllTimeout = 3 * time.Second

// Options says what the live view offers.
type Options struct {
	// Input allows chat, attachments, stop and resume.
	Input     bool
	Functions []page.Function
}

// Hub follows the scenarios of a run, and serves their page.
type Hub struct {
	// id tells this run from another that was served at the same address.
	id       string
	options  Options
	listener *listen.Listener
	workers  *net.UnixListener
	// ctx is cancelled when the run is over.
	ctx    context.Context
	cancel context.CancelFunc
	served sync.WaitGroup

	mu         sync.Mutex
	scenarios  []*scenario
	lastID     int
	stopAll    func()
	stoppedAll bool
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
	h := &Hub{id: rand.Text(), options: options, listener: listener, workers: workers}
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
		if s.dir == dir && s.status.RunID == r.Run.ID {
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

func (h *Hub) serveWorker(conn *net.UnixConn) {
	defer conn.Close()
	messages := json.NewDecoder(conn)
	var greeting hello
	if !isOwnUser(conn) || messages.Decode(&greeting) != nil {
		return
	}
	s, err := openScenario(greeting.Dir, conn)
	if err != nil {
		return
	}
	s.commandLock <- struct{}{} // no command may be sent before the Welcome
	err = json.NewEncoder(conn).Encode(h.addScenario(s))
	<-s.commandLock
	for err == nil {
		var n workerMessage
		if err = messages.Decode(&n); n.Reply != nil {
			s.replies <- *n.Reply
			continue
		}
		h.mu.Lock()
		s.status.State = n.State
		h.mu.Unlock()
	}
	h.mu.Lock()
	s.status.Running = false
	h.mu.Unlock()
	close(s.replies)
}

func (h *Hub) addScenario(s *scenario) Welcome {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, earlier := range s.earlier {
		for _, old := range h.scenarios {
			if old.dir == s.dir && old.status.Attempt == earlier.N {
				old.status.Verdict = earlier.Verdict
			}
		}
	}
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
			break
		}
	}
	return Welcome{RunID: s.status.RunID, Input: h.options.Input, StoppedAll: h.stoppedAll}
}

// find returns the attempt that has an id, or nil. The id is its run id or its number in the list.
// The page uses run ids, because a later run on the same port uses the same numbers again.
func (h *Hub) find(id string) *scenario {
	h.mu.Lock()
	defer h.mu.Unlock()
	number, _ := strconv.Atoi(id) // no scenario has the number 0
	for _, s := range h.scenarios {
		if s.status.ID == number || string(s.status.RunID) == id {
			return s
		}
	}
	return nil
}

// stopRun has each running scenario record the press of Stop all, and then stops the run. It reports whether there was a run to stop.
func (h *Hub) stopRun() bool {
	h.mu.Lock()
	stop, scenarios := h.stopAll, slices.Clone(h.scenarios)
	h.stopAll = nil // a second stop would cut the clean-up short
	h.stoppedAll = h.stoppedAll || stop != nil
	h.mu.Unlock()
	if stop == nil {
		return false
	}
	ctx, recorded := context.WithTimeout(h.ctx, stopAllTimeout)
	go func() {
		defer recorded()
		var commands sync.WaitGroup
		for _, s := range scenarios {
			commands.Go(func() { _, _ = s.sendCommand(ctx, Command{Verb: StopAll}) }) // one that has ended has nothing to record
		}
		commands.Wait()
	}()
	<-ctx.Done()
	stop()
	return true
}
