package program

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

// Program is an app as its user sees it, which may not be the process that was started.
type Program struct {
	host *Host
	name string
	// leader is the process that was started, or nil for an attached program.
	leader *proc.Process
	wanted *ui.Pattern
	// older holds the windows that were there before the launch.
	older []ui.DesktopWindow

	// The host's lock guards these.
	first *ui.DesktopWindow // the window that it was last known by
	main  *owner            // that window's process, if we can see it
	guest bool              // the window is in a process that we did not start
	owned map[int]bool

	adopted ui.Signal
	// ending is set once we have begun to signal it, after which a signal is no crash.
	ending  atomic.Bool
	closing atomic.Bool

	// following ends when the program has ended or has been let go of.
	following context.Context
	letGo     context.CancelFunc
	ended     chan struct{}
	endOnce   sync.Once
	exit      ui.Exit
}

func (h *Host) newProgram(name string) *Program {
	p := &Program{host: h, name: name, owned: map[int]bool{}, ended: make(chan struct{})}
	p.following, p.letGo = context.WithCancel(context.Background())
	return p
}

// Name returns what the program is called.
func (p *Program) Name() string { return p.name }

// PID returns the process that has its window, or until then the one that was started.
func (p *Program) PID() int {
	if first, _, _ := p.identity(); first != nil && (first.PID != 0 || p.leader == nil) {
		return first.PID
	}
	return p.leader.PID()
}

func (p *Program) identity() (first *ui.DesktopWindow, main *owner, guest bool) {
	p.host.mu.Lock()
	defer p.host.mu.Unlock()
	return p.first, p.main, p.guest
}

// Ended returns a channel that is closed once the program is gone.
func (p *Program) Ended() <-chan struct{} { return p.ended }

// Exit says how it went. It is valid once Ended is closed.
func (p *Program) Exit() ui.Exit { return p.exit }

// Output returns the end of what a launched program has printed.
func (p *Program) Output() string {
	if p.leader == nil {
		return ""
	}
	return p.leader.Output()
}

// Gone reports whether the program has ended. A process loses its windows and
// its bus a moment before that, so for one that is on its way out it waits.
func (p *Program) Gone(ctx context.Context) bool {
	for {
		handedOver := p.adopted.Next()
		select {
		case <-p.ended:
			return true
		default:
		}
		if _, main, _ := p.identity(); main == nil || !main.Dying() {
			return false
		}
		select {
		case <-handedOver:
		case <-p.following.Done():
			return closed(p.ended)
		case <-ctx.Done():
			return false
		}
	}
}

// Owns reports whether a process is part of the program.
func (p *Program) Owns(pid int) bool {
	p.host.mu.Lock()
	defer p.host.mu.Unlock()
	return p.ownsLocked(pid)
}

func (p *Program) ownsLocked(pid int) bool {
	if pid == 0 {
		return false
	}
	if p.first != nil && pid == p.first.PID {
		return true
	}
	owned, known := p.owned[pid]
	if !known {
		owned = p.leader != nil && p.leader.InFamily(pid) || p.first != nil && !p.guest && descends(pid, p.first.PID)
		p.owned[pid] = owned
	}
	return owned
}

// Windows lists the program's windows and pop-ups, topmost first.
func (p *Program) Windows(ctx context.Context) ([]ui.DesktopWindow, error) {
	windows, err := p.host.display.Windows(ctx)
	return p.Among(windows), err
}

// Among picks the program's out of a list of windows.
func (p *Program) Among(windows []ui.DesktopWindow) []ui.DesktopWindow {
	p.host.mu.Lock()
	defer p.host.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(windows), func(w ui.DesktopWindow) bool {
		// A menu does not say which window of a shared process it was opened from.
		return p.host.holderLocked(w) != p && (!w.Popup || p.first == nil || !sameOwner(w, *p.first))
	})
}

// AwaitWindow waits for the window that was asked for to be on the screen.
func (p *Program) AwaitWindow(ctx context.Context) (ui.DesktopWindow, error) {
	for {
		changed, adopted := p.host.display.WindowsChanged(), p.adopted.Next()
		windows, err := p.Windows(ctx)
		if err != nil {
			return ui.DesktopWindow{}, err
		}
		if first, _, _ := p.identity(); first != nil {
			for _, w := range windows {
				if w.Ordinary() && (p.leader == nil || p.awaits(w)) {
					p.adopt(w)
					return w, nil
				}
			}
		}
		select {
		case <-changed:
		case <-adopted:
		case <-p.ended:
			return ui.DesktopWindow{}, p.endedEarly()
		case <-ctx.Done():
		}
	}
}

// predates reports whether a window, or the one that it is a dialog of, was there before the launch.
func (p *Program) predates(w ui.DesktopWindow) bool {
	return slices.ContainsFunc(p.older, func(old ui.DesktopWindow) bool {
		return sameOwner(w, old) && (old.ID == w.ID || old.ID == w.TransientFor)
	})
}

// awaits reports whether a window is the kind that a launch waits for.
func (p *Program) awaits(w ui.DesktopWindow) bool {
	if p.wanted != nil {
		return w.Mapped && w.Ordinary() && p.wanted.Globs(w.Title)
	}
	return w.Mapped && w.Ordinary() && w.Type != "splash"
}

func (p *Program) endedEarly() error {
	const when = "before it showed a window"
	switch {
	case p.exit.Crash != "":
		return fault.Down(fault.Crashed, "%s was killed by %s %s", p.name, p.exit.Crash, when)
	case p.exit.Code != nil:
		return fault.Down(fault.Exited, "%s exited with code %d %s", p.name, *p.exit.Code, when)
	}
	return fault.Down(fault.Exited, "%s exited %s", p.name, when)
}

// adopt makes a window's process the one whose life is the program's.
func (p *Program) adopt(w ui.DesktopWindow) {
	if first, _, _ := p.identity(); first != nil && sameOwner(w, *first) {
		return
	}
	main := watchOwner(w.PID)
	if main != nil {
		context.AfterFunc(p.following, main.Close)
	}
	p.host.mu.Lock()
	p.first, p.main = &w, main
	p.guest = p.leader != nil && main != nil && !p.leader.InFamily(w.PID) && !main.Dying()
	clear(p.owned)
	p.host.mu.Unlock()
	p.adopted.Fire()
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
