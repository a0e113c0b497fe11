package tools

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/engine"
	"kasmstar/engine/decl"
)

// handles names the apps and processes that calls have returned: app1, app2.
type handles struct {
	values []starlark.Value
	names  []string
}

func (h *handles) named(name string) starlark.Value {
	if i := slices.Index(h.names, name); i >= 0 {
		return h.values[i]
	}
	return nil
}

// known returns a handle's name, or "".
func (h *handles) known(value starlark.Value) string {
	for i, other := range h.values {
		if equal, _ := starlark.Equal(value, other); equal {
			return h.names[i]
		}
	}
	return ""
}

func (h *handles) nameOf(value starlark.Value) string {
	if name := h.known(value); name != "" {
		return name
	}
	n := 1
	for h.named(fmt.Sprint(value.Type(), n)) != nil {
		n++
	}
	h.values, h.names = append(h.values, value), append(h.names, fmt.Sprint(value.Type(), n))
	return h.names[len(h.names)-1]
}

// spell writes a call's arguments for its row.
func (h *handles) spell(call engine.Invocation) string {
	if call.Receiver != nil {
		call.Args = append(starlark.Tuple{call.Receiver}, call.Args...)
	}
	text, _ := spellArguments(call, func(value starlark.Value) (string, bool) {
		if isHandle(value.Type()) {
			return h.nameOf(value), true
		}
		return value.String(), true
	})
	return text
}

func spellArguments(call engine.Invocation, spell func(starlark.Value) (string, bool)) (string, bool) {
	var parts []string
	whole := true
	add := func(prefix string, value starlark.Value) {
		text, ok := spell(value)
		parts, whole = append(parts, prefix+text), whole && ok
	}
	for _, value := range call.Args {
		add("", value)
	}
	for _, pair := range call.Kwargs {
		add(decl.TextOf(pair[0])+" = ", pair[1])
	}
	return strings.Join(parts, ", "), whole
}

// source returns an expression that builds a value again, if there is one.
func (h *handles) source(value starlark.Value, depth int) (string, bool) {
	const deepest = 50
	inner := func(item starlark.Value) (string, bool) { return h.source(item, depth+1) }
	if depth > deepest {
		return "", false
	}
	switch v := value.(type) {
	case interface{ Source() string }:
		return v.Source(), true
	case starlark.NoneType, starlark.Bool, starlark.Int, starlark.Float, starlark.String, starlark.Bytes, engine.Conditioner:
		return v.String(), true
	case engine.Targeter:
		return v.Locator().String(), true
	case *starlark.List, starlark.Tuple:
		items, ok := spellArguments(engine.Invocation{Args: decl.Items(v)}, inner)
		return "[" + items + "]", ok
	case *starlark.Dict:
		var entries []string
		for key, item := range v.Entries() {
			text, ok := inner(item)
			if !ok {
				return "", false
			}
			entries = append(entries, key.String()+": "+text)
		}
		return "{" + strings.Join(entries, ", ") + "}", true
	}
	if value.Type() == "regexp" {
		return engine.PatternOf(value).String(), true
	}
	name := h.known(value)
	return name, name != ""
}
