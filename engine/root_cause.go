package engine

import (
	"context"
	"errors"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

// DependOn stops the run as soon as the dependency is lost. The dependency is also checked
// before an error is attributed to an app.
func (v Apps) DependOn(dependency ui.Dependency) {
	s := v.call.session
	s.stop.mu.Lock()
	s.stop.dependencies = append(s.stop.dependencies, dependency)
	s.stop.mu.Unlock()
	go func() {
		<-dependency.Lost()
		if err := s.brokenDependency(); err != nil {
			s.Stop(err)
		}
	}()
}

func (s *Session) brokenDependency() *fault.Error {
	s.stop.mu.Lock()
	dependencies, closing := s.stop.dependencies, s.stop.closing
	s.stop.mu.Unlock()
	if closing {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), s.Env().Config().Timing.Hang)
	defer cancel()
	for _, dependency := range dependencies {
		if err := dependency.Check(ctx); err != nil {
			return fault.Of(err)
		}
	}
	return nil
}

// rootCause returns the underlying reason for an error that occurred while using an app.
// In order of priority, that is a stop, a dead display or bus, the app's exit, or err itself.
func (s *Session) rootCause(err *fault.Error, app *App) *fault.Error {
	// A dying app drops its connections a moment before its end is reported.
	const exitReportTimeout = 500 * time.Millisecond
	if (err.Kind == fault.Environment || err.Code == fault.Crashed || err.Code == fault.Exited) && app != nil {
		select {
		case <-app.Ended():
		case <-s.Context().Done():
		case <-time.After(exitReportTimeout):
		}
	}
	if stopped := context.Cause(s.Context()); stopped != nil {
		return stopFault(stopped)
	}
	if err.Kind != fault.Environment && err.Kind != fault.AppDown && err.Kind != fault.Failed {
		return err
	}
	if broken := s.brokenDependency(); broken != nil {
		return broken
	}
	if app != nil {
		if failure := app.exitFault(); failure != nil {
			return failure
		}
	}
	return err
}

// Blamed describes a failure that is about to end a scenario as the app's.
type Blamed struct {
	Kind fault.Kind
	Code fault.Code
	// Row is the row that failed, or 0, and App is the app that it used, or nil.
	Row int
	App *App
}

// suspect is a function given to Apps.Suspect.
type suspect struct {
	explain func(Blamed) error
	// failedBefore is set if a check had already failed when it was registered.
	failedBefore bool
}

// Suspect registers a possible mistake of the scenario that fails nothing by itself. If the scenario later fails, explain
// returns the mistake if it accounts for that failure, or else nil. The scenario is then blamed, and not the app.
func (v Apps) Suspect(explain func(Blamed) error) {
	s := v.call.session
	s.suspects = append(s.suspects, suspect{explain, s.FailedSince(Mark{})})
}

// blameSuspects returns the error that ends a scenario, given the one that it would end with.
func (s *Session) blameSuspects(err error) error {
	located, _ := errors.AsType[*locatedError](err)
	for _, suspect := range s.suspects {
		switch {
		case located != nil && (located.cause.Kind == fault.Failed || located.cause.Kind == fault.AppDown):
			blamed := Blamed{Kind: located.cause.Kind, Code: located.cause.Code, Row: located.failure.Row, App: located.app}
			if mistake := suspect.explain(blamed); mistake != nil {
				cause := fault.New(fault.Scenario, "%s; the app is not blamed, because %w", located.failure.Message, mistake)
				located.cause, located.failure.Message = cause, cause.Error()
				return located
			}
		case err == nil && !suspect.failedBefore && s.FailedSince(Mark{}):
			if mistake := suspect.explain(Blamed{Kind: fault.Failed}); mistake != nil {
				return s.Classify(fault.New(fault.Scenario, "a check failed; the app is not blamed, because %w", mistake))
			}
		}
	}
	return err
}
