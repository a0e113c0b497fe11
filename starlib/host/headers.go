package host

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"go.starlark.net/starlark"
)

// headers is a frozen dict of HTTP headers whose keys are case-insensitive.
type headers struct{ dict *starlark.Dict }

// HeadersValue converts HTTP headers to a dict whose keys ignore case.
func HeadersValue(header http.Header) starlark.Value { return headersOf(header) }

func headersOf(header http.Header) headers {
	dict := starlark.NewDict(len(header))
	for _, name := range slices.Sorted(maps.Keys(header)) {
		_ = dict.SetKey(starlark.String(name), starlark.String(strings.Join(header[name], ", "))) // a string is always a valid key
	}
	dict.Freeze()
	return headers{dict}
}

func canonicalHeaderKey(key starlark.Value) starlark.Value {
	if name, ok := key.(starlark.String); ok {
		return starlark.String(http.CanonicalHeaderKey(string(name)))
	}
	return key
}

func (h headers) String() string             { return h.dict.String() }
func (h headers) Type() string               { return "headers" }
func (h headers) Freeze()                    {}
func (h headers) Truth() starlark.Bool       { return h.dict.Truth() }
func (h headers) Hash() (uint32, error)      { return h.dict.Hash() }
func (h headers) Len() int                   { return h.dict.Len() }
func (h headers) Iterate() starlark.Iterator { return h.dict.Iterate() }
func (h headers) Items() []starlark.Tuple    { return h.dict.Items() }
func (h headers) AttrNames() []string        { return []string{"get", "items", "keys", "values"} }

func (h headers) Get(key starlark.Value) (starlark.Value, bool, error) {
	return h.dict.Get(canonicalHeaderKey(key))
}

func (h headers) Attr(name string) (starlark.Value, error) {
	method, err := h.dict.Attr(name)
	if name != "get" {
		return method, err
	}
	return starlark.NewBuiltin(name, func(
		thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple,
	) (starlark.Value, error) {
		if len(args) > 0 {
			args = append(starlark.Tuple{canonicalHeaderKey(args[0])}, args[1:]...)
		}
		return starlark.Call(thread, method, args, kwargs)
	}), nil
}
