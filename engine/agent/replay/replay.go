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

// Builder collects the calls of a session's agents and MCP clients. It writes the replay when the session ends.
type Builder struct {
	session  *engine.Session
	Handles  Handles
	segments []*Segment
	current  *Segment
	// pointLocators maps the source text of each pixel target of the current call to the element at that point.
	pointLocators map[string]ui.Locator
	// modelLocator is the element that the model pointed at in the current call.
	modelLocator *ui.Locator
}

var builderState = engine.State[*Builder]{Label: "replay.star"}

// Of returns the session's Builder.
func Of(session *engine.Session) *Builder {
	return builderState.Ensure(session, func() *Builder { return &Builder{session: session} })
}

// Segment holds the statements that replace one call of agent.run or plan, or a whole MCP session.
type Segment struct {
	builder *Builder
	// site is the position of the call's opening parenthesis. It is invalid for an MCP session.
	site  syntax.Position
	goal  string
	steps []step
	// result is the source of what the call returned, or "".
	result string
	// nestedCalls holds the calls whose segments were merged into this one.
	nestedCalls   []*engine.Call
	stopObserving func()
	// acted is set if the agent or client took part, so that the call must be replaced.
	acted bool
}

type step struct {
	row  int
	code string
}

// Begin starts recording the calls made inside c. If a segment is already open, they go into that one.
func Begin(c *engine.Call, goal string) *Segment {
	b := Of(engine.SessionOf(c))
	if b.current != nil {
		b.current.nestedCalls = append(b.current.nestedCalls, c)
		return &Segment{}
	}
	segment := b.begin(goal)
	for _, frame := range slices.Backward(engine.SessionOf(c).Thread().CallStack()) {
		if frame.Pos.Filename() != "<builtin>" {
			segment.site = frame.Pos
			break
		}
	}
	return segment
}

// BeginSession starts recording every call of a session that has no scenario.
func BeginSession(session *engine.Session) *Segment { return Of(session).begin("") }

func (b *Builder) begin(goal string) *Segment {
	b.current = &Segment{builder: b, goal: goal}
	b.current.stopObserving = b.session.Observe(b.current.observe)
	return b.current
}

// End closes the segment, whose statements will replace the call. value is the call's result.
func (s *Segment) End(value starlark.Value) {
	s.close(value)
	s.acted = true
}

// Expect adds the expect= conditions of the call that the segment replaces, so that
// the replay makes the same checks as the scenario.
func (s *Segment) Expect(conditions starlark.Value) {
	if s.stopObserving == nil {
		return
	}
	for _, condition := range decl.Items(conditions) {
		if source, ok := s.sourceOf(condition); ok && !needsModel(condition) {
			s.steps = append(s.steps, step{s.builder.session.Mark().Rows, "expect(" + source + ")"})
		}
	}
}

// Drop closes a segment in which the agent took no part. The call stays as written,
// unless the agent took part in another run of the same call.
func (s *Segment) Drop() { s.close(nil) }

func (s *Segment) close(value starlark.Value) {
	if s.stopObserving == nil {
		return
	}
	s.stopObserving()
	s.stopObserving, s.builder.current = nil, nil
	s.builder.segments = append(s.builder.segments, s)
	if fields, ok := value.(interface{ ToStringDict(starlark.StringDict) }); ok {
		dict := starlark.StringDict{}
		fields.ToStringDict(dict)
		var call engine.Invocation
		for _, name := range dict.Keys() {
			call.Kwargs = append(call.Kwargs, starlark.Tuple{starlark.String(name), dict[name]})
		}
		if text, ok := formatArguments(call, s.sourceOf); ok {
			s.result = "struct(" + text + ")"
		}
	} else if value != nil && value != starlark.None {
		s.result, _ = s.sourceOf(value)
	}
}

func (s *Segment) sourceOf(value starlark.Value) (string, bool) {
	return s.builder.Handles.sourceOf(value, 0)
}

func (s *Segment) observe(c *engine.Call, call engine.Invocation, value starlark.Value, err error) {
	b := s.builder
	defer func() { b.pointLocators, b.modelLocator = nil, nil }()
	if slices.Contains(s.nestedCalls, c) {
		return
	}
	// Remove the rows nested in this one, such as a popup handler's. The replay will trigger them again.
	s.steps = slices.DeleteFunc(s.steps, func(earlier step) bool { return earlier.row > c.Row.N })
	// An action whose expect= failed has still changed the app.
	inputSent := err != nil && c.Sent && len(c.Row.Post) > 0
	if !c.Row.OK && !inputSent {
		return
	}
	call.Kwargs = slices.DeleteFunc(slices.Clone(call.Kwargs), func(pair starlark.Tuple) bool {
		return pair[0] == starlark.String("expect") && (inputSent || needsModel(pair[1]))
	})
	if code := s.statement(c, call, value); code != "" {
		s.steps = append(s.steps, step{c.Row.N, code})
	}
}

// statement returns the replay's line for a row, or "" if it has none.
func (s *Segment) statement(c *engine.Call, call engine.Invocation, value starlark.Value) string {
	name := c.Builtin.Name
	comment := "# not written out: " + oneLine(strings.TrimPrefix(c.Row.Action, "tool:"))
	switch c.Builtin.Effect {
	case decl.Checks:
		if !isReplayableCheck(c.Builtin.Signature, call) {
			return comment
		}
	case decl.Acts:
		name, call = s.builder.withLocators(c.Builtin.Signature, call)
	default:
		if !c.Builtin.OnlyWaits {
			return ""
		}
	}
	arguments, complete := formatArguments(call, s.sourceOf)
	if call.Receiver != nil {
		receiver, known := s.sourceOf(call.Receiver)
		name, complete = receiver+name[strings.IndexByte(name, '.'):], complete && known
	}
	code := name + "(" + arguments + ")"
	if !complete || strings.Contains(c.Env().Redactor().Text(code), redact.Placeholder) {
		if c.Builtin.Effect != decl.Acts {
			return comment
		}
		// If the replay skipped the action, a later step would fail and the app would be blamed.
		return "block(" + ui.Quote("write this call by hand: "+c.Row.Action) + ")"
	}
	if value != nil && IsHandle(value.Type()) {
		return s.builder.Handles.NameOf(value) + " = " + code
	}
	return code
}

// isReplayableCheck reports whether a check still tests the app, without a model, when
// its arguments are written as literals.
func isReplayableCheck(check decl.Signature, call engine.Invocation) bool {
	if !check.AwaitsCondition ||
		slices.ContainsFunc(call.Args, func(v starlark.Value) bool { return v.Type() == "bool" || needsModel(v) }) {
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
