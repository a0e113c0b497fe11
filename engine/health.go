package engine

import (
	"context"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine/decl"
)

// internalCall returns a Call for the engine's own queries. It writes no row.
func (s *Session) internalCall() *Call {
	c := &Call{session: s, Builtin: &Builtin{Signature: decl.Signature{Name: "the last look", Effect: decl.Reads}}}
	c.ResetTimeout(0)
	return c
}

// checkApps checks the health of every app after the last input. A scenario that ends
// on a click must not pass if that click causes a crash, a hang or an error dialog.
func (s *Session) checkApps() error {
	c := s.internalCall()
	if err := c.handlePopups(); err != nil {
		return err
	}
	for _, app := range s.allApps() {
		if err := c.Apps().CheckHealth(app); err != nil {
			return err
		}
	}
	return context.Cause(s.Context())
}

// CheckHealth waits for an app to handle its input. It returns an error if the app has
// then crashed, exited unexpectedly or hung, or shows an error dialog.
func (v Apps) CheckHealth(app *App) error {
	c := v.call
	s := c.session
	var dialogs []ui.ErrorDialog
	var err error
	if !app.hasEnded() {
		err = c.Send(app, 0, app.Settle)
	}
	if !app.hasEnded() && err == nil {
		dialogs, err = Ask(c, app, app.ErrorDialogs)
	}
	if _, notYet := AsNotYet(err); err != nil && !notYet {
		// If the app ended meanwhile, its exit decides the result below.
		if cause := s.rootCause(fault.Of(err), app); !app.hasEnded() {
			return cause
		}
	}
	if failure := app.exitFault(); failure != nil {
		return s.rootCause(failure, app)
	}
	if len(dialogs) > 0 {
		return v.ErrorDialogFault(app, dialogs[0])
	}
	return nil
}

// withErrorDialog appends an open error dialog to a failure's message, because it is the likely cause.
func (s *Session) withErrorDialog(err error) error {
	if fault.Of(err).Code == fault.ErrorDialog {
		return err
	}
	for _, app := range s.allApps() {
		if app.hasEnded() {
			continue
		}
		if dialogs, _ := Ask(s.internalCall(), app, app.ErrorDialogs); len(dialogs) > 0 {
			FailureOf(err).Message += "; " + s.internalCall().Apps().ErrorDialogFault(app, dialogs[0]).Error()
			break
		}
	}
	return err
}
