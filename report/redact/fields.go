package redact

// This file finds the credentials in a page's traffic by the names of their fields. One scanner reads addresses, forms, JSON,
// GraphQL, XML and HTML alike, because a body's declared type is often wrong and one format is often inside another.

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	maxNameBytes = 100
	// minOpaqueBytes is the length from which a value under a vague name, such as "key", is taken for a credential.
	minOpaqueBytes = 16
)

var credentialWords = []string{
	"SESSION", "SESSIONID", "JSESSIONID", "PHPSESSID", "SID", "CSRF", "XSRF", "OTP", "TOTP", "PIN", "CVV", "CVC", "SIGNATURE", "SIG",
	"COOKIE", "ASSERTION", "VERIFIER", "SAMLRESPONSE", "BEARER", "TOKENS", "PASSWORDS", "SECRETS",
}

// vagueNames are those of fields that hold or name a credential only in some places.
var vagueNames = []string{"code", "ticket", "key", "name", "type", "value", "content"}

// namesSecretField reports whether a field or a header with this name holds a credential.
func namesSecretField(name string) bool {
	return IsCredentialHeader(name) || looksSecret(name, strings.Repeat("x", minGuessedLength)) ||
		slices.ContainsFunc(wordsOf(name), func(word string) bool { return slices.Contains(credentialWords, word) })
}

// field is a name and its value. inQuery is set for name=value with no quotes.
type field struct {
	name    string
	value   span
	inQuery bool
}

func isNameByte(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || strings.IndexByte("_-.[]$%", c) >= 0
}

// fieldAt reads the field whose separator is at a place: the "=" or ":" after a name, or the ">" of an opening tag.
// It skips a field whose name has nothing to do with credentials.
func (names fieldFinder) fieldAt(text string, at int) (field, bool) {
	before := strings.TrimRight(text[max(0, at-maxNameBytes):at], " ")
	unquoted := strings.TrimRight(before, `"'`)
	start := len(unquoted)
	for start > 0 && isNameByte(unquoted[start-1]) {
		start--
	}
	f, lead := field{name: unquoted[start:]}, unquoted[:start]
	if !names.isSecretName(f.name) && !slices.Contains(vagueNames, strings.ToLower(f.name)) {
		return f, false
	}
	from := len(text) - len(strings.TrimLeft(text[at+1:], " \t\r\n"))
	if from == len(text) {
		return f, false
	}
	until := func(from int, ends string) span {
		if length := strings.IndexAny(text[from:], ends); length >= 0 {
			return span{from, from + length}
		}
		return span{from, len(text)}
	}
	switch separator, first := text[at], text[from]; {
	case separator == '>':
		f.value = until(from, "<")
		return f, strings.HasSuffix(strings.TrimRightFunc(lead, isInPrefix), "<")
	case first == '"' || first == '\'':
		f.value = span{from + 1, closingQuote(text, from)}
	case separator == '=':
		f.value, f.inQuery = until(at+1, "&#\" \t\r\n<>"), true
	case len(unquoted) == len(before) && !strings.HasSuffix(lead, "{") && !strings.HasSuffix(lead, ", "):
		return f, false // a sentence, such as "Bad token: it has expired"
	case first == '{' || first == '[':
		f.value = span{from, closingBracket(text, from)}
	default:
		f.value = until(from, ",}]\r\n")
	}
	return f, true
}

// isInPrefix reports whether a character can be in an XML name's prefix, such as "ws:".
func isInPrefix(r rune) bool { return r == ':' || isSignificant(r) }

func closingQuote(text string, opening int) int {
	for i := opening + 1; i < len(text); i++ {
		switch text[i] {
		case text[opening]:
			return i
		case '\\':
			i++
		}
	}
	return len(text)
}

// closingBracket returns the place after the bracket that closes one.
func closingBracket(text string, opening int) int {
	for i, depth := opening, 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = closingQuote(text, i)
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

// fieldFinder remembers which names are those of credentials.
type fieldFinder map[string]bool

func (names fieldFinder) isSecretName(name string) bool {
	isSecret, known := names[name]
	if !known {
		decoded, _ := url.QueryUnescape(name) // as in user%5Bpassword%5D
		isSecret = len(name) <= maxNameBytes && namesSecretField(cmp.Or(decoded, name))
		names[name] = isSecret
	}
	return isSecret
}

func (names fieldFinder) isSecret(f field, value string) bool {
	isOpaque := len(value) >= minOpaqueBytes && !strings.Contains(value, " ")
	switch name := strings.ToLower(f.name); {
	case slices.Contains([]string{"", "true", "false", "null"}, strings.TrimSpace(value)):
		return false
	case name == "code" || name == "ticket":
		return f.inQuery && isOpaque
	case name == "key":
		return f.inQuery || isOpaque
	}
	return names.isSecretName(f.name)
}

// unnamedCredential matches the user and password in an address, a JSON Web Token, and the token after its scheme.
var unnamedCredential = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`://([^/?#\s"'<>]+)@|(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)|Bearer ([\w.~+/=-]{16,})`)
})

// find returns the places of the credentials in a text whose escapes have been read.
func (names fieldFinder) find(text string) []span {
	var fields []field
	var found []span
	for at := 0; at < len(text); at++ {
		if c := text[at]; c != '=' && c != ':' && c != '>' {
			continue
		}
		f, isField := names.fieldAt(text, at)
		if !isField {
			continue
		}
		if fields = append(fields, f); names.isSecret(f, text[f.value.start:f.value.end]) {
			found, at = append(found, f.value), max(at, f.value.end-1)
		}
	}
	for i, f := range fields {
		if slices.Contains([]string{"name", "type", "key"}, f.name) && names.isSecretName(text[f.value.start:f.value.end]) {
			found = append(found, valuesNamedBy(text, fields, i)...)
		}
	}
	if strings.Contains(text, "@") || strings.Contains(text, "eyJ") || strings.Contains(text, "Bearer ") {
		for _, match := range unnamedCredential().FindAllStringSubmatchIndex(text, -1) {
			groups := slices.DeleteFunc(match[2:], func(at int) bool { return at < 0 })
			found = append(found, span{groups[0], groups[1]})
		}
	}
	return slices.DeleteFunc(found, func(s span) bool { return s.start >= s.end })
}

// valuesNamedBy returns the value that belongs to a field such as name="password": the content of a part of a multipart form,
// or the value in the same tag or object.
func valuesNamedBy(text string, fields []field, i int) (found []span) {
	const maxDistance = 6
	name := fields[i].value
	if strings.HasSuffix(text[:name.start], `form-data; name="`) {
		_, rest, _ := strings.Cut(text[name.end:], "\r\n\r\n")
		content, _, _ := strings.Cut(rest, "\r\n--")
		return []span{{len(text) - len(rest), len(text) - len(rest) + len(content)}}
	}
	for _, other := range fields[max(0, i-maxDistance):min(len(fields), i+maxDistance+1)] {
		from, to := min(name.end, other.value.end), max(name.start, other.value.start)
		if (other.name == "value" || other.name == "content") && from <= to && !strings.ContainsAny(text[from:to], "<{") {
			found = append(found, other.value)
		}
	}
	return found
}
