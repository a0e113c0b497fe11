package cdp

import (
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/network"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/cdp/wire"
)

// MaxExchanges is how many of its latest requests a player's log keeps.
const MaxExchanges = 10_000

// exchange is an entry of the log. Its times are on the browser's clock, in seconds, and its headers are decoded only on request.
type exchange struct {
	id, method, url, kind, failure  string
	protocol                        string
	number, status                  int
	started, answered, finished     float64
	requestHeaders, responseHeaders jsonv2.Value
	// next is the request that a redirect led to.
	next *exchange
	// session is the last to have reported on it, and so the one that has its body.
	session *wire.Session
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
	sent, received []jsonv2.Value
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
	// fetched fires when the browser has answered a request for a body.
	fetched ui.Signal
}

// clockStart is the zero of traffic.clockOffset.
var clockStart = time.Now()

type responseEvent struct {
	Status            int          `json:"status"`
	Headers           jsonv2.Value `json:"headers"`
	Protocol          string       `json:"protocol"`
	FromServiceWorker bool         `json:"fromServiceWorker"`
}

// trafficEvent has the fields that the log needs from any of the network's events.
type trafficEvent struct {
	RequestID string  `json:"requestId"`
	Type      string  `json:"type"`
	Timestamp float64 `json:"timestamp"`
	Request   struct {
		Method          string                   `json:"method"`
		URL             string                   `json:"url"`
		Headers         jsonv2.Value             `json:"headers"`
		HasPostData     bool                     `json:"hasPostData"`
		PostDataEntries []*network.PostDataEntry `json:"postDataEntries"`
	} `json:"request"`
	Initiator struct {
		Type string `json:"type"`
	} `json:"initiator"`
	Response             responseEvent  `json:"response"`
	HasExtraInfo         bool           `json:"hasExtraInfo"`
	RedirectResponse     *responseEvent `json:"redirectResponse"`
	RedirectHasExtraInfo bool           `json:"redirectHasExtraInfo"`
	Headers              jsonv2.Value   `json:"headers"`
	ErrorText            string         `json:"errorText"`
	CorsErrorStatus      struct {
		CorsError string `json:"corsError"`
	} `json:"corsErrorStatus"`
}

func onTraffic(event wire.Event, method string, handle func(trafficEvent)) {
	wire.On(event, cdp.Event[trafficEvent]{Method: method}, handle)
}

// trafficOf returns a player's log. The caller holds the lock.
func (b *Browser) trafficOf(player string) *traffic {
	if b.traffic[player] == nil {
		b.traffic[player] = &traffic{chains: map[string]*requestChain{}, clockOffset: math.Inf(1)}
	}
	return b.traffic[player]
}

// logTraffic adds an event to a player's log. One request's events may come from several sessions, as when it loads a frame or a worker.
func (b *Browser) logTraffic(player string, from *wire.Session, event wire.Event) {
	if !strings.HasPrefix(event.Method, "Network.") || event.Method == network.DataReceived.Method {
		return
	}
	log := b.trafficOf(player)
	update := func(method string, change func(*exchange, trafficEvent)) {
		onTraffic(event, method, func(e trafficEvent) {
			if x := log.latest(e.RequestID); x != nil {
				log.noteTime(e.Timestamp)
				x.session = from
				change(x, e)
				b.announceTraffic(player)
			}
		})
	}
	onTraffic(event, network.RequestWillBeSent.Method, func(e trafficEvent) {
		if x := log.begin(e); x != nil {
			w, isWorker := b.workers[from.ID]
			x.session, x.byWorker = from, isWorker && !w.dedicated
			b.keepRequestBody(log, x, e)
			b.announceTraffic(player)
		}
	})
	update(network.ResponseReceived.Method, func(x *exchange, e trafficEvent) {
		x.answer(e.Response, e.Timestamp, e.HasExtraInfo)
		if stub := log.chain(x.id).stub; stub != nil {
			log.store(&x.responseBody, *stub)
		}
	})
	update(network.LoadingFinished.Method, func(x *exchange, e trafficEvent) {
		x.finished = e.Timestamp
		b.keepResponseBody(log, x)
	})
	update(network.LoadingFailed.Method, (*exchange).fail)
	onTraffic(event, network.RequestWillBeSentExtraInfo.Method, func(e trafficEvent) {
		log.chain(e.RequestID).sent = append(log.chain(e.RequestID).sent, e.Headers)
	})
	onTraffic(event, network.ResponseReceivedExtraInfo.Method, func(e trafficEvent) {
		log.chain(e.RequestID).received = append(log.chain(e.RequestID).received, e.Headers)
	})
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
func (l *traffic) begin(e trafficEvent) *exchange {
	previous, address := l.latest(e.RequestID), e.Request.URL
	isLocal := strings.HasPrefix(address, "data:") || strings.HasPrefix(address, "blob:") || strings.HasPrefix(address, "chrome")
	if isLocal || e.Initiator.Type == "preflight" || previous != nil && e.RedirectResponse == nil {
		return nil
	}
	l.noteTime(e.Timestamp)
	l.count++
	x := &exchange{
		id: e.RequestID, number: l.count, method: e.Request.Method, url: address, kind: e.Type,
		started: e.Timestamp, requestHeaders: e.Request.Headers,
	}
	if previous != nil {
		previous.answer(*e.RedirectResponse, e.Timestamp, e.RedirectHasExtraInfo)
		previous.finished, previous.next, previous.responseBody = e.Timestamp, x, body{known: true}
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

func (x *exchange) answer(response responseEvent, at float64, usedNetwork bool) {
	x.status, x.responseHeaders, x.viaWorker = response.Status, response.Headers, response.FromServiceWorker
	x.answered, x.usedNetwork, x.protocol = at, usedNetwork, response.Protocol
}

func (x *exchange) fail(e trafficEvent) {
	x.finished = e.Timestamp
	// The browser also calls a request aborted when it becomes a download, has no content, or is read only in part.
	if x.status != 0 && (e.ErrorText == "net::ERR_ABORTED" || e.ErrorText == emptyErrorReply) {
		return
	}
	x.failure = e.ErrorText
	if reason := e.CorsErrorStatus.CorsError; reason != "" {
		x.failure += " (CORS: " + reason + ")"
	}
}

// repeats reports whether x is only a service worker's copy of a response that the worker's own request got.
func (x *exchange) repeats(own *exchange) bool {
	return own.method == x.method && own.url == x.url && own.status == x.status && own.started >= x.started && own.started <= x.answered
}

// matching lists the exchanges whose address matches. A request that a service worker passed on is listed once.
func (l *traffic) matching(glob ui.Pattern) []*exchange {
	re := glob.Glob()
	var found, byWorkers []*exchange
	for _, x := range l.exchanges {
		if re.MatchString(x.url) {
			if found = append(found, x); x.byWorker {
				byWorkers = append(byWorkers, x)
			}
		}
	}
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
		Number: x.number, Method: x.method, URL: x.url, Kind: strings.ToLower(x.kind), Status: x.status, Failure: x.failure,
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

func decodeHeaders(encoded jsonv2.Value) http.Header {
	var fields map[string]string
	_ = wire.Decode(encoded, &fields) // a request with no response has none
	headers := http.Header{}
	for name, lines := range fields {
		if !strings.HasPrefix(name, ":") { // HTTP/2 sends the method and the path as headers
			headers[http.CanonicalHeaderKey(name)] = strings.Split(lines, "\n")
		}
	}
	return headers
}
