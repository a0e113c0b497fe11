// Package engine runs scenarios. Every call of a builtin goes through one dispatcher, which
// handles its deadline, waiting, crash detection, evidence and row for all callers.
package engine

import (
	"maps"
	"slices"
	"strings"
	"time"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"kasmstar/engine/config"
	"kasmstar/engine/decl"
	"kasmstar/engine/script"
)

// Builtin is a signature and its implementation.
type Builtin struct {
	decl.Signature
	// Timeout returns the default of timeout=. If it is nil, the default is timing.wait.
	Timeout func(config.Timing) time.Duration
	// Run implements the builtin. A nil result means None.
	Run func(*Call) (starlark.Value, error)
}

// Library is the set of builtins of a session, with the hooks that they need.
type Library struct {
	Builtins     []Builtin
	PixelLocator PixelLocator
	// Screen returns the desktop itself as an app, for a call that needs only
	// pixels and input when no app has been launched.
	Screen func(*Call) (*App, error)
}

// Language returns the library's declarations.
func (l Library) Language() decl.Language {
	var signatures []decl.Signature
	for _, b := range l.underEveryName() {
		signatures = append(signatures, b.Signature)
	}
	return decl.Language{Signatures: signatures, Values: script.Values()}
}

// underEveryName returns the builtins with all their parameters. One that has an alias is followed by a copy of that name.
func (l Library) underEveryName() []*Builtin {
	var all []*Builtin
	for _, declared := range l.Builtins {
		b := declared.withActionParams()
		all = append(all, b)
		if b.Alias != "" {
			older := *b
			older.Name, older.Alias, older.IsAlias = b.Alias, b.Name, true
			all = append(all, &older)
		}
	}
	return all
}

// TimeoutParam is the timeout= of a builtin that waits.
var TimeoutParam = decl.Param{
	Name: "timeout", Type: decl.Duration, Default: starlark.None, Passing: decl.Keyword,
	Doc: "How long to wait. The default comes from the timing settings.",
}

var expectParam = decl.Param{
	Name: "expect", Type: decl.OneOrList(ConditionType), Default: starlark.None, Passing: decl.Keyword,
	Doc: "A condition that must be true afterwards: a target, an until(...) or a list of them.",
}

// withActionParams returns a copy of the builtin. For an action it adds expect= and timeout=.
func (b Builtin) withActionParams() *Builtin {
	if b.Effect != decl.Acts {
		return &b
	}
	at := slices.IndexFunc(b.Params, func(p decl.Param) bool { return p.Passing == decl.RestKeywords })
	if at < 0 {
		at = len(b.Params)
	}
	for _, p := range []decl.Param{expectParam, TimeoutParam} {
		if _, declared := b.Param(p.Name); !declared {
			b.Params = slices.Concat(b.Params[:at], []decl.Param{p}, b.Params[at:])
		}
	}
	return &b
}

// bindBuiltins creates the session's predeclared Starlark values from the library.
func (s *Session) bindBuiltins() {
	s.builtins = map[string]*Builtin{}
	s.predeclared = maps.Clone(script.Values())
	for _, b := range s.options.Library.underEveryName() {
		s.builtins[b.Name] = b
		if b.Method {
			continue
		}
		name, member, dotted := strings.Cut(b.Name, ".")
		if !dotted {
			s.predeclared[name] = s.callable(b, nil)
			continue
		}
		module, ok := s.predeclared[name].(*starlarkstruct.Module)
		if !ok {
			module = &starlarkstruct.Module{Name: name, Members: starlark.StringDict{}}
			s.predeclared[name] = module
		}
		module.Members[member] = s.callable(b, nil)
	}
}

func (s *Session) callable(b *Builtin, receiver starlark.Value) *starlark.Builtin {
	call := func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		_, value, err := s.Dispatch(b, Invocation{Receiver: receiver, Args: args, Kwargs: kwargs})
		return value, err
	}
	return starlark.NewBuiltin(b.Name, call)
}

// Predeclared returns the names that a scenario starts with.
func (s *Session) Predeclared() starlark.StringDict { return s.predeclared }

// Builtin returns the builtin of that name, or nil.
func (s *Session) Builtin(name string) *Builtin { return s.builtins[name] }
