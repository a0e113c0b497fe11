package redact

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

const (
	// maxLearned limits the values that a Traffic searches for, since each makes all later redaction slower.
	maxLearned = 64
	// minSharedBytes is the length from which a credential is redacted in the rest of the record too.
	minSharedBytes = 12
	maxTokenBytes  = 8 << 10
	// fieldEscapeDepth allows for an address inside an address, and for JSON inside JSON.
	fieldEscapeDepth = 2
)

// Traffic redacts a browser's traffic, which holds credentials that nobody has named. Give it everything to learn from
// first, since a credential may also be where no name gives it away. It is for one goroutine.
type Traffic struct {
	run, own *Redactor
	names    fieldFinder
	learned  map[string]bool
	// credentials and redacted hold the results so far, because most headers repeat.
	credentials map[string][]span
	redacted    map[string]string
}

// NewTraffic returns a Traffic that also redacts a run's secrets. It adds to those the values that are surely credentials.
func NewTraffic(run *Redactor) *Traffic {
	return &Traffic{
		run: run, own: New(), names: fieldFinder{}, learned: map[string]bool{},
		credentials: map[string][]span{}, redacted: map[string]string{},
	}
}

// learn searches for a value from now on, unless it could be a word or a setting.
func (t *Traffic) learn(value string, named bool) {
	isLetter := func(r rune) bool { return unicode.IsLetter(r) || r == '_' || r == '-' }
	isWords := strings.TrimFunc(value, isLetter) == "" && len(value) < minOpaqueBytes || plainWords().MatchString(value)
	if t.learned[value] || len(t.learned) == maxLearned || len(value) > maxTokenBytes || isWords ||
		strings.ContainsAny(value, " \n{[") || !isCredential(value, named) {
		return
	}
	t.learned[value] = true
	if named && t.run != nil && len(value) >= minSharedBytes && strings.ContainsFunc(value, unicode.IsDigit) {
		t.run.addDecoded(value)
	} else {
		t.own.addDecoded(value)
	}
}

func (t *Traffic) findCredentials(text string) []span {
	found, known := t.credentials[text]
	if known {
		return found
	}
	for v := range views(text, fieldEscapeDepth) {
		for _, s := range t.names.find(v.text) {
			// A field that is plain in the text has its true end there. With its escapes read, it could seem to go on.
			s = v.original(s)
			if !slices.ContainsFunc(found, func(other span) bool { return other.start <= s.start && s.start < other.end }) {
				found = append(found, s)
			}
		}
	}
	t.credentials[text] = found
	return found
}

// Learn takes note of the credentials in an address, a body or a message.
func (t *Traffic) Learn(text string) {
	for _, s := range t.findCredentials(text) {
		t.learn(text[s.start:s.end], true)
	}
}

// LearnHeader takes note of the credentials in a header.
func (t *Traffic) LearnHeader(name, value string) {
	if cookies := CookiesIn(name, value); cookies != nil {
		for _, cookie := range cookies {
			name, content, _ := strings.Cut(strings.TrimSpace(cookie), "=")
			t.learn(strings.Trim(content, `"`), t.names.isSecretName(name))
		}
		return
	}
	if t.isSecretHeader(name) {
		t.learn(value[strings.LastIndexByte(value, ' ')+1:], true)
	}
	t.Learn(value)
}

// CookiesIn returns each name=value in a header that has cookies, and nil for another.
func CookiesIn(name, value string) []string {
	switch parts := strings.Split(value, ";"); strings.ToLower(name) {
	case "cookie":
		return parts
	case "set-cookie":
		return parts[:1]
	}
	return nil
}

func (t *Traffic) isSecretHeader(name string) bool {
	name = strings.ToLower(name)
	return t.names.isSecretName(name) && !strings.HasPrefix(name, "access-control-") ||
		strings.Contains(name, "-auth") && !strings.Contains(name, "-authenticate") || name == "authentication"
}

// Header returns a header's value without its credentials. Of cookies it keeps the names and the attributes.
func (t *Traffic) Header(name, value string) string {
	if cookies := CookiesIn(name, value); cookies != nil {
		var found []span
		at := 0
		for _, cookie := range cookies {
			if start, end := at+strings.IndexByte(cookie, '=')+1, at+len(cookie); start < end {
				found = append(found, span{start, end})
			}
			at += len(cookie) + len(";")
		}
		return t.without(value, found)
	}
	if t.isSecretHeader(name) {
		return Placeholder
	}
	return t.Text(value)
}

// bareInJSON matches a string, or a Placeholder outside any.
var bareInJSON = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|` + regexp.QuoteMeta(Placeholder))
})

// Text returns an address, a body or a message without its secrets and credentials.
func (t *Traffic) Text(text string) string {
	redacted, known := t.redacted[text]
	if known {
		return redacted
	}
	if redacted = t.without(text, t.findCredentials(text)); redacted != text && json.Valid([]byte(text)) {
		redacted = bareInJSON().ReplaceAllStringFunc(redacted, func(match string) string {
			if match == Placeholder {
				return `"` + Placeholder + `"`
			}
			return match
		})
	}
	t.redacted[text] = redacted
	return redacted
}

// without replaces some parts of a text and its secrets in one pass, so that neither hides the other.
func (t *Traffic) without(text string, parts []span) string {
	found := slices.Concat(parts, t.run.find(text, maxEscapeDepth), t.own.find(text, maxEscapeDepth))
	slices.SortFunc(found, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return replace(text, found)
}
