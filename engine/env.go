package engine

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/engine/config"
	"kasmstar/engine/script"
	"kasmstar/report/redact"
)

// Env is a builtin's view of the run's settings and inputs.
type Env struct{ session *Session }

// Config returns the settings.
func (v Env) Config() *config.Config { return &v.session.options.Config }

// Version returns kasmstar's version.
func (v Env) Version() string { return v.session.options.Version }

// Scenario describes what the session runs.
func (v Env) Scenario() Scenario { return v.session.scenario }

// Params returns the values given with --param.
func (v Env) Params() map[string]string { return v.session.options.Params }

// Out returns the scenario's output folder, or "" when no evidence is kept.
func (v Env) Out() string { return v.session.options.Out }

// UpdateImages reports whether looks_like should write its reference images.
func (v Env) UpdateImages() bool { return v.session.options.UpdateImages }

// BrowserPool returns the address at which the run's browsers can be borrowed, or "".
func (v Env) BrowserPool() string { return v.session.options.BrowserPool }

// File returns the scenario's file.
func (v Env) File() *script.File { return v.Loader().Read(v.Scenario().File) }

// Redactor returns the redactor for the run's secrets.
func (v Env) Redactor() *redact.Redactor { return v.session.options.Redactor }

// Loader returns the loader for the scenario's files.
func (v Env) Loader() *script.Loader { return v.session.options.Loader }

// Resolve resolves a path as load does, relative to the file whose code is running.
func (v Env) Resolve(path string) string {
	from := v.session.scenario.File
	if frames := scriptFrames(v.session.thread.CallStack()); len(frames) > 0 {
		from = frames[len(frames)-1].Pos.Filename()
	}
	return v.session.notePath(v.Loader().Resolve(from, path))
}

// Method returns a declared method bound to its receiver, or nil.
func (v Env) Method(receiver starlark.Value, name string) starlark.Value {
	if b := v.session.builtins[receiver.Type()+"."+name]; b != nil && b.Method {
		return v.session.callable(b, receiver)
	}
	return nil
}

// MethodNames lists the declared methods of a value.
func (v Env) MethodNames(receiver starlark.Value) []string {
	var names []string
	for name, b := range v.session.builtins {
		if member, ok := strings.CutPrefix(name, receiver.Type()+"."); ok && b.Method {
			names = append(names, member)
		}
	}
	slices.Sort(names)
	return names
}
