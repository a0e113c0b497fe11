package program

import (
	"cmp"
	"slices"
	"syscall"
	"time"

	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

// isCrashSignal reports whether a signal is raised by a fault in the program itself.
func isCrashSignal(signal syscall.Signal) bool {
	return slices.Contains([]syscall.Signal{
		syscall.SIGSEGV, syscall.SIGABRT, syscall.SIGBUS, syscall.SIGILL, syscall.SIGFPE, syscall.SIGTRAP, syscall.SIGSYS,
	}, signal)
}

// decodeShellStatus converts a shell's exit code for a killed child into that child's signal.
func decodeShellStatus(status proc.Status) *proc.Status {
	if signal := syscall.Signal(status.Code - proc.SignalledBase); isCrashSignal(signal) || signal == syscall.SIGKILL {
		status.Signal, status.DumpedCore = signal, isCrashSignal(signal) // the code does not say, so one is looked for
	}
	return &status
}

// handleOwnerExit handles the exit of the window's process, and reports whether another process
// has taken over. leaderCounts says to use the leader's status, because it outlived that process.
func (p *Program) handleOwnerExit(main *owner, leaderCounts bool) bool {
	var status *proc.Status
	if own, known := main.Status(); known {
		status = &own
	}
	if p.leader != nil && main.PID() == p.leader.PID() {
		<-p.leader.Done()
		status, leaderCounts = p.leaderStatus(), false
	}
	_, _, foreign := p.identity()
	switch {
	case status != nil && status.Signal != 0:
		p.finish(status, main.wasRelaunched(p.relaunchFilter(main)))
	case p.leader == nil || foreign:
		p.finish(status, (status == nil || status.Code != 0) && p.awaitRelaunch(main))
	default:
		return p.awaitSuccessor(main, status, leaderCounts)
	}
	return false
}

// relaunchFilter returns a test that distinguishes a relaunch from a copy that someone else started.
func (p *Program) relaunchFilter(main *owner) func(pid int) bool {
	if p.leader != nil {
		return p.leader.InFamily
	}
	return func(pid int) bool { return descendsFrom(pid, main.info.Parent) }
}

// awaitRelaunch reports whether a supervisor starts the program again. That is the only
// sign of a crash when the kernel does not report the status of a process that is not our child.
func (p *Program) awaitRelaunch(main *owner) bool {
	for began := time.Now(); !main.wasRelaunched(p.relaunchFilter(main)); {
		_, supervised := proc.Inspect(main.info.Parent)
		if !supervised || p.closing.Load() || time.Since(began) > relaunchTimeout || !p.awaitNextPoll() {
			return false
		}
	}
	return true
}

// awaitSuccessor handles a launched program whose window's process has exited, and reports whether another
// has taken over. The process may have been a launcher, or run under a wrapper that has yet to exit.
func (p *Program) awaitSuccessor(main *owner, status *proc.Status, leaderCounts bool) bool {
	for began := time.Now(); ; {
		waited, outcome, leaderStatus := time.Since(began), status, p.leaderStatus()
		if leaderCounts && leaderStatus != nil {
			outcome = decodeShellStatus(*leaderStatus)
		}
		if status != nil && status.Code != 0 && outcome.Code == 0 {
			outcome = status // the wrapper hid the failure
		}
		// A start script may show a dialog with a tool such as zenity, and then go on to the app.
		scriptGoesOn := leaderStatus == nil && status != nil && p.isCancelledDialog(*status)
		clean := (cmp.Or(outcome, &proc.Status{}).Code == 0 || scriptGoesOn) && !p.closing.Load()
		if main.wasRelaunched(p.leader.InFamily) {
			p.finish(outcome, true)
			return false
		}
		if clean && p.adoptOtherProcess(main) {
			return true
		}

		successor := clean && waited < handOverTimeout && (scriptGoesOn || slices.ContainsFunc(p.leader.Family(), func(pid int) bool {
			info, ok := proc.Inspect(pid)
			return ok && info.StartTime > main.info.StartTime && info.Age()-waited < maxSuccessorAge
		}))
		wrapper := leaderCounts && leaderStatus == nil && waited < wrapperTimeout
		if !successor && !wrapper || !p.awaitNextPoll() {
			p.finish(outcome, false)
			return false
		}
	}
}

// adoptOtherProcess switches to another of the program's processes that has a window, and reports whether there is one.
func (p *Program) adoptOtherProcess(exited *owner) bool {
	windows, _ := p.Windows(p.monitorCtx) // the display reports its own loss
	i := slices.IndexFunc(windows, func(w ui.DesktopWindow) bool {
		_, alive := proc.Inspect(w.PID)
		return w.IsOrdinary() && w.Mapped && w.PID != exited.PID() && alive
	})
	if i >= 0 {
		p.adopt(windows[i])
	}
	return i >= 0
}

// awaitNextPoll waits one poll interval, or until the leader exits. It reports whether the program is still monitored.
func (p *Program) awaitNextPoll() bool {
	var leaderDone <-chan struct{}
	if p.leader != nil && p.leader.Alive() {
		leaderDone = p.leader.Done()
	}
	select {
	case <-time.After(processPollInterval):
	case <-leaderDone:
	case <-p.monitorCtx.Done():
		return false
	}
	return true
}
