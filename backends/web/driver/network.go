package driver

import (
	"context"
	"net/http"
)

// Network says what a browser does with every request.
type Network struct {
	// Routing pauses each request, and turns the cache off.
	Routing bool
	// MaxBodyBytes limits one body that the browser keeps, and MaxKeptBytes all of them.
	MaxBodyBytes, MaxKeptBytes int
	// KeepUnread also keeps the bodies that a page does not read.
	KeepUnread bool
}

// The kinds of request that package web tells apart. A driver may report others, in lower case.
const (
	KindDocument = "document"
	KindXHR      = "xhr"
	KindFetch    = "fetch"
	KindScript   = "script"
	KindPing     = "ping"
	KindMedia    = "media"
)

// Headers decodes headers, which few requests need.
type Headers func() http.Header

// BodyReader asks the browser for a body.
type BodyReader func(context.Context) ([]byte, error)

// Response is the head of a response.
type Response struct {
	Status   int
	Headers  Headers
	Protocol string
	// ViaWorker is set if a service worker gave it.
	ViaWorker bool
	// HasRawHeaders is set if RawHeaders events come for it.
	HasRawHeaders bool
}

// Step is what the events of a request have in common. A request keeps its ID through redirects.
type Step struct {
	From
	ID string
	// At is in seconds, on a clock of the browser's.
	At float64
	// ReadResponse is valid until the request's next event.
	ReadResponse BodyReader
}

type (
	// RequestSent begins a request, or its next hop if Redirect is set.
	RequestSent struct {
		Step
		Method, URL, Kind string
		Headers           Headers
		Redirect          *Response
		IsPreflight       bool
		// ByWorker is set for a request of a service worker or a shared worker.
		ByWorker bool
		// Body is the whole body, unless ReadBody is set.
		Body     []byte
		ReadBody BodyReader
		// BodySize is that of the body which ReadBody gives, or 0 if it is not known.
		BodySize int
	}
	// ResponseStarted says that a response's headers have come.
	ResponseStarted struct {
		Step
		Response
		URL, Kind string
	}
	// ResponseEnded says that its body has too.
	ResponseEnded struct{ Step }
	// RequestFailed ends a request that got no response, or only part of one.
	RequestFailed struct {
		Step
		Reason string
		// Canceled is set if the page or the browser no longer wanted it.
		Canceled bool
		// MayBeAnswered is set for a reason that the browser also gives when a response becomes a download, has no content,
		// or is read only in part.
		MayBeAnswered bool
	}
	// RawHeaders has the headers of a hop as they went over the network. It may come before the hop's own events.
	RawHeaders struct {
		From
		ID         string
		Headers    Headers
		OfResponse bool
	}

	// RequestPaused is a request that waits for one call of Answer.
	RequestPaused struct {
		From
		ID, Method, URL string
		Headers         http.Header
		IsDocument      bool
		Answer          Interception
	}
	// ResponsePaused is a document's response that waits for Continue. That takes new headers, or nil.
	ResponsePaused struct {
		From
		Status   int
		Headers  http.Header
		Continue func(http.Header)
	}
	// Challenged is a server's demand for HTTP authentication. Answer takes nil to cancel it.
	Challenged struct {
		From
		ID, URL string
		Answer  func(*Credentials)
	}
)

// Interception decides what becomes of a paused request.
type Interception interface {
	Continue(changes RequestChanges)
	// Fail fails it as a lost connection would.
	Fail()
	Fulfill(status int, headers http.Header, body []byte)
}

// RequestChanges replaces parts of a request. A zero field leaves its part alone.
type RequestChanges struct {
	URL, Method string
	Headers     http.Header
	Body        *[]byte
}

// Cookie is a cookie as a scenario reads and sets it.
type Cookie struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// URL can be given in place of Domain when a cookie is set.
	URL    string `json:"url,omitempty"`
	Domain string `json:"domain"`
	Path   string `json:"path"`
	// Expires is in seconds since 1970. It is -1 or 0 for a session cookie.
	Expires  float64 `json:"expires"`
	HTTPOnly bool    `json:"http_only"`
	Secure   bool    `json:"secure"`
	// SameSite is "Strict", "Lax", "None" or "".
	SameSite  string     `json:"same_site"`
	Partition *Partition `json:"-"`
}

// Partition is the top-level site under which alone a cookie is sent.
type Partition struct {
	TopLevelSite         string `json:"topLevelSite"`
	HasCrossSiteAncestor bool   `json:"hasCrossSiteAncestor"`
}
