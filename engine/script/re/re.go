// Package re is the regular expression module for scenarios. It has the functions of Python's re module, with RE2's syntax.
package re

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"
)

// The flags have Python's values.
const (
	ignoreCase = 2
	multiline  = 8
	dotAll     = 16
)

// operation is a function of the module, and a method of a compiled pattern.
type operation func(r *Regexp, c call) (starlark.Value, error)

type call struct {
	thread *starlark.Thread
	name   string
	args   starlark.Tuple
	kwargs []starlark.Tuple
}

func (c call) unpack(pairs ...any) error {
	return starlark.UnpackArgs(c.name, c.args, c.kwargs, pairs...)
}

// newMethod makes a builtin that passes its arguments to run as a call.
func newMethod(name string, run func(call) (starlark.Value, error)) *starlark.Builtin {
	method := func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		return run(call{thread, name, args, kwargs})
	}
	return starlark.NewBuiltin(name, method)
}

var operations = map[string]operation{
	"search":    finder("", ""),
	"match":     finder(`\A(?:`, `)`),
	"fullmatch": finder(`\A(?:`, `)\z`),
	"findall":   findAll,
	"finditer":  findMatches,
	"sub":       substitute,
	"split":     split,
}

// Module returns the re module.
func Module() *starlarkstruct.Module {
	members := starlark.StringDict{
		"compile": starlark.NewBuiltin("re.compile", compile),
		"escape":  starlark.NewBuiltin("re.escape", escape),
	}
	for name, flag := range map[string]int{
		"I": ignoreCase, "IGNORECASE": ignoreCase, "M": multiline, "MULTILINE": multiline, "S": dotAll, "DOTALL": dotAll,
	} {
		members[name] = starlark.MakeInt(flag)
	}
	for name, run := range operations {
		members[name] = starlark.NewBuiltin("re."+name, run.withPattern)
	}
	return &starlarkstruct.Module{Name: "re", Members: members}
}

// withPattern runs an operation as a module function. It compiles the pattern and flags arguments, and passes on the rest.
func (run operation) withPattern(
	thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple,
) (starlark.Value, error) {
	own := args[:min(1, len(args))]
	rest := call{thread: thread, name: b.Name(), args: args[len(own):]}
	if takesNoCount := b.Name() != "re.sub" && b.Name() != "re.split"; takesNoCount && len(args) == 3 {
		own, rest.args = starlark.Tuple{args[0], args[2]}, args[1:2]
	}
	var ownKeywords []starlark.Tuple
	for _, pair := range kwargs {
		if pair[0] == starlark.String("pattern") || pair[0] == starlark.String("flags") {
			ownKeywords = append(ownKeywords, pair)
		} else {
			rest.kwargs = append(rest.kwargs, pair)
		}
	}
	compiled, err := compile(thread, b, own, ownKeywords)
	if err != nil {
		return nil, err
	}
	return run(compiled.(*Regexp), rest)
}

func compile(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var pattern starlark.Value
	var flags int
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "pattern", &pattern, "flags?", &flags); err != nil {
		return nil, err
	}
	source, ok := starlark.AsString(pattern)
	if compiled, isCompiled := pattern.(*Regexp); isCompiled {
		source, ok = compiled.compiled.String(), true
	}
	if !ok {
		return nil, fmt.Errorf("%s: pattern: got %s, want string", b.Name(), pattern.Type())
	}
	if flags&^(ignoreCase|multiline|dotAll) != 0 {
		return nil, fmt.Errorf("%s: flags: got %d, want re.IGNORECASE, re.MULTILINE or re.DOTALL, joined by |", b.Name(), flags)
	}
	var letters []byte
	for i, flag := range []int{ignoreCase, multiline, dotAll} {
		if flags&flag != 0 {
			letters = append(letters, "ims"[i])
		}
	}
	if letters != nil {
		source = "(?" + string(letters) + ")" + source
	}
	compiled, err := Compile(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.Name(), err)
	}
	return compiled, nil
}

func escape(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var text string
	err := starlark.UnpackArgs(b.Name(), args, kwargs, "string", &text)
	return starlark.String(regexp.QuoteMeta(text)), err
}

// Regexp is a compiled pattern.
type Regexp struct{ compiled *regexp.Regexp }

// Compile reads a pattern in RE2's syntax.
func Compile(pattern string) (*Regexp, error) {
	compiled, err := regexp.Compile(pattern)
	if err == nil {
		return &Regexp{compiled}, nil
	}
	for _, missing := range []string{"`(?=", "`(?!", "`(?<=", "`(?<!", "`\\1", "`\\2"} {
		if strings.Contains(err.Error(), missing) {
			return nil, fmt.Errorf("%w; RE2 has no look-ahead, look-behind or back-references", err)
		}
	}
	return nil, err
}

// Go returns the compiled Go regexp, which includes the flags.
func (r *Regexp) Go() *regexp.Regexp { return r.compiled }

func (r *Regexp) String() string { return "re.compile(" + r.source().String() + ")" }

// Type implements starlark.Value.
func (*Regexp) Type() string { return "regexp" }

// Freeze implements starlark.Value.
func (*Regexp) Freeze() {}

// Truth implements starlark.Value.
func (*Regexp) Truth() starlark.Bool { return true }

// Hash implements starlark.Value.
func (r *Regexp) Hash() (uint32, error) { return r.source().Hash() }

// CompareSameType makes patterns equal when their texts are.
func (r *Regexp) CompareSameType(op syntax.Token, other starlark.Value, depth int) (bool, error) {
	return r.source().CompareSameType(op, other.(*Regexp).source(), depth)
}

func (r *Regexp) source() starlark.String { return starlark.String(r.compiled.String()) }

// AttrNames implements starlark.HasAttrs.
func (*Regexp) AttrNames() []string { return append(slices.Sorted(maps.Keys(operations)), "pattern") }

// Attr implements starlark.HasAttrs.
func (r *Regexp) Attr(name string) (starlark.Value, error) {
	if name == "pattern" {
		return r.source(), nil
	}
	run, ok := operations[name]
	if !ok {
		return nil, nil
	}
	return newMethod(name, func(c call) (starlark.Value, error) { return run(r, c) }), nil
}
