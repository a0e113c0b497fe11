package mcp

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// ServeStream serves one client until it closes its end or the session ends. The
// error describes a broken stream. The caller ends the session.
func (s *Server) ServeStream(ctx context.Context, in io.ReadCloser, out io.WriteCloser) error {
	client, err := s.protocol.Connect(ctx, &serialConn{Transport: &sdk.IOTransport{Reader: in, Writer: out}, ended: s.record.Done()}, nil)
	if err != nil {
		return err
	}
	return client.Wait()
}

// serialConn is a connection that runs tool calls one at a time, in order of arrival.
// It reports the end of the input only after every call has been answered. Without it,
// the SDK runs calls concurrently and drops those in progress when the input ends.
type serialConn struct {
	sdk.Transport
	sdk.Connection
	ended <-chan struct{}

	incoming chan jsonrpc.Message
	answered chan struct{}
	// inputErr is set before incoming is closed.
	inputErr error
	queued   []*jsonrpc.Request

	mu sync.Mutex
	// inFlight holds the requests that the SDK has received and not yet answered. The value is true for a tool call.
	inFlight map[jsonrpc.ID]bool
}

func (c *serialConn) Connect(ctx context.Context) (sdk.Connection, error) {
	var err error
	if c.Connection, err = c.Transport.Connect(ctx); err != nil {
		return nil, err
	}
	c.incoming, c.answered, c.inFlight = make(chan jsonrpc.Message), make(chan struct{}, 1), map[jsonrpc.ID]bool{}
	go func(incoming chan<- jsonrpc.Message) {
		defer close(incoming)
		for {
			var message jsonrpc.Message
			if message, c.inputErr = c.Connection.Read(ctx); c.inputErr != nil {
				return
			}
			incoming <- message
		}
	}(c.incoming)
	return c, nil
}

func (c *serialConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	var end error
	for ended := c.ended; ; {
		if next := c.dequeue(); next != nil {
			return next, nil
		}
		if c.incoming == nil {
			end = c.inputErr
		}
		if end != nil && c.isIdle() {
			return nil, end
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-ended:
			ended, end = nil, io.EOF
		case <-c.answered:
		case message, open := <-c.incoming:
			if !open {
				c.incoming = nil
			} else if !c.enqueue(message) {
				return message, nil
			}
		}
	}
}

// enqueue queues a tool call and reports whether the message was one. It marks any other call as in flight.
func (c *serialConn) enqueue(message jsonrpc.Message) bool {
	request, ok := message.(*jsonrpc.Request)
	switch {
	case !ok:
	case request.Method == "notifications/cancelled":
		var params sdk.CancelledParams
		_ = json.Unmarshal(request.Params, &params) // the SDK reports malformed parameters
		id, _ := jsonrpc.MakeID(params.RequestID)
		c.queued = slices.DeleteFunc(c.queued, func(waiting *jsonrpc.Request) bool { return waiting.ID == id })
	case request.IsCall() && request.Method == "tools/call":
		c.queued = append(c.queued, request)
		return true
	case request.IsCall() && request.Method != "subscriptions/listen": // a listen request is never answered
		c.mu.Lock()
		defer c.mu.Unlock()
		if _, duplicate := c.inFlight[request.ID]; !duplicate {
			c.inFlight[request.ID] = false
		}
	}
	return false
}

// dequeue returns the next tool call, or nil if there is none or the previous one is still in flight.
func (c *serialConn) dequeue() *jsonrpc.Request {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, callsTool := range c.inFlight {
		if callsTool {
			return nil
		}
	}
	if len(c.queued) == 0 {
		return nil
	}
	next := c.queued[0]
	c.queued, c.inFlight[next.ID] = c.queued[1:], true
	return next
}

func (c *serialConn) isIdle() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.inFlight) == 0 && len(c.queued) == 0
}

func (c *serialConn) Write(ctx context.Context, message jsonrpc.Message) error {
	response, isResponse := message.(*jsonrpc.Response)
	if !isResponse {
		return c.Connection.Write(ctx, message)
	}
	// Hold the lock during the write, because a client may reuse the ID as soon as it has read the response.
	c.mu.Lock()
	defer c.mu.Unlock()
	err := c.Connection.Write(ctx, message)
	delete(c.inFlight, response.ID)
	select {
	case c.answered <- struct{}{}:
	default:
	}
	return err
}
