package redact

import (
	"maps"
	"slices"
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

func (r *Redactor) addExact(text string) {
	if r.remember(Learned{Text: text, Exact: true}) {
		r.addNeedles(needle{text: strings.Join(strings.Fields(text), " "), endsWord: true})
	}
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
