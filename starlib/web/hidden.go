package web

// The credentials among a call's arguments are left out of its row, whatever their length, and are given to the redactor.

import (
	"go.starlark.net/starlark"

	"kasmstar/engine/decl"
	"kasmstar/report/redact"
	"kasmstar/starlib/kit"
)

// hidden stands for a value in a row.
var hidden = kit.SecretValue("", "")

// entryOf returns an entry of a dict, or None.
func entryOf(value starlark.Value, key string) starlark.Value {
	if dict, ok := value.(*starlark.Dict); ok {
		if entry, found, _ := dict.Get(starlark.String(key)); found {
			return entry
		}
	}
	return starlark.None
}

// mapEntries returns a copy of a dict with changed values. It returns any other value as it is.
func mapEntries(value starlark.Value, change func(string, starlark.Value) starlark.Value) starlark.Value {
	dict, ok := value.(*starlark.Dict)
	if !ok {
		return value
	}
	changed := starlark.NewDict(dict.Len())
	for key, entry := range dict.Entries() {
		_ = changed.SetKey(key, change(decl.TextOf(key), entry)) // it is a key already
	}
	return changed
}

func addHeaderSecrets(headers starlark.Value, r *redact.Redactor) {
	if dict, ok := headers.(*starlark.Dict); ok {
		for name, value := range dict.Entries() {
			r.AddTrafficHeader(decl.TextOf(name), decl.TextOf(value))
		}
	}
}

func showHeaders(headers starlark.Value) starlark.Value {
	return mapEntries(headers, func(name string, value starlark.Value) starlark.Value {
		if redact.IsCredentialHeader(name) && value != starlark.None {
			return hidden
		}
		return value
	})
}

func addCookieSecrets(cookies starlark.Value, r *redact.Redactor) {
	for _, cookie := range decl.Items(cookies) {
		name, value := decl.TextOf(entryOf(cookie, "name")), decl.TextOf(entryOf(cookie, "value"))
		r.AddCookie(name, value, entryOf(cookie, "http_only") == starlark.True)
	}
}

func showCookies(cookies starlark.Value) starlark.Value {
	return kit.ListOf(decl.Items(cookies), func(cookie starlark.Value) starlark.Value {
		return mapEntries(cookie, func(key string, entry starlark.Value) starlark.Value {
			if key == "value" {
				return hidden
			}
			return entry
		})
	})
}
