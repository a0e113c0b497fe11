package service

import (
	"encoding/json"
	"os"
	"slices"
	"sync"
	"time"

	"kasmstar/backends/host/proc"
	"kasmstar/engine/run/worker"
)

// KeeperCommand is the argument that makes a worker the keeper of a service.
const KeeperCommand = "service"

// stopGrace is how long a service has between SIGTERM and SIGKILL.
const stopGrace = 10 * time.Second

// request is a message to a keeper. The first one starts the service. Each later one is empty, and asks for a reply
// with Current set.
type request struct {
	Argv, Env []string `json:",omitempty"`
	// Dir is bytes, because a path need not be UTF-8.
	Dir []byte `json:",omitempty"`
}

// reply is a message from a keeper.
type reply struct {
	Output []byte  `json:",omitempty"`
	Ended  *ending `json:",omitempty"`
	// Current says that the earlier replies hold all that had happened at the time of a request.
	Current bool `json:",omitempty"`
}

type ending struct {
	// How completes a sentence about the service: "exited with code 1".
	How string
	// Clean is set for the exit code 0.
	Clean bool
}

type keeper struct {
	process *proc.Process
	mu      sync.Mutex
	replies *json.Encoder
}

// Keep is the work of a keeper: a worker that starts one service and passes its output on. As a subreaper it holds every
// process that the service forks, and as a worker it ends them all even when kasmstar is killed.
func Keep(parent *worker.Parent) {
	var start request
	if !worker.Receive(parent, &start) {
		return
	}
	k := &keeper{replies: json.NewEncoder(parent)}
	// Some development servers exit at the end of their input, so it stays open.
	input, holder, err := os.Pipe()
	if err == nil {
		defer holder.Close()
		defer input.Close()
		err = k.start(start, input)
	}
	if err != nil {
		k.send(reply{Ended: &ending{How: "could not be run: " + err.Error()}})
		return
	}
	go k.watch()
	go func() {
		for worker.Receive(parent, new(request)) {
			k.send(reply{Ended: k.ending(), Current: true})
		}
	}()
	<-parent.Context().Done()
	proc.EndDescendants(stopGrace)
	k.process.Output() // reading it passes the last of it on
}

func (k *keeper) start(start request, input *os.File) (err error) {
	k.process, err = proc.Start(proc.Spec{
		// One pipe for both streams keeps their lines whole and in order.
		Argv: slices.Concat([]string{"/bin/sh", "-c", `exec "$@" 2>&1`, "sh"}, start.Argv),
		// Python would hold its output back, because it goes to a pipe.
		Env: slices.Concat([]string{"PYTHONUNBUFFERED=1"}, os.Environ(), start.Env),
		Dir: string(start.Dir), Stdin: input, DieWithParent: true,
		Rewrite: func(output []byte) []byte {
			k.send(reply{Output: output})
			return nil
		},
	})
	return err
}

func (k *keeper) send(r reply) {
	k.mu.Lock()
	defer k.mu.Unlock()
	_ = k.replies.Encode(r) // a write to the parent never fails
}

func (k *keeper) watch() {
	const interval = 100 * time.Millisecond
	<-k.process.Done()
	for ; ; time.Sleep(interval) {
		if ended := k.ending(); ended != nil {
			k.send(reply{Ended: ended})
			return
		}
	}
}

// ending passes on the output so far, and returns how the service ended, or nil. A command that exits with 0 and leaves
// a process behind has put the service in the background.
func (k *keeper) ending() *ending {
	defer k.process.Output()
	if info, found := proc.Inspect(k.process.PID()); !found || info.Dead || info.Dying {
		select {
		case <-k.process.Done():
		case <-time.After(proc.Grace):
		}
	}
	if k.process.Alive() || k.process.Status().Code == 0 && proc.HasChildren() {
		return nil
	}
	return &ending{How: k.process.Status().String(), Clean: k.process.Status().Code == 0}
}
