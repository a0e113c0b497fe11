package cdp

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"

	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

// aborted is the browser's error for a request that it or the page no longer wants.
const aborted = "net::ERR_ABORTED"

type responseEvent struct {
	URL               string    `json:"url"`
	Status            int       `json:"status"`
	Headers           wire.JSON `json:"headers"`
	Protocol          string    `json:"protocol"`
	FromServiceWorker bool      `json:"fromServiceWorker"`
}

func (r responseEvent) translate(hasRawHeaders bool) driver.Response {
	return driver.Response{
		Status: r.Status, Headers: headersOf(r.Headers), Protocol: r.Protocol, ViaWorker: r.FromServiceWorker, HasRawHeaders: hasRawHeaders,
	}
}

// networkEvent has the few fields that are needed from any of the network's events, which are large and frequent.
type networkEvent struct {
	FrameID   driver.FrameID    `json:"frameId"`
	RequestID network.RequestID `json:"requestId"`
	Type      string            `json:"type"`
	Timestamp float64           `json:"timestamp"`
	Request   struct {
		Method          string                   `json:"method"`
		URL             string                   `json:"url"`
		Headers         wire.JSON                `json:"headers"`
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
	Headers              wire.JSON      `json:"headers"`
	Canceled             bool           `json:"canceled"`
	ErrorText            string         `json:"errorText"`
	CorsErrorStatus      struct {
		CorsError string `json:"corsError"`
	} `json:"corsErrorStatus"`
}

func (b *chromium) SetNetwork(wanted driver.Network) driver.Pending {
	b.mu.Lock()
	defer b.mu.Unlock()
	var replies []*wire.Reply
	before := b.network
	b.network = wanted
	if wanted.MaxBodyBytes != before.MaxBodyBytes {
		for _, session := range b.sessions {
			replies = append(replies, b.enableNetwork(session.Session))
		}
		for _, w := range b.workers {
			b.enableNetwork(w.Session) // a stopped worker does not answer
		}
	}
	if wanted.Routing != before.Routing {
		replies = append(replies, b.interceptEverywhere()...)
	}
	return driver.Each(replies...)
}

// enableNetwork switches on a session's network events. The caller holds the lock.
func (b *chromium) enableNetwork(session *wire.Session) *wire.Reply {
	// Without limits, each event would carry its request's body, and the browser would keep every reply.
	one, all := new(int64(b.network.MaxBodyBytes)), new(int64(b.network.MaxKeptBytes))
	return send(session, network.Enable, network.EnableParams{
		MaxPostDataSize: one, MaxTotalBufferSize: all, MaxResourceBufferSize: one,
		// This keeps a body that the page does not read, or is replaced too soon to give. The command configureDurableMessages
		// would do so too, but loses the bodies that service workers make.
		EnableDurableMessages: new(b.network.KeepUnread),
	})
}

// handleNetwork reports requests. One request's events may come from several sessions, as when it loads a frame or a worker.
func (b *chromium) handleNetwork(session *wire.Session, from driver.From, event wire.Message) {
	if !strings.HasPrefix(event.Method, "Network.") {
		return
	}
	report := func(method string, translate func(driver.Step, networkEvent) driver.Event) {
		on(event, cdp.Event[networkEvent]{Method: method}, func(e networkEvent) {
			from.Frame = e.FrameID
			read := func(ctx context.Context) ([]byte, error) {
				result, err := call(ctx, session, network.GetResponseBody, network.GetResponseBodyParams{RequestID: e.RequestID})
				return result.Body, err
			}
			b.emit(translate(driver.Step{From: from, ID: string(e.RequestID), At: e.Timestamp, ReadResponse: read}, e))
		})
	}
	report(network.RequestWillBeSent.Method, func(step driver.Step, e networkEvent) driver.Event { return b.requestOf(session, step, e) })
	report(network.ResponseReceived.Method, func(step driver.Step, e networkEvent) driver.Event {
		response := e.Response.translate(e.HasExtraInfo)
		return driver.ResponseStarted{Step: step, Response: response, URL: e.Response.URL, Kind: strings.ToLower(e.Type)}
	})
	report(network.LoadingFinished.Method, func(step driver.Step, _ networkEvent) driver.Event { return driver.ResponseEnded{Step: step} })
	report(network.LoadingFailed.Method, func(step driver.Step, e networkEvent) driver.Event {
		failed := driver.RequestFailed{
			Step: step, Reason: e.ErrorText, Canceled: e.Canceled, MayBeAnswered: e.ErrorText == aborted || e.ErrorText == emptyErrorReply,
		}
		if reason := e.CorsErrorStatus.CorsError; reason != "" {
			failed.Reason += " (CORS: " + reason + ")"
		}
		return failed
	})
	report(network.RequestWillBeSentExtraInfo.Method, func(step driver.Step, e networkEvent) driver.Event {
		return driver.RawHeaders{From: step.From, ID: step.ID, Headers: headersOf(e.Headers)}
	})
	report(network.ResponseReceivedExtraInfo.Method, func(step driver.Step, e networkEvent) driver.Event {
		return driver.RawHeaders{From: step.From, ID: step.ID, Headers: headersOf(e.Headers), OfResponse: true}
	})
}

func (b *chromium) requestOf(session *wire.Session, step driver.Step, e networkEvent) driver.RequestSent {
	w, isWorker := b.workers[session.ID]
	sent := driver.RequestSent{
		Step: step, Method: e.Request.Method, URL: e.Request.URL, Kind: strings.ToLower(e.Type), Headers: headersOf(e.Request.Headers),
		IsPreflight: e.Initiator.Type == "preflight", ByWorker: isWorker && !w.dedicated,
	}
	if e.RedirectResponse != nil {
		sent.Redirect = new(e.RedirectResponse.translate(e.RedirectHasExtraInfo))
	}
	parts := e.Request.PostDataEntries
	isBlob := func(part *network.PostDataEntry) bool { return len(part.Bytes) == 0 }
	if e.Request.HasPostData && (len(parts) == 0 || slices.ContainsFunc(parts, isBlob)) {
		sent.ReadBody = func(ctx context.Context) ([]byte, error) {
			result, err := call(ctx, session, network.GetRequestPostData, network.GetRequestPostDataParams{RequestID: e.RequestID})
			return result.PostData, err
		}
		return sent
	}
	for _, part := range parts {
		sent.Body = append(sent.Body, part.Bytes...)
	}
	return sent
}

func headersOf(encoded wire.JSON) driver.Headers {
	return func() http.Header { return decodeHeaders(encoded) }
}

func decodeHeaders(encoded wire.JSON) http.Header {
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
