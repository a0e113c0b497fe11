// Package redact removes secrets from text, in the forms in which programs write them: plain, in base64,
// escaped for a URL, JSON, XML, Go or Starlark, with their white space collapsed, and reformatted or cut.
package redact

import (
	"cmp"
	"encoding/hex"
	"iter"
	"slices"
	"strings"
	"sync"
)

// Placeholder replaces a secret.
const Placeholder = "[redacted]"

// Redactor holds a run's secrets. It is safe for concurrent use. A nil Redactor has no secrets.
type Redactor struct {
	mu    sync.RWMutex
	known known
	added map[Learned]bool
}

// known is what a Redactor searches for. Its fields are only appended to or replaced, so a copy can be read without a lock.
type known struct {
	needles []needle
	// letters holds the letters and digits of each secret that has enough of them, and its bytes in hex.
	letters []string
	// typedParts holds each run of minPartBytes in the letters and digits of a typed secret.
	typedParts map[string]bool
	// long holds each very long secret, plain and quoted.
	long []string
}

// New returns a Redactor with no secrets.
func New() *Redactor { return &Redactor{} }

// Add makes a value a secret, however short it is. White space alone is ignored.
func (r *Redactor) Add(value string) {
	if !r.remember(Learned{Text: value}) || !r.addNeedles(needlesOf(value)...) {
		return
	}
	r.mu.Lock()
	if letters := Letters(value); isDistinctive(letters) {
		r.known.letters = append(r.known.letters, letters)
	}
	if trimmed := strings.TrimSpace(value); len(trimmed) >= minPartBytes {
		r.known.letters = append(r.known.letters, hex.EncodeToString([]byte(trimmed)))
	}
	r.mu.Unlock()
	r.addEmbedded(value)
}

// addNeedles reports whether any of the needles is new.
func (r *Redactor) addNeedles(needles ...needle) (added bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, n := range needles {
		if !slices.Contains(r.known.needles, n) {
			r.known.needles, added = append(r.known.needles, n), true
		}
	}
	return added
}

// Holds reports whether text contains a secret in any form.
func (r *Redactor) Holds(text string) bool { return len(r.find(text, maxEscapeDepth)) > 0 }

// Text returns text with a Placeholder for each secret. Call it before
// shortening a text, because half of a secret may not be recognised.
func (r *Redactor) Text(text string) string {
	text = r.withoutLongSecrets(text)
	return replace(text, r.find(text, maxEscapeDepth))
}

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
	k := r.known
	r.mu.RUnlock()
	if len(k.needles) == 0 {
		return nil
	}
	var found []span
	for v := range views(text, depth) {
		collect := func(matches iter.Seq[span]) {
			for s := range matches {
				if s = v.original(s); !insidePlaceholder(text, s) {
					found = append(found, s)
				}
			}
		}
		for _, n := range k.needles {
			collect(n.findAll(v.text))
		}
		collect(k.findReformatted(v.text))
		collect(k.findElided(v.text))
	}
	slices.SortFunc(found, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return found
}

// insidePlaceholder stops a second pass from redacting part of a Placeholder, as it would for the secret "act".
func insidePlaceholder(text string, s span) bool {
	from, to := max(0, s.end-len(Placeholder)), min(len(text), s.start+len(Placeholder))
	return from < to && strings.Contains(text[from:to], Placeholder)
}
