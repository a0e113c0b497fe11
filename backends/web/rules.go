package web

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
)

// Rules say how every tab's dialogs and requests are answered.
type Rules struct {
	// Dialog answers every dialog. If it is nil, beforeunload is accepted and the others are dismissed.
	Dialog *DialogAnswer
	// Routes stub requests. The last that matches wins.
	Routes []Route
	// KeepContent keeps the bodies of all requests and responses, which takes time and memory.
	KeepContent bool
}

// DialogAnswer is how to answer alert, confirm, prompt and beforeunload.
type DialogAnswer struct {
	Accept bool
	// Text is typed into a prompt. Nil leaves its default.
	Text *string
}

// Route answers the requests whose address matches, in place of the server.
type Route struct {
	URL     ui.Pattern // as a glob
	Method  string     // "" for any
	Status  int
	Headers map[string]string
	Body    []byte
	// Abort fails the request as a lost connection would.
	Abort bool
	// Forward, if set, passes the request on to the server.
	Forward *Forward
	// Delay is how long the request is held first.
	Delay time.Duration
	// Matched is set once the route has answered a request. It may be nil.
	Matched *atomic.Bool
}

// SetRules replaces the rules, and returns once they are in force.
func (b *Browser) SetRules(ctx context.Context, rules Rules) error {
	changesURL := func(r Route) bool { return r.Forward != nil && r.Forward.URL != nil }
	if b.driver.Gaps().ForwardURL && slices.ContainsFunc(rules.Routes, changesURL) {
		return driver.Unsupported(b.name(), `forward a request to another "url"; answer it with status = 307 and a Location header`)
	}
	b.mu.Lock()
	b.rules = rules
	inForce := b.driver.SetNetwork(b.network())
	b.mu.Unlock()
	return inForce(ctx)
}

// network says what the rules need from the browser. The caller holds the lock.
func (b *Browser) network() driver.Network {
	// Routing goes on while a request is delayed, because the browser would send it to the server once interception ended.
	wanted := driver.Network{
		Routing: len(b.rules.Routes) > 0 || b.delayed > 0, MaxBodyBytes: maxShortBodyBytes, MaxKeptBytes: maxShortKeptBytes,
	}
	if b.rules.KeepContent {
		wanted.MaxBodyBytes, wanted.MaxKeptBytes, wanted.KeepUnread = MaxBodyBytes, maxKeptBytes, true
	}
	return wanted
}

// maxDialogs limits the memory used for a page that opens dialogs in a loop.
const maxDialogs = 10_000

const beforeUnload = "beforeunload"

func (t *Tab) applyRules(event driver.Event) {
	switch e := event.(type) {
	case driver.DialogOpened:
		t.answerDialog(e)
	case driver.RequestPaused:
		t.browser.answerRequest(t, e)
	case driver.ResponsePaused:
		e.Continue(t.saveHeaders(e.From, e.Status, e.Headers))
	}
}

func (t *Tab) answerDialog(dialog driver.DialogOpened) {
	b, accept, text := t.browser, dialog.Kind == beforeUnload, dialog.Default
	if answer := b.rules.Dialog; answer != nil {
		accept, text = answer.Accept, *cmp.Or(answer.Text, &text)
	}
	if len(t.dialogs) < maxDialogs {
		t.dialogs = append(t.dialogs, ui.PageDialog{Kind: dialog.Kind, Message: dialog.Message, Accepted: accept, At: time.Now()})
	}
	// During a recording the person answers, unless the browser is headless.
	if b.recording == nil || b.process != nil && !b.options.Headed {
		dialog.Answer(accept, text)
	}
	t.changed.Fire()
}

// answerRequest decides what becomes of a paused request. tab is nil for a worker's.
func (b *Browser) answerRequest(tab *Tab, paused driver.RequestPaused) {
	request := pausedRequest{paused, tab}
	if tab != nil && tab.visitsStorage {
		paused.Answer.Fulfill(storagePage.Status, storagePage.replyHeaders(""), storagePage.Body)
		return
	}
	for _, route := range slices.Backward(b.rules.Routes) {
		if request.preflightFor() != "" && b.driver.Gaps().EarlyPreflight && route.changes(paused.URL) {
			// The server would be asked to allow what the page has not sent.
			request.follow(Route{})
			return
		}
		if !route.matches(cmp.Or(request.preflightFor(), paused.Method), paused.URL) {
			continue
		}
		if route.Matched != nil {
			route.Matched.Store(true)
		}
		if !route.Abort && route.Forward == nil {
			b.noteStub(request, route)
		}
		if route.Delay > 0 && request.preflightFor() == "" {
			b.delay(request, route)
		} else {
			request.follow(route)
		}
		return
	}
	request.follow(Route{Forward: &Forward{}})
}

// pausedRequest is a request that waits for a route's answer.
type pausedRequest struct {
	driver.RequestPaused
	tab *Tab
}

// preflightFor returns the method that a CORS preflight asks leave for, or "" for any other request.
func (p pausedRequest) preflightFor() string {
	if p.Method != http.MethodOptions {
		return ""
	}
	return p.Headers.Get("Access-Control-Request-Method")
}

func (b *Browser) delay(request pausedRequest, route Route) {
	b.delayed++
	go func() {
		select {
		case <-time.After(route.Delay):
		case <-b.driver.Disconnected():
			return
		}
		b.mu.Lock()
		defer b.mu.Unlock()
		request.follow(route)
		b.delayed--
		b.driver.SetNetwork(b.network())
	}()
}

// follow does what a route says. The caller holds the lock.
func (p pausedRequest) follow(route Route) {
	method := p.preflightFor()
	switch {
	case route.Abort:
		p.Answer.Fail()
		return
	case route.Forward != nil:
		p.Answer.Continue(route.Forward.apply(p.RequestPaused, method != ""))
		return
	case method != "":
		route = Route{Status: http.StatusNoContent, Headers: map[string]string{
			"Access-Control-Allow-Methods": method, "Access-Control-Allow-Headers": p.Headers.Get("Access-Control-Request-Headers"),
		}}
	}
	headers := route.replyHeaders(p.Headers.Get("Origin"))
	if p.IsDocument {
		if saving := p.tab.saveHeaders(p.From, route.Status, headers); saving != nil {
			headers = saving
		}
	}
	p.Answer.Fulfill(route.Status, headers, route.Body)
}

// changes reports whether the route may change the method or the headers of a request for an address.
func (r Route) changes(url string) bool {
	return r.Forward != nil && (r.Forward.Method != "" || len(r.Forward.Headers) > 0) && r.URL.MatchesGlob(url)
}

func (r Route) matches(method, url string) bool {
	return r.URL.MatchesGlob(url) && (r.Method == "" || strings.EqualFold(r.Method, method))
}

func (r Route) replyHeaders(origin string) http.Header {
	headers := http.Header{"Cache-Control": {"no-store"}, "Content-Type": {http.DetectContentType(r.Body)}}
	if origin != "" {
		// A stub allows cross-origin requests from the page.
		headers.Set("Access-Control-Allow-Origin", origin)
		headers.Set("Access-Control-Allow-Credentials", "true")
	}
	for name, value := range r.Headers {
		headers.Set(name, value)
	}
	return headers
}
