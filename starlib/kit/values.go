package kit

import (
	"fmt"
	"maps"
	"slices"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
	"kasmstar/engine/decl"
)

// Opaque gives a value the methods that say nothing about it.
type Opaque struct{}

func (Opaque) Freeze()               {}
func (Opaque) Truth() starlark.Bool  { return true }
func (Opaque) Hash() (uint32, error) { return 0, fmt.Errorf("this value cannot be a key") }

// ListOf converts each item of a slice.
func ListOf[T any](items []T, convert func(T) starlark.Value) *starlark.List {
	values := make([]starlark.Value, len(items))
	for i, item := range items {
		values[i] = convert(item)
	}
	return starlark.NewList(values)
}

func StringList[S ~string](texts []S) *starlark.List {
	return ListOf(texts, func(text S) starlark.Value { return starlark.String(text) })
}

// StringDict converts a map, with its keys in order.
func StringDict(texts map[string]string) *starlark.Dict {
	dict := starlark.NewDict(len(texts))
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		_ = dict.SetKey(starlark.String(key), starlark.String(texts[key])) // a string is always a valid key
	}
	return dict
}

var RectType = decl.Struct("rect", "x", "y", "w", "h")

func RectValue(r ui.Rect) starlark.Value {
	return RectType.New(starlark.MakeInt(r.X), starlark.MakeInt(r.Y), starlark.MakeInt(r.W), starlark.MakeInt(r.H))
}
