// Package mcp serves the tools over the Model Context Protocol and plain HTTP.
// The parent process handles the protocol and a worker makes the calls. That way the
// client gets a response and the record is finished even if a call kills the worker.
package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"image/jpeg"
	"io"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/engine/agent/replay"
	"kasmstar/engine/agent/tools"
)

// request is a message from the parent. A request with no tool cancels the call in progress.
type request struct {
	Tool string
	// Arguments need not be valid JSON.
	Arguments []byte
}

// response is the worker's message for each call.
type response struct {
	Text   string
	JPEG   []byte
	Row    int
	Status tools.Status
	// Last is set when the session ends with this call.
	Last bool
}

// pendingCall is a request with a context that ends when the call is cancelled.
type pendingCall struct {
	request
	ctx context.Context
}

// ServeWorker is the worker's side. It makes the calls that come over conn in a new
// session, until the parent closes conn, a call ends the session, or ctx ends.
func ServeWorker(ctx context.Context, options engine.Options, scenario engine.Scenario, conn io.ReadWriter) {
	session := engine.Open(ctx, options, scenario)
	executor, err := tools.Open(session, tools.MCP, nil)
	if err == nil {
		replay.BeginSession(session)
		err = serveCalls(ctx, session, executor, conn)
	}
	_ = session.Close(err) // the error is in the record
}

func serveCalls(ctx context.Context, session *engine.Session, executor *tools.Executor, conn io.ReadWriter) error {
	calls, responses := readCalls(conn), json.NewEncoder(conn)
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case next, open := <-calls:
			if !open {
				return nil
			}
			result := executor.CallContext(next.ctx, next.Tool, next.Arguments)
			last := result.Finished || ctx.Err() != nil || fault.Is(result.Err, fault.OutOfBudget)
			if result.Status == tools.Fatal && !last {
				// The run has failed, but the session stays open so that the client can inspect the app.
				session.Stop(result.Err)
				session.Resume()
				result.Text += "\nThis fails the run."
			}
			if !last { // the last answer lists every warning
				for _, warning := range session.NewWarnings() {
					result.Text += "\n" + session.Env().Redactor().Text(warning.Explain())
				}
			}
			quality := session.Env().Config().Evidence.JPEGQuality
			_ = responses.Encode(responseOf(result, last, quality)) // the next read detects a broken connection
			if last {
				return result.Err
			}
		}
	}
}

func readCalls(conn io.Reader) <-chan pendingCall {
	calls := make(chan pendingCall, 1)
	go func() {
		defer close(calls)
		cancel := func() {}
		for lines := json.NewDecoder(conn); ; {
			var next pendingCall
			err := lines.Decode(&next.request)
			if cancel(); err != nil {
				return
			}
			if next.Tool != "" {
				next.ctx, cancel = context.WithCancel(context.Background())
				calls <- next
			}
		}
	}()
	return calls
}

func responseOf(result tools.Result, last bool, quality int) response {
	resp := response{Text: result.Text, Row: result.Row.N, Status: result.Status, Last: last}
	var encoded bytes.Buffer
	if result.Picture != nil && jpeg.Encode(&encoded, result.Picture, &jpeg.Options{Quality: quality}) == nil {
		resp.JPEG = encoded.Bytes()
	}
	return resp
}
