package engine

import (
	"context"
	"time"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
	"kasmstar/engine/decl"
	"kasmstar/report"
)

// Call is the context that a builtin's code gets for one call. Its own methods cover
// the arguments, the deadline, the row, and finding and acting on targets.
// Everything else is in four views: Apps, Record, Flow and Env.
type Call struct {
	decl.Args
	Builtin  *Builtin
	Receiver starlark.Value
	// Row is the row being built. The builtin sets Backend and Result, or leaves them
	// to the helpers that it uses. N is 0 for a call that writes no row.
	Row report.Row
	// Sent is set once the call has sent input to the app.
	Sent bool

	session     *Session
	timeout     time.Duration
	deadline    time.Time
	searchedFor time.Time // the deadline for which FindAwaited has made an exhaustive search
	app         *App      // the app that the call has used
	beforeInput func(*Call, ui.Spot)
	onDone      []func(error)
	mismatch    *report.Mismatch
	// pauseIsDue is set when the call has sent input to a spot since its last pause for timing.pace.
	pauseIsDue bool
	// isGlance is set for a look that the scenario did not ask for.
	isGlance bool
	// looks counts the looks of the latest Await. evidence and matches are from the latest look.
	looks    int
	evidence []string
	matches  Matches
	// boxes holds the latest box that was measured after each input.
	boxes    []measuredBox
	reached  reachedTarget
	snapshot *pendingSnapshot
}

// Apps returns the view of the scenario's apps.
func (c *Call) Apps() Apps { return Apps{c} }

// Record returns the view of the trace and the output folder.
func (c *Call) Record() Record { return c.session.Record() }

// Flow returns the view of the scenario's structure.
func (c *Call) Flow() Flow { return c.session.Flow() }

// Env returns the view of the settings and inputs.
func (c *Call) Env() Env { return c.session.Env() }

// SessionOf returns the session of a call. It is only for the agent, which calls builtins
// from inside a call. A test keeps every other builtin from using it.
func SessionOf(c *Call) *Session { return c.session }

// Context returns a context that is cancelled when the run must stop, with the reason as its cause.
func (c *Call) Context() context.Context { return c.session.Context() }

// Timeout returns the call's timeout=, or its default.
func (c *Call) Timeout() time.Duration { return c.timeout }

// Deadline returns when the call stops waiting.
func (c *Call) Deadline() time.Time { return c.deadline }

// ResetTimeout sets the call's timeout, and restarts its deadline from now.
func (c *Call) ResetTimeout(timeout time.Duration) {
	c.timeout, c.deadline = timeout, time.Now().Add(timeout)
}

// OnDone registers fn to run after the postconditions and before the row is written.
func (c *Call) OnDone(fn func(error)) { c.onDone = append(c.onDone, fn) }

// ShowMismatch attaches pictures to the call's failure.
func (c *Call) ShowMismatch(pictures report.Mismatch) { c.mismatch = &pictures }
