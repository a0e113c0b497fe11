package program

import (
	"slices"
	"time"

	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

const (
	// processPollInterval is how often the process list is read. No event reports a new process.
	processPollInterval = 20 * time.Millisecond
	// handOverTimeout is how long a running instance, or a successor, may take to show its window.
	handOverTimeout = 5 * time.Second
	// wrapperTimeout is how long a wrapper may take to exit after its child.
	wrapperTimeout = 500 * time.Millisecond
	// maxSuccessorAge bounds the age of a successor, which starts just before or after the exit.
	maxSuccessorAge = time.Second
	// relaunchTimeout allows for a supervisor that polls once a second.
	relaunchTimeout = 1500 * time.Millisecond
)

// monitor watches the program until it ends or is released.
func (p *Program) monitor() {
	if p.leader != nil && !p.monitorLaunch() {
		return
	}
	for p.monitorOwner() {
	}
}

// monitorLaunch waits for a launched program's first window, and reports whether one appeared.
func (p *Program) monitorLaunch() bool {
	leaderDone := p.leader.Done()
	children := descendants{p: p}
	defer children.close()
	var poll <-chan time.Time
	for {
		changed := p.host.display.WindowsChanged()
		handedOver := leaderDone == nil
		if p.adoptNewWindow(handedOver) {
			return true
		}
		if handedOver {
			if status, over := children.poll(); over {
				p.finish(status, false)
				return false
			}
			poll = time.After(processPollInterval)
		}
		select {
		case <-changed:
		case <-poll:
		case <-leaderDone:
			if status := p.leader.Status(); status.Code != 0 {
				p.finish(decodeShellStatus(status), false)
				return false
			}
			leaderDone = nil
		case <-p.monitorCtx.Done():
			return false
		}
	}
}

// adoptNewWindow adopts a suitable window that has appeared since the launch, and reports whether there is one.
func (p *Program) adoptNewWindow(handedOver bool) bool {
	windows, _ := p.host.display.Windows(p.monitorCtx) // the display reports its own loss
	windows = slices.DeleteFunc(windows, func(w ui.DesktopWindow) bool {
		return !w.Mapped || !w.IsOrdinary() || p.predatesLaunch(w) || w.Type == "splash" && !p.isAwaited(w)
	})
	for _, accept := range []func(ui.DesktopWindow) bool{
		func(w ui.DesktopWindow) bool { return p.Owns(w.PID) },
		// Another process may show it: a running instance, a service on the bus, another container.
		func(w ui.DesktopWindow) bool {
			_, visible := proc.Inspect(w.PID)
			free := p.host.programOf(w) == nil
			return p.isAwaited(w) && (free && (!visible || p.wantedTitle != nil) || windowHasName(w, p.name) ||
				handedOver && len(p.leader.Family()) == 0)
		},
	} {
		if i := slices.IndexFunc(windows, accept); i >= 0 {
			p.adopt(windows[i])
			return true
		}
	}
	return false
}

// descendants tracks the processes that a launcher left running, until one of them shows a window.
type descendants struct {
	p        *Program
	watchers map[int]*proc.Watcher
	// emptySince is when the last of the processes ended.
	emptySince time.Time
}

// poll reports whether no window can appear any more, and if so how the program ended.
func (d *descendants) poll() (status *proc.Status, over bool) {
	family := d.p.leader.Family()
	for _, pid := range family {
		if d.watchers[pid] != nil {
			continue
		}
		if w, err := proc.Watch(pid); err == nil {
			if d.watchers == nil {
				d.watchers = map[int]*proc.Watcher{}
			}
			d.watchers[pid] = w
		}
	}
	if len(family) > 0 || d.emptySince.IsZero() {
		d.emptySince = time.Now()
		return nil, false
	}
	for _, w := range d.watchers {
		if isClosed(w.Done()) {
			if status, known := w.Status(); known && isCrashSignal(status.Signal) {
				return &status, true
			}
		}
	}
	// If the desktop had no window, only a service that D-Bus has just started could take over.
	timeout := wrapperTimeout
	if len(d.p.priorWindows) > 0 {
		timeout = handOverTimeout
	}
	return new(d.p.leader.Status()), d.p.closing.Load() || time.Since(d.emptySince) > timeout
}

func (d *descendants) close() {
	for _, w := range d.watchers {
		w.Close()
	}
}

// monitorOwner waits for the window's process to exit, and reports whether another has taken over.
func (p *Program) monitorOwner() bool {
	adopted := p.adopted.Next()
	_, main, foreign := p.identity()
	var mainDone, leaderDone <-chan struct{}
	if main != nil {
		mainDone = main.Done()
	}
	if p.leader != nil && (main == nil || main.PID() != p.leader.PID()) {
		leaderDone = p.leader.Done()
	}
	// If the process is shared or cannot be seen, the program ends when its windows close.
	byWindows := foreign || main == nil
	leaderExitedFirst := false
	for {
		changed := p.host.display.WindowsChanged()
		if !byWindows {
			changed = nil
		} else if leaderDone == nil && p.windowsGone() && (main == nil || !main.Dying()) {
			p.finish(p.leaderStatus(), false)
			return false
		}
		select {
		case <-changed:
		case <-adopted:
			return true
		case <-leaderDone:
			if main == nil || !main.Dying() {
				if status := p.leader.Status(); status.Signal != 0 || main == nil && status.Code != 0 {
					p.finish(&status, false)
					return false
				}
				leaderExitedFirst = true
			}
			leaderDone = nil
		case <-mainDone:
			return p.handleOwnerExit(main, p.leader != nil && !leaderExitedFirst && !foreign)
		case <-p.monitorCtx.Done():
			return false
		}
	}
}

func (p *Program) windowsGone() bool {
	windows, err := p.Windows(p.monitorCtx)
	return err == nil && !slices.ContainsFunc(windows, ui.DesktopWindow.IsOrdinary)
}

// leaderStatus returns how the process that was started ended, or nil.
func (p *Program) leaderStatus() *proc.Status {
	if p.leader == nil || p.leader.Alive() {
		return nil
	}
	return new(p.leader.Status())
}

// finish records how the program ended. The status is nil when it is unknown.
func (p *Program) finish(status *proc.Status, restarted bool) {
	p.endOnce.Do(func() {
		exit := ui.Exit{Restarted: restarted && !p.closing.Load(), Unclean: p.describeUncleanClose(status)}
		if status != nil && status.Signal != 0 && !p.terminating.Load() {
			exit.Crash, p.crashSignal = proc.SignalName(status.Signal), status.Signal
		}
		if p.leader != nil {
			p.cores.NoteEnd(status != nil && status.DumpedCore)
			exit.Stdout, exit.Stderr = p.leader.Stdout(), p.leader.Stderr()
			if status != nil {
				exit.Code = new(status.Code)
			}
		}
		p.exit = exit
		p.host.untrack(p)
		close(p.ended)
		p.stopMonitoring()
	})
}
