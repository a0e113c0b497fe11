package redact

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Learned is a secret on its way to the Redactor of another process.
type Learned struct {
	Text string
	// Exact is set for a text that is redacted only as a whole, and not when it is encoded or reformatted.
	Exact bool `json:",omitempty"`
}

// remember reports whether a secret is new.
func (r *Redactor) remember(secret Learned) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.added == nil {
		r.added = map[Learned]bool{}
	}
	isNew := !r.added[secret]
	r.added[secret] = true
	return isNew
}

// minLongBytes is the size from which searching a secret's own text for all the others takes noticeable time.
const minLongBytes = 4 << 10

func (r *Redactor) addExact(text string) {
	if !r.remember(Learned{Text: text, Exact: true}) {
		return
	}
	r.addNeedles(needle{text: strings.Join(strings.Fields(text), " "), endsWord: true})
	if len(text) >= minLongBytes {
		quoted := strconv.Quote(text)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.known.long = append(r.known.long, text, quoted[1:len(quoted)-1])
	}
}

// withoutLongSecrets replaces the usual forms of the long secrets, which leaves little for the full search.
func (r *Redactor) withoutLongSecrets(text string) string {
	if r == nil || len(text) < minLongBytes {
		return text
	}
	r.mu.RLock()
	long := r.known.long
	r.mu.RUnlock()
	for _, secret := range long {
		text = strings.ReplaceAll(text, secret, Placeholder)
	}
	return text
}

// Learned lists the secrets that have been added.
func (r *Redactor) Learned() []Learned {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.Collect(maps.Keys(r.added))
}

// AddLearned adds the secrets of another Redactor.
func (r *Redactor) AddLearned(secrets []Learned) {
	for _, secret := range secrets {
		if secret.Exact {
			r.addExact(secret.Text)
		} else {
			r.Add(secret.Text)
		}
	}
}
