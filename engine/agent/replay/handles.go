package replay

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/engine"
	"kasmstar/engine/decl"
)

// Handles names the apps and processes that calls have returned: app1, app2.
type Handles struct {
	values []starlark.Value
	names  []string
}

func (h *Handles) Lookup(name string) starlark.Value {
	if i := slices.Index(h.names, name); i >= 0 {
		return h.values[i]
	}
	return nil
}

// known returns a handle's name, or "".
func (h *Handles) known(value starlark.Value) string {
	for i, other := range h.values {
		if equal, _ := starlark.Equal(value, other); equal {
			return h.names[i]
		}
	}
	return ""
}

func (h *Handles) NameOf(value starlark.Value) string {
	if name := h.known(value); name != "" {
		return name
	}
	n := 1
	for h.Lookup(fmt.Sprint(value.Type(), n)) != nil {
		n++
	}
	h.values, h.names = append(h.values, value), append(h.names, fmt.Sprint(value.Type(), n))
	return h.names[len(h.names)-1]
}

// FormatArguments writes a call's arguments for its row.
func (h *Handles) FormatArguments(call engine.Invocation) string {
	if call.Receiver != nil {
		call.Args = append(starlark.Tuple{call.Receiver}, call.Args...)
	}
	text, _ := spellArguments(call, func(value starlark.Value) (string, bool) {
		if IsHandle(value.Type()) {
			return h.NameOf(value), true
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
func (h *Handles) source(value starlark.Value, depth int) (string, bool) {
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

// IsHandle reports whether values of a type are passed by a name such as "app1".
func IsHandle(typeName string) bool { return typeName == "app" || typeName == "process" }
