package cdp

import (
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

func (b *chromium) interceptEverywhere() (replies []*wire.Reply) {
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

// answersChallenges reports whether a session's context has credentials. The caller holds the lock.
func (b *chromium) answersChallenges(session string) bool {
	in, _ := b.contextOfSession(session)
	return len(b.contexts[in].options.Credentials) > 0
}

// pausedRequests returns the patterns of what must pause in a tab, or in a worker if t is nil. The caller holds the lock.
func (b *chromium) pausedRequests(session *wire.Session, t *tab) (patterns []*fetch.RequestPattern) {
	if b.network.Routing || b.answersChallenges(session.ID) || t != nil && t.pausesAll {
		patterns = append(patterns, &fetch.RequestPattern{URLPattern: "*"})
	}
	if t != nil && t.awaitsDownload {
		patterns = append(patterns, &fetch.RequestPattern{
			ResourceType: network.ResourceTypeDocument, RequestStage: fetch.RequestStageResponse,
		})
	}
	return patterns
}

// intercept puts pausedRequests in force in a session. The caller holds the lock.
func (b *chromium) intercept(session *wire.Session, t *tab) *wire.Reply {
	// A page never requests what is in its memory cache, so no route would see it.
	send(session, network.SetCacheDisabled, network.SetCacheDisabledParams{CacheDisabled: b.network.Routing})
	if patterns := b.pausedRequests(session, t); patterns != nil {
		return send(session, fetch.Enable, fetch.EnableParams{
			Patterns: patterns, HandleAuthRequests: new(b.answersChallenges(session.ID)),
		})
	}
	return send(session, fetch.Disable, cdp.Empty{})
}

func (t *tab) PauseAll(on bool) driver.Pending {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	t.pausesAll = on
	send(t.session.Session, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: on})
	reply := t.browser.intercept(t.session.Session, t)
	return func(ctx context.Context) error { return reply.Wait(ctx, nil) }
}

func (b *chromium) handleInterception(session *wire.Session, from driver.From, event wire.Message) {
	on(event, fetch.RequestPaused, func(e fetch.EventRequestPaused) {
		paused, headers := pausedRequest{session, e.RequestID}, http.Header{}
		from.Frame = driver.FrameID(e.FrameID)
		if e.ResponseStatusCode != 0 || e.ResponseErrorReason != "" {
			for _, entry := range e.ResponseHeaders {
				headers.Add(entry.Name, entry.Value)
			}
			resume := func(headers http.Header) { paused.continueResponse(e.ResponseStatusCode, headers) }
			b.emit(driver.ResponsePaused{From: from, Status: int(e.ResponseStatusCode), Headers: headers, Continue: resume})
			return
		}
		for name, value := range e.Request.Headers {
			if text, ok := value.(string); ok {
				headers.Set(name, text)
			}
		}
		b.emit(driver.RequestPaused{
			From: from, ID: string(e.NetworkID), Method: e.Request.Method, URL: e.Request.URL, Headers: headers,
			IsDocument: e.ResourceType == network.ResourceTypeDocument, Answer: paused,
		})
	})
	on(event, fetch.AuthRequired, func(e fetch.EventAuthRequired) {
		paused := pausedRequest{session, e.RequestID}
		if e.AuthChallenge.Source == fetch.AuthChallengeSourceProxy {
			paused.answerChallenge(fetch.AuthChallengeResponse{Response: fetch.AuthChallengeResponseResponseDefault})
			return
		}
		b.emit(driver.Challenged{From: from, ID: string(e.RequestID), URL: e.Request.URL, Answer: paused.signIn})
	})
}

// pausedRequest implements driver.Interception.
type pausedRequest struct {
	session *wire.Session
	id      fetch.RequestID
}

// continueParams is fetch.ContinueRequestParams with a body that can be empty.
type continueParams struct {
	RequestID fetch.RequestID      `json:"requestId"`
	URL       string               `json:"url,omitzero"`
	Method    string               `json:"method,omitzero"`
	PostData  *[]byte              `json:"postData,omitzero"`
	Headers   []*fetch.HeaderEntry `json:"headers,omitzero"`
}

func (p pausedRequest) Continue(changes driver.RequestChanges) {
	params := continueParams{RequestID: p.id, URL: changes.URL, Method: changes.Method, PostData: changes.Body}
	if changes.Headers != nil {
		params.Headers = headerEntries(changes.Headers)
	}
	p.session.Send(fetch.ContinueRequest.Method, params)
}

func (p pausedRequest) Fail() {
	send(p.session, fetch.FailRequest, fetch.FailRequestParams{RequestID: p.id, ErrorReason: network.ErrorReasonConnectionFailed})
}

func (p pausedRequest) Fulfill(status int, headers http.Header, body []byte) {
	reply := fetch.FulfillRequestParams{RequestID: p.id, ResponseCode: int64(status), ResponseHeaders: headerEntries(headers), Body: body}
	if http.StatusText(status) == "" {
		reply.ResponsePhrase = "Stubbed" // the browser has no phrase for this status
	}
	send(p.session, fetch.FulfillRequest, reply)
}

func (p pausedRequest) continueResponse(status int64, headers http.Header) {
	if headers == nil {
		p.Continue(driver.RequestChanges{})
		return
	}
	send(p.session, fetch.ContinueResponse, fetch.ContinueResponseParams{
		RequestID: p.id, ResponseCode: status, ResponsePhrase: "OK", ResponseHeaders: headerEntries(headers),
	})
}

func (p pausedRequest) signIn(credentials *driver.Credentials) {
	if credentials == nil {
		p.answerChallenge(fetch.AuthChallengeResponse{Response: fetch.AuthChallengeResponseResponseCancelAuth})
		return
	}
	p.answerChallenge(fetch.AuthChallengeResponse{
		Response: fetch.AuthChallengeResponseResponseProvideCredentials, Username: credentials.User, Password: credentials.Password,
	})
}

func (p pausedRequest) answerChallenge(answer fetch.AuthChallengeResponse) {
	send(p.session, fetch.ContinueWithAuth, fetch.ContinueWithAuthParams{RequestID: p.id, AuthChallengeResponse: &answer})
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
