package web

import (
	"net/url"

	"kasmstar/backends/web/driver"
)

// Forward holds the changes with which a route passes a request on to the server.
type Forward struct {
	// URL may be relative to the request's own.
	URL    *url.URL
	Method string
	// Headers are set among the request's own. A nil value removes one.
	Headers map[string]*string
	// Body is nil to leave the request's own.
	Body *[]byte
}

// apply returns the changes to a paused request. A preflight only follows the request to its new address.
func (f Forward) apply(paused driver.RequestPaused, preflight bool) (changes driver.RequestChanges) {
	if own, err := url.Parse(paused.URL); err == nil && f.URL != nil {
		changes.URL = own.ResolveReference(f.URL).String()
	}
	if preflight {
		return changes
	}
	changes.Method, changes.Body = f.Method, f.Body
	if len(f.Headers) > 0 {
		changes.Headers = paused.Headers
	}
	for name, value := range f.Headers {
		if changes.Headers.Del(name); value != nil {
			changes.Headers.Set(name, *value)
		}
	}
	return changes
}
