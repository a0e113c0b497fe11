package engine

import (
	"slices"
	"time"
)

// ActionStart returns the time from which what an app does can be the work of the latest action. During an action, that is the
// action itself. Afterwards, those that are Passive are skipped.
func (c *Call) ActionStart() time.Time {
	for _, a := range slices.Backward(c.session.actions) {
		if !a.passive || a.origin.Row == c.Row.N {
			if a.ready.IsZero() {
				return a.start
			}
			return a.ready
		}
	}
	return time.Time{}
}

// noteTargetReady records that the call may be about to send its first input. What the app did while the call waited for its
// target is not the call's work.
func (c *Call) noteTargetReady() {
	if last := len(c.session.actions) - 1; !c.Sent && last >= 0 && c.session.actions[last].origin.Row == c.Row.N {
		c.session.actions[last].ready = time.Now()
	}
}

// MayUse reports whether the scenario may come to use a member of a module, such as "requests" of web. It is true for a session
// whose calls are not all in a file.
func (v Env) MayUse(member string) bool {
	file := v.File()
	return v.session.options.OnFailure != nil || file.Syntax == nil || len(file.Problems()) > 0 || file.UsesMember(member)
}

// NoteSecretInApp makes saved screenshots hide the secrets that apps show, though the scenario has named none.
func (v Record) NoteSecretInApp() { v.session.namedSecret.Store(true) }
