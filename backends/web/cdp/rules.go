package cdp

import (
	"context"
	"maps"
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
	// Matched is set once the route has answered a request. It may be nil.
	Matched *atomic.Bool
}

// SetRules replaces the rules, and returns once they are in force.
func (b *Browser) SetRules(ctx context.Context, rules Rules) error {
	var replies []*wire.Reply
	b.mu.Lock()
	if on := len(rules.Routes) > 0; on != (len(b.rules.Routes) > 0) {
		for _, session := range b.sessions {
			replies = append(replies, interceptRequests(session.Session, on))
		}
		for _, w := range b.workers {
			replies = append(replies, interceptRequests(w.Session, on))
		}
	}
	b.rules = rules
	b.mu.Unlock()
	return awaitEach(ctx, replies)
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

func interceptRequests(session *wire.Session, on bool) *wire.Reply {
	if on {
		enableNetwork(session)
	}
	// A page never requests what is in its memory cache, so no route would see it.
	wire.Send(session, network.SetCacheDisabled, network.SetCacheDisabledParams{CacheDisabled: on})
	if on {
		return wire.Send(session, fetch.Enable, fetch.EnableParams{})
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
	wire.On(event, fetch.RequestPaused, func(e fetch.EventRequestPaused) { answerRequest(from.Session, e, rules.Routes) })
}

func answerRequest(session *wire.Session, paused fetch.EventRequestPaused, routes []Route) {
	headers := http.Header{}
	for name, value := range paused.Request.Headers {
		if text, ok := value.(string); ok {
			headers.Set(name, text)
		}
	}
	method := paused.Request.Method
	preflight := method == http.MethodOptions && headers.Get("Access-Control-Request-Method") != ""
	if preflight {
		method = headers.Get("Access-Control-Request-Method")
	}
	for _, route := range slices.Backward(routes) {
		if !route.matches(method, paused.Request.URL) {
			continue
		}
		if route.Matched != nil {
			route.Matched.Store(true)
		}
		switch {
		case route.Abort:
			wire.Send(session, fetch.FailRequest, fetch.FailRequestParams{
				RequestID: paused.RequestID, ErrorReason: network.ErrorReasonConnectionFailed,
			})
			return
		case preflight:
			route = Route{Status: http.StatusNoContent, Headers: map[string]string{
				"Access-Control-Allow-Methods": method, "Access-Control-Allow-Headers": headers.Get("Access-Control-Request-Headers"),
			}}
		}
		wire.Send(session, fetch.FulfillRequest, route.reply(paused.RequestID, headers.Get("Origin")))
		return
	}
	wire.Send(session, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: paused.RequestID})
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
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		reply.ResponseHeaders = append(reply.ResponseHeaders, &fetch.HeaderEntry{Name: name, Value: headers.Get(name)})
	}
	return reply
}
