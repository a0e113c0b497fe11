package redact

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
)

// opaqueToken matches a value that is too long and irregular to be a word or a version.
var opaqueToken = regexp.MustCompile(`^[\w+/=.~-]{20,}$`)

// AddHeader adds the value of a request's header, if its name or its form is that of a credential.
func (r *Redactor) AddHeader(name, value string) {
	value = strings.TrimSpace(value)
	scheme, token, hasScheme := strings.Cut(value, " ")
	if hasScheme && (strings.EqualFold(name, "Authorization") || slices.Contains([]string{"Basic", "Bearer"}, scheme)) {
		r.Add(value)
		r.AddVariable("TOKEN", strings.TrimSpace(token))
		if pair, err := base64.StdEncoding.DecodeString(token); err == nil && strings.EqualFold(scheme, "Basic") {
			r.AddCredentials(string(pair))
		}
		return
	}
	namesCredential := slices.ContainsFunc(wordsOf(name), func(word string) bool {
		return slices.Contains([]string{"AUTH", "AUTHENTICATION", "BYPASS", "COOKIE", "CSRF", "SESSION", "SIGNATURE", "XSRF"}, word)
	})
	if namesCredential || opaqueToken.MatchString(value) && strings.ContainsAny(value, "0123456789") {
		name = "TOKEN"
	}
	r.AddVariable(name, value)
}

// AddCredentials adds "user:password". It adds the password by itself too, unless that would hide a common word.
func (r *Redactor) AddCredentials(pair string) {
	if user, password, found := strings.Cut(pair, ":"); found && password != user {
		r.AddVariable("PASSWORD", password)
	}
	r.Add(pair)
}
