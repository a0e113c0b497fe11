// Package engine runs scenarios. One dispatcher owns the deadline, the waiting,
// the crash watch, the evidence and the row of every call, whoever makes it.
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

// Builtin is a signature and its code.
type Builtin struct {
	decl.Signature
	// Timeout gives the default of timeout=. Unset, it is timing.wait.
	Timeout func(config.Timing) time.Duration
	// Run does the work. A nil value is None.
	Run func(*Call) (starlark.Value, error)
}

// Library is the language that a session speaks.
type Library struct {
	Builtins []Builtin
	Sight    Sight
	// Screen returns the desktop itself as an app, for a call that needs only
	// pixels and input when no app has been launched.
	Screen func(*Call) (*App, error)
}

// Language returns the library's declarations.
func (l Library) Language() decl.Language {
	signatures := make([]decl.Signature, len(l.Builtins))
	for i, b := range l.Builtins {
		signatures[i] = b.complete().Signature
	}
	return decl.Language{Signatures: signatures, Values: script.Values()}
}

// TimeoutParam is the timeout= of a builtin that waits.
var TimeoutParam = decl.Param{
	Name: "timeout", Type: decl.Duration, Default: starlark.None, Passing: decl.Keyword,
	Doc: "How long to wait, if not the usual time.",
}

var expectParam = decl.Param{
	Name: "expect", Type: decl.OneOrList(ConditionType), Default: starlark.None, Passing: decl.Keyword,
	Doc: "What must hold afterwards: a target, an until(...) or a list of them.",
}

// complete adds the parameters that every action has.
func (b Builtin) complete() *Builtin {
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

// bind makes the library's builtins into the session's values.
func (s *Session) bind() {
	s.builtins = map[string]*Builtin{}
	s.predeclared = maps.Clone(script.Values())
	for _, declared := range s.options.Library.Builtins {
		b := declared.complete()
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
	return starlark.NewBuiltin(b.Name, func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		_, value, err := s.Dispatch(b, Invocation{Receiver: receiver, Args: args, Kwargs: kwargs})
		return value, err
	})
}

// Predeclared returns the names that a scenario starts with.
func (s *Session) Predeclared() starlark.StringDict { return s.predeclared }

// Builtin returns the builtin of that name, or nil.
func (s *Session) Builtin(name string) *Builtin { return s.builtins[name] }
