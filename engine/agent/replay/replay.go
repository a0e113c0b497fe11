// Package replay writes what an agent or an MCP client did as replay.star, a scenario
// that needs no model.
package replay

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report"
	"kasmstar/report/redact"
)

// Builder collects what a session's agents and clients did, and writes it out when the session ends.
type Builder struct {
	session  *engine.Session
	Handles  Handles
	segments []*Segment
	open     *Segment
	// found maps the pixel targets of the call in progress, as they print, to what was there.
	found map[string]ui.Locator
	// seen is what the model's answer pointed at in the call in progress.
	seen *ui.Locator
}

var builderState = engine.State[*Builder]{Label: "replay.star"}

// Of returns the session's Builder.
func Of(session *engine.Session) *Builder {
	return builderState.Ensure(session, func() *Builder { return &Builder{session: session} })
}

// Segment is one call of agent.run or plan, or a whole MCP session, as statements.
type Segment struct {
	builder *Builder
	// site is the opening parenthesis of the call, and is not valid for an MCP session.
	site  syntax.Position
	goal  string
	steps []step
	// result is the source of what the call returned, or "".
	result string
	// inner holds the calls whose segments joined this one.
	inner []*engine.Call
	stop  func()
	// acted is set once a caller has made a call of its own.
	acted bool
}

type step struct {
	row  int
	code string
}

// Begin starts writing down what happens inside a call. Inside another segment it joins that one.
func Begin(c *engine.Call, goal string) *Segment {
	r := Of(engine.SessionOf(c))
	if r.open != nil {
		r.open.inner = append(r.open.inner, c)
		return &Segment{}
	}
	segment := r.begin(goal)
	for _, frame := range slices.Backward(engine.SessionOf(c).Thread().CallStack()) {
		if frame.Pos.Filename() != "<builtin>" {
			segment.site = frame.Pos
			break
		}
	}
	return segment
}

// BeginSession starts writing down all that happens in a session that has no scenario.
func BeginSession(session *engine.Session) *Segment { return Of(session).begin("") }

func (r *Builder) begin(goal string) *Segment {
	r.open = &Segment{builder: r, goal: goal}
	r.open.stop = r.session.Observe(r.open.observe)
	return r.open
}

// End puts the statements in the call's place. value is what the call returns.
func (t *Segment) End(value starlark.Value) {
	t.close(value)
	t.acted = true
}

// Expect writes out the expect= of the call that the segment replaces, so that the
// replay checks what the scenario did.
func (t *Segment) Expect(conditions starlark.Value) {
	if t.stop == nil {
		return
	}
	for _, condition := range decl.Items(conditions) {
		if source, ok := t.source(condition); ok && !needsModel(condition) {
			t.steps = append(t.steps, step{t.builder.session.Mark().Rows, "expect(" + source + ")"})
		}
	}
}

// Drop ends a segment in which the agent had no part. Its call stays as it was
// written, unless the agent had a part another time.
func (t *Segment) Drop() { t.close(nil) }

func (t *Segment) close(value starlark.Value) {
	if t.stop == nil {
		return
	}
	t.stop()
	t.stop, t.builder.open = nil, nil
	t.builder.segments = append(t.builder.segments, t)
	if fields, ok := value.(interface{ ToStringDict(starlark.StringDict) }); ok {
		dict := starlark.StringDict{}
		fields.ToStringDict(dict)
		var call engine.Invocation
		for _, name := range dict.Keys() {
			call.Kwargs = append(call.Kwargs, starlark.Tuple{starlark.String(name), dict[name]})
		}
		if text, ok := spellArguments(call, t.source); ok {
			t.result = "struct(" + text + ")"
		}
	} else if value != nil && value != starlark.None {
		t.result, _ = t.source(value)
	}
}

func (t *Segment) source(value starlark.Value) (string, bool) {
	return t.builder.Handles.source(value, 0)
}

func (t *Segment) observe(c *engine.Call, call engine.Invocation, value starlark.Value, err error) {
	r := t.builder
	defer func() { r.found, r.seen = nil, nil }()
	if slices.Contains(t.inner, c) {
		return
	}
	// Rows inside this one, such as a popup handler's, will come about by themselves.
	t.steps = slices.DeleteFunc(t.steps, func(s step) bool { return s.row > c.Row.N })
	// An action whose expect= failed has still changed the app.
	landed := err != nil && c.Sent && len(c.Row.Post) > 0
	if !c.Row.OK && !landed {
		return
	}
	call.Kwargs = slices.DeleteFunc(slices.Clone(call.Kwargs), func(pair starlark.Tuple) bool {
		return pair[0] == starlark.String("expect") && (landed || needsModel(pair[1]))
	})
	if code := t.statement(c, call, value); code != "" {
		t.steps = append(t.steps, step{c.Row.N, code})
	}
}

// statement returns what stands for a row in the replay, or "".
func (t *Segment) statement(c *engine.Call, call engine.Invocation, value starlark.Value) string {
	name := c.Builtin.Name
	asRemark := "# not written out: " + oneLine(strings.TrimPrefix(c.Row.Action, "tool:"))
	switch c.Builtin.Effect {
	case decl.Checks:
		if !looksAtTheApp(c.Builtin.Signature, call) {
			return asRemark
		}
	case decl.Acts:
		name, call = t.builder.withLocators(c.Builtin.Signature, call)
	default:
		if !c.Builtin.OnlyWaits {
			return ""
		}
	}
	arguments, whole := spellArguments(call, t.source)
	if call.Receiver != nil {
		receiver, known := t.source(call.Receiver)
		name, whole = receiver+name[strings.IndexByte(name, '.'):], whole && known
	}
	code := name + "(" + arguments + ")"
	if !whole || strings.Contains(c.Env().Redactor().Text(code), redact.Placeholder) {
		if c.Builtin.Effect != decl.Acts {
			return asRemark
		}
		// Going on without an action would fail later, and blame the app.
		return "block(" + ui.Quote("write this call by hand: "+c.Row.Action) + ")"
	}
	if value != nil && IsHandle(value.Type()) {
		return t.builder.Handles.NameOf(value) + " = " + code
	}
	return code
}

// looksAtTheApp reports whether a check would check anything when it is written
// with the values that it was given.
func looksAtTheApp(check decl.Signature, call engine.Invocation) bool {
	if !check.AwaitsCondition || slices.ContainsFunc(call.Args, func(v starlark.Value) bool { return v.Type() == "bool" || needsModel(v) }) {
		return false
	}
	return !slices.ContainsFunc(call.Kwargs, func(pair starlark.Tuple) bool {
		param, _ := check.Param(decl.TextOf(pair[0]))
		return param.ForModel || needsModel(pair[1])
	})
}

func needsModel(value starlark.Value) bool {
	return slices.ContainsFunc(decl.Items(value), func(item starlark.Value) bool {
		if target, ok := item.(engine.Targeter); ok {
			return target.Locator().Uses(func(kind ui.LinkKind) bool { return kind == ui.BySight })
		}
		_, isCondition := item.(engine.Conditioner)
		return isCondition && (strings.Contains(item.String(), ".sight(") || strings.Contains(item.String(), "screen = "))
	})
}

func oneLine(text string) string {
	return report.Shorten(strings.Join(strings.Fields(text), " "), 1000)
}
