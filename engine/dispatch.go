package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine/decl"
	"kasmstar/engine/script"
	"kasmstar/report"
)

// Invocation holds the arguments of a call and identifies its caller.
type Invocation struct {
	Receiver starlark.Value // for a method
	Args     starlark.Tuple
	Kwargs   []starlark.Tuple
	// Actor is "agent" or "mcp" for a tool call.
	Actor report.Word
	// Action, if set, replaces the formatted call as the row's action.
	Action string
	// BeforeInput, if set, is called with the target spot just before input is sent.
	BeforeInput func(*Call, ui.Spot)
}

// Invoke calls a builtin by name from outside a script, and returns its row.
func (s *Session) Invoke(name string, call Invocation) (report.Row, starlark.Value, error) {
	b := s.builtins[name]
	if b == nil {
		return report.Row{}, nil, fault.New(fault.Scenario, "there is no builtin %s", name)
	}
	return s.Dispatch(b, call)
}

// WithCall runs fn with a Call that writes no row. Messages use name as the builtin's.
func (s *Session) WithCall(name string, fn func(*Call) error) error {
	run := func(c *Call) (starlark.Value, error) { return nil, fn(c) }
	_, _, err := s.Dispatch(&Builtin{Signature: decl.Signature{Name: name}, Run: run}, Invocation{})
	return err
}

// Dispatch is Invoke for a builtin that need not be in the library.
func (s *Session) Dispatch(b *Builtin, call Invocation) (report.Row, starlark.Value, error) {
	if err := context.Cause(s.Context()); err != nil {
		return report.Row{}, nil, err
	}
	if err := s.checkAllowed(b); err != nil {
		return report.Row{}, nil, err
	}
	args, err := b.Bind(call.Args, call.Kwargs)
	if err != nil {
		return report.Row{}, nil, err
	}
	s.noteArguments(call)
	c := &Call{Args: args, session: s, Builtin: b, Receiver: call.Receiver, beforeInput: call.BeforeInput}
	if err := c.admitArguments(); err != nil {
		return report.Row{}, nil, err
	}
	c.ResetTimeout(c.Duration("timeout", s.defaultTimeout(b)))
	if !b.Effect.IsRow() || s.isDeclaring() {
		value, err := b.Run(c)
		if err != nil {
			return report.Row{}, nil, withKind(err)
		}
		if !s.isDeclaring() {
			c.warnAboutArguments()
		}
		return report.Row{}, orNone(value), nil
	}
	if limit := cmp.Or(s.scenario.MaxSteps, s.Env().Config().Runner.MaxSteps); limit > 0 && s.rowCount >= limit && !s.flow.inCleanup {
		exhausted := fault.New(fault.OutOfBudget, "the scenario reached its limit of %d steps (max_steps)", limit)
		exhausted.Code = "max-steps"
		return report.Row{}, nil, exhausted
	}
	value, err := c.runRow(call)
	for _, observer := range s.flow.observers {
		(*observer)(c, call, value, err)
	}
	if err == nil && b.Effect == decl.Acts {
		err = c.pauseAfterAction()
	}
	return c.Row, value, err
}

func (s *Session) isDeclaring() bool { return s.declared.declaring || script.InLibrary(s.thread) }

// checkAllowed returns an error if the builtin may not be called at this point of the scenario.
func (s *Session) checkAllowed(b *Builtin) error {
	switch {
	case b.Effect <= decl.Declares || b.ReadsData:
		return nil
	case script.InLibrary(s.thread):
		return fault.New(fault.Scenario, "%s cannot run at the top level of a library: move it into a function", b.Name)
	case s.declared.declaring && s.declared.isSuite:
		return fault.New(fault.Scenario, "%s cannot run at the top level of a suite: move it into a test or a setup", b.Name)
	case s.declared.declaring:
		return fault.New(fault.Scenario, "%s comes before scenario(...), which must be first", b.Name)
	case s.flow.pollDepth > 0 && b.Effect == decl.Acts && !b.Pollable:
		return fault.New(fault.Scenario, "%s inside eventually would repeat the action at each retry: do it before eventually", b.Name)
	}
	return nil
}

func (s *Session) defaultTimeout(b *Builtin) time.Duration {
	switch {
	case b.Timeout != nil:
		return b.Timeout(s.Env().Config().Timing)
	case s.flow.pollDepth > 0:
		return 0 // eventually does the waiting
	}
	return s.Env().Config().Timing.Wait
}

var rowKinds = map[decl.Effect]report.Word{decl.Notes: "note", decl.Reads: "read", decl.Checks: "check", decl.Acts: "act"}

func (c *Call) runRow(call Invocation) (starlark.Value, error) {
	s, start := c.session, time.Now()
	s.rowCount++
	if c.Builtin.Effect == decl.Acts && !c.Builtin.Pollable {
		s.lastActionRow = s.rowCount
	}
	c.Row = report.Row{
		N: cmp.Or(s.flow.goalRow, s.rowCount), Action: call.Action, Backend: report.ViaNone, AtMS: s.Record().ElapsedMS(),
		Kind: rowKinds[c.Builtin.Effect], Actor: cmp.Or(call.Actor, s.flow.actor), Group: s.flow.currentGroup().Name,
	}
	if c.Row.Action == "" {
		c.Row.Action = c.formatOwnCall(call)
	}
	c.Row.Source, c.Row.Code, c.Row.Stack = s.describeStack(s.thread.CallStack())
	s.Record().Event(report.RowStarted(c.Row))

	run := c.Builtin.Run
	if c.Builtin.Effect == decl.Acts {
		run = (*Call).runAction
	}
	value, err := run(c)
	if err == nil {
		c.warnAboutArguments()
	}
	if err == nil {
		err = context.Cause(c.Context())
	}
	if err != nil {
		err = c.rowError(err)
	}
	for _, fn := range c.onDone {
		fn(err)
	}
	c.finishRow(start, err)
	if err != nil {
		return nil, err
	}
	return orNone(value), nil
}

// runAction runs a builtin that acts, and then its postconditions.
func (c *Call) runAction() (starlark.Value, error) {
	s := c.session
	s.endAbsenceWatch()
	s.searchOutputs()
	before := c.lookBeforeAction()
	c.ResetTimeout(c.timeout)

	start, at, inputs := time.Now(), len(s.actions), s.evidence.inputs
	isRecorded := s.flow.pollDepth == 0
	if isRecorded {
		s.actions = append(s.actions, action{origin: c.Origin(), start: start, passive: c.Builtin.Passive})
	}
	var value starlark.Value
	var err error
	if c.isLeftOut() {
		c.Row.Result = "left out by kasmstar mutate"
	} else {
		value, err = c.Builtin.Run(c)
	}
	if err == nil && s.evidence.inputs == inputs && c.Row.Screenshot == "" { // it has acted in some other way
		s.evidence.noteInput(start)
	}
	if isRecorded {
		s.actions[at].end = time.Now()
		if s.clicked != nil && s.clicked.origin.Row != c.Row.N && err == nil {
			s.clicked = nil // this action, which sent no input, may have moved it
		}
	}
	if err == nil {
		err = c.checkPostconditions(before)
	}
	if err == nil {
		err = c.screenshotStep()
	}
	return value, err
}

func (c *Call) screenshotStep() error {
	if c.Env().Config().Evidence.Screenshots != "steps" || c.Row.Screenshot != "" || c.app == nil || c.app.hasEnded() {
		return nil
	}
	_, _, err := c.Screenshot(c.Builtin.Name)
	if c.app.hasEnded() {
		return nil // the action ended the app
	}
	if err == nil {
		c.confirmTargetInScreenshot()
	}
	return err
}

func (c *Call) finishRow(start time.Time, err error) {
	row := &c.Row
	if err != nil && fault.Is(err, fault.Skipped) {
		row.Result = err.Error()
	} else if err != nil {
		row.Failure = FailureOf(err)
	}
	if row.OK = row.Failure == nil; !row.OK {
		row.Result = row.Failure.Summary()
	}
	row.Result = cmp.Or(row.Result, "ok")
	if c.app != nil {
		c.app.annotateRow(row)
	}
	c.placeRow()
	if row.Actor == "mcp" {
		row.Backend, row.Via = report.ViaRPC, row.Backend
	}
	row.DurationMS = ceilMS(time.Since(start))
	c.Record().Event(*row)
}

// Observer is called after each row is written, with the call's result.
type Observer func(*Call, Invocation, starlark.Value, error)

// Observe registers an observer until stop is called.
func (s *Session) Observe(observer Observer) (stop func()) {
	s.flow.observers = append(s.flow.observers, &observer)
	return func() {
		s.flow.observers = slices.DeleteFunc(slices.Clone(s.flow.observers), func(other *Observer) bool { return other == &observer })
	}
}

// WithActor runs fn and attributes its rows to the actor.
func (s *Session) WithActor(actor report.Word, fn func()) {
	previous := s.flow.actor
	s.flow.actor = actor
	defer func() { s.flow.actor = previous }()
	fn()
}

// formatCall formats a call with its evaluated arguments. A recipe's wait is shown as the call of the recipe.
func formatCall(name string, args starlark.Tuple, kwargs []starlark.Tuple) string {
	if len(args) > 0 {
		if goal, ok := args[0].(*script.Goal); ok {
			return goal.Action
		}
	}
	parts := make([]string, 0, len(args)+len(kwargs))
	for _, arg := range args {
		parts = append(parts, arg.String())
	}
	for _, pair := range kwargs {
		parts = append(parts, decl.TextOf(pair[0])+" = "+pair[1].String())
	}
	return name + "(" + strings.Join(parts, ", ") + ")"
}

func ceilMS(d time.Duration) int64 { return max(1, int64((d+time.Millisecond-1)/time.Millisecond)) }

func orNone(value starlark.Value) starlark.Value {
	if value == nil {
		return starlark.None
	}
	return value
}
