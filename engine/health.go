package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine/decl"
	"kasmstar/report"
)

// internalCall returns a Call for the engine's own queries. It writes no row.
func (s *Session) internalCall() *Call {
	c := &Call{session: s, Builtin: &Builtin{Signature: decl.Signature{Name: "the final check", Effect: decl.Reads}}}
	c.ResetTimeout(0)
	return c
}

// checkAppsAtEnd checks the health of every app after the last action. A scenario that ends on a click must not pass if
// that click causes a crash, a hang or an error dialog.
func (s *Session) checkAppsAtEnd() error {
	running := slices.DeleteFunc(s.allApps(), (*App).hasEnded)
	if err := s.checkAroundGrace(running, s.checkApps); err != nil {
		return err
	}
	for _, app := range running {
		if app.hasEnded() && !app.closed.Load() && !app.Exit().Normal {
			s.Record().Warn(s.lastAction().origin, report.UncleanExit,
				app.Name()+" exited after this action, and the scenario did not wait for it", "if it should exit, end with app.wait()")
		}
	}
	return nil
}

// CheckBeforeClose checks an app's health as the end of a scenario does, so that closing it hides no crash or hang.
func (v Apps) CheckBeforeClose(app *App) error {
	s := v.call.session
	return s.checkAroundGrace([]*App{app}, func() error { return cmp.Or(v.checkHealth(app), context.Cause(s.Context())) })
}

// checkAroundGrace calls check at once, and again when timing.grace has passed since the last action. An app that exits with
// code 0 in between may only be slow to quit, so that is no failure.
func (s *Session) checkAroundGrace(apps []*App, check func() error) error {
	end := s.graceEnd()
	isOver := time.Now().After(end)
	if err := check(); err != nil || isOver || !slices.ContainsFunc(apps, (*App).Alive) {
		return err
	}
	for _, app := range apps {
		app.mayQuit.Store(true)
		if app.UseIdleTime != nil {
			app.UseIdleTime()
		}
	}
	_ = ui.Sleep(s.Context(), time.Until(end)) // check reports a stop
	return check()
}

func (s *Session) graceEnd() time.Time {
	return s.lastEndedAction().end.Add(s.Env().Config().Timing.Grace)
}

func (s *Session) checkApps() error {
	c := s.internalCall()
	if err := c.handlePopups(); err != nil {
		return err
	}
	for _, app := range s.allApps() {
		if err := c.Apps().checkHealth(app); err != nil {
			return err
		}
	}
	return context.Cause(s.Context())
}

// checkHealth waits for an app to handle its input. It returns an error if the app has
// then crashed, exited unexpectedly or hung, or shows an error dialog.
func (v Apps) checkHealth(app *App) error {
	c := v.call
	s := c.session
	var boxes errorBoxes
	var err error
	if !app.hasEnded() {
		err = c.Send(app, 0, app.Settle)
	}
	if !app.hasEnded() && err == nil {
		boxes, err = Ask(c, app, app.errorBoxes)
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
	if len(boxes.certain) > 0 {
		return v.ErrorDialogFault(app, boxes.certain[0])
	}
	s.warnAboutErrorBoxes(app, boxes.suspected)
	return nil
}

// withLikelyCause looks at the apps after a failed step. A hang or a crash replaces the failure's kind, so that neither
// xfail nor a discovery test can excuse it. An open error dialog is added to the message.
func (s *Session) withLikelyCause(err error) error {
	if fault.Of(err).Code == fault.ErrorDialog {
		return err
	}
	if s.scenario.XFail != "" && slices.ContainsFunc(s.allApps(), (*App).Alive) {
		_ = ui.Sleep(s.Context(), time.Until(s.graceEnd())) // a stop is reported below
	}
	c := s.internalCall()
	for _, app := range s.allApps() {
		var boxes errorBoxes
		var appErr error
		if app.Alive() {
			appErr = c.Send(app, 0, app.Settle)
		}
		if app.Alive() && appErr == nil {
			boxes, _ = Ask(c, app, app.errorBoxes)
		}
		if appErr = cmp.Or(app.ExitError(), appErr); fault.Is(appErr, fault.AppDown) {
			cause, failure := s.rootCause(fault.Of(appErr), app), *FailureOf(err)
			failure.Message += "; " + cause.Error()
			return &locatedError{cause: cause, failure: failure, app: app}
		}
		if dialogs := slices.Concat(boxes.certain, boxes.suspected); len(dialogs) > 0 {
			FailureOf(err).Message += "; " + c.Apps().ErrorDialogFault(app, dialogs[0]).Error()
			break
		}
	}
	return err
}
