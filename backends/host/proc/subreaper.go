package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// awaited holds the children that a Process waits for. reapOrphans must not reap them.
var awaited = children{pids: map[int]bool{}}

type children struct {
	mu   sync.Mutex
	pids map[int]bool
}

func (c *children) start(cmd *exec.Cmd, coreLimit uint64) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	// The child inherits the limit. Setting it on the child would be too late for one that crashes or forks at once.
	if own := new(unix.Rlimit); coreLimit > 0 && unix.Getrlimit(unix.RLIMIT_CORE, own) == nil {
		_ = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{Cur: coreLimit, Max: own.Max}) // at worst there is no core file
		defer func() { _ = unix.Setrlimit(unix.RLIMIT_CORE, own) }()
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	c.pids[cmd.Process.Pid] = true
	return nil
}

func (c *children) forget(pid int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.pids, pid)
}

// reapOrphans reaps the dead children that nothing waits for. It skips those in our own process group: plain os/exec
// started them, and waits for them.
func (c *children) reapOrphans() {
	self, group := os.Getpid(), unix.Getpgrp()
	for _, info := range All() {
		if info.Dead && info.Parent == self && info.Group != group {
			c.mu.Lock()
			if !c.pids[info.PID] {
				_, _ = unix.Wait4(info.PID, nil, unix.WNOHANG, nil)
			}
			c.mu.Unlock()
		}
	}
}

// peekChildren reports whether this process has any child, and whether one is dead. It reaps none.
func peekChildren() (some, dead bool) {
	var info unix.Siginfo
	err := unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil)
	return !errors.Is(err, unix.ECHILD), info.Signo != 0
}

// Subreap makes this process the parent of every orphaned descendant, so that none escapes EndDescendants. It also
// reaps the orphans that die.
func Subreap() error { return subreap() }

var subreap = sync.OnceValue(func() error {
	// The delay gives a Watcher time to read an orphan's status, and lets one scan reap many orphans.
	const reapDelay = 500 * time.Millisecond
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("cannot become a subreaper: %w", err)
	}
	died := make(chan os.Signal, 1)
	signal.Notify(died, unix.SIGCHLD)
	go func() {
		for range died {
			time.Sleep(reapDelay)
			if _, dead := peekChildren(); dead {
				awaited.reapOrphans()
			}
		}
	}()
	return nil
})

// EndDescendants ends every process below this one, as Process.End does. It
// costs one system call when there is none.
func EndDescendants(grace time.Duration) {
	if some, _ := peekChildren(); !some {
		return
	}
	terminate(grace, func() []int { return Descendants(os.Getpid()) })
	awaited.reapOrphans()
}

// EndOrphans ends the orphans that this process has adopted through Subreap, and their descendants. Process.End misses
// a process that has lost its parent, its process group and its mark.
func EndOrphans(grace time.Duration) {
	self, group := os.Getpid(), unix.Getpgrp()
	terminate(grace, func() []int {
		awaited.mu.Lock()
		defer awaited.mu.Unlock()
		return runningTrees(All(), func(info Info) bool { return info.Parent == self && info.Group != group && !awaited.pids[info.PID] })
	})
	awaited.reapOrphans()
}
