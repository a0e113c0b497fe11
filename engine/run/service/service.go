package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
	"kasmstar/engine/config"
	"kasmstar/engine/run/worker"
	"kasmstar/report/redact"
)

// Service is a service that the run has started, or that it reuses.
type Service struct {
	config.Service
	// keeper is nil for a service that was already up.
	keeper *worker.Worker
	output output

	// printed is closed once the output holds Ready.Text, ended once ending is set, and closed once the keeper has exited.
	printed, ended, closed chan struct{}
	ending                 ending
	// asking allows one request at a time, and current takes its reply.
	asking        sync.Mutex
	current       chan struct{}
	crashReported atomic.Bool
}

func (s *Service) launch() (err error) {
	if s.keeper, err = worker.Start(worker.Spec{Args: []string{KeeperCommand}}); err != nil {
		return err
	}
	s.printed, s.ended, s.closed, s.current = make(chan struct{}), make(chan struct{}), make(chan struct{}), make(chan struct{}, 1)
	go s.readReplies()
	return worker.Send(s.keeper, request{Argv: s.Argv, Env: s.Env, Dir: []byte(s.Dir)})
}

func (s *Service) readReplies() {
	defer close(s.closed)
	end := func(how ending) {
		if !isClosed(s.ended) {
			s.ending = how
			close(s.ended)
		}
	}
	finder := textFinder{wanted: s.Ready.Text}
	for line := range s.keeper.Lines() {
		var r reply
		if json.Unmarshal(line, &r) != nil {
			continue
		}
		if len(r.Output) > 0 {
			s.output.add(r.Output, time.Now())
			if finder.wanted != "" && !isClosed(s.printed) && finder.foundIn(r.Output) {
				close(s.printed)
			}
		}
		if r.Ended != nil {
			end(*r.Ended)
		}
		if r.Current && len(s.current) == 0 {
			s.current <- struct{}{}
		}
	}
	end(ending{How: "ended because the kasmstar process that supervised it " + s.keeper.Status().String()})
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// catchUp waits until the output and the ending are known up to now.
func (s *Service) catchUp() {
	if s.keeper == nil {
		return
	}
	s.asking.Lock()
	defer s.asking.Unlock()
	_ = worker.Send(s.keeper, request{}) // it always encodes
	select {
	case <-s.current:
	case <-s.closed:
	case <-time.After(2 * proc.Grace):
	}
}

// awaitReady returns why the service did not become ready, or nil.
func (s *Service) awaitReady(parent context.Context) error {
	ctx, cancel := context.WithTimeout(parent, s.Timeout)
	defer cancel()
	go func() {
		select {
		case <-s.ended:
		case <-s.printed:
		case <-ctx.Done():
		}
		cancel()
	}()
	var problem error
	if s.Ready.Text != "" {
		<-ctx.Done()
		if s.catchUp(); isClosed(s.printed) {
			return nil
		}
		problem = fmt.Errorf("it did not print %q", s.Ready.Text)
	} else if err := awaitAddress(ctx, s.Ready); err != nil {
		problem = fmt.Errorf("waiting for %s: %w", s.Ready, err)
	}
	s.catchUp()
	switch ended := isClosed(s.ended); {
	case parent.Err() != nil:
		return context.Cause(parent)
	case ended && s.ending.Clean:
		return errors.New("it exited with code 0; its command must keep running, so leave out any option that detaches it")
	case ended:
		return errors.New("it " + s.ending.How)
	case problem != nil:
		return fmt.Errorf("it was not ready within its timeout of %s: %w", s.Timeout, problem)
	}
	return nil
}

// Reused reports whether the service was already up.
func (s *Service) Reused() bool { return s.keeper == nil }

// Output returns up to limit bytes from the end of what the service has written since a time, without secrets.
func (s *Service) Output(since time.Time, limit int, redactor *redact.Redactor) string {
	return s.output.since(since, limit, redactor)
}

// Health is the state of a service at the end of a test.
type Health struct {
	// Problem is a sentence that names the service, or "" if it is up.
	Problem string
	// Crashed is set if it ended with anything but the exit code 0. IsNews is set for the first check that finds that.
	Crashed, IsNews bool
}

// Check returns the service's state, and brings its output up to date. With tryAddress it also connects to the service,
// which finds a dead server under a command that goes on.
func (s *Service) Check(tryAddress bool) Health {
	isRefused := tryAddress && s.Ready.Port != "" && errors.Is(connect(context.Background(), s.Ready), syscall.ECONNREFUSED)
	switch s.catchUp(); {
	case isClosed(s.ended):
		crashed := !s.ending.Clean
		return Health{fmt.Sprintf("the service %q %s", s.Name, s.ending.How), crashed, crashed && !s.crashReported.Swap(true)}
	case isRefused:
		return Health{Problem: fmt.Sprintf("the service %q no longer accepts connections at %s", s.Name, s.Ready)}
	}
	return Health{}
}

// stop ends the service and all that it started. It stops waiting for an orderly end when hurry ends.
func (s *Service) stop(hurry context.Context) {
	if s.keeper == nil {
		return
	}
	s.keeper.Stop(&worker.Stop{Kind: fault.Interrupted, Message: "the run has ended"})
	select {
	case <-s.closed:
	case <-hurry.Done():
		s.keeper.Kill()
	case <-time.After(2 * stopGrace):
		s.keeper.Kill()
	}
	<-s.closed
	s.keeper.Close()
}
