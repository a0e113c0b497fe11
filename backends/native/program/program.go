package program

import (
	"context"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/native/crash"
	"kasmstar/backends/ui"
)

// Program is an app as its user sees it, which may not be the process that was started.
type Program struct {
	host *Host
	name string
	// leader is the process that was started, or nil for an attached program.
	leader *proc.Process
	// cores watches for the core files of the leader and its descendants.
	cores       *crash.Watch
	wantedTitle *ui.Pattern
	// priorWindows holds the windows that existed before the launch.
	priorWindows []ui.DesktopWindow

	// The host's lock guards these.
	window  *ui.DesktopWindow // the window that was adopted last
	main    *owner            // that window's process, or nil if it cannot be seen
	foreign bool              // the window belongs to a process that the launch did not start
	owned   map[int]bool      // caches Owns, by process ID

	adopted ui.Signal
	// terminating is set once terminate has begun. From then on, death by a signal is not a crash.
	terminating atomic.Bool
	closing     atomic.Bool
	// hung is set if it stopped answering when it was asked to close, and disconnected if that request cut it off the display.
	hung, disconnected atomic.Bool

	// monitorCtx is cancelled when the program has ended or has been released.
	monitorCtx     context.Context
	stopMonitoring context.CancelFunc
	ended          chan struct{}
	endOnce        sync.Once
	exit           ui.Exit
	// crashSignal is the signal that exit.Crash names.
	crashSignal syscall.Signal
}

func (h *Host) newProgram(name string) *Program {
	p := &Program{host: h, name: name, owned: map[int]bool{}, ended: make(chan struct{})}
	p.monitorCtx, p.stopMonitoring = context.WithCancel(context.Background())
	return p
}

// Name returns the program's name.
func (p *Program) Name() string { return p.name }

// PID returns the process that owns the program's window. Until there is a window, it returns the process that was started.
func (p *Program) PID() int {
	if window, _, _ := p.identity(); window != nil && (window.PID != 0 || p.leader == nil) {
		return window.PID
	}
	return p.leader.PID()
}

func (p *Program) identity() (window *ui.DesktopWindow, main *owner, foreign bool) {
	p.host.mu.Lock()
	defer p.host.mu.Unlock()
	return p.window, p.main, p.foreign
}

// Ended returns a channel that is closed once the program is gone.
func (p *Program) Ended() <-chan struct{} { return p.ended }

// Exit returns how the program ended. It is valid once Ended is closed.
func (p *Program) Exit() ui.Exit { return p.exit }

// IsAttached reports whether the program was found running, and not launched.
func (p *Program) IsAttached() bool { return p.leader == nil }

// Output returns the end of what a launched program has printed.
func (p *Program) Output() string {
	if p.leader == nil {
		return ""
	}
	return p.leader.Output()
}

// HasEnded reports whether the program has ended. A process loses its windows and its bus
// connection shortly before it exits, so HasEnded waits for a process that is exiting.
func (p *Program) HasEnded(ctx context.Context) bool {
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
		case <-p.monitorCtx.Done():
			return isClosed(p.ended)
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
	if p.window != nil && pid == p.window.PID {
		return true
	}
	owned, known := p.owned[pid]
	if !known {
		owned = p.leader != nil && p.leader.InFamily(pid) || p.window != nil && !p.foreign && descendsFrom(pid, p.window.PID)
		p.owned[pid] = owned
	}
	return owned
}

// Windows lists the program's windows and pop-ups, topmost first.
func (p *Program) Windows(ctx context.Context) ([]ui.DesktopWindow, error) {
	windows, err := p.host.display.Windows(ctx)
	return p.FilterWindows(windows), err
}

// FilterWindows returns the windows in a list that belong to the program.
func (p *Program) FilterWindows(windows []ui.DesktopWindow) []ui.DesktopWindow {
	p.host.mu.Lock()
	defer p.host.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(windows), func(w ui.DesktopWindow) bool {
		// A menu does not say which window of a shared process it was opened from.
		return p.host.programOfLocked(w) != p && (!w.Popup || p.window == nil || !sameOwner(w, *p.window))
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
		if window, _, _ := p.identity(); window != nil {
			for _, w := range windows {
				if w.IsOrdinary() && (p.leader == nil || p.isAwaited(w)) {
					p.adopt(w)
					return w, nil
				}
			}
		}
		select {
		case <-changed:
		case <-adopted:
		case <-p.ended:
			return ui.DesktopWindow{}, p.earlyExitError()
		case <-ctx.Done():
		}
	}
}

// predatesLaunch reports whether a window, or the one that it is a dialog of, was there before the launch.
func (p *Program) predatesLaunch(w ui.DesktopWindow) bool {
	return slices.ContainsFunc(p.priorWindows, func(old ui.DesktopWindow) bool {
		return sameOwner(w, old) && (old.ID == w.ID || old.ID == w.TransientFor)
	})
}

// isAwaited reports whether a window is one that the launch waits for.
func (p *Program) isAwaited(w ui.DesktopWindow) bool {
	if p.wantedTitle != nil {
		return w.Mapped && w.IsOrdinary() && p.wantedTitle.MatchesGlob(w.Title)
	}
	return w.Mapped && w.IsOrdinary() && w.Type != "splash"
}

// lacksXDisplay matches what Xlib's apps, GTK, Qt and Java print when they find no X server.
var lacksXDisplay = regexp.MustCompile(`(?i)(open|connect to) display|DISPLAY (variable|is not set)`)

func (p *Program) earlyExitError() error {
	const when = "before it showed a window"
	switch {
	case proc.Getenv(p.host.env, "DISPLAY") == "" && lacksXDisplay.MatchString(p.Output()):
		return fault.New(fault.Environment, "%s needs an X display, and this desktop has none: install Xwayland "+
			"(apt-get install xwayland), or use --display x11", p.name)
	case p.exit.Crash != "":
		return fault.Down(fault.Crashed, "%s was killed by %s %s", p.name, p.exit.Crash, when)
	case p.exit.Code != nil:
		return fault.Down(fault.Exited, "%s exited with code %d %s", p.name, *p.exit.Code, when)
	}
	return fault.Down(fault.Exited, "%s exited %s", p.name, when)
}

// adopt makes a window's process the program's main process, whose exit ends the program.
func (p *Program) adopt(w ui.DesktopWindow) {
	if window, _, _ := p.identity(); window != nil && sameOwner(w, *window) {
		return
	}
	main := watchOwner(w.PID)
	if main != nil {
		context.AfterFunc(p.monitorCtx, main.Close)
	}
	p.host.mu.Lock()
	p.window, p.main = &w, main
	p.foreign = p.leader != nil && main != nil && !p.leader.InFamily(w.PID) && !main.Dying()
	clear(p.owned)
	isLaunched := p.leader != nil && !p.foreign
	p.host.mu.Unlock()
	if isLaunched {
		p.cores.Sample(w.PID)
	}
	p.adopted.Fire()
}

// NoteDialog records that a window is a dialog, where the display could not tell.
func (p *Program) NoteDialog(id uint32) {
	p.host.mu.Lock()
	defer p.host.mu.Unlock()
	if p.window != nil && p.window.ID == id {
		dialog := *p.window
		dialog.Type, p.window = "dialog", &dialog
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
