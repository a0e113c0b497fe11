package bidi

import (
	"cmp"
	"context"
	"net/http"
	"strconv"

	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/inject"
	"kasmstar/backends/web/wire"
)

// intercept pauses requests in the phases that any tab needs. The protocol's patterns are too narrow to choose among the
// requests. The caller holds the lock.
func (b *firefox) intercept() driver.Pending {
	// A challenge is always answered, or else a prompt would open.
	wanted := map[string]bool{"beforeRequestSent": b.network.Routing, "responseStarted": false, "authRequired": true}
	for _, f := range b.frames {
		wanted["beforeRequestSent"] = wanted["beforeRequestSent"] || f.tab.pausesAll
		wanted["responseStarted"] = wanted["responseStarted"] || f.tab.awaitsDownload
	}
	var replies []*wire.Reply
	for phase, isWanted := range wanted {
		if !isWanted {
			b.remove("network.removeIntercept", b.intercepts[phase])
			delete(b.intercepts, phase)
			continue
		}
		if b.intercepts[phase] == nil {
			b.intercepts[phase] = b.root.Send("network.addIntercept", map[string][]string{"phases": {phase}})
		}
		replies = append(replies, b.intercepts[phase])
	}
	return driver.Each(replies...)
}

func (t *tab) PauseAll(on bool) driver.Pending {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	b := t.browser
	b.remove("script.removePreloadScript", t.stopper)
	if t.pausesAll, t.stopper = on, nil; !on {
		return b.intercept()
	}
	// No command bypasses a service worker, so a page that one has given is emptied before its scripts run.
	const stop = `() => navigator.serviceWorker?.controller &&
		new MutationObserver(() => document.documentElement?.remove()).observe(document, {childList: true})`
	t.stopper = b.root.Send("script.addPreloadScript", preloadScript{
		Tabs: []driver.FrameID{t.top.id}, Function: stop, Sandbox: inject.World,
	})
	stopping, intercepting := driver.Each(t.stopper), b.intercept()
	return func(ctx context.Context) error { return cmp.Or(stopping(ctx), intercepting(ctx)) }
}

// reportPause reports a paused request, or lets it go if its frame is not driven or does not need it.
func (b *firefox) reportPause(f *frame, step string, e *networkEvent) {
	paused, r := pausedRequest{b.root, e.Request.ID, e.Request.decode}, e.Request
	isDocument := e.kind() == driver.KindDocument
	switch step {
	case "beforeRequestSent":
		if f == nil {
			paused.Continue(driver.RequestChanges{})
			return
		}
		b.emit(driver.RequestPaused{
			From: f.from(), ID: r.ID, Method: r.Method, URL: r.URL, Headers: r.decode(), IsDocument: isDocument, Answer: paused,
		})
	case "responseStarted":
		if f == nil || !isDocument || !f.tab.awaitsDownload {
			paused.continueResponse(nil)
			return
		}
		b.emit(driver.ResponsePaused{
			From: f.from(), Status: e.Response.Status, Headers: e.Response.decode(), Continue: paused.continueResponse,
		})
	case "authRequired":
		if f == nil || len(f.tab.context.options.Credentials) == 0 || e.Response.Status == http.StatusProxyAuthRequired {
			paused.signIn(nil)
			return
		}
		b.emit(driver.Challenged{From: f.from(), ID: r.ID, URL: r.URL, Answer: paused.signIn})
	}
}

// pausedRequest implements driver.Interception.
type pausedRequest struct {
	session *wire.Session
	id      string
	headers driver.Headers
}

// answer has the parameters of any command that answers a paused request.
type answer struct {
	Request     string       `json:"request"`
	URL         string       `json:"url,omitzero"`
	Method      string       `json:"method,omitzero"`
	Status      int          `json:"statusCode,omitzero"`
	Phrase      string       `json:"reasonPhrase,omitzero"`
	Headers     []header     `json:"headers,omitzero"`
	Body        *bytesValue  `json:"body,omitzero"`
	Action      string       `json:"action,omitzero"`
	Credentials *credentials `json:"credentials,omitzero"`
}

type credentials struct {
	Type     string `json:"type"`
	User     string `json:"username"`
	Password string `json:"password"`
}

func (p pausedRequest) send(method string, params answer, headers http.Header) {
	if params.Request = p.id; headers != nil {
		params.Headers = headerList(headers)
	}
	p.session.Send(method, params)
}

func (p pausedRequest) Continue(changes driver.RequestChanges) {
	params := answer{URL: changes.URL, Method: changes.Method}
	if changes.Body != nil {
		params.Body = new(bytesOf(*changes.Body))
		if changes.Headers == nil {
			changes.Headers = p.headers()
		}
		// The browser would send the length of the old body.
		changes.Headers.Set("Content-Length", strconv.Itoa(len(*changes.Body)))
	}
	p.send("network.continueRequest", params, changes.Headers)
}

func (p pausedRequest) Fail() { p.send("network.failRequest", answer{}, nil) }

func (p pausedRequest) Fulfill(status int, headers http.Header, body []byte) {
	p.send("network.provideResponse", answer{Status: status, Phrase: http.StatusText(status), Body: new(bytesOf(body))}, headers)
}

func (p pausedRequest) continueResponse(headers http.Header) {
	p.send("network.continueResponse", answer{}, headers)
}

func (p pausedRequest) signIn(given *driver.Credentials) {
	params := answer{Action: "cancel"}
	if given != nil {
		params = answer{Action: "provideCredentials", Credentials: &credentials{"password", given.User, given.Password}}
	}
	p.send("network.continueWithAuth", params, nil)
}
