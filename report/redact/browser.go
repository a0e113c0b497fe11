package redact

// A browser holds credentials among settings such as "dark" and "en", and nobody has named them. Redacting a setting would
// damage the whole record, so this file tells the two apart by the name and by the look of the value.

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

var (
	// plainWords matches a word, or a few, as in "dark", "list_view" and "en-US".
	plainWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Z]?[a-z]+([ ,_-][A-Z]?[a-z]+|[_-][A-Z]{2})*$`) })
	// plainData matches a date, a size, a time zone, an e-mail address, and an address or a path with no query.
	plainData = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\d{4}-\d\d-\d\d([T ][\d:.+Z-]+)?|\d+x\d+|[A-Z][a-z]+(/[A-Z][a-z_]+[A-Za-z_]*)+|[\w.+-]+@[\w.-]+|` +
			`https?://[^?#@]*|(/[a-z\d._-]*)+)$`)
	})
	sessionName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)sess|sid$|auth|csrf|xsrf|login|remember`) })
	statusWords = []string{"anonymous", "authenticated", "undefined", "accepted", "rejected", "enabled", "disabled", "password"}
)

// namesCredential reports whether the name of a cookie, a header or a stored item is that of a credential.
func namesCredential(name string) bool {
	return sessionName().MatchString(name) || looksSecret(name, strings.Repeat("x", minGuessedLength))
}

// isCredential reports whether a value is long and unusual enough to be redacted wherever it appears.
func isCredential(value string, named bool) bool {
	isWords := plainWords().MatchString(value)
	switch {
	case len(value) < minGuessedLength || plainData().MatchString(value) || slices.Contains(statusWords, strings.ToLower(value)):
		return false
	case named:
		return !isWords || len(value) >= minPartBytes
	case isWords:
		return len(value) >= minWordBytes
	}
	return len(value) >= minPartBytes
}

// AddCookie adds a cookie's value if it may be a credential. One that is too short is redacted only next to its name.
func (r *Redactor) AddCookie(name, value string, httpOnly bool) {
	named := httpOnly || namesCredential(name)
	if bare := strings.Trim(value, `"`); isCredential(bare, named) {
		r.addDecoded(bare)
	} else if named && name != "" && value != "" {
		asDict := `"name": ` + strconv.Quote(name) + `, "value": ` + strconv.Quote(value)
		r.addExact(name + "=" + value)
		r.addExact(asDict)
	}
}

// IsCredentialHeader reports whether an HTTP header carries cookies or a credential.
func IsCredentialHeader(name string) bool {
	name = strings.ToLower(name)
	return name == "cookie" || name == "set-cookie" || looksSecret(name, strings.Repeat("x", minGuessedLength))
}

// AddTrafficHeader adds the cookies or the credential in a header of a request or a response. It takes fewer
// values for secrets than AddHeader does, since most headers of real traffic are not.
func (r *Redactor) AddTrafficHeader(name, value string) {
	pairs := strings.Split(value, ";")
	switch name = strings.ToLower(name); name {
	case "set-cookie":
		name, content, _ := strings.Cut(pairs[0], "=")
		isHTTPOnly := func(attribute string) bool { return strings.EqualFold(strings.TrimSpace(attribute), "HttpOnly") }
		r.AddCookie(strings.TrimSpace(name), strings.TrimSpace(content), slices.ContainsFunc(pairs, isHTTPOnly))
	case "cookie":
		for _, pair := range pairs {
			name, content, _ := strings.Cut(strings.TrimSpace(pair), "=")
			r.AddCookie(name, content, false)
		}
	default:
		if !IsCredentialHeader(name) {
			return
		}
		_, token, hasScheme := strings.Cut(value, " ")
		if hasScheme && isCredential(token, true) {
			r.addDecoded(token)
		} else if hasScheme && strings.HasSuffix(name, "authorization") || isCredential(value, true) {
			r.Add(value)
		}
	}
}

// statePrefix is how the JSON of a browser's state starts.
const statePrefix = `{"cookies":[`

// maxStoredCredentials limits what is taken from a state's storage, since each makes all later redaction slower.
const maxStoredCredentials = 300

// AddState adds the JSON of a browser's state, with its cookies and the credentials in its storage. It ignores any other text.
func (r *Redactor) AddState(text string) {
	var state struct {
		Cookies []struct {
			Name, Value string
			HTTPOnly    bool
		}
		Origins []any
	}
	if !strings.Contains(text[:min(len(text), 2*len(statePrefix))], `"cookies"`) || json.Unmarshal([]byte(text), &state) != nil ||
		state.Origins == nil {
		return
	}
	if strings.HasPrefix(text, statePrefix) {
		r.addExact(text) // Add would take the state's own field names, such as "key", for those of secrets
	}
	for _, cookie := range state.Cookies {
		r.AddCookie(cookie.Name, cookie.Value, cookie.HTTPOnly)
	}
	var found storedCredentials
	found.search("", state.Origins)
	all := slices.Concat(found.named, found.unnamed)
	for _, value := range all[:min(len(all), maxStoredCredentials)] {
		r.addDecoded(value)
	}
}

// storedCredentials are those found in storage. That also holds an app's data, so an unnamed value must look like a token.
type storedCredentials struct{ named, unnamed []string }

func (s *storedCredentials) search(name string, value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			s.search(name, item)
		}
	case map[string]any:
		s.searchFields(value)
	case string:
		var inner any
		named := namesCredential(name)
		switch {
		case strings.IndexAny(value, `{["`) == 0 && json.Unmarshal([]byte(value), &inner) == nil:
			s.search(name, inner)
		case named && isCredential(value, true):
			s.named = append(s.named, value)
		case len(value) >= minWordBytes && !strings.ContainsFunc(value, unicode.IsSpace) && isCredential(value, false):
			s.unnamed = append(s.unnamed, value)
		}
	}
}

func (s *storedCredentials) searchFields(fields map[string]any) {
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		switch field {
		case "name", "key", "keyPath": // these name an item, a record or a store
		case "value":
			name, isItem := fields["name"].(string)
			if !isItem {
				name, _ = fields["key"].(string)
			}
			s.search(name, fields[field])
		default:
			s.search(field, fields[field])
		}
	}
}
