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

// ServeStream serves one client, until it closes its end or the session ends. The
// error says what was wrong with the stream. The caller ends the session.
func (s *Server) ServeStream(ctx context.Context, in io.ReadCloser, out io.WriteCloser) error {
	client, err := s.protocol.Connect(ctx, &serialConn{Transport: &sdk.IOTransport{Reader: in, Writer: out}, ended: s.record.Done()}, nil)
	if err != nil {
		return err
	}
	return client.Wait()
}

// serialConn is a connection whose tool calls are made in the order in which they
// came, and are all answered before its end is reported. By itself the SDK runs
// calls at once, and drops those under way when the input ends.
type serialConn struct {
	sdk.Transport
	sdk.Connection
	ended <-chan struct{}

	incoming chan jsonrpc.Message
	answered chan struct{}
	// inputErr is set before incoming is closed.
	inputErr error
	held     []*jsonrpc.Request

	mu sync.Mutex
	// open holds the requests that have been passed on and not answered, and whether each calls a tool.
	open map[jsonrpc.ID]bool
}

func (o *serialConn) Connect(ctx context.Context) (sdk.Connection, error) {
	var err error
	if o.Connection, err = o.Transport.Connect(ctx); err != nil {
		return nil, err
	}
	o.incoming, o.answered, o.open = make(chan jsonrpc.Message), make(chan struct{}, 1), map[jsonrpc.ID]bool{}
	go func(incoming chan<- jsonrpc.Message) {
		defer close(incoming)
		for {
			var message jsonrpc.Message
			if message, o.inputErr = o.Connection.Read(ctx); o.inputErr != nil {
				return
			}
			incoming <- message
		}
	}(o.incoming)
	return o, nil
}

func (o *serialConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	var end error
	for ended := o.ended; ; {
		if next := o.release(); next != nil {
			return next, nil
		}
		if o.incoming == nil {
			end = o.inputErr
		}
		if end != nil && o.idle() {
			return nil, end
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-ended:
			ended, end = nil, io.EOF
		case <-o.answered:
		case message, open := <-o.incoming:
			if !open {
				o.incoming = nil
			} else if !o.hold(message) {
				return message, nil
			}
		}
	}
}

// hold keeps a tool call back until its turn, and notes any other request as open.
func (o *serialConn) hold(message jsonrpc.Message) bool {
	request, ok := message.(*jsonrpc.Request)
	switch {
	case !ok:
	case request.Method == "notifications/cancelled":
		var params sdk.CancelledParams
		_ = json.Unmarshal(request.Params, &params) // the SDK reports what is malformed
		id, _ := jsonrpc.MakeID(params.RequestID)
		o.held = slices.DeleteFunc(o.held, func(waiting *jsonrpc.Request) bool { return waiting.ID == id })
	case request.IsCall() && request.Method == "tools/call":
		o.held = append(o.held, request)
		return true
	case request.IsCall() && request.Method != "subscriptions/listen": // which is never answered
		o.mu.Lock()
		defer o.mu.Unlock()
		if _, twice := o.open[request.ID]; !twice {
			o.open[request.ID] = false
		}
	}
	return false
}

// release returns the next tool call, if there is one and the last has been answered.
func (o *serialConn) release() *jsonrpc.Request {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, callsTool := range o.open {
		if callsTool {
			return nil
		}
	}
	if len(o.held) == 0 {
		return nil
	}
	next := o.held[0]
	o.held, o.open[next.ID] = o.held[1:], true
	return next
}

func (o *serialConn) idle() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.open) == 0 && len(o.held) == 0
}

func (o *serialConn) Write(ctx context.Context, message jsonrpc.Message) error {
	response, isResponse := message.(*jsonrpc.Response)
	if !isResponse {
		return o.Connection.Write(ctx, message)
	}
	// The lock spans the write, because a client may use the id again as soon as it has read the answer.
	o.mu.Lock()
	defer o.mu.Unlock()
	err := o.Connection.Write(ctx, message)
	delete(o.open, response.ID)
	select {
	case o.answered <- struct{}{}:
	default:
	}
	return err
}
