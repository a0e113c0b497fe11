package redact

import (
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// minGuessedLength keeps a flag or a count from becoming a secret by its name alone.
const minGuessedLength = 6

// AddEnv adds the values of the variables that are in names, and passes the others to AddVariable.
func (r *Redactor) AddEnv(environ, names []string) {
	for _, entry := range environ {
		if name, value, _ := strings.Cut(entry, "="); slices.Contains(names, name) {
			r.Add(value)
		} else {
			r.AddVariable(name, value)
		}
	}
}

// AddVariable adds a value if its name is that of a secret, and otherwise only the passwords inside it.
func (r *Redactor) AddVariable(name, value string) {
	if looksSecret(name, value) {
		r.Add(value)
		return
	}
	// A proxy's address and a database's are often written with no scheme.
	isAddress := slices.ContainsFunc(wordsOf(name), func(word string) bool {
		return slices.Contains([]string{"URL", "URI", "DSN", "PROXY", "CDP"}, word)
	})
	if isAddress && !strings.Contains(value, "://") && !strings.HasPrefix(value, "mailto:") {
		value = "://" + value
	}
	r.addEmbedded(value)
}

// looksSecret reports whether a variable is named like a secret, and its value could be one.
func looksSecret(name, value string) bool {
	if utf8.RuneCountInString(value) < minGuessedLength {
		return false
	}
	words := wordsOf(name)
	for i, word := range words {
		if slices.Contains([]string{"TOKEN", "KEY", "SECRET", "PASSWORD", "PW", "JWT"}, word) {
			return true
		}
		if mayNameSecret(strings.TrimRight(word, "0123456789"), words[i+1:]) && !isSetting(name, value) {
			return true
		}
	}
	return false
}

// wordsOf splits a name such as DB_PASS, db-pass or dbPass into words in upper case.
func wordsOf(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToUpper(r))
		previous = r
	}
	words := strings.FieldsFunc(spaced.String(), func(r rune) bool { return !isSignificant(r) })
	if len(words) > 1 && spaced.Len() > len(name) { // the capitals may be arbitrary, as in PassWord
		words = append(strings.Split(strings.ToUpper(name), "_"), words...)
	}
	return words
}

var (
	secretEndings = []string{
		"PASSWORD", "PASSWD", "PASSPHRASE", "PASSCODE", "PASS", "PWD", "SECRET", "TOKEN", "CREDENTIAL", "CREDENTIALS", "CREDS",
		"APIKEY", "ACCESSKEY", "SECRETKEY", "PRIVATEKEY", "AUTHKEY", "LICENSEKEY", "PASSKEY", "AUTHORIZATION",
	}
	ordinaryEndings = []string{
		"ASKPASS", "BYPASS", "COMPASS", "SURPASS", "TRESPASS", "OVERPASS", "UNDERPASS", "MULTIPASS", "LOWPASS", "HIGHPASS", "BANDPASS",
	}
	// attributeWords make a name one of a fact about a secret, or of another kind of pass.
	attributeWords = []string{
		"FILE", "PATH", "DIR", "DIRECTORY", "USER", "USERNAME", "USR", "NAME", "ID", "TYPE", "MODE", "POLICY", "HELPER", "PROVIDER",
		"THROUGH", "THRU", "RATE", "RATIO", "COUNT", "THRESHOLD", "ENV", "ARGS", "FAIL", "LABEL", "MESSAGE", "TEXT",
	}
)

// mayNameSecret reports whether a word, with those that follow it, often names a secret, as PGPASSWORD and DB_PASS do.
func mayNameSecret(word string, following []string) bool {
	if slices.Contains([]string{"KEY", "PW", "JWT", "AUTH", "PAT", "PSW"}, word) {
		return len(following) == 0
	}
	endsWord := func(ending string) bool { return strings.HasSuffix(word, ending) }
	return slices.ContainsFunc(secretEndings, endsWord) && !slices.ContainsFunc(ordinaryEndings, endsWord) &&
		!slices.ContainsFunc(following, func(next string) bool { return slices.Contains(attributeWords, next) })
}

// isSetting reports whether a value is a path, an address or a switch. Redacting one would only damage the record.
func isSetting(name, value string) bool {
	if strings.HasPrefix(value, "/") {
		_, err := os.Stat(value)
		return err == nil || name == "PWD" || name == "OLDPWD"
	}
	return strings.Contains(value, "://") ||
		slices.Contains([]string{"enabled", "disabled", "required", "optional", "always", "default", "include"}, strings.ToLower(value))
}

// assignment matches name=value in a query, a connection string or a command's options, and "name": "value" in JSON.
var assignment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([\w.-]+)(?:=('[^']*'|"[^"]*"|\{[^}]*\}|[^\s;&]*)|"\s*:\s*("(?:[^"\\]|\\.)*"))`)
})

// addEmbedded adds the passwords inside a value. A program may print one without the rest.
func (r *Redactor) addEmbedded(value string) {
	for _, address := range strings.Split(value, "://")[1:] {
		r.addUserInfo(address)
	}
	const maxBytes = 64 << 10
	if len(value) > maxBytes || !strings.ContainsAny(value, `="`) {
		return
	}
	for _, match := range assignment().FindAllStringSubmatch(value, -1) {
		name, inner := match[1], match[2]
		if text, err := strconv.Unquote(match[3]); err == nil {
			inner = text
		} else if len(inner) > 1 && strings.ContainsAny(inner[:1], `'"{`) {
			inner = inner[1 : len(inner)-1]
		}
		if looksSecret(name, inner) && !isSetting(name, inner) {
			r.addDecoded(inner)
		} else {
			r.addEmbedded(inner)
		}
	}
}

// addUserInfo adds the password in what follows a URL's "://". It does not use net/url, because a password with an
// unescaped / or # makes that fail, and such a URL is the one that ends up in an error.
func (r *Redactor) addUserInfo(address string) {
	address, _, _ = strings.Cut(address, "\n")
	authority := address[:strings.IndexAny(address+"/", "/?# ")]
	end := strings.LastIndexByte(authority, '@')
	if user, port, found := strings.Cut(authority, ":"); end < 0 && found && !strings.HasPrefix(user, "[") && !isPort(port) {
		end = strings.LastIndexByte(address, '@')
	}
	if end < 0 {
		return
	}
	const minTokenLength = 20
	switch user, password, _ := strings.Cut(address[:end], ":"); {
	case password == "" || password == "x-oauth-basic":
		if len(user) >= minTokenLength && !strings.ContainsAny(user, "@%.") {
			r.Add(user)
		}
	case utf8.RuneCountInString(password) < minGuessedLength || password == user:
		r.addNeedles(needle{text: ":" + password + "@", margin: 1})
	default:
		r.addDecoded(password)
	}
}

// isPort also accepts a port that is followed by more hosts, or by the options of a connection string.
func isPort(text string) bool {
	text = text[:strings.IndexAny(text+",", `,;"'`)]
	_, err := strconv.ParseUint(text, 10, 16)
	return err == nil
}

func (r *Redactor) addDecoded(value string) {
	r.Add(value)
	if decoded, err := url.PathUnescape(value); err == nil {
		r.Add(decoded)
	}
}
