package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/engine/script"
	"kasmstar/report"
)

// CleanupTimeout limits how long deferred functions may run after a run has been
// stopped or has timed out.
const CleanupTimeout = 10 * time.Second

// Close ends the session. err is the result of the scenario's code. Close checks the
// health of the apps, saves the evidence, runs the deferred functions and releases all
// resources. It records the final error in the trace and returns it.
func (s *Session) Close(err error) error {
	if err == nil {
		s.cancelScreencasts()
	}
	err = s.Classify(err)
	if located, ok := errors.AsType[*locatedError](err); ok && isFailure(err) {
		s.failedScope = located.scope
	}
	err = s.blameSuspects(s.finalError(err))
	if isFailure(err) {
		s.saveFailure(FailureOf(err))
	} else {
		s.endAbsenceWatch()
	}
	if s.options.OnFailure != nil && isFailure(err) && s.stop.parent.Err() == nil {
		s.resetContext(context.WithoutCancel(s.stop.parent))
		s.options.OnFailure(s, err)
	}
	err = s.runDeferred(err)
	if !isFailure(err) {
		s.saveFirstSoftFailure()
	}
	s.saveDiagnostics(err)
	s.cancelScreencasts()
	s.warnAtEnd(err == nil && !s.FailedSince(Mark{}))
	s.warnAboutXFail(err)
	s.recordProcessStatus()
	s.release()
	if writeErr := s.evidence.flush(); writeErr != nil && !isFailure(err) {
		err = s.Classify(writeErr)
	}
	s.Record().Event(Ending(err))
	return err
}

// FailedScope returns the variables of the function whose failure ended the scenario. It is for Options.OnFailure.
func (s *Session) FailedScope() script.Scope { return s.failedScope }

func isFailure(err error) bool {
	return err != nil && !fault.Is(err, fault.Skipped) && !fault.Is(err, fault.Blocked)
}

// finalError chooses between the scenario's own error, a stop reason and an unhealthy app.
func (s *Session) finalError(err error) error {
	if stopped := s.stopReason(); stopped != nil {
		if isFailure(err) && errors.Is(err, fault.Of(stopped)) {
			return err // the same fault, but with its row attached
		}
		if !isFailure(err) || fault.Is(err, fault.Failed) {
			return s.Classify(stopFault(stopped))
		}
		return err
	}
	if fault.Is(err, fault.Failed) {
		return s.withLikelyCause(err)
	}
	if isFailure(err) {
		return err
	}
	if healthErr := s.checkAppsAtEnd(); healthErr != nil {
		return s.Classify(healthErr)
	}
	return err
}

// runDeferred calls the deferred functions in reverse order. It returns the first
// failure, which may be err, and records later ones as notes.
func (s *Session) runDeferred(err error) error {
	if len(s.flow.deferred) == 0 {
		return err
	}
	ctx := s.stop.parent
	if ctx.Err() != nil || s.stopReason() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(context.WithoutCancel(ctx), CleanupTimeout,
			fault.New(fault.OutOfBudget, "the deferred functions reached their timeout of %s", CleanupTimeout))
		defer cancel()
	}
	s.flow.inCleanup = true
	wasFailure := isFailure(err)
	for len(s.flow.deferred) > 0 {
		last := len(s.flow.deferred) - 1
		fn := s.flow.deferred[last]
		s.flow.deferred = s.flow.deferred[:last]
		s.resetContext(ctx)
		deferErr := fn()
		if deferErr == nil || fault.Is(deferErr, fault.Skipped) {
			continue
		}
		// xfail would excuse the first failure, and must not excuse a broken clean-up with it.
		if isExcused := s.scenario.XFail != "" && fault.Is(err, fault.Failed); isExcused && !fault.Is(deferErr, fault.Failed) {
			s.Record().Note("the test failed as expected: " + FailureOf(err).Reason())
		} else if isFailure(err) {
			s.Record().Note("a deferred function failed too: " + FailureOf(deferErr).Reason())
			continue
		}
		if err = deferErr; isFailure(err) {
			s.saveFailure(FailureOf(err))
		}
	}
	if !wasFailure && !isFailure(err) {
		if err = s.finalError(err); isFailure(err) {
			s.saveFailure(FailureOf(err))
		}
	}
	return err
}

// recordProcessStatus records the status of the first app that failed, or else of the current app.
func (s *Session) recordProcessStatus() {
	if s.launchFailed {
		return
	}
	for _, app := range s.allApps() {
		if failure := app.exitFault(); failure != nil {
			s.Record().Event(report.Probes{Process: failure.Error()})
			return
		}
		if app.hasEnded() && app.Program != nil && app.Exit().Crash != "" {
			s.Record().Event(report.Probes{Process: fmt.Sprintf("%s (pid %d) crashed as it closed", app.Name(), app.PID())})
			return
		}
		if app.hung {
			s.Record().Event(report.Probes{Process: fmt.Sprintf("%s (pid %d) hung", app.Name(), app.PID())})
			return
		}
	}
	if app := s.Current(); app != nil && app.hasEnded() {
		s.Record().Event(report.Probes{Process: fmt.Sprintf("%s (pid %d) kept running until the scenario ended it", app.Name(), app.PID())})
	} else if app != nil {
		s.Record().Event(report.Probes{Process: fmt.Sprintf("%s (pid %d) kept running to the end", app.Name(), app.PID())})
	}
}

// release releases the apps, and then closes the State values that they ran on, such as the desktop.
func (s *Session) release() {
	const releaseTimeout = 5 * time.Second
	s.stop.mu.Lock()
	s.stop.closing = true
	s.stop.mu.Unlock()
	s.saveLogs()
	for _, fn := range s.beforeClose {
		fn()
	}
	s.saveSnapshots() // it may cover a page with a copy, which no video or log must show
	ctx, cancel := context.WithTimeout(context.Background(), releaseTimeout)
	defer cancel()
	for _, app := range slices.Backward(s.allApps()) {
		app.MarkClosed()
		if err := app.Release(ctx); err != nil {
			s.Record().Note(fmt.Sprintf("cannot release %s: %v", app.Name(), err))
		}
	}
	s.closeState()
	s.stop.unregister()
	s.stop.cancel(fault.New(fault.Interrupted, "the session has ended"))
}
