package engine

import (
	"slices"
	"strings"

	"kasmstar/report"
)

// Mutation is the part of kasmstar mutate that happens inside one run. The session fills in Actions and WasLeftOut.
type Mutation struct {
	// LeaveOut is nil in the run that only lists the actions.
	LeaveOut   *ActionID
	WasLeftOut bool
	// Actions lists the actions that could be left out, in the order in which they ran.
	Actions []MutableAction

	counts map[string]int
}

// ActionID finds an action again in another run of the same scenario.
type ActionID struct {
	// Site is the whole call stack, and Nth counts the calls from it, starting at 1.
	Site string
	Nth  int
}

// MutableAction is an action that could be left out.
type MutableAction struct {
	ID   ActionID
	Row  int
	File string
	Line int
}

// isLeftOut reports whether the run leaves this action out. Clean-up, a pop-up's handler and an agent's
// actions are not what a scenario tests, so they always run.
func (c *Call) isLeftOut() bool {
	s, m := c.session, c.session.options.Mutation
	if m == nil || c.Builtin.NeverLeftOut || c.Builtin.Pollable || c.Row.Actor != "" || s.flow.inCleanup ||
		slices.ContainsFunc(s.popups, func(p *popup) bool { return p.handling }) {
		return false
	}
	origin := c.Origin()
	if len(origin.frames) == 0 || s.isSilenced(origin, report.UncheckedAction) {
		return false
	}
	var site strings.Builder
	for _, frame := range scriptFrames(s.thread.CallStack()) {
		site.WriteString(frame.Pos.String() + "\n")
	}
	if m.counts == nil {
		m.counts = map[string]int{}
	}
	id := ActionID{Site: strings.ToValidUTF8(site.String(), "?")}
	m.counts[id.Site]++
	id.Nth = m.counts[id.Site]
	if m.LeaveOut == nil {
		pos := origin.frames[len(origin.frames)-1].Pos
		m.Actions = append(m.Actions, MutableAction{ID: id, Row: c.Row.N, File: pos.Filename(), Line: int(pos.Line)})
		return false
	}
	m.WasLeftOut = m.WasLeftOut || id == *m.LeaveOut
	return id == *m.LeaveOut
}
