// Package worker splits kasmstar into a parent and the processes that evaluate
// users' Starlark, which can exhaust memory or stack in ways that recover cannot catch.
// If either process dies, the other ends what was started and removes the temporary files.
package worker

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
	"kasmstar/engine"
)

// Command is the first argument of a worker process.
const Command = "worker"

// The descriptors that a worker inherits.
const (
	linkFD = 3 + iota
	lockFD
	connFD
)

// memoryInterval is how often a worker's memory is checked. It is short, so that a runaway script barely exceeds its limit.
const memoryInterval = 25 * time.Millisecond

// Spec says how to start a worker.
type Spec struct {
	// Args follow Command.
	Args []string
	// MemoryMB is the resident size at which the worker is killed.
	MemoryMB int
	// Lock is held open for as long as the worker lives.
	Lock *os.File
	// Conn is what the worker gets from Parent.Conn.
	Conn *os.File
	// Stdin and Stdout are passed to the worker. Nil means no input, or discarded output.
	Stdin, Stdout *os.File
}

// Worker is the parent's handle on a worker process.
type Worker struct {
	process         *proc.Process
	link            *os.File
	temp            string
	lines           chan []byte
	memoryMB        int
	overMemoryLimit atomic.Bool
}

// parentMessage is a message from the parent to the worker.
type parentMessage struct {
	Request json.RawMessage `json:"request,omitempty"`
	Stop    *Stop           `json:"stop,omitempty"`
}

// Stop is the reason why a worker is asked to stop.
type Stop struct {
	Kind    fault.Kind
	Code    fault.Code
	Message string
	// By names the signal or the person.
	By string
}

func (s *Stop) Error() string { return s.Message }

// Unwrap returns an engine.StoppedBy, so that the engine can record who stopped the run.
func (s *Stop) Unwrap() error {
	if s.By == "" {
		return nil
	}
	return engine.StoppedBy(s.By)
}

// Fault returns the stop as an error with its kind.
func (s *Stop) Fault() *fault.Error { return &fault.Error{Kind: s.Kind, Code: s.Code, Err: s} }

// Start starts this same binary as a worker, with a TMPDIR of its own.
func Start(spec Spec) (*Worker, error) {
	_ = proc.Subreap() // if this fails, descendants are still found by their marker
	temp, err := os.MkdirTemp("", "ks")
	if err == nil {
		temp, err = filepath.Abs(temp)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	w := &Worker{temp: temp, lines: make(chan []byte, 64), memoryMB: spec.MemoryMB}
	if err := w.start(spec); err != nil {
		removeAll(temp)
		return nil, fmt.Errorf("cannot start a worker: %w", err)
	}
	go w.read()
	go w.watchMemory()
	return w, nil
}

func (w *Worker) start(spec Spec) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	ours, theirs, err := Pair()
	if err != nil {
		return err
	}
	defer theirs.Close()
	process := proc.Spec{
		Argv:   slices.Concat([]string{self, Command}, spec.Args),
		Env:    proc.With(os.Environ(), "TMPDIR="+w.temp, tempVariable+"="+w.temp),
		Stdout: spec.Stdout,
		// Fill every descriptor, or the worker's Go runtime would use the free number for a file of its own.
		Files: []*os.File{theirs, cmp.Or(spec.Lock, theirs), cmp.Or(spec.Conn, theirs)},
	}
	if spec.Stdin != nil {
		process.Stdin = spec.Stdin
	}
	if w.process, err = proc.Start(process); err != nil {
		ours.Close()
		return err
	}
	w.link = ours
	return nil
}

// Pair returns the two ends of a connection: one to keep, and one for Spec.Conn.
func Pair() (ours, theirs *os.File, err error) {
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	_ = syscall.SetNonblock(fds[0], true) // so that Close ends a Read
	return os.NewFile(uintptr(fds[0]), "worker"), os.NewFile(uintptr(fds[1]), "parent"), nil
}

func (w *Worker) read() {
	defer close(w.lines)
	for lines := bufio.NewReaderSize(w.link, 32<<10); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			<-w.process.Done()
			return
		}
		w.lines <- line
	}
}

func (w *Worker) watchMemory() {
	tick := time.NewTicker(memoryInterval)
	defer tick.Stop()
	for {
		select {
		case <-w.process.Done():
			return
		case <-tick.C:
			if w.memoryMB > 0 && proc.RSS(w.process.PID()) > int64(w.memoryMB)<<20 {
				w.overMemoryLimit.Store(true)
				w.Kill()
			}
		}
	}
}

// Send sends a request to the worker's Receive. A dead worker is not an error here: Lines is closed instead.
func Send[T any](w *Worker, request T) error {
	encoded, err := json.Marshal(request)
	if err == nil {
		w.send(parentMessage{Request: encoded})
	}
	return err
}

func (w *Worker) send(message parentMessage) {
	_ = w.link.SetWriteDeadline(time.Now().Add(10 * time.Second))
	_ = json.NewEncoder(w.link).Encode(message) // a worker that does not read this is killed after a timeout
}

// Stop cancels the worker's context.
func (w *Worker) Stop(reason *Stop) { w.send(parentMessage{Stop: reason}) }

// Alive reports whether the worker's process is running.
func (w *Worker) Alive() bool { return w.process.Alive() }

// Kill ends the worker's own process at once.
func (w *Worker) Kill() { w.process.Signal(syscall.SIGKILL) }

// Lines delivers each line that the worker writes. It is closed once the worker has exited.
func (w *Worker) Lines() <-chan []byte { return w.lines }

// Status says how the worker ended. It is valid once Lines is closed.
func (w *Worker) Status() proc.Status { return w.process.Status() }

// Stderr returns the tail of the worker's standard error. Secrets are not redacted.
func (w *Worker) Stderr() string { return w.process.Stderr() }

// ExitError explains why a worker exited before it finished its work.
func (w *Worker) ExitError() *fault.Error {
	died := func(kind fault.Kind, code fault.Code, format string, args ...any) *fault.Error {
		err := fault.New(kind, format, args...)
		err.Code = code
		return err
	}
	var fatal string
	for line := range strings.Lines(w.Stderr()) {
		if fatal == "" && (strings.HasPrefix(line, "fatal error: ") || strings.HasPrefix(line, "panic: ")) {
			fatal = strings.TrimSpace(line)
		}
	}
	switch {
	case w.overMemoryLimit.Load():
		return died(fault.Scenario, "out-of-memory",
			"the scenario used more than %d MiB of memory, the limit in runner.memory_mb", w.memoryMB)
	case strings.HasPrefix(fatal, "fatal error: ") && strings.Contains(fatal, "memory"):
		return died(fault.Scenario, "out-of-memory", "the scenario asked for more memory than the machine has")
	case fatal == "fatal error: stack overflow":
		return died(fault.Scenario, "too-deep", "the scenario ran out of stack: an expression or a value is nested too deeply")
	case fatal != "":
		return died(fault.Environment, "worker-died", "the worker crashed, which is a bug in kasmstar: %s", fatal)
	}
	return died(fault.Environment, "worker-died", "the worker %s", w.Status())
}

// Close ends the worker and all that it started, and removes its temporary folder.
func (w *Worker) Close() {
	w.link.Close()
	killTimer := time.AfterFunc(orphanTimeout+2*proc.Grace, w.Kill)
	defer killTimer.Stop()
	for open := true; open; {
		_, open = <-w.lines
	}
	// A worker removes the folder last, after it has ended its descendants. If the folder remains, the cleanup is incomplete.
	if _, err := os.Lstat(w.temp); err == nil || w.Status().Signal != 0 {
		w.process.End(proc.Grace)
		proc.EndOrphans(proc.Grace) // a live worker adopts its own orphans, so these belong to a dead one
		removeAll(w.temp)
	}
}

// removeAll is like os.RemoveAll, but also removes folders that an app made read-only.
func removeAll(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
