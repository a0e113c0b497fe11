package cdp

import (
	"net/http"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/cdp/wire"
)

// maxRequests limits how many of its latest requests a tab remembers.
const maxRequests = 500

// networkEvent holds the few fields that are needed from the network's events, which are large and frequent.
type networkEvent struct {
	RequestID string `json:"requestId"`
	Type      string `json:"type"`
	FrameID   string `json:"frameId"`
	Canceled  bool   `json:"canceled"`
	Request   struct {
		Method string `json:"method"`
		URL    string `json:"url"`
	} `json:"request"`
	Response struct {
		Status int    `json:"status"`
		URL    string `json:"url"`
	} `json:"response"`
}

var (
	requestSent      = cdp.Event[networkEvent]{Method: network.RequestWillBeSent.Method}
	responseReceived = cdp.Event[networkEvent]{Method: network.ResponseReceived.Method}
	loadingFailed    = cdp.Event[networkEvent]{Method: network.LoadingFailed.Method}
)

func (t *Tab) handleNetwork(event wire.Event) {
	wire.On(event, requestSent, func(e networkEvent) {
		// A redirect repeats the event, with the same id.
		if e.Type != "XHR" && e.Type != "Fetch" || t.request(e.RequestID) != nil {
			return
		}
		if len(t.requests) == maxRequests {
			t.requests = slices.Delete(t.requests, 0, maxRequests/2)
		}
		t.requests = append(t.requests, ui.Request{ID: e.RequestID, Method: e.Request.Method, URL: e.Request.URL, Started: time.Now()})
	})
	// The headers count as the answer, because the browser never reports the end of a stream, or of a body that nothing reads.
	wire.On(event, responseReceived, func(e networkEvent) {
		failed := e.Response.Status >= http.StatusBadRequest
		if t.answer(t.request(e.RequestID), failed); failed {
			t.noteErrorStatus(e)
		}
	})
	wire.On(event, loadingFailed, func(e networkEvent) {
		request := t.request(e.RequestID)
		if request != nil && request.Answered.IsZero() && !e.Canceled {
			t.noteNoAnswer(request)
		}
		t.answer(request, !e.Canceled)
	})
	// No event ends the requests of a document that is replaced.
	wire.On(event, page.FrameNavigated, func(e page.EventFrameNavigated) {
		if e.Frame.ID == t.session.frame {
			for i := range t.requests {
				t.answer(&t.requests[i], false)
			}
		}
	})
}

func (t *Tab) request(id string) *ui.Request {
	for i := range slices.Backward(t.requests) {
		if t.requests[i].ID == id {
			return &t.requests[i]
		}
	}
	return nil
}

func (t *Tab) answer(request *ui.Request, failed bool) {
	if request != nil && request.Answered.IsZero() {
		request.Answered, request.Failed = time.Now(), failed
	}
}

// Requests implements ui.Page.
func (t *Tab) Requests(since time.Time) []ui.Request {
	return locked(t, func() []ui.Request {
		return slices.DeleteFunc(slices.Clone(t.requests), func(r ui.Request) bool { return r.Started.Before(since) })
	})
}
