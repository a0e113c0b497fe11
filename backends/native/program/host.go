// Package program follows a program on an X desktop: which windows are its own,
// and how it ended.
package program

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

// Host starts and finds the programs of one desktop.
type Host struct {
	display ui.Display
	env     []string

	// mu guards held, and the fields that change of each program in it.
	mu   sync.Mutex
	held []*Program
}

// NewHost makes the host of a display, whose programs start with that environment.
func NewHost(display ui.Display, env []string) *Host { return &Host{display: display, env: env} }

// Spec says what to launch.
type Spec struct {
	Argv []string
	// Env adds to the desktop's environment.
	Env []string
	Dir string
	// Window is the title, as a glob, of the window to wait for. Nil takes any.
	Window *ui.Pattern
}

// Launch starts a program, and does not wait for its window.
func (h *Host) Launch(ctx context.Context, spec Spec) (*Program, error) {
	windows, err := h.display.Windows(ctx)
	if err != nil {
		return nil, err
	}
	leader, err := proc.Start(proc.Spec{Argv: spec.Argv, Env: proc.With(h.env, spec.Env...), Dir: spec.Dir})
	if err != nil {
		return nil, fault.Down(fault.NotLaunched, "cannot launch %s: %w", strings.Join(spec.Argv[:min(1, len(spec.Argv))], ""), err)
	}
	p := h.newProgram(nameOf(spec.Argv))
	p.leader, p.wanted, p.older = leader, spec.Window, windows
	h.hold(p)
	return p, nil
}

// Query says which running program is meant. Both conditions must hold where given.
type Query struct {
	// Window is the title, as a glob, of one of its windows.
	Window *ui.Pattern
	// PIDs, unless nil, lists the processes that it may be or descend from.
	PIDs []int
	// Wanted is how messages call the query, such as `app = "gedit"`.
	Wanted string
}

// Attach makes one attempt to find a running program with a window. It returns
// an Obstacle while there is none, and prefers one that is not held yet.
func (h *Host) Attach(ctx context.Context, q Query) (*Program, error) {
	windows, err := h.display.Windows(ctx)
	if err != nil {
		return nil, err
	}
	var free, held []ui.DesktopWindow
	var titles []string
	for _, w := range windows {
		if !w.Ordinary() || w.Type == "splash" {
			continue
		}
		titles = append(titles, ui.Quote(w.Title))
		list := &free
		if h.holder(w) != nil {
			list = &held
		}
		if q.matches(w) && !leaving(w.PID) && !slices.ContainsFunc(*list, func(other ui.DesktopWindow) bool { return sameOwner(w, other) }) {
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
		return nil, ambiguous(q, matches)
	}
	if p := h.holder(matches[0]); p != nil {
		return p, nil
	}
	p := h.newProgram(nameOfWindow(matches[0]))
	p.adopt(matches[0])
	h.hold(p)
	return p, nil
}

func (q Query) matches(w ui.DesktopWindow) bool {
	return (q.Window == nil || q.Window.Globs(w.Title)) &&
		(q.PIDs == nil || slices.ContainsFunc(q.PIDs, func(pid int) bool { return descends(w.PID, pid) }))
}

func ambiguous(q Query, matches []ui.DesktopWindow) error {
	var described []string
	for _, w := range matches {
		described = append(described, fmt.Sprintf("%s (pid %d)", ui.Quote(w.Title), w.PID))
	}
	return fault.New(fault.Scenario, "%d apps match %s: %s; say which with pid= or window=", len(matches), q.Wanted, strings.Join(described, ", "))
}

// sameOwner trusts process ids first: the server gives a client's numbers to the next one.
func sameOwner(a, b ui.DesktopWindow) bool {
	if a.PID != 0 && b.PID != 0 {
		return a.PID == b.PID
	}
	return a.Client == b.Client
}

func (h *Host) hold(p *Program) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.held = append(h.held, p)
	go p.follow()
}

func (h *Host) forget(p *Program) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.held = slices.DeleteFunc(h.held, func(other *Program) bool { return other == p })
}

// holder returns the program that a window is one of, or nil.
func (h *Host) holder(w ui.DesktopWindow) *Program {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.holderLocked(w)
}

// holderLocked prefers the program that began with the window or its parent,
// then the one whose own process made it, then one that started that process.
func (h *Host) holderLocked(w ui.DesktopWindow) *Program {
	for _, holds := range []func(*Program) bool{
		func(p *Program) bool {
			return p.first != nil && sameOwner(w, *p.first) && (w.ID == p.first.ID || w.TransientFor == p.first.ID)
		},
		func(p *Program) bool {
			return p.first != nil && sameOwner(w, *p.first) && !p.predates(w)
		},
		func(p *Program) bool { return !p.predates(w) && p.ownsLocked(w.PID) },
	} {
		for _, p := range slices.Backward(h.held) {
			if holds(p) {
				return p
			}
		}
	}
	return nil
}

// shares reports whether another program that is held lives in the same process.
func (h *Host) shares(p *Program) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return p.first != nil && slices.ContainsFunc(h.held, func(other *Program) bool {
		return other != p && other.first != nil && sameOwner(*p.first, *other.first)
	})
}
