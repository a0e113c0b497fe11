// Package program launches and monitors programs on a desktop. It tracks which windows
// belong to each program, and how the program ended.
package program

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/native/crash"
	"kasmstar/backends/ui"
)

// Host starts and finds the programs of one desktop.
type Host struct {
	display ui.Display
	env     []string

	// mu guards programs, and the mutable fields of each program in it.
	mu       sync.Mutex
	programs []*Program
}

// NewHost returns the host of a display. Its programs start with the environment env.
func NewHost(display ui.Display, env []string) *Host { return &Host{display: display, env: env} }

// Spec describes a program to launch.
type Spec struct {
	Argv []string
	// Env adds to the desktop's environment.
	Env []string
	Dir string
	// Window is the title, as a glob, of the window to wait for. Nil accepts any window.
	Window *ui.Pattern
	// Rewrite, unless nil, edits what the program prints.
	Rewrite func([]byte) []byte
}

// Launch starts a program, and does not wait for its window.
func (h *Host) Launch(ctx context.Context, spec Spec) (*Program, error) {
	windows, err := h.display.Windows(ctx)
	if err != nil {
		return nil, err
	}
	leader, cores, err := crash.Start(proc.Spec{Argv: spec.Argv, Env: proc.With(h.env, spec.Env...), Dir: spec.Dir, Rewrite: spec.Rewrite})
	if err != nil {
		return nil, fault.Down(fault.NotLaunched, "cannot launch %s: %w", strings.Join(spec.Argv[:min(1, len(spec.Argv))], ""), err)
	}
	p := h.newProgram(commandName(spec.Argv))
	p.leader, p.cores, p.wantedTitle, p.priorWindows = leader, cores, spec.Window, windows
	h.track(p)
	return p, nil
}

// Query describes a running program. Each condition that is set must hold.
type Query struct {
	// Window is the title, as a glob, of one of its windows.
	Window *ui.Pattern
	// PIDs, unless nil, lists the processes that it may be or descend from.
	PIDs []int
	// Wanted describes the query in messages, such as `app = "gedit"`.
	Wanted string
}

// Attach makes one attempt to find a running program with a window. It returns
// an Obstacle while there is none, and prefers one that the host does not track yet.
func (h *Host) Attach(ctx context.Context, q Query) (*Program, error) {
	windows, err := h.display.Windows(ctx)
	if err != nil {
		return nil, err
	}
	var free, held []ui.DesktopWindow
	var titles []string
	for _, w := range windows {
		if !w.IsOrdinary() || w.Type == "splash" {
			continue
		}
		titles = append(titles, ui.Quote(w.Title))
		list := &free
		if h.programOf(w) != nil {
			list = &held
		}
		hasSameOwner := func(other ui.DesktopWindow) bool { return sameOwner(w, other) }
		if q.matches(w) && !isExiting(w.PID) && !slices.ContainsFunc(*list, hasSameOwner) {
			*list = append(*list, w)
		}
	}

	matches := free
	if len(free) == 0 {
		matches = held
	}
	switch {
	case len(titles) == 0:
		return nil, ui.Obstructed("no window is open")
	case len(matches) == 0:
		return nil, ui.Obstructed("no match among the windows %s", strings.Join(titles, ", "))
	case len(matches) > 1:
		return nil, ambiguousError(q, matches)
	}
	if p := h.programOf(matches[0]); p != nil {
		return p, nil
	}
	p := h.newProgram(windowProgramName(matches[0]))
	p.adopt(matches[0])
	h.track(p)
	return p, nil
}

func (q Query) matches(w ui.DesktopWindow) bool {
	return (q.Window == nil || q.Window.MatchesGlob(w.Title)) &&
		(q.PIDs == nil || slices.ContainsFunc(q.PIDs, func(pid int) bool { return descendsFrom(w.PID, pid) }))
}

func ambiguousError(q Query, matches []ui.DesktopWindow) error {
	var described []string
	for _, w := range matches {
		described = append(described, fmt.Sprintf("%s (pid %d)", ui.Quote(w.Title), w.PID))
	}
	return fault.New(fault.Scenario, "%d apps match %s: %s; say which with pid= or window=",
		len(matches), q.Wanted, strings.Join(described, ", "))
}

// sameOwner reports whether two windows belong to one process. It prefers process IDs,
// because the X server reuses a client's resource IDs for the next client.
func sameOwner(a, b ui.DesktopWindow) bool {
	if a.PID != 0 && b.PID != 0 {
		return a.PID == b.PID
	}
	return a.Client == b.Client
}

func (h *Host) track(p *Program) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.programs = append(h.programs, p)
	go p.monitor()
}

func (h *Host) untrack(p *Program) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.programs = slices.DeleteFunc(h.programs, func(other *Program) bool { return other == p })
}

// programOf returns the program that a window belongs to, or nil.
func (h *Host) programOf(w ui.DesktopWindow) *Program {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.programOfLocked(w)
}

// programOfLocked prefers the program that adopted the window or its parent, then the
// one whose own process created the window, then one that started that process.
func (h *Host) programOfLocked(w ui.DesktopWindow) *Program {
	for _, holds := range []func(*Program) bool{
		func(p *Program) bool {
			return p.window != nil && sameOwner(w, *p.window) && (w.ID == p.window.ID || w.TransientFor == p.window.ID)
		},
		func(p *Program) bool {
			return p.window != nil && sameOwner(w, *p.window) && !p.predatesLaunch(w)
		},
		func(p *Program) bool { return !p.predatesLaunch(w) && p.ownsLocked(w.PID) },
	} {
		for _, p := range slices.Backward(h.programs) {
			if holds(p) {
				return p
			}
		}
	}
	return nil
}

// sharesProcess reports whether another tracked program runs in the same process as p.
func (h *Host) sharesProcess(p *Program) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return p.window != nil && slices.ContainsFunc(h.programs, func(other *Program) bool {
		return other != p && other.window != nil && sameOwner(*p.window, *other.window)
	})
}
