package engine

import (
	"context"
	"errors"
	"sync"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

// stopState holds a session's context, and lets other goroutines stop the session.
type stopState struct {
	mu     sync.Mutex
	parent context.Context
	ctx    context.Context
	cancel context.CancelCauseFunc
	// unregister undoes the context.AfterFunc on ctx.
	unregister func() bool
	// reason is the first one given to Stop. Resume does not clear it.
	reason       error
	closing      bool
	dependencies []ui.Dependency
	// mayAwaitExit is set when the scenario's code may still wait for an app that has
	// exited. The exit then does not fail the run immediately.
	mayAwaitExit bool
}

// resetContext gives the session a new context, whose cancellation also cancels the Starlark thread.
func (s *Session) resetContext(parent context.Context) {
	state := &s.stop
	state.mu.Lock()
	defer state.mu.Unlock()
	if state.unregister != nil {
		state.unregister()
		state.cancel(nil)
	}
	ctx, cancel := context.WithCancelCause(parent)
	state.parent, state.ctx, state.cancel = parent, ctx, cancel
	s.thread.Uncancel()
	state.unregister = context.AfterFunc(ctx, func() {
		state.mu.Lock()
		defer state.mu.Unlock()
		if state.ctx == ctx {
			s.thread.Cancel("the run was stopped")
		}
	})
}

// Context returns a context that is cancelled when the run must stop, with the reason as its cause.
func (s *Session) Context() context.Context {
	s.stop.mu.Lock()
	defer s.stop.mu.Unlock()
	return s.stop.ctx
}

// Stop ends the call in progress, and the run, with a fault.
func (s *Session) Stop(reason error) {
	state := &s.stop
	state.mu.Lock()
	defer state.mu.Unlock()
	if state.closing {
		return
	}
	if state.reason == nil {
		state.reason = reason
	}
	state.cancel(reason)
	s.thread.Cancel("the run was stopped")
}

// Closing reports whether the session is releasing its apps. It is then too late to stop it.
func (s *Session) Closing() bool {
	s.stop.mu.Lock()
	defer s.stop.mu.Unlock()
	return s.stop.closing
}

// CancelCall cancels the call in progress without affecting the verdict. Call Resume afterwards.
func (s *Session) CancelCall(reason error) {
	s.stop.mu.Lock()
	defer s.stop.mu.Unlock()
	s.stop.cancel(reason)
}

// Resume allows calls again after a crash or a Stop. The run still ends
// with that fault.
func (s *Session) Resume() {
	// A call may report a crash before the app's watcher does, whose Stop would then end the next call.
	for _, app := range s.allApps() {
		if app.exitHandled != nil && app.hasEnded() {
			<-app.exitHandled
		}
	}
	s.resetContext(s.stop.parent)
}

// stopReason returns why the session was stopped, or nil.
func (s *Session) stopReason() error {
	s.stop.mu.Lock()
	defer s.stop.mu.Unlock()
	if s.stop.reason != nil {
		return s.stop.reason
	}
	return context.Cause(s.stop.ctx)
}

// stopFault converts a context's cause to a fault. A plain cancellation becomes fault.Interrupted.
func stopFault(cause error) *fault.Error {
	if _, ok := errors.AsType[*fault.Error](cause); !ok && errors.Is(cause, context.Canceled) {
		return fault.New(fault.Interrupted, "the run was stopped")
	}
	return fault.Of(cause)
}
