package proc

import (
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// pollInterval is how often a Watcher with no pidfd checks its process.
const pollInterval = 10 * time.Millisecond

// Watcher detects the exit of a process that need not be our child.
type Watcher struct {
	pid       int
	startTime uint64
	pidfd     *os.File // nil before Linux 5.3 and in some sandboxes

	stop     chan struct{}
	stopOnce sync.Once
	done     chan struct{}
	status   Status
	known    bool
}

// Watch starts watching a process. It fails if there is none with that id.
func Watch(pid int) (*Watcher, error) {
	w, err := newWatcher(pid)
	if err != nil {
		return nil, err
	}
	if fd, err := unix.PidfdOpen(pid, 0); err == nil {
		_ = unix.SetNonblock(fd, true) // so that the runtime's poller takes it
		w.pidfd = os.NewFile(uintptr(fd), "pidfd")
	}
	go w.run()
	return w, nil
}

func newWatcher(pid int) (*Watcher, error) {
	info, ok := Inspect(pid)
	if !ok {
		return nil, fmt.Errorf("there is no process %d", pid)
	}
	return &Watcher{pid: pid, startTime: info.StartTime, stop: make(chan struct{}), done: make(chan struct{})}, nil
}

func (w *Watcher) run() {
	w.withPidfd(func(raw syscall.RawConn) error {
		return raw.Read(func(fd uintptr) bool {
			n, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
			return n > 0
		})
	})
	for {
		info, ok := Inspect(w.pid)
		if !ok || info.StartTime != w.startTime {
			w.readReapedStatus()
			break
		}
		if info.Dead {
			w.status, w.known = statusOf(info.wait), true
			break
		}
		select {
		case <-w.stop:
			return
		case <-time.After(pollInterval):
		}
	}
	close(w.done)
}

// readReapedStatus gets the status of a process that its parent has reaped. From version 6.15, Linux keeps that status
// for the holders of a pidfd.
func (w *Watcher) readReapedStatus() {
	w.withPidfd(func(raw syscall.RawConn) error {
		return raw.Control(func(fd uintptr) {
			info := unix.PidfdInfo{Mask: unix.PIDFD_INFO_EXIT}
			if unix.IoctlPidfdInfo(int(fd), &info) == nil && info.Mask&unix.PIDFD_INFO_EXIT != 0 {
				w.status, w.known = statusOf(syscall.WaitStatus(info.Exit_code)), true
			}
		})
	})
}

// withPidfd reports whether there is an open pidfd and the function could use it.
func (w *Watcher) withPidfd(use func(syscall.RawConn) error) bool {
	raw, err := w.pidfd.SyscallConn()
	return err == nil && use(raw) == nil
}

// PID returns the id of the process.
func (w *Watcher) PID() int { return w.pid }

// Done returns a channel that is closed once the process has ended.
func (w *Watcher) Done() <-chan struct{} { return w.done }

// Status says how the process ended, if that is known. It is valid once Done is closed.
func (w *Watcher) Status() (status Status, known bool) { return w.status, w.known }

// Dying reports whether the process has ended or is exiting. An exiting process closes its sockets first, so its peers
// can lose their connections before Done is closed.
func (w *Watcher) Dying() bool {
	info, ok := Inspect(w.pid)
	return !ok || info.StartTime != w.startTime || info.Dead || info.Dying
}

// Signal signals the process, and never another that has taken its id.
func (w *Watcher) Signal(signal syscall.Signal) {
	sent := w.withPidfd(func(raw syscall.RawConn) error {
		return raw.Control(func(fd uintptr) { _ = unix.PidfdSendSignal(int(fd), signal, nil, 0) })
	})
	if sent {
		return
	}
	if info, ok := Inspect(w.pid); ok && info.StartTime == w.startTime {
		_ = syscall.Kill(w.pid, signal) // it may have just ended
	}
}

// Close stops watching.
func (w *Watcher) Close() {
	w.stopOnce.Do(func() {
		close(w.stop)
		w.pidfd.Close()
	})
}
