// Package mcp serves the tools over the Model Context Protocol and plain HTTP.
// The protocol is spoken by the parent process, and the calls are made in a
// worker, so that a client is answered and the record finished whatever a call does.
package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"image/jpeg"
	"io"
	"sync"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/engine/agent/replay"
	"kasmstar/engine/agent/tools"
)

// request is a line from the parent. One with no tool gives up the call in progress.
type request struct {
	Tool string
	// Arguments need not be valid JSON.
	Arguments []byte
}

// answer is the worker's line for each call.
type answer struct {
	Text    string
	JPEG    []byte
	Row     int
	Trouble tools.Trouble
	// Last is set when the session ends with this call.
	Last bool
}

// call is a request, and a context that ends if it is given up.
type call struct {
	request
	wanted context.Context
}

// Work is the worker's side. It makes the calls that come over conn in a new
// session, until the parent closes conn, a call ends the session, or ctx ends.
func Work(ctx context.Context, options engine.Options, scenario engine.Scenario, conn io.ReadWriter) {
	session := engine.Open(ctx, options, scenario)
	box, err := tools.Open(session, tools.MCP, nil)
	if err == nil {
		replay.BeginSession(session)
		err = serveCalls(ctx, session, box, conn)
	}
	_ = session.Close(err) // the ending is in the record
}

func serveCalls(ctx context.Context, session *engine.Session, box *tools.Executor, conn io.ReadWriter) error {
	calls, answers := readCalls(conn), json.NewEncoder(conn)
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case next, open := <-calls:
			if !open {
				return nil
			}
			result := box.CallWhile(next.wanted, next.Tool, next.Arguments)
			last := result.Finished || ctx.Err() != nil || fault.Is(result.Err, fault.OutOfBudget)
			if result.Trouble == tools.Fatal && !last {
				// The run has failed, and the client may still want to look around.
				session.Stop(result.Err)
				session.Resume()
				result.Text += "\nThis fails the run."
			}
			_ = answers.Encode(answerOf(result, last, session.Env().Config().Evidence.JPEGQuality)) // the next read shows a broken link
			if last {
				return result.Err
			}
		}
	}
}

func readCalls(conn io.Reader) <-chan call {
	calls := make(chan call, 1)
	go func() {
		defer close(calls)
		giveUp := func() {}
		for lines := json.NewDecoder(conn); ; {
			var next call
			err := lines.Decode(&next.request)
			if giveUp(); err != nil {
				return
			}
			if next.Tool != "" {
				next.wanted, giveUp = context.WithCancel(context.Background())
				calls <- next
			}
		}
	}()
	return calls
}

func answerOf(result tools.Result, last bool, quality int) answer {
	a := answer{Text: result.Text, Row: result.Row.N, Trouble: result.Trouble, Last: last}
	var encoded bytes.Buffer
	if result.Picture != nil && jpeg.Encode(&encoded, result.Picture, &jpeg.Options{Quality: quality}) == nil {
		a.JPEG = encoded.Bytes()
	}
	return a
}

// link is the parent's side. It lets one call through at a time.
type link struct {
	conn     io.ReadWriteCloser
	turn     chan struct{}
	writing  sync.Mutex
	requests *json.Encoder
	answers  *json.Decoder
}

func newLink(conn io.ReadWriteCloser) *link {
	return &link{conn: conn, turn: make(chan struct{}, 1), requests: json.NewEncoder(conn), answers: json.NewDecoder(conn)}
}

func (l *link) send(r request) {
	l.writing.Lock()
	defer l.writing.Unlock()
	_ = l.requests.Encode(r) // reading the answer shows a broken link
}

// exchange makes a call. Its error means that ctx ended before the call's turn, or that the worker has gone.
func (l *link) exchange(ctx context.Context, r request) (answer, error) {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return answer{}, ctx.Err()
	}
	l.send(r)
	sent := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		l.send(request{})
		close(sent)
	})
	var a answer
	err := l.answers.Decode(&a)
	if !stop() {
		<-sent // or it could give up the next call
	}
	return a, err
}
