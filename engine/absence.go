package engine

// An absence that a check has accepted is watched until the next action, for timing.wait at most. The looks are made
// while the scenario waits anyway, before the next action, and at the end.

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/engine/decl"
	"kasmstar/report"
)

const (
	maxWatchedAbsences = 16
	// absenceLookInterval is the least time between two looks for one absence during a wait.
	absenceLookInterval = 100 * time.Millisecond
	// lastLookInterval is the least time since the previous look that makes a last one worth its cost.
	lastLookInterval = 20 * time.Millisecond
)

// absences holds what a session knows about the things that it has accepted as absent.
type absences struct {
	// watched holds those still being looked for, and suspect the others that may deserve a warning.
	watched, suspect []*absence
	// proven holds the locators and anchors that have matched at some time, and so are not misspelt.
	proven map[string]bool
}

type absence struct {
	origin    Origin
	condition Condition
	app       *App
	// target is nil unless the absent thing is an element.
	target             *ui.Locator
	wasSeenBefore      bool
	partial            string
	accepted, lookedAt time.Time
	actionStart        time.Time
	changed            <-chan struct{}

	// locatorDoubt says why the locator may never match. stateDoubt and pending are as of the latest look.
	locatorDoubt *decl.Warning
	stateDoubt   *stateDoubt
	pending      []ui.Request

	// appeared describes the thing if it has shown up, and elements holds its matches.
	appeared string
	elements []ui.Element
	// found holds what later steps have found, until the thing appears.
	found    []ui.Element
	expected bool
}

// NoteNoMatch is for a builtin that only asks. If the scenario asserts that the answer is no, the absence is watched like any other.
func (c *Call) NoteNoMatch(absent Condition) {
	frames := scriptFrames(c.session.thread.CallStack())
	if len(frames) > 0 && !absent.Pixels && c.Env().Loader().AssertsNone(frames[len(frames)-1].Pos) {
		changed := make(chan struct{})
		close(changed) // the app may have changed since the look
		c.noteAbsence(absent, changed)
	}
}

// noteAbsence starts to watch an absence that the call has just accepted.
func (c *Call) noteAbsence(condition Condition, changed <-chan struct{}) {
	s, now := c.session, time.Now()
	a := &absence{
		origin: c.Origin(), condition: condition, app: s.Current(), accepted: now, lookedAt: now,
		actionStart: s.lastAction().start, changed: changed,
	}
	if matches := c.matches; matches.App != nil && matches.App.Alive() {
		a.target, a.wasSeenBefore = &matches.Target, s.absences.proven[matches.Target.String()]
		a.partial = matches.Partial
		if !a.wasSeenBefore {
			a.locatorDoubt = s.doubtLocator(matches)
		}
		s.doubtState(a, matches)
	}
	s.whenKept(func() {
		if condition.Hold > 0 { // the scenario has said how long the absence must last
			s.absences.keepIfSuspect(a)
			return
		}
		if len(s.absences.watched) == maxWatchedAbsences {
			s.absences.keepIfSuspect(s.absences.watched[0])
			s.absences.watched = s.absences.watched[1:]
		}
		s.absences.watched = append(s.absences.watched, a)
	})
}

func (all *absences) keepIfSuspect(a *absence) {
	if (a.appeared != "" || a.locatorDoubt != nil || a.stateDoubt != nil || len(a.pending) > 0) && len(all.suspect) < maxWarnings {
		all.suspect = append(all.suspect, a)
	}
}

// reviewAbsences looks again for each watched thing whose app has changed, unless its last look is more recent than interval.
func (s *Session) reviewAbsences(interval time.Duration) {
	s.absences.watched = slices.DeleteFunc(s.absences.watched, func(a *absence) bool {
		over := time.Since(a.accepted) > s.Env().Config().Timing.Wait || a.app != s.Current() || a.target != nil && !a.app.Alive()
		if !over && time.Since(a.lookedAt) >= interval && a.mayHaveChanged() {
			s.lookAgain(a)
		}
		if over = over || a.appeared != ""; over {
			s.absences.keepIfSuspect(a)
		}
		return over
	})
}

// endAbsenceWatch takes a last look. Whatever appears after the next action may be that action's doing.
func (s *Session) endAbsenceWatch() {
	s.reviewAbsences(lastLookInterval)
	s.absences.stopWatching()
}

func (all *absences) stopWatching() {
	for _, a := range all.watched {
		all.keepIfSuspect(a)
	}
	all.watched = nil
}

func (a *absence) mayHaveChanged() bool {
	select {
	case <-a.changed:
		return true
	default:
		return a.target == nil || len(a.pending) > 0 // no event announces a file, or an answer that changes nothing
	}
}

func (s *Session) lookAgain(a *absence) {
	if a.app != nil {
		a.changed = a.app.Changed()
	}
	glance := s.glance()
	_, err := a.condition.Look(glance)
	a.lookedAt = time.Now()
	if miss, isThere := errors.AsType[*NotYet](err); isThere && !glance.matches.NoScope {
		a.appeared, a.elements = miss.Error(), glance.matches.Elements
		if len(a.elements) > 0 {
			a.appeared = s.quoteApp(describeWithText(a.elements[0]))
		}
		a.expected = a.expected || slices.ContainsFunc(a.found, a.isSameThing)
	} else if err == nil && a.target != nil && glance.matches.App != nil {
		glance.matches.Partial = a.partial // a glance searches fewer rows than the check did
		s.doubtState(a, glance.matches)
	}
}

// noteFound records that a locator works, and what a step of the scenario has found with it.
func (c *Call) noteFound(matches Matches) {
	c.matches = matches
	all := &c.session.absences
	if matches.Count == 0 {
		return
	}
	if all.proven == nil {
		all.proven = map[string]bool{}
	}
	all.proven[matches.Target.String()] = true
	for _, anchor := range anchorsOf(matches.Target) {
		all.proven[anchor.String()] = true
	}
	if c.isGlance {
		return
	}
	const maxRemembered = 200
	elements := matches.Elements[:min(len(matches.Elements), maxRemembered)]
	for _, a := range all.watched {
		if len(a.found) < maxRemembered {
			a.found = append(a.found, elements...)
		}
	}
	for _, a := range all.suspect {
		a.expected = a.expected || a.appeared != "" && a.app == matches.App && slices.ContainsFunc(elements, a.isPartOfThing)
	}
}

// noteHeld records that a condition without a target has held, which may be the one that an earlier absence was waiting for.
func (all *absences) noteHeld(condition Condition) {
	for _, a := range slices.Concat(all.watched, all.suspect) {
		a.expected = a.expected || a.target == nil && a.condition.Kind == condition.Kind
	}
}

func (a *absence) isSameThing(found ui.Element) bool {
	if a.condition.Contains != nil && a.condition.Contains(found) {
		return true
	}
	return slices.ContainsFunc(a.elements, func(e ui.Element) bool { return e.Ref == found.Ref || e.Text != "" && e.Text == found.Text })
}

func (a *absence) isPartOfThing(found ui.Element) bool {
	return a.isSameThing(found) || slices.ContainsFunc(a.elements, func(e ui.Element) bool {
		return !found.Rect.Empty() && found.Rect.Bounds().In(e.Rect.Bounds())
	})
}

// warnAboutLocators gives the warnings about locators that have never matched, and may never do.
func (s *Session) warnAboutLocators() {
	for _, a := range slices.Concat(s.absences.suspect, s.absences.watched) {
		if a.locatorDoubt != nil && a.appeared == "" && !s.absences.proven[a.target.String()] {
			s.warn(a.origin, *a.locatorDoubt)
		}
	}
}

func (s *Session) warnAboutAbsences() {
	s.absences.stopWatching()
	s.warnAboutLocators()
	for _, a := range s.absences.suspect {
		if a.appeared != "" && !a.expected {
			s.warn(a.origin, decl.Warning{
				Code: report.AbsenceTooEarly,
				Message: fmt.Sprintf("%s was accepted as absent, but appeared within %s, and no later step expected it: %s",
					a.condition.Arg, a.lookedAt.Sub(a.accepted).Round(10*time.Millisecond), a.appeared),
				Try: "first expect something that shows that the app has finished, or add hold = 1 so that it must stay absent",
			})
		} else if warning := s.unsureWarning(a); warning != nil && a.appeared == "" {
			s.warn(a.origin, *warning)
		}
	}
}

// Sleep pauses the scenario for d, and keeps watching its absences meanwhile.
func (c *Call) Sleep(d time.Duration) error {
	end := time.Now().Add(d)
	for len(c.session.absences.watched) > 0 && time.Until(end) > absenceLookInterval {
		if err := ui.Sleep(c.Context(), absenceLookInterval); err != nil {
			return err
		}
		c.session.reviewAbsences(0)
	}
	return c.Pause(time.Until(end))
}
