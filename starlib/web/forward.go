package web

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/web"
	"kasmstar/engine/config"
	"kasmstar/engine/decl"
	"kasmstar/report/redact"
)

var forwardParam = decl.Param{
	Name: "forward", Default: starlark.False, Passing: decl.Keyword,
	Type: decl.Type{Name: "bool or dict", Accepts: []string{"bool", "dict"}, Validate: func(value starlark.Value) error {
		_, err := forwardOf(value)
		return err
	}},
	Doc: `Sends the request on to the real server. A dict first changes the request's "url", "method", "headers" or "body". ` +
		"Its headers are merged with the request's own, and a value of None removes a header.",
	AddSecrets: func(value starlark.Value, r *redact.Redactor) { addHeaderSecrets(entryOf(value, "headers"), r) },
	Shown: func(value starlark.Value) starlark.Value {
		return mapEntries(value, func(key string, entry starlark.Value) starlark.Value {
			if key == "headers" {
				return showHeaders(entry)
			}
			return entry
		})
	},
}

// forwardOf converts forward=. It returns nil for False.
func forwardOf(value starlark.Value) (*web.Forward, error) {
	if value == starlark.False {
		return nil, nil
	}
	forward := &web.Forward{Headers: map[string]*string{}}
	changes, _ := value.(*starlark.Dict)
	if changes == nil {
		return forward, nil
	}
	for key, change := range changes.Entries() {
		if err := decl.OneOf("key", "url", "method", "headers", "body").Check(key); err != nil {
			return nil, err
		}
		if err := addChange(forward, decl.TextOf(key), change); err != nil {
			return nil, fmt.Errorf("under %s: %w", key, err)
		}
	}
	return forward, nil
}

func addChange(forward *web.Forward, key string, change starlark.Value) error {
	switch key {
	case "headers":
		return addHeaderChanges(forward, change)
	case "body":
		if err := bodyType.Check(change); err != nil {
			return err
		}
		body, isJSON, err := bodyOf(change)
		if _, given := forward.Headers["Content-Type"]; isJSON && !given {
			forward.Headers["Content-Type"] = new("application/json")
		}
		forward.Body = new(append([]byte{}, body...))
		return err
	}
	if err := decl.Text.Check(change); err != nil {
		return err
	}
	text := decl.TextOf(change)
	if key == "method" {
		if forward.Method = strings.ToUpper(text); !isToken(text) {
			return fmt.Errorf(`got %s, want a method such as "POST"`, change)
		}
		return nil
	}
	address, err := url.Parse(text)
	if err != nil || !strings.HasPrefix(text, "/") && (address.Scheme != "http" && address.Scheme != "https" || address.Host == "") {
		return fmt.Errorf("got %s, want an address that starts with http://, https:// or /", change)
	}
	forward.URL = address
	return nil
}

func addHeaderChanges(forward *web.Forward, change starlark.Value) error {
	if err := decl.DictOf(decl.Type{Name: "string or None", Accepts: []string{"string", "secret", "NoneType"}}).Check(change); err != nil {
		return err
	}
	valid, err := config.ParseHeaders(textsOf(change))
	for key, value := range change.(*starlark.Dict).Entries() {
		name := http.CanonicalHeaderKey(decl.TextOf(key))
		if forward.Headers[name] = nil; value != starlark.None {
			forward.Headers[name] = new(valid[name])
		}
	}
	return err
}

// isToken reports whether HTTP allows a text as a method or as a header's name.
func isToken(text string) bool {
	isForbidden := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) }
	return text != "" && !strings.ContainsFunc(text, isForbidden)
}

// checkHeader refuses what the browser would, which would leave the request hanging.
func checkHeader(name, value string) error {
	if !isToken(name) || strings.ContainsAny(value, "\r\n\x00") {
		return fmt.Errorf("the header %q has a character that HTTP does not allow", name)
	}
	return nil
}
