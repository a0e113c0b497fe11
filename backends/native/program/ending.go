package program

import (
	"cmp"
	"slices"
	"syscall"
	"time"

	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

// violent reports whether a signal is one that a program's own fault raises.
func violent(signal syscall.Signal) bool {
	return slices.Contains([]syscall.Signal{
		syscall.SIGSEGV, syscall.SIGABRT, syscall.SIGBUS, syscall.SIGILL, syscall.SIGFPE, syscall.SIGTRAP, syscall.SIGSYS,
	}, signal)
}

// asWrapperMeant reads a shell's code for a child that was killed as that child's signal.
func asWrapperMeant(status proc.Status) *proc.Status {
	if signal := syscall.Signal(status.Code - proc.SignalledBase); violent(signal) || signal == syscall.SIGKILL {
		status.Signal = signal
	}
	return &status
}

// ownerEnded decides what the end of the window's process means, and reports
// whether another has taken over. The leader's word counts if it outlived that process.
func (p *Program) ownerEnded(main *owner, leaderCounts bool) bool {
	var status *proc.Status
	if own, known := main.Status(); known {
		status = &own
	}
	if p.leader != nil && main.PID() == p.leader.PID() {
		<-p.leader.Done()
		status, leaderCounts = p.leaderStatus(), false
	}
	_, _, guest := p.identity()
	switch {
	case status != nil && status.Signal != 0:
		p.finish(status, main.cameBack(p.mayRelaunch(main)))
	case p.leader == nil || guest:
		p.finish(status, (status == nil || status.Code != 0) && p.awaitRelaunch(main))
	default:
		return p.awaitSuccessor(main, status, leaderCounts)
	}
	return false
}

// mayRelaunch returns what tells a relaunch from another copy that someone else started.
func (p *Program) mayRelaunch(main *owner) func(pid int) bool {
	if p.leader != nil {
		return p.leader.InFamily
	}
	return func(pid int) bool { return descends(pid, main.info.Parent) }
}

// awaitRelaunch reports whether a supervisor starts the program again. That is
// the only sign of a crash where the kernel does not tell us another's status.
func (p *Program) awaitRelaunch(main *owner) bool {
	for began := time.Now(); !main.cameBack(p.mayRelaunch(main)); {
		if _, supervised := proc.Inspect(main.info.Parent); !supervised || p.closing.Load() || time.Since(began) > relaunchPatience || !p.pause() {
			return false
		}
	}
	return true
}

// awaitSuccessor follows a launched program whose window's process has exited.
// It may have been a launcher, or lie under a wrapper that has more to say.
func (p *Program) awaitSuccessor(main *owner, status *proc.Status, leaderCounts bool) bool {
	for began := time.Now(); ; {
		waited, outcome, leaders := time.Since(began), status, p.leaderStatus()
		if leaderCounts && leaders != nil {
			outcome = asWrapperMeant(*leaders)
		}
		if status != nil && status.Code != 0 && outcome.Code == 0 {
			outcome = status // the wrapper swallowed it
		}
		clean := cmp.Or(outcome, &proc.Status{}).Code == 0 && !p.closing.Load()
		if main.cameBack(p.leader.InFamily) {
			p.finish(outcome, true)
			return false
		}
		if clean && p.adoptOwn(main) {
			return true
		}

		successor := clean && waited < handOverPatience && slices.ContainsFunc(p.leader.Family(), func(pid int) bool {
			info, ok := proc.Inspect(pid)
			return ok && info.StartTime > main.info.StartTime && info.Age()-waited < young
		})
		wrapper := leaderCounts && leaders == nil && waited < wrapperPatience
		if !successor && !wrapper || !p.pause() {
			p.finish(outcome, false)
			return false
		}
	}
}

// adoptOwn hands over to another of the program's processes, if one has a window.
func (p *Program) adoptOwn(gone *owner) bool {
	windows, _ := p.Windows(p.following) // a lost display is its lifeline's to report
	i := slices.IndexFunc(windows, func(w ui.DesktopWindow) bool {
		_, alive := proc.Inspect(w.PID)
		return w.Ordinary() && w.Mapped && w.PID != gone.PID() && alive
	})
	if i >= 0 {
		p.adopt(windows[i])
	}
	return i >= 0
}

// pause waits for a change worth another look, and reports whether the program is still followed.
func (p *Program) pause() bool {
	var leaderDone <-chan struct{}
	if p.leader != nil && p.leader.Alive() {
		leaderDone = p.leader.Done()
	}
	select {
	case <-time.After(familyPoll):
	case <-leaderDone:
	case <-p.following.Done():
		return false
	}
	return true
}
