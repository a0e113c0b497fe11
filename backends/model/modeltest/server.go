// Package modeltest serves models for tests: a strict scripted one, and
// llama.cpp's real server with a tiny random model.
package modeltest

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Reply is what the scripted server sends for one request.
type Reply struct {
	Status int // 0 for 200
	Header http.Header
	Body   string
	// Hang sends nothing until the client gives up.
	Hang bool
}

// Message wraps an assistant's message, given as JSON, in a completion.
func Message(message, finishReason string) Reply {
	return Reply{Body: fmt.Sprintf(`{"choices":[{"index":0,"finish_reason":%q,"message":%s}],`+
		`"usage":{"prompt_tokens":100,"completion_tokens":10,"total_tokens":110}}`, finishReason, message)}
}

// Say answers with text.
func Say(text string) Reply {
	return Message(`{"role":"assistant","content":`+quote(text)+`}`, "stop")
}

// Call answers with tool calls, each a name and then its arguments. Every reply
// uses the same ids, as some servers do.
func Call(namesAndArguments ...string) Reply {
	var calls []json.RawMessage
	for pair := range slices.Chunk(namesAndArguments, 2) {
		calls = append(calls, fmt.Appendf(nil, `{"id":"call_%d","type":"function","function":{"name":%s,"arguments":%s}}`,
			len(calls), quote(pair[0]), quote(pair[1])))
	}
	list, _ := json.Marshal(calls)
	return Message(`{"role":"assistant","content":null,"tool_calls":`+string(list)+`}`, "tool_calls")
}

// Refuse answers with an error in OpenAI's form, which may be retried at once.
func Refuse(status int, message string) Reply {
	return Reply{Status: status, Header: http.Header{"Retry-After": {"0"}}, Body: `{"error":{"message":` + quote(message) + `}}`}
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// InTurn answers with each reply in order, and then repeats the last one.
func InTurn(replies ...Reply) func(Request) Reply {
	next := -1
	return func(Request) Reply {
		next = min(next+1, len(replies)-1)
		return replies[next]
	}
}

// Server is a scripted model on loopback. It fails the test on any request that
// the strictest real server would refuse.
type Server struct {
	// URL is the endpoint, which ends in /v1.
	URL string

	mutex    sync.Mutex
	requests []Request
}

// Serve starts a server that lasts as long as the test. It calls answer for one
// request at a time.
func Serve(t testing.TB, answer func(Request) Reply) *Server {
	s := &Server{}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the client went away
		}
		request, err := parseRequest(r, body)
		if err != nil {
			t.Errorf("the model server refused a request: %v", err)
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		s.mutex.Lock()
		s.requests = append(s.requests, request)
		reply := answer(request)
		s.mutex.Unlock()
		if reply.Hang {
			<-r.Context().Done()
			return
		}
		maps.Copy(w.Header(), reply.Header)
		w.WriteHeader(max(reply.Status, http.StatusOK))
		_, _ = io.WriteString(w, reply.Body)
	}))
	t.Cleanup(listener.Close)
	s.URL = listener.URL + "/v1"
	return s
}

// Requests returns the requests so far.
func (s *Server) Requests() []Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.requests)
}
