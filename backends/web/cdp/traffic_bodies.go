package cdp

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/network"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/cdp/wire"
)

// These limit one body, and all the bodies of a player. The oldest are dropped first.
const (
	MaxBodyBytes = 16 << 20
	maxKeptBytes = 128 << 20
)

// Without Rules.KeepContent the browser holds only short bodies, for the record of a failure.
const (
	maxShortBodyBytes = 128 << 10
	maxShortKeptBytes = 8 << 20
)

// body is the body of a request or a response.
type body struct {
	data  []byte
	known bool
	// fetching counts the unanswered requests for it. One that was sent before the response ended is refused.
	fetching int
	// dropped is set if it was over a limit.
	dropped bool
}

// enableNetwork switches on a session's network events. The caller holds the lock.
func (b *Browser) enableNetwork(session *wire.Session) *wire.Reply {
	// Without limits, each event would carry its request's body, and the browser would keep every reply.
	one, all := new(int64(maxShortBodyBytes)), new(int64(maxShortKeptBytes))
	if b.rules.KeepContent {
		one, all = new(int64(MaxBodyBytes)), new(int64(maxKeptBytes))
	}
	return wire.Send(session, network.Enable, network.EnableParams{
		MaxPostDataSize: one, MaxTotalBufferSize: all, MaxResourceBufferSize: one,
		// This keeps a body that the page does not read, or is replaced too soon to give. The command configureDurableMessages
		// would do so too, but loses the bodies that service workers make.
		EnableDurableMessages: new(b.rules.KeepContent),
	})
}

func (l *traffic) store(into *body, data []byte) {
	if into.known || into.dropped {
		return
	}
	if into.dropped = len(data) > MaxBodyBytes; into.dropped {
		return
	}
	for i := 0; i < len(l.exchanges) && l.bodyBytes+len(data) > maxKeptBytes; i++ {
		if old := l.exchanges[i]; into != &old.requestBody && into != &old.responseBody {
			l.dropBodies(old)
		}
	}
	into.data, into.known = data, true
	l.bodyBytes += len(data)
}

func (l *traffic) dropBodies(x *exchange) {
	for _, kept := range []*body{&x.requestBody, &x.responseBody} {
		if len(kept.data) > 0 {
			l.bodyBytes -= len(kept.data)
			kept.data, kept.known, kept.dropped = nil, false, true
		}
	}
}

// noteStub keeps the body with which a route answers a request, which the browser has only if the page reads it.
func (b *Browser) noteStub(request pausedRequest, route Route) {
	isRedirect := route.Status/100 == http.StatusFound/100
	isTooLong := !b.rules.KeepContent && len(route.Body) > maxShortBodyBytes
	if isTooLong || isRedirect || request.preflightFor() != "" || request.Request.Method == http.MethodHead {
		return
	}
	player := b.workers[request.session.ID].player
	if request.tab != nil {
		player = request.tab.player
	}
	b.trafficOf(player).chain(string(request.NetworkID)).stub = &route.Body
}

func (b *Browser) keepRequestBody(log *traffic, x *exchange, e trafficEvent) {
	parts := e.Request.PostDataEntries
	isBlob := func(part *network.PostDataEntry) bool { return len(part.Bytes) == 0 }
	switch {
	case !e.Request.HasPostData:
		log.store(&x.requestBody, nil)
	case len(parts) == 0 || slices.ContainsFunc(parts, isBlob):
		if !b.rules.KeepContent {
			return
		}
		reply := wire.Send(x.session, network.GetRequestPostData, network.GetRequestPostDataParams{RequestID: network.RequestID(x.id)})
		fetchBody(b, log, &x.requestBody, reply, func(result network.GetRequestPostDataResult) []byte { return result.PostData })
	default:
		var data []byte
		for _, part := range parts {
			data = append(data, part.Bytes...)
		}
		log.store(&x.requestBody, data)
	}
}

// keepResponseBody fetches the body of a document or of a script's request at once, since the browser forgets it with the tab.
// The others, such as pictures, are many and seldom wanted, so they are fetched on request. An error's body is always fetched.
func (b *Browser) keepResponseBody(log *traffic, x *exchange) {
	if b.rules.KeepContent && slices.Contains([]string{"Document", "XHR", "Fetch", "Ping"}, x.kind) ||
		x.status >= http.StatusBadRequest && x.hasTellingBody() {
		b.fetchResponseBody(log, x)
	}
}

func (b *Browser) fetchResponseBody(log *traffic, x *exchange) {
	if kept := x.responseBody; kept.known || kept.dropped || x.status == 0 {
		return
	}
	if x.status == http.StatusNoContent || x.method == http.MethodHead {
		log.store(&x.responseBody, nil)
		return
	}
	reply := wire.Send(x.session, network.GetResponseBody, network.GetResponseBodyParams{RequestID: network.RequestID(x.id)})
	fetchBody(b, log, &x.responseBody, reply, func(result network.GetResponseBodyResult) []byte { return result.Body })
}

// fetchBody stores the body in a reply when that comes. The caller holds the lock.
func fetchBody[R any](b *Browser, log *traffic, into *body, reply *wire.Reply, dataOf func(R) []byte) {
	into.fetching++
	go func() {
		var result R
		err := reply.Wait(context.Background(), &result)
		b.mu.Lock()
		defer b.mu.Unlock()
		if into.fetching--; err == nil {
			log.store(into, dataOf(result))
		}
		log.fetched.Fire()
	}()
}

// isArriving reports whether a response that had not ended has begun, and its body can be expected.
func (x *exchange) isArriving() bool {
	return x.status != 0 && !x.responseBody.known && x.kind != "Media" &&
		!strings.HasPrefix(decodeHeaders(x.responseHeaders).Get("Content-Type"), "text/event-stream")
}

// ExchangesInFull is Exchanges with the headers and bodies, which need Rules.KeepContent. It also reports whether the body of a
// response is still arriving.
func (b *Browser) ExchangesInFull(ctx context.Context, player string, glob ui.Pattern) (all []ui.Exchange, arriving bool, err error) {
	b.mu.Lock()
	log := b.trafficOf(player)
	log.watched = true
	found := log.matching(glob)
	var unfinished []*exchange
	for _, x := range found {
		if b.fetchResponseBody(log, x); x.finished == 0 {
			unfinished = append(unfinished, x)
		}
	}
	b.mu.Unlock()
	err = b.await(ctx, &log.fetched, func() bool {
		return !slices.ContainsFunc(found, func(x *exchange) bool { return x.requestBody.fetching+x.responseBody.fetching > 0 })
	})
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, x := range found {
		all = append(all, log.inFull(x))
	}
	return all, slices.ContainsFunc(unfinished, (*exchange).isArriving), err
}

func (l *traffic) inFull(x *exchange) ui.Exchange {
	full := l.summary(x)
	full.RequestHeaders, full.ResponseHeaders = l.headersOf(x)
	full.RequestBody, full.ResponseBody = x.requestBody.content(), x.responseBody.content()
	return full
}

func (b body) content() *string {
	if !b.known {
		return nil
	}
	return new(string(b.data))
}
