package starlib

import (
	"fmt"
	"maps"
	"slices"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
	"kasmstar/engine/decl"
)

// opaque gives a value the methods that say nothing about it.
type opaque struct{}

func (opaque) Freeze()               {}
func (opaque) Truth() starlark.Bool  { return true }
func (opaque) Hash() (uint32, error) { return 0, fmt.Errorf("this value cannot be a key") }

// listOf converts each item of a slice.
func listOf[T any](items []T, convert func(T) starlark.Value) *starlark.List {
	values := make([]starlark.Value, len(items))
	for i, item := range items {
		values[i] = convert(item)
	}
	return starlark.NewList(values)
}

func stringList[S ~string](texts []S) *starlark.List {
	return listOf(texts, func(text S) starlark.Value { return starlark.String(text) })
}

// stringDict converts a map, with its keys in order.
func stringDict(texts map[string]string) *starlark.Dict {
	dict := starlark.NewDict(len(texts))
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		_ = dict.SetKey(starlark.String(key), starlark.String(texts[key])) // a string is always a valid key
	}
	return dict
}

var rectType = decl.Struct("rect", "x", "y", "w", "h")

func rectValue(r ui.Rect) starlark.Value {
	return rectType.New(starlark.MakeInt(r.X), starlark.MakeInt(r.Y), starlark.MakeInt(r.W), starlark.MakeInt(r.H))
}
