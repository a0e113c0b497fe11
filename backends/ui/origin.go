package ui

import (
	"net/url"
	"strings"
)

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// Origin returns the scheme, host and port of an http or https address as a browser writes them, or "" for any other.
func Origin(address string) string {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(address), "://")
	// A browser accepts paths that net/url does not.
	u, err := url.Parse(scheme + "://" + rest[:strings.IndexAny(rest+"/", `/\?#`)])
	if err != nil || u.Host == "" || defaultPorts[u.Scheme] == "" {
		return ""
	}
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPorts[u.Scheme])
}
