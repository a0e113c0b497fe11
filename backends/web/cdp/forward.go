package cdp

import (
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/chromedp/cdproto/fetch"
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

// continueParams is fetch.ContinueRequestParams with a body that can be empty.
type continueParams struct {
	RequestID fetch.RequestID      `json:"requestId"`
	URL       string               `json:"url,omitzero"`
	Method    string               `json:"method,omitzero"`
	PostData  *[]byte              `json:"postData,omitzero"`
	Headers   []*fetch.HeaderEntry `json:"headers,omitzero"`
}

// apply returns the command that sends a paused request on. A preflight only follows the request to its new address.
func (f Forward) apply(paused fetch.EventRequestPaused, headers http.Header, preflight bool) continueParams {
	params := continueParams{RequestID: paused.RequestID}
	if own, err := url.Parse(paused.Request.URL); err == nil && f.URL != nil {
		params.URL = own.ResolveReference(f.URL).String()
	}
	if preflight {
		return params
	}
	params.Method, params.PostData = f.Method, f.Body
	if len(f.Headers) == 0 {
		return params
	}
	for name, value := range f.Headers {
		if headers.Del(name); value != nil {
			headers.Set(name, *value)
		}
	}
	params.Headers = headerEntries(headers)
	return params
}

func headerEntries(headers http.Header) []*fetch.HeaderEntry {
	entries := []*fetch.HeaderEntry{}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		for _, value := range headers[name] {
			entries = append(entries, &fetch.HeaderEntry{Name: name, Value: value})
		}
	}
	return entries
}
