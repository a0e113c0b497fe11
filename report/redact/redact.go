// Package redact removes secrets from text, in the forms in which programs write them: plain, in base64,
// escaped for a URL, JSON, XML, Go or Starlark, and with their white space collapsed.
package redact

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// Placeholder replaces a secret.
const Placeholder = "[redacted]"

// Redactor holds a run's secrets. It is safe for concurrent use. A nil Redactor has no secrets.
type Redactor struct {
	mu      sync.RWMutex
	needles []needle
}

// New returns a Redactor with no secrets.
func New() *Redactor { return &Redactor{} }

// Add makes a value a secret, however short it is. White space alone is ignored.
func (r *Redactor) Add(value string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, n := range needlesOf(value) {
		if !slices.Contains(r.needles, n) {
			r.needles = append(r.needles, n)
		}
	}
}

// AddEnv adds the values of the variables that are in names, or are named like a secret.
func (r *Redactor) AddEnv(environ, names []string) {
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if slices.Contains(names, name) || LooksSecret(name, value) {
			r.Add(value)
		}
	}
}

// LooksSecret reports whether a variable is named like a secret, and its value
// is too long to be a flag or a count.
func LooksSecret(name, value string) bool {
	const minLength = 6
	if utf8.RuneCountInString(value) < minLength {
		return false
	}
	for part := range strings.SplitSeq(strings.ToUpper(name), "_") {
		switch part {
		case "TOKEN", "KEY", "SECRET", "PASSWORD", "PW", "JWT":
			return true
		}
	}
	return false
}

// Holds reports whether text contains a secret in any form.
func (r *Redactor) Holds(text string) bool { return len(r.find(text, maxEscapeDepth)) > 0 }

// Text returns text with a Placeholder for each secret. Call it before
// shortening a text, because half of a secret is not recognised.
func (r *Redactor) Text(text string) string { return replace(text, r.find(text, maxEscapeDepth)) }

func replace(text string, found []span) string {
	if len(found) == 0 {
		return text
	}
	var redacted strings.Builder
	done := 0
	for _, s := range found {
		if s.start >= done {
			redacted.WriteString(text[done:s.start])
			redacted.WriteString(Placeholder)
		}
		done = max(done, s.end)
	}
	redacted.WriteString(text[done:])
	return redacted.String()
}

// span is a range of bytes.
type span struct{ start, end int }

// find returns the positions of the secrets in order, looking through up to depth layers of escaping.
func (r *Redactor) find(text string, depth int) []span {
	if r == nil {
		return nil
	}
	r.mu.RLock()
	needles := r.needles
	r.mu.RUnlock()
	if len(needles) == 0 {
		return nil
	}
	var found []span
	for v := range views(text, depth) {
		for _, n := range needles {
			for s := range n.findAll(v.text) {
				if s = v.original(s); !insidePlaceholder(text, s) {
					found = append(found, s)
				}
			}
		}
	}
	slices.SortFunc(found, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return found
}

// insidePlaceholder stops a second pass from redacting part of a Placeholder, as it would for the secret "act".
func insidePlaceholder(text string, s span) bool {
	from, to := max(0, s.end-len(Placeholder)), min(len(text), s.start+len(Placeholder))
	return from < to && strings.Contains(text[from:to], Placeholder)
}
