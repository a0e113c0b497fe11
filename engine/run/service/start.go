// Package service starts the programs that the operator file lists under services, and ends them with the run.
package service

import (
	"context"
	"fmt"
	"slices"
	"time"

	"kasmstar/engine/config"
	"kasmstar/report"
	"kasmstar/report/redact"
)

// Group is the services of a run, in the order in which they started.
type Group []*Service

// StartError says why a service did not start.
type StartError struct {
	Service *Service
	cause   error
}

func (e *StartError) Error() string {
	return fmt.Sprintf("the service %q did not start: %v", e.Service.Name, e.cause)
}

// Failure explains the error, with the last lines of the service's output.
func (e *StartError) Failure(redactor *redact.Redactor) *report.Failure {
	const maxLines, maxBytes = 20, 4 << 10
	failure := &report.Failure{Source: e.Service.Source, Message: redactor.Text(e.Error())}
	if failure.Seen = LastLines(e.Service.Output(time.Time{}, maxBytes, redactor), maxLines); failure.Seen == "" && !e.Service.Reused() {
		failure.Seen = "no output"
	}
	return failure
}

// Start starts each service once the one before it is ready, and tells the user through say. Stop the group even if
// there is an error.
func Start(ctx context.Context, services []config.Service, say func(string)) (Group, *StartError) {
	var group Group
	for _, settings := range services {
		s := &Service{Service: settings}
		err := group.start(ctx, s, say)
		if group = append(group, s); err != nil {
			return group, &StartError{s, err}
		}
	}
	return group, nil
}

func (g Group) start(ctx context.Context, s *Service, say func(string)) error {
	began := time.Now()
	if isUp, err := g.isAlreadyUp(ctx, s.Service); err != nil {
		return err
	} else if isUp {
		say(fmt.Sprintf("service %s: reusing the one at %s", s.Name, s.Ready))
		return nil
	}
	say(fmt.Sprintf("service %s: starting", s.Name))
	if err := s.launch(); err != nil {
		return err
	}
	if err := s.awaitReady(ctx); err != nil {
		return err
	}
	say(fmt.Sprintf("service %s: ready after %s", s.Name, time.Since(began).Round(10*time.Millisecond)))
	return nil
}

// isAlreadyUp reports whether there is a server to reuse. It is an error if there is one that may not be reused.
func (g Group) isAlreadyUp(parent context.Context, s config.Service) (bool, error) {
	ctx, cancel := context.WithTimeout(parent, s.Timeout)
	defer cancel()
	if s.Ready.Port == "" || connect(ctx, s.Ready) != nil {
		return false, context.Cause(parent)
	}
	// An earlier service may be a proxy in front of this one. Then only the URL's answer tells.
	behindEarlier := slices.ContainsFunc(g, func(earlier *Service) bool { return earlier.Ready.Port == s.Ready.Port })
	if (s.Reuse || behindEarlier) && probe(ctx, s.Ready) != nil {
		return false, context.Cause(parent)
	}
	if !s.Reuse {
		return false, fmt.Errorf("something already answers at %s, and the tests would run against it; stop it, or set reuse: true",
			s.Ready)
	}
	return true, nil
}

// Stop ends the services, the last one first. Once hurry has ended, it no longer waits for them to end in order.
func (g Group) Stop(hurry context.Context) {
	for _, s := range slices.Backward(g) {
		s.stop(hurry)
	}
}
