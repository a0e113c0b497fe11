package proc

import (
	"crypto/rand"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
)

// markVariable holds one random mark for each call of Start that a process descends from. The mark identifies a daemon
// that has left its parent, process group and session.
const markVariable = "KASMSTAR_LINEAGE"

// Grace is how long a process is usually given between SIGTERM and SIGKILL.
const Grace = 2 * time.Second

func addMark(env []string) (withMark []string, mark string) {
	mark = rand.Text()[:12]
	return With(env, markVariable+"="+strings.TrimSpace(Getenv(env, markVariable)+" "+mark)), mark
}

// Mark returns a random word that is in the environment of this process and of its descendants.
func (p *Process) Mark() string { return p.mark }

// Family lists the running processes among this one and all its descendants, daemons included.
func (p *Process) Family() []int { return runningTrees(All(), p.isFamilyRoot) }

// InFamily reports whether a process is this one or one of its descendants.
func (p *Process) InFamily(pid int) bool {
	for pid > 1 {
		info, ok := Inspect(pid)
		if !ok || info.StartTime < p.startTime {
			return false
		}
		if p.isFamilyRoot(info) {
			return true
		}
		pid = info.Parent
	}
	return false
}

func (p *Process) isFamilyRoot(info Info) bool {
	switch {
	case info.StartTime < p.startTime || info.PID == os.Getpid():
		return false
	case info.PID == p.pid:
		return info.StartTime == p.startTime
	case info.Group == p.pid:
		// The kernel reuses the id only once the group is empty, and then for a new leader.
		leader, ok := Inspect(p.pid)
		return !ok || leader.StartTime == p.startTime
	}
	return slices.Contains(strings.Fields(Getenv(Environ(info.PID), markVariable)), p.mark)
}

// End sends the whole family SIGTERM, and SIGKILL after the grace period. With a grace period of 0 it sends SIGKILL at
// once. It returns when the processes have ended.
func (p *Process) End(grace time.Duration) { EndAll(grace, p) }

// EndAll ends several families at once, as End does.
func EndAll(grace time.Duration, processes ...*Process) {
	terminate(grace, func() []int {
		return runningTrees(All(), func(info Info) bool {
			return slices.ContainsFunc(processes, func(p *Process) bool { return p.isFamilyRoot(info) })
		})
	})
	for _, p := range processes {
		select {
		case <-p.done:
		case <-time.After(killTimeout):
		}
	}
}

// killTimeout limits the wait for a killed process, which may be stuck in the kernel or belong to another user.
const killTimeout = 3 * time.Second

// terminate signals the listed processes until the list is empty. It lists them again after each wait, because they may
// have started others meanwhile.
func terminate(grace time.Duration, list func() []int) {
	signal, deadline := syscall.SIGTERM, time.Now().Add(grace)
	for pids := list(); len(pids) > 0; pids = list() {
		if !time.Now().Before(deadline) {
			if signal == syscall.SIGKILL {
				return
			}
			signal, deadline = syscall.SIGKILL, time.Now().Add(killTimeout)
		}
		var watches []*Watcher
		for _, pid := range pids {
			if w, err := Watch(pid); err == nil {
				watches = append(watches, w)
				w.Signal(signal)
				w.Signal(syscall.SIGCONT) // a stopped process cannot act on SIGTERM
			}
		}
		for _, w := range watches {
			select {
			case <-w.Done():
			case <-time.After(time.Until(deadline)):
			}
			w.Close()
		}
		FreeSegments(pids...)
	}
}
