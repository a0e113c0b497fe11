package cdp

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/cdp/wire"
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
	var replies []*wire.Reply
	b.mu.Lock()
	before, wasRouting := b.rules, b.isRouting()
	b.rules = rules
	if rules.KeepContent != before.KeepContent {
		for _, session := range b.sessions {
			replies = append(replies, b.enableNetwork(session.Session))
		}
		for _, w := range b.workers {
			b.enableNetwork(w.Session) // a stopped worker does not answer
		}
	}
	if b.isRouting() != wasRouting {
		replies = append(replies, b.interceptEverywhere()...)
	}
	b.mu.Unlock()
	return awaitEach(ctx, replies)
}

// isRouting stays true while a request is delayed, because the browser would send it to the server once interception ended.
func (b *Browser) isRouting() bool { return len(b.rules.Routes) > 0 || b.delayed > 0 }

func (b *Browser) interceptEverywhere() (replies []*wire.Reply) {
	for _, session := range b.sessions {
		replies = append(replies, b.intercept(session.Session, session.tab))
	}
	for _, w := range b.workers {
		if !w.dedicated {
			replies = append(replies, b.intercept(w.Session, nil))
		}
	}
	return replies
}

// awaitEach waits for a command that was sent to several tabs or frames, some of which may have gone.
func awaitEach(ctx context.Context, replies []*wire.Reply) error {
	for _, reply := range replies {
		if reply.Wait(ctx, nil) != nil && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

// pausedRequests returns the patterns of what must pause in a tab, or in a worker if tab is nil. The caller holds the lock.
func (b *Browser) pausedRequests(session *wire.Session, tab *Tab) (patterns []*fetch.RequestPattern) {
	if b.isRouting() || b.answersChallenges(session.ID) || tab != nil && tab.visitsStorage {
		patterns = append(patterns, &fetch.RequestPattern{URLPattern: "*"})
	}
	if tab != nil && b.awaited.covers(tab) {
		patterns = append(patterns, &fetch.RequestPattern{
			ResourceType: network.ResourceTypeDocument, RequestStage: fetch.RequestStageResponse,
		})
	}
	return patterns
}

// intercept puts pausedRequests in force in a session. The caller holds the lock.
func (b *Browser) intercept(session *wire.Session, tab *Tab) *wire.Reply {
	// A page never requests what is in its memory cache, so no route would see it.
	wire.Send(session, network.SetCacheDisabled, network.SetCacheDisabledParams{CacheDisabled: b.isRouting()})
	if patterns := b.pausedRequests(session, tab); patterns != nil {
		return wire.Send(session, fetch.Enable, fetch.EnableParams{
			Patterns: patterns, HandleAuthRequests: new(b.answersChallenges(session.ID)),
		})
	}
	return wire.Send(session, fetch.Disable, cdp.Empty{})
}

// maxDialogs limits the memory used for a page that opens dialogs in a loop.
const maxDialogs = 10_000

func (t *Tab) applyRules(from *tabSession, event wire.Event) {
	rules := t.browser.rules
	wire.On(event, page.JavascriptDialogOpening, func(e page.EventJavascriptDialogOpening) {
		answer := page.HandleJavaScriptDialogParams{Accept: e.Type == page.DialogTypeBeforeunload, PromptText: e.DefaultPrompt}
		if rules.Dialog != nil {
			answer.Accept = rules.Dialog.Accept
			if rules.Dialog.Text != nil {
				answer.PromptText = *rules.Dialog.Text
			}
		}
		if len(t.dialogs) < maxDialogs {
			t.dialogs = append(t.dialogs, ui.PageDialog{Kind: string(e.Type), Message: e.Message, Accepted: answer.Accept, At: time.Now()})
		}
		// During a recording the person answers, unless the browser is headless.
		if b := t.browser; b.recording == nil || b.process != nil && !b.options.Headed {
			wire.Send(from.Session, page.HandleJavaScriptDialog, answer)
		}
		t.changed.Fire()
	})
	wire.On(event, fetch.RequestPaused, func(e fetch.EventRequestPaused) { t.browser.answerRequest(from.Session, t, e) })
}

// answerRequest decides what becomes of a paused request. tab is nil for a worker's.
func (b *Browser) answerRequest(session *wire.Session, tab *Tab, paused fetch.EventRequestPaused) {
	switch {
	case paused.ResponseStatusCode != 0 || paused.ResponseErrorReason != "":
		tab.continueResponse(session, paused)
		return
	case tab != nil && tab.visitsStorage:
		wire.Send(session, fetch.FulfillRequest, storagePage.reply(paused.RequestID, ""))
		return
	}
	request := pausedRequest{EventRequestPaused: paused, session: session, tab: tab, headers: http.Header{}}
	for name, value := range paused.Request.Headers {
		if text, ok := value.(string); ok {
			request.headers.Set(name, text)
		}
	}
	for _, route := range slices.Backward(b.rules.Routes) {
		if !route.matches(cmp.Or(request.preflightFor(), paused.Request.Method), paused.Request.URL) {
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
	fetch.EventRequestPaused
	session *wire.Session
	tab     *Tab
	headers http.Header
}

// preflightFor returns the method that a CORS preflight asks leave for, or "" for any other request.
func (p pausedRequest) preflightFor() string {
	if p.Request.Method != http.MethodOptions {
		return ""
	}
	return p.headers.Get("Access-Control-Request-Method")
}

func (b *Browser) delay(request pausedRequest, route Route) {
	b.delayed++
	go func() {
		select {
		case <-time.After(route.Delay):
		case <-b.conn.Disconnected():
			return
		}
		b.mu.Lock()
		defer b.mu.Unlock()
		request.follow(route)
		if b.delayed--; !b.isRouting() {
			b.interceptEverywhere()
		}
	}()
}

// follow does what a route says. The caller holds the lock.
func (p pausedRequest) follow(route Route) {
	method := p.preflightFor()
	switch {
	case route.Abort:
		wire.Send(p.session, fetch.FailRequest, fetch.FailRequestParams{
			RequestID: p.RequestID, ErrorReason: network.ErrorReasonConnectionFailed,
		})
		return
	case route.Forward != nil:
		p.session.Send(fetch.ContinueRequest.Method, route.Forward.apply(p.EventRequestPaused, p.headers, method != ""))
		return
	case method != "":
		route = Route{Status: http.StatusNoContent, Headers: map[string]string{
			"Access-Control-Allow-Methods": method, "Access-Control-Allow-Headers": p.headers.Get("Access-Control-Request-Headers"),
		}}
	}
	reply := route.reply(p.RequestID, p.headers.Get("Origin"))
	if headers := p.tab.saveHeaders(p.EventRequestPaused, route.Status, reply.ResponseHeaders); headers != nil {
		reply.ResponseHeaders = headers
	}
	wire.Send(p.session, fetch.FulfillRequest, reply)
}

func (r Route) matches(method, url string) bool {
	return r.URL.MatchesGlob(url) && (r.Method == "" || strings.EqualFold(r.Method, method))
}

func (r Route) reply(request fetch.RequestID, origin string) fetch.FulfillRequestParams {
	headers := http.Header{"Cache-Control": {"no-store"}, "Content-Type": {http.DetectContentType(r.Body)}}
	if origin != "" {
		// A stub allows cross-origin requests from the page.
		headers.Set("Access-Control-Allow-Origin", origin)
		headers.Set("Access-Control-Allow-Credentials", "true")
	}
	for name, value := range r.Headers {
		headers.Set(name, value)
	}
	reply := fetch.FulfillRequestParams{RequestID: request, ResponseCode: int64(r.Status), Body: r.Body}
	if http.StatusText(r.Status) == "" {
		reply.ResponsePhrase = "Stubbed" // the browser has no phrase for this status
	}
	reply.ResponseHeaders = headerEntries(headers)
	return reply
}
