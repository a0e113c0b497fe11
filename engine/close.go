package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine/decl"
	"kasmstar/report"
)

// CleanUpTime is how long deferred functions get once a run has been stopped or
// has used up its time.
const CleanUpTime = 10 * time.Second

// Close ends the session after its work gave err. It makes sure that the apps
// are well, keeps the evidence, runs the deferred functions, lets go of
// everything, and records and returns the ending.
func (s *Session) Close(err error) error {
	err = s.ending(s.Classify(err))
	if isFailure(err) {
		s.keepFailure(FailureOf(err))
	}
	if s.options.OnFailure != nil && isFailure(err) && s.watch.parent.Err() == nil {
		s.openScope(context.WithoutCancel(s.watch.parent))
		s.options.OnFailure(s, err)
	}
	err = s.runDeferred(err)
	if !isFailure(err) {
		s.keepFirstSoftFailure()
	}
	s.reportProcesses()
	s.release()
	if lost := s.evidence.flush(); lost != nil && !isFailure(err) {
		err = s.Classify(lost)
	}
	s.Record().Event(Ending(err))
	return err
}

func isFailure(err error) bool {
	return err != nil && !fault.Is(err, fault.Skipped) && !fault.Is(err, fault.Blocked)
}

// ending weighs the work's own error against what else has gone wrong.
func (s *Session) ending(err error) error {
	if stopped := s.stopReason(); stopped != nil {
		if isFailure(err) && errors.Is(err, fault.Of(stopped)) {
			return err // the same, and it knows its row
		}
		if !isFailure(err) || fault.Is(err, fault.Failed) {
			return s.Classify(stopFault(stopped))
		}
		return err
	}
	if fault.Is(err, fault.Failed) {
		return s.withErrorDialog(err)
	}
	if isFailure(err) {
		return err
	}
	if unwell := s.checkApps(); unwell != nil {
		return s.Classify(unwell)
	}
	return err
}

// internalCall makes a call for the runtime's own looking, which is no row.
func (s *Session) internalCall() *Call {
	c := &Call{session: s, Builtin: &Builtin{Signature: decl.Signature{Name: "the last look", Effect: decl.Reads}}}
	c.Allow(0)
	return c
}

// checkApps makes sure that the last input harmed no app: a scenario that
// ends on a click must not pass if that click crashes, hangs or raises an error.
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

// CheckHealth waits for an app to handle its input, and says if it is then dead,
// hung or showing an error dialog.
func (v Apps) CheckHealth(app *App) error {
	c := v.call
	s := c.session
	var dialogs []ui.ErrorDialog
	var err error
	if !app.gone() {
		err = c.Send(app, 0, app.Settle)
	}
	if !app.gone() && err == nil {
		dialogs, err = Ask(c, app, app.ErrorDialogs)
	}
	if _, unready := AsNotYet(err); err != nil && !unready {
		// An app that went away meanwhile is judged by how it went.
		if blamed := s.blame(fault.Of(err), app); !app.gone() {
			return blamed
		}
	}
	if down := app.exitFault(); down != nil {
		return s.blame(down, app)
	}
	if len(dialogs) > 0 {
		return v.ErrorDialogFault(app, dialogs[0])
	}
	return nil
}

// withErrorDialog adds to a failure the error dialog that is up, as the likely cause.
func (s *Session) withErrorDialog(err error) error {
	if fault.Of(err).Code == fault.ErrorDialog {
		return err
	}
	for _, app := range s.allApps() {
		if app.gone() {
			continue
		}
		if dialogs, _ := Ask(s.internalCall(), app, app.ErrorDialogs); len(dialogs) > 0 {
			FailureOf(err).Message += "; " + s.internalCall().Apps().ErrorDialogFault(app, dialogs[0]).Error()
			break
		}
	}
	return err
}

// runDeferred calls the deferred functions, last first. The first failure stays
// the ending, and later ones become notes.
func (s *Session) runDeferred(err error) error {
	if len(s.flow.deferred) == 0 {
		return err
	}
	ctx := s.watch.parent
	if ctx.Err() != nil || s.stopReason() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(context.WithoutCancel(ctx), CleanUpTime,
			fault.New(fault.OutOfBudget, "the deferred functions used up their %s", CleanUpTime))
		defer cancel()
	}
	s.flow.cleaning = true
	wasFailure := isFailure(err)
	for len(s.flow.deferred) > 0 {
		last := len(s.flow.deferred) - 1
		fn := s.flow.deferred[last]
		s.flow.deferred = s.flow.deferred[:last]
		s.openScope(ctx)
		failed := fn()
		if failed == nil || fault.Is(failed, fault.Skipped) {
			continue
		}
		if isFailure(err) {
			s.Record().Note("a deferred function failed too: " + FailureOf(failed).Reason())
			continue
		}
		if err = failed; isFailure(err) {
			s.keepFailure(FailureOf(err))
		}
	}
	if !wasFailure && !isFailure(err) {
		if err = s.ending(err); isFailure(err) {
			s.keepFailure(FailureOf(err))
		}
	}
	return err
}

// reportProcesses records what became of the first app that fell, else of the current one.
func (s *Session) reportProcesses() {
	if s.launchFailed {
		return
	}
	for _, app := range s.allApps() {
		if down := app.exitFault(); down != nil {
			s.Record().Event(report.Probes{Process: down.Error()})
			return
		}
		if app.gone() && app.Program != nil && app.Exit().Crash != "" {
			s.Record().Event(report.Probes{Process: fmt.Sprintf("%s (pid %d) crashed as it closed", app.Name(), app.PID())})
			return
		}
		if app.hung {
			s.Record().Event(report.Probes{Process: fmt.Sprintf("%s (pid %d) hung", app.Name(), app.PID())})
			return
		}
	}
	if app := s.Current(); app != nil && app.gone() {
		s.Record().Event(report.Probes{Process: fmt.Sprintf("%s (pid %d) stayed up until the scenario ended it", app.Name(), app.PID())})
	} else if app != nil {
		s.Record().Event(report.Probes{Process: fmt.Sprintf("%s (pid %d) stayed up to the end", app.Name(), app.PID())})
	}
}

// release lets go of the apps and then of what they ran on.
func (s *Session) release() {
	const patience = 5 * time.Second
	s.watch.mu.Lock()
	s.watch.closing = true
	s.watch.mu.Unlock()
	s.keepLogs()
	for _, fn := range s.beforeClose {
		fn()
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for _, app := range slices.Backward(s.allApps()) {
		app.MarkClosed()
		if err := app.Release(ctx); err != nil {
			s.Record().Note(fmt.Sprintf("letting go of %s: %v", app.Name(), err))
		}
	}
	s.closeState()
	s.watch.unhook()
	s.watch.cancel(fault.New(fault.Interrupted, "the session has ended"))
}
