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

// Lookup returns the handle with the given name, or nil.
func (h *Handles) Lookup(name string) starlark.Value {
	if i := slices.Index(h.names, name); i >= 0 {
		return h.values[i]
	}
	return nil
}

// existingName returns a handle's name, or "" if it has none yet.
func (h *Handles) existingName(value starlark.Value) string {
	for i, other := range h.values {
		if equal, _ := starlark.Equal(value, other); equal {
			return h.names[i]
		}
	}
	return ""
}

// NameOf returns a handle's name. It assigns the next free name on first use.
func (h *Handles) NameOf(value starlark.Value) string {
	if name := h.existingName(value); name != "" {
		return name
	}
	n := 1
	for h.Lookup(fmt.Sprint(value.Type(), n)) != nil {
		n++
	}
	h.values, h.names = append(h.values, value), append(h.names, fmt.Sprint(value.Type(), n))
	return h.names[len(h.names)-1]
}

// FormatArguments formats a call's arguments for its row.
func (h *Handles) FormatArguments(call engine.Invocation) string {
	if call.Receiver != nil {
		call.Args = append(starlark.Tuple{call.Receiver}, call.Args...)
	}
	text, _ := formatArguments(call, func(value starlark.Value) (string, bool) {
		if IsHandle(value.Type()) {
			return h.NameOf(value), true
		}
		return value.String(), true
	})
	return text
}

func formatArguments(call engine.Invocation, format func(starlark.Value) (string, bool)) (string, bool) {
	var parts []string
	complete := true
	add := func(prefix string, value starlark.Value) {
		text, ok := format(value)
		parts, complete = append(parts, prefix+text), complete && ok
	}
	for _, value := range call.Args {
		add("", value)
	}
	for _, pair := range call.Kwargs {
		add(decl.TextOf(pair[0])+" = ", pair[1])
	}
	return strings.Join(parts, ", "), complete
}

// sourceOf returns a Starlark expression that rebuilds a value, and reports whether there is one.
func (h *Handles) sourceOf(value starlark.Value, depth int) (string, bool) {
	const maxDepth = 50
	inner := func(item starlark.Value) (string, bool) { return h.sourceOf(item, depth+1) }
	if depth > maxDepth {
		return "", false
	}
	switch v := value.(type) {
	case interface{ Source() string }:
		return v.Source(), true
	case decl.Wrapped:
		text, ok := inner(v.Inner())
		return v.Type() + "(" + text + ")", ok
	case starlark.NoneType, starlark.Bool, starlark.Int, starlark.Float, starlark.String, starlark.Bytes, engine.Conditioner:
		return v.String(), true
	case engine.Targeter:
		return v.Locator().String(), true
	case *starlark.List, starlark.Tuple:
		items, ok := formatArguments(engine.Invocation{Args: decl.Items(v)}, inner)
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
	name := h.existingName(value)
	return name, name != ""
}

// IsHandle reports whether values of a type are passed by a name such as "app1".
func IsHandle(typeName string) bool { return typeName == "app" || typeName == "process" }
