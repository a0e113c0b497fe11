package proc

import (
	"crypto/rand"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
)

// markVariable lists the starts that a process descends from. It is what still
// tells whose a daemon is once it has left its parent, group and session.
const markVariable = "KASMSTAR_LINEAGE"

// Grace is how long a process is usually given between SIGTERM and SIGKILL.
const Grace = 2 * time.Second

func marked(env []string) (withMark []string, mark string) {
	mark = rand.Text()[:12]
	return With(env, markVariable+"="+strings.TrimSpace(Getenv(env, markVariable)+" "+mark)), mark
}

// Family lists the living among the process and all that it started, daemons included.
func (p *Process) Family() []int { return living(All(), p.begot) }

// Begot reports whether a process is this one or was started by it, however indirectly.
func (p *Process) Begot(pid int) bool {
	for pid > 1 {
		info, ok := Inspect(pid)
		if !ok || info.Born < p.born {
			return false
		}
		if p.begot(info) {
			return true
		}
		pid = info.Parent
	}
	return false
}

func (p *Process) begot(info Info) bool {
	switch {
	case info.Born < p.born || info.PID == os.Getpid():
		return false
	case info.PID == p.pid:
		return info.Born == p.born
	case info.Group == p.pid:
		// The id is reused only once the group is empty, and then by a new leader.
		leader, ok := Inspect(p.pid)
		return !ok || leader.Born == p.born
	}
	return slices.Contains(strings.Fields(Getenv(Environ(info.PID), markVariable)), p.mark)
}

// End ends the whole family: by SIGTERM, and after the grace by SIGKILL. With no
// grace it kills at once. It returns when they have gone.
func (p *Process) End(grace time.Duration) { EndAll(grace, p) }

// EndAll ends several families at once, as End does.
func EndAll(grace time.Duration, processes ...*Process) {
	end(grace, func() []int {
		return living(All(), func(info Info) bool {
			return slices.ContainsFunc(processes, func(p *Process) bool { return p.begot(info) })
		})
	})
	for _, p := range processes {
		select {
		case <-p.done:
		case <-time.After(killPatience):
		}
	}
}

// killPatience bounds the wait for a killed process, which may be stuck in the
// kernel or be another user's.
const killPatience = 3 * time.Second

// end signals the listed processes until the list is empty. It lists them again
// after each wait, because they may have started others meanwhile.
func end(grace time.Duration, list func() []int) {
	signal, deadline := syscall.SIGTERM, time.Now().Add(grace)
	for pids := list(); len(pids) > 0; pids = list() {
		if !time.Now().Before(deadline) {
			if signal == syscall.SIGKILL {
				return
			}
			signal, deadline = syscall.SIGKILL, time.Now().Add(killPatience)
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
