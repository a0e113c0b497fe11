package tools

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/engine/script"
	"kasmstar/report"
)

var snippetSignature = decl.Signature{
	Name: "run_starlark", Effect: decl.Acts, Offer: decl.Offered,
	Doc: "Runs a piece of a scenario in this session, to make many calls at once, and lists each call with its result. " +
		"Builtins have their own names (atspi.press) and the same limits as the tools. It can load @std/ libraries. " +
		"It stops at the first failure, and keeps no variable for the next piece.",
	Params: []decl.Param{
		{Name: "code", Type: decl.String, Doc: "Starlark, such as: for key in \"123\".elems(): click(key)"},
		{
			Name: "timeout", Type: decl.Duration, Default: starlark.None, Passing: decl.Keyword,
			Doc: "How long it may run, if not timing.scenario.",
		},
	},
}

func (e *Executor) runSnippet(args decl.Args) Result {
	s := e.session
	file, err := e.openSnippet(args.Text("code"))
	if err != nil {
		return e.refusalResult(Malformed, err)
	}

	var lines []string
	var last *engine.Call
	before := s.Mark()
	mark := before
	stop := s.Observe(func(c *engine.Call, _ engine.Invocation, _ starlark.Value, err error) {
		if last = c; err == nil && !s.Flow().Polling() {
			lines, mark = append(lines, c.Row.Action+": "+c.Row.Result), s.Mark()
		}
	})
	defer stop()
	limit := args.Duration("timeout", s.Env().Config().Timing.Scenario)
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	e.runCancellable(ctx, fmt.Sprintf("it ran for longer than %s", limit), func() {
		s.WithActor(report.Word(e.caller), func() { _, err = file.Exec(s.Thread(), e.permittedNames()) })
		err = s.Classify(err)
	})

	result := Result{Text: "ok"}
	if err != nil {
		isCheck := last != nil && last.Row.N == engine.FailureOf(err).Row && last.Builtin.Effect == decl.Checks
		result = e.failureResult(report.Row{}, err, mark, isCheck)
		result.Text = report.FileLine(engine.FailureOf(err).Source) + ": " + result.Text
	} else if s.FailedSince(before) {
		result = Result{Text: "a check or a step failed", Status: Failed, Err: fault.New(fault.Failed, "a check or a step failed")}
	}
	// The last calls matter most, so a long list loses its first lines.
	const maxLines = 200
	if extra := len(lines) - maxLines; extra > 0 {
		lines = append([]string{fmt.Sprintf("(%d calls before these)", extra)}, lines[extra:]...)
	}
	if len(lines) > 0 {
		result.Text = e.redactAndShorten(strings.Join(lines, "\n")) + "\n" + result.Text
	}
	return result
}

// openSnippet checks that a snippet loads only what it may, and then runs the static check on it as on a file.
func (e *Executor) openSnippet(code string) (*script.File, error) {
	e.snippetCount++
	name := fmt.Sprintf("<snippet %d>", e.snippetCount)
	text, problems := script.Decode(name, []byte(code))
	var tree *syntax.File
	if problems == nil {
		tree, problems = script.Parse(name, text)
	}
	if problems != nil {
		return nil, problems
	}
	_, mayRead := e.offered["files_read"]
	for _, statement := range tree.Stmts {
		if load, ok := statement.(*syntax.LoadStmt); ok && !mayRead && !strings.HasPrefix(load.ModuleName(), script.StdPrefix) {
			return nil, fault.New(fault.Scenario, "%s: only @std/ can be loaded unless the setting tools.allow lists files", load.Load)
		}
	}
	loader := e.session.Env().Loader()
	loader.Overlay(name, text)
	file, err := loader.Open(name)
	if err == nil && file.IsSuite() {
		return nil, fault.New(fault.Scenario, "%s declares tests, which nothing here would run: call their code directly", name)
	}
	return file, err
}

// permittedNames returns the predeclared names. Each builtin that the caller may not use is replaced by one that fails.
func (e *Executor) permittedNames() starlark.StringDict {
	names := maps.Clone(e.session.Predeclared())
	for _, s := range e.session.Language().Signatures {
		reason := e.refusalReason(s)
		if reason == "" || s.Method {
			continue
		}
		refuse := func(*starlark.Thread, *starlark.Builtin, starlark.Tuple, []starlark.Tuple) (starlark.Value, error) {
			return nil, fault.New(fault.Scenario, "%s is not offered: %s", s.Name, reason)
		}
		refusal := starlark.NewBuiltin(s.Name, refuse)
		owner, member, dotted := strings.Cut(s.Name, ".")
		if !dotted {
			names[owner] = refusal
			continue
		}
		members := maps.Clone(names[owner].(*starlarkstruct.Module).Members)
		members[member] = refusal
		names[owner] = &starlarkstruct.Module{Name: owner, Members: members}
	}
	return names
}

// refusalReason returns why a snippet may not call a builtin, or "" if it may. Besides the tools,
// a snippet may use the builtins that only build values, arrange calls, check or take notes.
func (e *Executor) refusalReason(s decl.Signature) string {
	switch {
	case e.forbids(s):
		return "the setting tools.allow does not list it"
	case s.Offer == decl.NotOffered && (s.Effect == decl.Declares || s.Effect == decl.Acts):
		return "only a scenario file can call it"
	}
	return ""
}
