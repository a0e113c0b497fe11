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

// tempVariable names the folder that a worker is to remove. TMPDIR alone would
// not do: run by hand, a worker would remove the user's.
const tempVariable = "KASMSTAR_WORKER_TEMP"

// orphanGrace is how long a worker with no parent goes on tidying up.
const orphanGrace = 5 * time.Second

// Parent is the worker's end.
type Parent struct {
	link     *os.File
	temp     string
	ctx      context.Context
	requests chan json.RawMessage
	leaving  sync.Mutex
}

// Join takes up the link of a process that Start began.
func Join() (*Parent, error) {
	temp := os.Getenv(tempVariable)
	if _, err := syscall.Getsockname(linkFD); err != nil || temp == "" {
		return nil, errors.New("a worker is started by kasmstar itself")
	}
	_ = os.Unsetenv(tempVariable)
	for _, fd := range []int{linkFD, lockFD, connFD} {
		syscall.CloseOnExec(fd)
	}
	_ = proc.Subreap()           // without it, the parent still finds a family by its mark
	debug.SetMaxStack(256 << 20) // the default would pass for running out of memory

	ctx, cancel := context.WithCancelCause(context.Background())
	p := &Parent{link: os.NewFile(linkFD, "parent"), temp: temp, ctx: ctx, requests: make(chan json.RawMessage, 1)}
	go p.listen(cancel)
	OnSignal(func(why *Stop) { cancel(why.Fault()) })
	return p, nil
}

// OnSignal calls stop for each signal that asks this process to end.
func OnSignal(stop func(*Stop)) {
	// A reader of our output that has gone away must not cost the record.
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

func (p *Parent) listen(cancel context.CancelCauseFunc) {
	for orders := json.NewDecoder(bufio.NewReader(p.link)); ; {
		var o order
		if orders.Decode(&o) != nil {
			break
		}
		if o.Stop != nil {
			cancel(o.Stop.Fault())
		} else {
			p.requests <- o.Request
		}
	}
	gone := &Stop{Kind: fault.Interrupted, Code: "runner-died", Message: "the runner died"}
	cancel(gone.Fault())
	close(p.requests)
	time.Sleep(orphanGrace)
	p.Leave(2)
}

// Context ends when the parent says stop or dies, and on a signal. Its cause is
// a fault that wraps a *Stop.
func (p *Parent) Context() context.Context { return p.ctx }

// Receive waits for the next request. It returns false once there can be none.
func Receive[T any](p *Parent, request *T) bool {
	encoded, open := <-p.requests
	return open && json.Unmarshal(encoded, request) == nil
}

// Write sends whole lines to the parent. It never fails: the loss of the parent
// shows in Context.
func (p *Parent) Write(lines []byte) (int, error) {
	_, _ = p.link.Write(lines)
	return len(lines), nil
}

// Conn returns Spec.Conn. Call it once.
func (p *Parent) Conn() *os.File {
	_ = syscall.SetNonblock(connFD, true) // so that Close ends a Read
	return os.NewFile(connFD, "conn")
}

// Leave ends all that the worker started, removes its temporary folder and exits.
func (p *Parent) Leave(code int) {
	p.leaving.Lock()
	proc.EndDescendants(proc.Grace)
	removeAll(p.temp)
	os.Exit(code)
}
