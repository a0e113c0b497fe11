package engine

import (
	"slices"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/engine/decl"
	"kasmstar/engine/script"
	"kasmstar/report"
)

const (
	// maxWarnings limits the warnings of a scenario, and maxWarningsPerLine those with one code at one line.
	maxWarnings        = 100
	maxWarningsPerLine = 3
)

// warnings holds what a session has warned about. Session.mu guards it.
type warnings struct {
	given []report.Warning
	// taken counts those that NewWarnings has returned.
	taken int
}

// Origin is the call that a warning is about. Keep it to warn after the call has returned.
type Origin struct {
	Row    int
	Action string
	// frames leads to the user's innermost line, and never into an @std function.
	frames starlark.CallStack
}

// Origin returns the position of the call in progress.
func (c *Call) Origin() Origin {
	origin := c.session.here()
	origin.Row, origin.Action = c.Row.N, c.Row.Action
	return origin
}

// here returns the position of the statement that is running.
func (s *Session) here() Origin {
	frames, _ := userFrames(s.thread.CallStack())
	return Origin{frames: frames}
}

// Warn records that the call's pass may prove nothing. try says what to write instead.
func (c *Call) Warn(code report.WarningCode, message, try string) {
	// An origin leaves out the lines of @std, which may have a comment too.
	if !c.session.isSilenced(Origin{frames: scriptFrames(c.session.thread.CallStack())}, code) {
		c.session.warnIfKept(c.Origin(), decl.Warning{Code: code, Message: message, Try: try})
	}
}

// Warn records a warning about an earlier call.
func (v Record) Warn(origin Origin, code report.WarningCode, message, try string) {
	v.session.warn(origin, decl.Warning{Code: code, Message: message, Try: try})
}

// warnIfKept is warn for something that happened in the current try of eventually, if there is one.
func (s *Session) warnIfKept(origin Origin, warning decl.Warning) {
	s.whenKept(func() { s.warn(origin, warning) })
}

func (s *Session) warnAt(warning script.Warning) {
	s.warn(Origin{frames: starlark.CallStack{{Pos: warning.Pos}}}, warning.Warning)
}

// isSilenced reports whether the settings, or a comment at any line of the stack, silence a code.
func (s *Session) isSilenced(origin Origin, code report.WarningCode) bool {
	hasComment := func(frame starlark.CallFrame) bool { return s.options.Loader.Silences(frame.Pos, code) }
	return s.Env().Config().Runner.Ignores(code) || slices.ContainsFunc(origin.frames, hasComment)
}

// warn records a warning, unless it is silenced or repeats an earlier one.
func (s *Session) warn(origin Origin, w decl.Warning) {
	if s.isSilenced(origin, w.Code) {
		return
	}
	warning := report.Warning{Code: w.Code, Message: w.Message, Try: w.Try, Row: origin.Row}
	if len(origin.frames) > 0 {
		pos := origin.frames[len(origin.frames)-1].Pos
		warning.File, warning.Line = pos.Filename(), int(pos.Line)
	}
	if s.admit(warning) {
		s.Record().Event(warning)
	}
}

func (s *Session) admit(warning report.Warning) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	atLine := 0
	for _, given := range s.warnings.given {
		// A tool call has no line, so its row tells it from the others.
		if given.Code != warning.Code || given.Source() != warning.Source() || warning.Line == 0 && given.Row != warning.Row {
			continue
		}
		if atLine++; given.Message == warning.Message {
			return false
		}
	}
	if atLine >= maxWarningsPerLine || len(s.warnings.given) >= maxWarnings {
		return false
	}
	s.warnings.given = append(s.warnings.given, warning)
	return true
}

// forgetWarnings lets the warnings about the rows after a mark be given again. The report leaves those rows' warnings out.
func (s *Session) forgetWarnings(mark Mark) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.warnings.given = slices.DeleteFunc(s.warnings.given, func(w report.Warning) bool { return w.Row > mark.Rows })
	s.warnings.taken = min(s.warnings.taken, len(s.warnings.given))
}

// NewWarnings returns the warnings since its last call, for a caller that decides its next step as it goes. It does
// not wait for the end of the session to see whether a later step looks at an app's trouble.
func (s *Session) NewWarnings() []report.Warning {
	s.warnAboutTrouble()
	s.warnAboutLocators()
	s.mu.Lock()
	defer s.mu.Unlock()
	fresh := slices.Clone(s.warnings.given[s.warnings.taken:])
	s.warnings.taken = len(s.warnings.given)
	return fresh
}

// OnPass registers fn to run at the end of a scenario that ran to its last line.
func (v Flow) OnPass(fn func()) { v.session.flow.onPass = append(v.session.flow.onPass, fn) }

// warnAtEnd gives the warnings about what the rest of the scenario did not do.
func (s *Session) warnAtEnd(finished bool) {
	s.warnAboutTrouble()
	s.warnAboutAbsences()
	if !finished {
		return
	}
	for _, warning := range s.watcher.EmptyLoops() {
		s.warnAt(warning)
	}
	for _, fn := range s.flow.onPass {
		fn()
	}
}

// warnAboutArguments gives the warnings of a call's parameters.
func (c *Call) warnAboutArguments() {
	for _, warning := range c.SuspectArguments() {
		c.session.warnIfKept(c.Origin(), warning)
	}
}

// SuspectArguments returns the warnings about the call's arguments.
func (c *Call) SuspectArguments() (found []decl.Warning) {
	for _, p := range c.Builtin.Params {
		if p.Suspect == nil || !c.Has(p.Name) {
			continue
		}
		if warning := p.Suspect(c.Value(p.Name)); warning != nil {
			found = append(found, *warning)
		}
	}
	return found
}

// warnAboutXFail warns if the failure that xfail excuses is an action that found no target, as a misspelt name would cause.
func (s *Session) warnAboutXFail(err error) {
	last := s.lastAction().origin
	if s.scenario.XFail == "" || !fault.Is(err, fault.Failed) || fault.Of(err).Code != fault.NotFound || FailureOf(err).Row != last.Row {
		return
	}
	s.Record().Warn(last, report.CannotFail,
		"the test is marked xfail, but it stopped because this action found no target, so it may never reach the known bug",
		"correct the target; if its absence is the known bug, expect(...) it before the action")
}
