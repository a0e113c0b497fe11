package web

import (
	"net/http"
	"slices"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
)

// maxRequests limits how many of its latest requests a tab remembers.
const maxRequests = 500

func (t *Tab) handleNetwork(event driver.Event) {
	switch e := event.(type) {
	case driver.RequestSent:
		// A redirect repeats the event, with the same id.
		if e.Kind != driver.KindXHR && e.Kind != driver.KindFetch || t.request(e.ID) != nil {
			return
		}
		if len(t.requests) == maxRequests {
			t.requests = slices.Delete(t.requests, 0, maxRequests/2)
		}
		t.requests = append(t.requests, ui.Request{ID: e.ID, Method: e.Method, URL: e.URL, Started: time.Now()})
	case driver.ResponseStarted:
		// The headers count as the answer, because the browser never reports the end of a stream, or of a body that nothing reads.
		failed := e.Status >= http.StatusBadRequest
		if t.answer(t.request(e.ID), failed); failed {
			t.noteErrorStatus(e)
		}
	case driver.RequestFailed:
		request := t.request(e.ID)
		if request != nil && request.Answered.IsZero() && !e.Canceled {
			t.noteNoAnswer(request)
		}
		t.answer(request, !e.Canceled)
	case driver.Committed:
		// No event ends the requests of a document that is replaced.
		if e.IsTop() {
			for i := range t.requests {
				t.answer(&t.requests[i], false)
			}
		}
	}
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
