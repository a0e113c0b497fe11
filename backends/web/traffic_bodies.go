package web

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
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
	if isTooLong || isRedirect || request.preflightFor() != "" || request.Method == http.MethodHead {
		return
	}
	b.trafficOf(b.playerOf(request.Context)).chain(request.ID).stub = &route.Body
}

func (b *Browser) keepRequestBody(log *traffic, x *exchange, e driver.RequestSent) {
	if e.ReadBody == nil {
		log.store(&x.requestBody, e.Body)
	} else if b.rules.KeepContent || e.BodySize > 0 && e.BodySize <= maxShortBodyBytes {
		b.fetchBody(log, &x.requestBody, e.ReadBody)
	}
}

// keepResponseBody fetches the body of a document or of a script's request at once, since the browser forgets it with the tab.
// The others, such as pictures, are many and seldom wanted, so they are fetched on request. An error's body is always fetched.
func (b *Browser) keepResponseBody(log *traffic, x *exchange) {
	if b.rules.KeepContent && slices.Contains([]string{driver.KindDocument, driver.KindXHR, driver.KindFetch, driver.KindPing}, x.kind) ||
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
	b.fetchBody(log, &x.responseBody, x.readResponse)
}

// fetchBody stores a body when it comes. The caller holds the lock.
func (b *Browser) fetchBody(log *traffic, into *body, read driver.BodyReader) {
	into.fetching++
	go func() {
		data, err := read(context.Background())
		b.mu.Lock()
		defer b.mu.Unlock()
		if into.fetching--; err == nil && len(data) <= b.network().MaxBodyBytes {
			log.store(into, data)
		}
		log.fetched.Fire()
	}()
}

// isArriving reports whether a response that had not ended has begun, and its body can be expected.
func (x *exchange) isArriving() bool {
	return x.status != 0 && !x.responseBody.known && x.kind != driver.KindMedia &&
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
	// A response that arrived meanwhile may show that a request only repeats a service worker's.
	for _, x := range withoutRepeats(found) {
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
