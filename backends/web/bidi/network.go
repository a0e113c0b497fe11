package bidi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

// The browser's errors for a request that the page or the browser no longer wants, and for one that a route has failed.
const (
	bindingAborted = "NS_BINDING_ABORTED"
	routeAborted   = "NS_ERROR_ABORT"
)

var wrappedError = regexp.MustCompile(`^NS_ERROR_GENERATE_FAILURE\(\w+, (\w+)\)$`)

// errorCode unwraps the code of a certificate's error.
func errorCode(text string) string { return wrappedError.ReplaceAllString(text, "$1") }

// networkEvent has the fields that are needed from any of the network's events.
type networkEvent struct {
	inFrame
	IsBlocked  bool    `json:"isBlocked"`
	Navigation string  `json:"navigation"`
	Timestamp  float64 `json:"timestamp"`
	ErrorText  string  `json:"errorText"`
	Request    struct {
		encodedHeaders
		ID          string `json:"request"`
		URL         string `json:"url"`
		Method      string `json:"method"`
		BodySize    int    `json:"bodySize"`
		Destination string `json:"destination"`
		Initiator   string `json:"initiatorType"`
	} `json:"request"`
	Response struct {
		encodedHeaders
		Status      int    `json:"status"`
		Protocol    string `json:"protocol"`
		ContentType string `json:"mimeType"`
	} `json:"response"`
}

var (
	kindsByDestination = map[string]string{
		"document": driver.KindDocument, "iframe": driver.KindDocument, "frame": driver.KindDocument, "script": driver.KindScript,
		"worker": driver.KindScript, "audio": driver.KindMedia, "video": driver.KindMedia, "style": "stylesheet",
	}
	kindsByInitiator = map[string]string{
		"xmlhttprequest": driver.KindXHR, "fetch": driver.KindFetch, "beacon": driver.KindPing, "ping": driver.KindPing,
	}
)

func (e *networkEvent) kind() string {
	r := e.Request
	return cmp.Or(kindsByDestination[r.Destination], r.Destination, kindsByInitiator[r.Initiator], "other")
}

func (e *networkEvent) response() driver.Response {
	return driver.Response{Status: e.Response.Status, Headers: e.Response.decode, Protocol: e.Response.Protocol}
}

func (e *networkEvent) isPreflight() bool {
	return e.Request.Method == http.MethodOptions && e.Request.decode().Get("Access-Control-Request-Method") != ""
}

func (e *networkEvent) isRedirect() bool {
	redirects := []int{
		http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect,
	}
	return slices.Contains(redirects, e.Response.Status) && e.Response.decode().Get("Location") != ""
}

func (b *firefox) SetNetwork(wanted driver.Network) driver.Pending {
	b.mu.Lock()
	defer b.mu.Unlock()
	var replies []*wire.Reply
	if wanted.MaxBodyBytes > b.network.MaxBodyBytes {
		replies = append(replies, b.root.Send("network.addDataCollector", struct {
			Types []string `json:"dataTypes"`
			Limit int      `json:"maxEncodedDataSize"`
		}{[]string{"request", "response"}, wanted.MaxBodyBytes}))
	}
	if wanted.Routing != b.network.Routing {
		// A page never requests what is in its memory cache, so no route would see it.
		behavior := map[bool]string{true: "bypass", false: "default"}[wanted.Routing]
		replies = append(replies, b.root.Send("network.setCacheBehavior", map[string]string{"cacheBehavior": behavior}))
	}
	b.network = wanted
	intercepting := b.intercept()
	return func(ctx context.Context) error { return cmp.Or(driver.Each(replies...)(ctx), intercepting(ctx)) }
}

func (b *firefox) handleNetwork(event wire.Message) {
	step, isNetwork := strings.CutPrefix(event.Method, "network.")
	e := &networkEvent{}
	if !isNetwork || wire.Decode(event.Body, e) != nil {
		return
	}
	f := b.frames[e.Context]
	if f != nil {
		b.reportRequest(f, step, e)
	}
	if e.IsBlocked {
		b.reportPause(f, step, e)
	}
}

// redirectTimeout is how long a redirect may take to be followed. One that a script wants for itself never is.
const redirectTimeout = time.Second

func (b *firefox) reportRequest(f *frame, step string, e *networkEvent) {
	id := e.Request.ID
	if e.kind() == driver.KindXHR {
		f.tab.lastXHR = time.Now()
	}
	switch {
	case step == "beforeRequestSent":
		b.beginRequest(f, e)
	case step == "fetchError":
		b.failRequest(f, e)
	case step == "responseStarted" && e.isRedirect():
		b.redirects[id] = e
	case step == "responseStarted":
		b.startResponse(f, e)
	case step == "responseCompleted" && e.isRedirect():
		redirect := b.redirects[id]
		time.AfterFunc(redirectTimeout, func() {
			b.update(func() {
				if redirect != nil && b.redirects[id] == redirect {
					delete(b.redirects, id)
					b.startResponse(f, redirect)
					b.emit(driver.ResponseEnded{Step: stepOf(f, e)})
				}
			})
		})
	case step == "responseCompleted":
		ended := stepOf(f, e)
		ended.ReadResponse = b.bodyReader(id, "response")
		b.emit(driver.ResponseEnded{Step: ended})
	}
}

var errBodyUnknown = errors.New("the browser gives a response's body only after the response has ended")

func stepOf(f *frame, e *networkEvent) driver.Step {
	return driver.Step{From: f.from(), ID: e.Request.ID, At: e.Timestamp / 1000, ReadResponse: func(context.Context) ([]byte, error) {
		return nil, errBodyUnknown
	}}
}

func (b *firefox) bodyReader(request, part string) driver.BodyReader {
	return func(ctx context.Context) ([]byte, error) {
		data, err := call[struct {
			Bytes bytesValue `json:"bytes"`
		}](ctx, b.root, "network.getData", map[string]string{"request": request, "dataType": part})
		return data.Bytes.bytes(), err
	}
}

func (b *firefox) beginRequest(f *frame, e *networkEvent) {
	r := e.Request
	sent := driver.RequestSent{
		Step: stepOf(f, e), Method: r.Method, URL: r.URL, Kind: e.kind(), Headers: r.decode, IsPreflight: e.isPreflight(),
	}
	if redirect := b.redirects[r.ID]; redirect != nil {
		sent.Redirect = new(redirect.response())
		delete(b.redirects, r.ID)
	}
	if r.BodySize > 0 {
		sent.ReadBody, sent.BodySize = b.bodyReader(r.ID, "request"), r.BodySize
	}
	if sent.IsPreflight {
		sent.Kind = "preflight"
	}
	if f.pending != nil && f.pending.id == e.Navigation {
		f.pending.request, f.pending.unfailed = r.ID, append(f.pending.unfailed, r.ID)
		b.grantPermissions(f.tab.context, r.URL)
	}
	b.emit(sent)
}

func (b *firefox) startResponse(f *frame, e *networkEvent) {
	if f.pending != nil && f.pending.id == e.Navigation {
		f.pending.request, f.pending.contentType = e.Request.ID, e.Response.ContentType
		f.pending.isEmptyError = e.Response.Status >= http.StatusBadRequest && e.Response.decode().Get("Content-Length") == "0"
	}
	b.emit(driver.ResponseStarted{Step: stepOf(f, e), Response: e.response(), URL: e.Request.URL, Kind: e.kind()})
	if status := e.Response.Status; status >= http.StatusBadRequest {
		b.logFailure(f, e, fmt.Sprintf("the server responded with a status of %d (%s)", status, http.StatusText(status)))
	}
}

func (b *firefox) failRequest(f *frame, e *networkEvent) {
	if redirect := b.redirects[e.Request.ID]; redirect != nil {
		delete(b.redirects, e.Request.ID)
		b.startResponse(f, redirect)
	}
	canceled := e.ErrorText == bindingAborted
	b.emit(driver.RequestFailed{
		Step: stepOf(f, e), Reason: errorCode(e.ErrorText), Canceled: canceled,
		MayBeAnswered: canceled || e.ErrorText == "NS_ERROR_PARSED_DATA_CACHED",
	})
	if e.Navigation != "" {
		b.failNavigation(f, e.Navigation, e.Request.ID, canceled || e.ErrorText == routeAborted)
	} else if !canceled && e.kind() != driver.KindMedia {
		b.logFailure(f, e, errorCode(e.ErrorText))
	}
}

// logFailure puts a failed request in the console, which the browser does not.
func (b *firefox) logFailure(f *frame, e *networkEvent, reason string) {
	text := "Failed to load resource: " + reason + " " + e.Request.URL
	b.emit(driver.Logged{From: f.from(), Level: "error", Text: text, EpochMS: e.Timestamp})
}
