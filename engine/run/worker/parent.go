package worker

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/signal"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
)

// tempVariable is the environment variable that names the folder that a worker must remove.
// TMPDIR is not used for this, because a worker that was started by hand would remove the user's.
const tempVariable = "KASMSTAR_WORKER_TEMP"

// orphanTimeout is how long a worker may keep cleaning up after it has lost its parent.
const orphanTimeout = 5 * time.Second

// Parent is the worker's connection to its parent.
type Parent struct {
	link     *os.File
	temp     string
	ctx      context.Context
	requests chan json.RawMessage
	exitMu   sync.Mutex
}

// Connect connects to the parent, in a process that Start started.
func Connect() (*Parent, error) {
	temp := os.Getenv(tempVariable)
	if _, err := syscall.Getsockname(linkFD); err != nil || temp == "" {
		return nil, errors.New("a worker is started by kasmstar itself")
	}
	_ = os.Unsetenv(tempVariable)
	for _, fd := range []int{linkFD, lockFD, connFD} {
		syscall.CloseOnExec(fd)
	}
	_ = proc.Subreap()           // if this fails, the parent still finds descendants by their marker
	debug.SetMaxStack(256 << 20) // with the default limit, a stack overflow would be reported as out of memory

	ctx, cancel := context.WithCancelCause(context.Background())
	p := &Parent{link: os.NewFile(linkFD, "parent"), temp: temp, ctx: ctx, requests: make(chan json.RawMessage, 1)}
	go p.readMessages(cancel)
	OnSignal(func(reason *Stop) { cancel(reason.Fault()) })
	return p, nil
}

// OnSignal calls stop for each signal that asks this process to end.
func OnSignal(stop func(*Stop)) {
	// Catch SIGPIPE, so that the record is still written if the reader of the output exits.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		for received := range signals {
			name := proc.SignalName(received.(syscall.Signal))
			stop(&Stop{Kind: fault.Interrupted, Code: "signal", Message: "the run was interrupted by " + name, By: name})
		}
	}()
}

func (p *Parent) readMessages(cancel context.CancelCauseFunc) {
	for decoder := json.NewDecoder(bufio.NewReader(p.link)); ; {
		var message parentMessage
		if decoder.Decode(&message) != nil {
			break
		}
		if message.Stop != nil {
			cancel(message.Stop.Fault())
		} else {
			p.requests <- message.Request
		}
	}
	gone := &Stop{Kind: fault.Interrupted, Code: "runner-died", Message: "the runner died"}
	cancel(gone.Fault())
	close(p.requests)
	time.Sleep(orphanTimeout)
	p.Exit(2)
}

// Context ends when the parent sends a stop or dies, and on a signal. Its cause is
// a fault that wraps a *Stop.
func (p *Parent) Context() context.Context { return p.ctx }

// Receive waits for the next request. It returns false if the connection has closed or the request is invalid.
func Receive[T any](p *Parent, request *T) bool {
	encoded, open := <-p.requests
	return open && json.Unmarshal(encoded, request) == nil
}

// Write sends whole lines to the parent. It never fails: if the parent has died,
// Context reports that.
func (p *Parent) Write(lines []byte) (int, error) {
	_, _ = p.link.Write(lines)
	return len(lines), nil
}

// Conn returns Spec.Conn. Call it once.
func (p *Parent) Conn() *os.File {
	_ = syscall.SetNonblock(connFD, true) // so that Close ends a Read
	return os.NewFile(connFD, "conn")
}

// Exit ends all that the worker started, removes its temporary folder and exits.
func (p *Parent) Exit(code int) {
	p.exitMu.Lock()
	proc.EndDescendants(proc.Grace)
	removeAll(p.temp)
	os.Exit(code)
}
