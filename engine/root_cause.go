package engine

import (
	"context"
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
	if err.Kind == fault.Environment && app != nil {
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
