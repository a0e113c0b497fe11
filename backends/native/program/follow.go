package program

import (
	"slices"
	"time"

	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

const (
	// familyPoll is how often we look for processes, which nothing announces.
	familyPoll = 20 * time.Millisecond
	// handOverPatience is how long a running instance, or a successor, may take to show its window.
	handOverPatience = 5 * time.Second
	// wrapperPatience is how long a wrapper may take to pass on its child's end.
	wrapperPatience = 500 * time.Millisecond
	// young is the age of a successor, which is started just before or after the exit.
	young = time.Second
	// relaunchPatience covers a supervisor that looks once a second.
	relaunchPatience = 1500 * time.Millisecond
)

// follow watches the program until it ends or is let go of.
func (p *Program) follow() {
	if p.leader != nil && !p.followLaunch() {
		return
	}
	for p.followOwner() {
	}
}

// followLaunch reports whether the program came to have a window.
func (p *Program) followLaunch() bool {
	leaderDone := p.leader.Done()
	heirs := descendants{p: p}
	defer heirs.close()
	var poll <-chan time.Time
	for {
		changed := p.host.display.WindowsChanged()
		handedOver := leaderDone == nil
		if p.adoptNew(handedOver) {
			return true
		}
		if handedOver {
			if status, over := heirs.look(); over {
				p.finish(status, false)
				return false
			}
			poll = time.After(familyPoll)
		}
		select {
		case <-changed:
		case <-poll:
		case <-leaderDone:
			if status := p.leader.Status(); status.Code != 0 {
				p.finish(asWrapperMeant(status), false)
				return false
			}
			leaderDone = nil
		case <-p.following.Done():
			return false
		}
	}
}

// adoptNew takes a window that has appeared since the launch for the program's, if one will do.
func (p *Program) adoptNew(handedOver bool) bool {
	windows, _ := p.host.display.Windows(p.following) // a lost display is its lifeline's to report
	windows = slices.DeleteFunc(windows, func(w ui.DesktopWindow) bool {
		return !w.Mapped || !w.Ordinary() || p.predates(w) || w.Type == "splash" && !p.awaits(w)
	})
	for _, counts := range []func(ui.DesktopWindow) bool{
		func(w ui.DesktopWindow) bool { return p.Owns(w.PID) },
		// Another process may show it: a running instance, a service on the bus, another container.
		func(w ui.DesktopWindow) bool {
			_, visible := proc.Inspect(w.PID)
			free := p.host.holder(w) == nil
			return p.awaits(w) && (free && (!visible || p.wanted != nil) || namesake(w, p.name) ||
				handedOver && len(p.leader.Family()) == 0)
		},
	} {
		if i := slices.IndexFunc(windows, counts); i >= 0 {
			p.adopt(windows[i])
			return true
		}
	}
	return false
}

// descendants follows what a launcher left running, until one of them shows a window.
type descendants struct {
	p        *Program
	watchers map[int]*proc.Watcher
	// aloneSince is when the last of them ended.
	aloneSince time.Time
}

// look reports whether no window can come any more, and how the program ended then.
func (h *descendants) look() (status *proc.Status, over bool) {
	family := h.p.leader.Family()
	for _, pid := range family {
		if h.watchers[pid] != nil {
			continue
		}
		if w, err := proc.Watch(pid); err == nil {
			if h.watchers == nil {
				h.watchers = map[int]*proc.Watcher{}
			}
			h.watchers[pid] = w
		}
	}
	if len(family) > 0 || h.aloneSince.IsZero() {
		h.aloneSince = time.Now()
		return nil, false
	}
	for _, w := range h.watchers {
		if closed(w.Done()) {
			if status, known := w.Status(); known && violent(status.Signal) {
				return &status, true
			}
		}
	}
	// With no window on the desktop, only a service that the bus has just started could take over.
	patience := wrapperPatience
	if len(h.p.older) > 0 {
		patience = handOverPatience
	}
	return new(h.p.leader.Status()), h.p.closing.Load() || time.Since(h.aloneSince) > patience
}

func (h *descendants) close() {
	for _, w := range h.watchers {
		w.Close()
	}
}

// followOwner waits for the end of the window's process, and reports whether another has taken over.
func (p *Program) followOwner() bool {
	adopted := p.adopted.Next()
	_, main, guest := p.identity()
	var mainDone, leaderDone <-chan struct{}
	if main != nil {
		mainDone = main.Done()
	}
	if p.leader != nil && (main == nil || main.PID() != p.leader.PID()) {
		leaderDone = p.leader.Done()
	}
	// Where the process is not the program's alone, or cannot be seen, the windows must tell.
	byWindows := guest || main == nil
	leaderLeftFirst := false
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
				leaderLeftFirst = true
			}
			leaderDone = nil
		case <-mainDone:
			return p.ownerEnded(main, p.leader != nil && !leaderLeftFirst && !guest)
		case <-p.following.Done():
			return false
		}
	}
}

func (p *Program) windowsGone() bool {
	windows, err := p.Windows(p.following)
	return err == nil && !slices.ContainsFunc(windows, ui.DesktopWindow.Ordinary)
}

// leaderStatus returns how the process that was started ended, or nil.
func (p *Program) leaderStatus() *proc.Status {
	if p.leader == nil || p.leader.Alive() {
		return nil
	}
	return new(p.leader.Status())
}

// finish says how the program ended. The status is nil when it cannot be known.
func (p *Program) finish(status *proc.Status, restarted bool) {
	p.endOnce.Do(func() {
		exit := ui.Exit{Restarted: restarted && !p.closing.Load()}
		if status != nil && status.Signal != 0 && !p.ending.Load() {
			exit.Crash = proc.SignalName(status.Signal)
		}
		if p.leader != nil {
			exit.Stdout, exit.Stderr = p.leader.Stdout(), p.leader.Stderr()
			if status != nil {
				exit.Code = new(status.Code)
			}
		}
		p.exit = exit
		p.host.forget(p)
		close(p.ended)
		p.letGo()
	})
}
