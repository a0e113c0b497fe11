package kit

import (
	"fmt"
	"maps"
	"slices"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
	"kasmstar/engine/decl"
)

// Opaque is embedded in a Starlark value to supply default Freeze, Truth and Hash methods.
type Opaque struct{}

// Freeze does nothing, because the value is immutable.
func (Opaque) Freeze() {}

// Truth returns true.
func (Opaque) Truth() starlark.Bool { return true }

// Hash returns an error, so the value cannot be a dict key.
func (Opaque) Hash() (uint32, error) { return 0, fmt.Errorf("this value cannot be a dict key") }

// ListOf converts a slice to a Starlark list, item by item.
func ListOf[T any](items []T, convert func(T) starlark.Value) *starlark.List {
	values := make([]starlark.Value, len(items))
	for i, item := range items {
		values[i] = convert(item)
	}
	return starlark.NewList(values)
}

// StringList converts strings to a Starlark list.
func StringList[S ~string](texts []S) *starlark.List {
	return ListOf(texts, func(text S) starlark.Value { return starlark.String(text) })
}

// StringDict converts a map to a Starlark dict with sorted keys.
func StringDict(texts map[string]string) *starlark.Dict {
	dict := starlark.NewDict(len(texts))
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		_ = dict.SetKey(starlark.String(key), starlark.String(texts[key])) // a string is always a valid key
	}
	return dict
}

// RectType is the type of the structs that RectValue returns.
var RectType = decl.Struct("rect", "x", "y", "w", "h")

// RectValue converts a rectangle to a Starlark struct.
func RectValue(r ui.Rect) starlark.Value {
	return RectType.New(starlark.MakeInt(r.X), starlark.MakeInt(r.Y), starlark.MakeInt(r.W), starlark.MakeInt(r.H))
}
