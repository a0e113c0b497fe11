package engine

import (
	"context"
	"errors"
	"sync"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

// watch is what can stop a session from outside its own goroutine.
type watch struct {
	mu     sync.Mutex
	parent context.Context
	ctx    context.Context
	cancel context.CancelCauseFunc
	unhook func() bool
	// stopped is the first reason given to Stop. Resume does not forget it.
	stopped   error
	closing   bool
	lifelines []ui.Lifeline
	// mayWait is set when the scenario's code could yet wait for an app that
	// has exited, so that the exit is not a failure so far.
	mayWait bool
}

func (s *Session) openScope(parent context.Context) {
	w := &s.watch
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.unhook != nil {
		w.unhook()
		w.cancel(nil)
	}
	ctx, cancel := context.WithCancelCause(parent)
	w.parent, w.ctx, w.cancel = parent, ctx, cancel
	s.thread.Uncancel()
	w.unhook = context.AfterFunc(ctx, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.ctx == ctx {
			s.thread.Cancel("the run was stopped")
		}
	})
}

// Context ends when the run must stop, with the reason as its cause.
func (s *Session) Context() context.Context {
	s.watch.mu.Lock()
	defer s.watch.mu.Unlock()
	return s.watch.ctx
}

// Stop ends the call in progress, and the run, with a fault.
func (s *Session) Stop(reason error) {
	w := &s.watch
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closing {
		return
	}
	if w.stopped == nil {
		w.stopped = reason
	}
	w.cancel(reason)
	s.thread.Cancel("the run was stopped")
}

// Abandon ends the call in progress and leaves the verdict alone. Resume must follow.
func (s *Session) Abandon(reason error) {
	s.watch.mu.Lock()
	defer s.watch.mu.Unlock()
	s.watch.cancel(reason)
}

// Resume lets calls be made again after a crash or a Stop. The run still ends
// with that fault.
func (s *Session) Resume() { s.openScope(s.watch.parent) }

// stopReason returns what has stopped the session so far, or nil.
func (s *Session) stopReason() error {
	s.watch.mu.Lock()
	defer s.watch.mu.Unlock()
	if s.watch.stopped != nil {
		return s.watch.stopped
	}
	return context.Cause(s.watch.ctx)
}

// stopFault reads a context's cause. A bare cancellation is an interruption.
func stopFault(cause error) *fault.Error {
	if _, ok := errors.AsType[*fault.Error](cause); !ok && errors.Is(cause, context.Canceled) {
		return fault.New(fault.Interrupted, "the run was stopped")
	}
	return fault.Of(cause)
}

// DependOn stops the run as soon as a lifeline is lost, and has it asked before
// an app is blamed.
func (v Apps) DependOn(lifeline ui.Lifeline) {
	s := v.call.session
	s.watch.mu.Lock()
	s.watch.lifelines = append(s.watch.lifelines, lifeline)
	s.watch.mu.Unlock()
	go func() {
		<-lifeline.Lost()
		if err := s.brokenLifeline(); err != nil {
			s.Stop(err)
		}
	}()
}

func (s *Session) brokenLifeline() *fault.Error {
	s.watch.mu.Lock()
	lifelines, closing := s.watch.lifelines, s.watch.closing
	s.watch.mu.Unlock()
	if closing {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), s.Env().Config().Timing.Hang)
	defer cancel()
	for _, lifeline := range lifelines {
		if err := lifeline.Check(ctx); err != nil {
			return fault.Of(err)
		}
	}
	return nil
}

// blame returns the deepest reason for an error that arose while using an app:
// a stop, then a dead display or bus, then the app's own end.
func (s *Session) blame(err *fault.Error, app *App) *fault.Error {
	// A dying app drops its connections a moment before its end is reported.
	const lastBreath = 500 * time.Millisecond
	if err.Kind == fault.Environment && app != nil {
		select {
		case <-app.Ended():
		case <-s.Context().Done():
		case <-time.After(lastBreath):
		}
	}
	if stopped := context.Cause(s.Context()); stopped != nil {
		return stopFault(stopped)
	}
	if err.Kind != fault.Environment && err.Kind != fault.AppDown && err.Kind != fault.Failed {
		return err
	}
	if broken := s.brokenLifeline(); broken != nil {
		return broken
	}
	if app != nil {
		if down := app.exitFault(); down != nil {
			return down
		}
	}
	return err
}
