package web

import (
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
)

// MaxExchanges is how many of its latest requests a player's log keeps.
const MaxExchanges = 10_000

// exchange is an entry of the log. Its times are on the browser's clock, in seconds, and its headers are decoded only on request.
type exchange struct {
	id, method, url, kind, failure  string
	protocol                        string
	number, status                  int
	started, answered, finished     float64
	requestHeaders, responseHeaders driver.Headers
	// next is the request that a redirect led to.
	next         *exchange
	readResponse driver.BodyReader
	// byWorker is set for a request of a service or shared worker, and viaWorker for one that a service worker answered.
	byWorker, viaWorker bool
	// usedNetwork is set if the browser reports the headers that really went over the network, apart from the other events.
	usedNetwork               bool
	requestBody, responseBody body
}

// requestChain is a request, and those that its redirects led to. They share an id.
type requestChain struct {
	hops []*exchange
	// sent and received hold the headers of each hop that used the network. They may come before the hop's own events.
	sent, received []driver.Headers
	// stub is the body with which a route has answered the last hop.
	stub *[]byte
}

// traffic is the log of one player's requests. The browser's lock guards it.
type traffic struct {
	exchanges []*exchange
	chains    map[string]*requestChain
	count     int
	// clockOffset is the least that this machine's clock has been ahead of an event's time, which is nearly the true difference.
	clockOffset float64
	// bodyBytes is the size of all the bodies that are kept.
	bodyBytes int
	// watched is set once the log has been read. Until then a response wakes no wait.
	watched bool
	// hidden says why the log may lack requests, or is "".
	hidden string
	// fetched fires when the browser has answered a request for a body.
	fetched ui.Signal
}

// clockStart is the zero of traffic.clockOffset.
var clockStart = time.Now()

// trafficOf returns a player's log. The caller holds the lock.
func (b *Browser) trafficOf(player string) *traffic {
	if b.traffic[player] == nil {
		b.traffic[player] = &traffic{chains: map[string]*requestChain{}, clockOffset: math.Inf(1)}
	}
	return b.traffic[player]
}

// logTraffic adds an event to a player's log.
func (b *Browser) logTraffic(player string, event driver.Event) {
	update := func(step driver.Step, change func(*traffic, *exchange)) {
		log := b.trafficOf(player)
		if x := log.latest(step.ID); x != nil {
			log.noteTime(step.At)
			x.readResponse = step.ReadResponse
			change(log, x)
			b.announceTraffic(player)
		}
	}
	switch e := event.(type) {
	case driver.RequestSent:
		log := b.trafficOf(player)
		if x := log.begin(e); x != nil {
			b.keepRequestBody(log, x, e)
			b.announceTraffic(player)
		}
	case driver.ResponseStarted:
		update(e.Step, func(log *traffic, x *exchange) {
			x.answer(e.Response, e.At)
			if stub := log.chain(x.id).stub; stub != nil {
				log.store(&x.responseBody, *stub)
			}
		})
	case driver.ResponseEnded:
		update(e.Step, func(log *traffic, x *exchange) {
			x.finished = e.At
			b.keepResponseBody(log, x)
		})
	case driver.RequestFailed:
		update(e.Step, func(_ *traffic, x *exchange) {
			if x.finished = e.At; x.status == 0 || !e.MayBeAnswered {
				x.failure = e.Reason
			}
		})
	case driver.RawHeaders:
		if chain := b.trafficOf(player).chain(e.ID); e.OfResponse {
			chain.received = append(chain.received, e.Headers)
		} else {
			chain.sent = append(chain.sent, e.Headers)
		}
	}
}

func (b *Browser) announceTraffic(player string) {
	if !b.traffic[player].watched {
		return
	}
	for _, tab := range b.tabs {
		if tab.player == player {
			tab.changed.Fire()
		}
	}
}

func (l *traffic) noteTime(timestamp float64) {
	if timestamp > 0 {
		l.clockOffset = min(l.clockOffset, time.Since(clockStart).Seconds()-timestamp)
	}
}

// timeOf converts a time of the browser's. An event's arrival would not do, because it may come after the next action has begun.
func (l *traffic) timeOf(timestamp float64) time.Time {
	if timestamp == 0 {
		return time.Time{}
	}
	return clockStart.Add(time.Duration((timestamp + l.clockOffset) * float64(time.Second)))
}

func (l *traffic) chain(id string) *requestChain {
	if l.chains[id] == nil {
		l.chains[id] = &requestChain{}
	}
	return l.chains[id]
}

func (l *traffic) latest(id string) *exchange {
	if chain := l.chains[id]; chain != nil && len(chain.hops) > 0 {
		return chain.hops[len(chain.hops)-1]
	}
	return nil
}

// begin adds a request. It returns nil for one that is not logged: a CORS preflight, whose success says nothing about the
// request that it asks leave for, and an address that holds its own content.
func (l *traffic) begin(e driver.RequestSent) *exchange {
	previous, address := l.latest(e.ID), e.URL
	isLocal := strings.HasPrefix(address, "data:") || strings.HasPrefix(address, "blob:") || strings.HasPrefix(address, "chrome")
	if isLocal || e.IsPreflight || previous != nil && e.Redirect == nil {
		return nil
	}
	l.noteTime(e.At)
	l.count++
	x := &exchange{
		id: e.ID, number: l.count, method: e.Method, url: address, kind: e.Kind, byWorker: e.ByWorker,
		started: e.At, requestHeaders: e.Headers, readResponse: e.ReadResponse,
	}
	if previous != nil {
		previous.answer(*e.Redirect, e.At)
		previous.finished, previous.next, previous.responseBody = e.At, x, body{known: true}
	}
	if len(l.exchanges) == MaxExchanges {
		l.dropOldest()
	}
	l.exchanges = append(l.exchanges, x)
	l.chain(x.id).hops = append(l.chain(x.id).hops, x)
	return x
}

func (l *traffic) dropOldest() {
	oldest := l.exchanges[0]
	l.exchanges[0], l.exchanges = nil, l.exchanges[1:]
	l.dropBodies(oldest)
	if oldest.next == nil {
		delete(l.chains, oldest.id)
	}
}

func (x *exchange) answer(response driver.Response, at float64) {
	x.status, x.responseHeaders, x.viaWorker = response.Status, response.Headers, response.ViaWorker
	x.answered, x.usedNetwork, x.protocol = at, response.HasRawHeaders, response.Protocol
}

// repeats reports whether x is only a service worker's copy of a response that the worker's own request got.
func (x *exchange) repeats(own *exchange) bool {
	return own.method == x.method && own.url == x.url && own.status == x.status && own.started >= x.started && own.started <= x.answered
}

// matching lists the exchanges whose address matches. A request that a service worker passed on is listed once.
func (l *traffic) matching(glob ui.Pattern) []*exchange {
	re := glob.Glob()
	var found []*exchange
	for _, x := range l.exchanges {
		if re.MatchString(x.url) {
			found = append(found, x)
		}
	}
	return withoutRepeats(found)
}

func withoutRepeats(found []*exchange) []*exchange {
	byWorkers := slices.DeleteFunc(slices.Clone(found), func(x *exchange) bool { return !x.byWorker })
	return slices.DeleteFunc(found, func(x *exchange) bool {
		if !x.viaWorker {
			return false
		}
		at := slices.IndexFunc(byWorkers, x.repeats)
		if at >= 0 {
			byWorkers = slices.Delete(byWorkers, at, at+1)
		}
		return at >= 0
	})
}

func (l *traffic) summary(x *exchange) ui.Exchange {
	summary := ui.Exchange{
		Number: x.number, Method: x.method, URL: x.url, Kind: x.kind, Status: x.status, Failure: x.failure,
		Protocol: x.protocol, Started: l.timeOf(x.started), Answered: l.timeOf(x.answered), Finished: l.timeOf(x.finished),
	}
	if x.next != nil {
		summary.Next = new(l.summary(x.next))
	}
	return summary
}

// Exchanges lists a player's requests whose address matches a glob, oldest first, without their headers and bodies.
func (b *Browser) Exchanges(player string, glob ui.Pattern) []ui.Exchange {
	b.mu.Lock()
	defer b.mu.Unlock()
	log := b.trafficOf(player)
	log.watched = true
	var summaries []ui.Exchange
	for _, x := range log.matching(glob) {
		summaries = append(summaries, log.summary(x))
	}
	return summaries
}

// HiddenRequests says why a player may have made requests that are not logged and that no route sees. Otherwise it returns "".
func (b *Browser) HiddenRequests(player string) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.trafficOf(player).hidden
}

// headersOf returns an exchange's headers. Those that went over the network are preferred, since only they have the cookies.
func (l *traffic) headersOf(x *exchange) (request, response http.Header) {
	sent, received := x.requestHeaders, x.responseHeaders
	chain, at := l.chain(x.id), 0
	for _, hop := range chain.hops[:max(slices.Index(chain.hops, x), 0)] {
		if hop.usedNetwork {
			at++
		}
	}
	if (x.usedNetwork || x.status == 0) && at < len(chain.sent) {
		sent = chain.sent[at]
	}
	response = decodeHeaders(received)
	if x.usedNetwork && at < len(chain.received) {
		// These are added and do not replace the others, because a 304 repeats only some of the headers in the cache.
		maps.Copy(response, decodeHeaders(chain.received[at]))
	}
	return decodeHeaders(sent), response
}

func decodeHeaders(headers driver.Headers) http.Header {
	if headers == nil { // a request with no response has none
		return http.Header{}
	}
	return headers()
}
