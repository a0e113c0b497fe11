// Package wire carries DevTools commands and events over one of chromedp's
// transports. chromedp's own targets are not used: they cannot hold a new tab
// or frame until it is set up, and do not keep events and replies in one order.
package wire

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// ErrGone is the error of a command whose target or browser has closed.
var ErrGone = errors.New("the DevTools target has gone")

// Refusal is the browser's error reply to a command.
type Refusal struct {
	Method  string
	Message string
	// BadRequest is set when the command itself is unknown or malformed.
	BadRequest bool
}

// JSON-RPC's error codes for a bad request.
const (
	unknownMethod = -32601
	invalidParams = -32602
)

func (r *Refusal) Error() string { return r.Method + ": " + r.Message }

// Conn is a connection to a browser.
type Conn struct {
	transport    chromedp.Transport
	disconnected chan struct{}
	queued       chan struct{}

	mu      sync.Mutex
	lastID  int64
	queue   []*cdproto.Message
	pending map[int64]*Reply
}

// New returns a connection that is idle until Serve is called.
func New(transport chromedp.Transport) *Conn {
	return &Conn{transport: transport, disconnected: make(chan struct{}), queued: make(chan struct{}, 1), pending: map[int64]*Reply{}}
}

// Serve reads until the connection ends. It passes each event to handle before it delivers any later reply.
// So handle may send commands, but must not wait for them.
func (c *Conn) Serve(handle func(Event)) {
	go c.writeLoop()
	defer c.transport.Close()
	defer close(c.disconnected)
	for {
		var message cdproto.Message
		if c.transport.Read(context.Background(), &message) != nil {
			return
		}
		if message.Method != "" {
			handle(Event{Session: message.SessionID, Method: string(message.Method), params: message.Params})
			continue
		}
		c.mu.Lock()
		reply := c.pending[message.ID]
		delete(c.pending, message.ID)
		c.mu.Unlock()
		if reply != nil {
			reply.message = message
			close(reply.done)
		}
	}
}

func (c *Conn) writeLoop() {
	for {
		select {
		case <-c.disconnected:
			return
		case <-c.queued:
		}
		c.mu.Lock()
		queue := c.queue
		c.queue = nil
		c.mu.Unlock()
		for _, message := range queue {
			if c.transport.Write(context.Background(), message) != nil {
				c.Close()
				return
			}
		}
	}
}

// Disconnected returns a channel that is closed once the connection has ended.
func (c *Conn) Disconnected() <-chan struct{} { return c.disconnected }

// Close ends the connection.
func (c *Conn) Close() { c.transport.Close() }

// Session is the browser itself, a tab, or a frame in a process of its own.
type Session struct {
	ID   target.SessionID
	conn *Conn
	gone chan struct{}
	end  sync.Once
}

// Session returns a new handle on a session. The browser's own session has an empty id.
func (c *Conn) Session(id target.SessionID) *Session {
	return &Session{ID: id, conn: c, gone: make(chan struct{})}
}

// End fails the session's commands, which a crashed or closed target leaves unanswered.
func (s *Session) End() { s.end.Do(func() { close(s.gone) }) }

// Reply is the answer to a command. It may not have arrived yet.
type Reply struct {
	method  string
	session *Session
	done    chan struct{}
	message cdproto.Message
	err     error
}

// Send queues a command and returns at once. Commands are sent in order.
func (s *Session) Send(method string, params any) *Reply {
	reply := &Reply{method: method, session: s, done: make(chan struct{})}
	encoded, err := jsonv2.Marshal(params, chromedp.DefaultMarshalOptions)
	if err != nil {
		reply.err = fmt.Errorf("%s: %w", method, err)
		close(reply.done)
		return reply
	}
	c := s.conn
	c.mu.Lock()
	c.lastID++
	c.pending[c.lastID] = reply
	c.queue = append(c.queue, &cdproto.Message{ID: c.lastID, SessionID: s.ID, Method: cdproto.MethodType(method), Params: encoded})
	c.mu.Unlock()
	select {
	case c.queued <- struct{}{}:
	default:
	}
	return reply
}

// Done returns a channel that is closed once the answer has arrived.
func (r *Reply) Done() <-chan struct{} { return r.done }

// SessionEnded returns a channel that is closed once the session has ended.
func (r *Reply) SessionEnded() <-chan struct{} { return r.session.gone }

// Wait waits for the answer, and decodes it into result unless that is nil.
func (r *Reply) Wait(ctx context.Context, result any) error {
	select {
	case <-r.done:
	case <-ctx.Done():
	case <-r.session.gone:
	case <-r.session.conn.disconnected:
	}
	select {
	case <-r.done:
	default:
		if err := ctx.Err(); err != nil {
			return err
		}
		return ErrGone
	}
	switch {
	case r.err != nil:
		return r.err
	case r.message.Error != nil:
		code := r.message.Error.Code
		return &Refusal{Method: r.method, Message: r.message.Error.Message, BadRequest: code == unknownMethod || code == invalidParams}
	case result == nil:
		return nil
	default:
		return Decode(r.message.Result, result)
	}
}

// Send queues a typed command.
func Send[P, R any](s *Session, command cdp.Command[P, R], params P) *Reply {
	return s.Send(command.Method, params)
}

// Call sends a typed command and waits for its result.
func Call[P, R any](ctx context.Context, s *Session, command cdp.Command[P, R], params P) (R, error) {
	var result R
	err := Send(s, command, params).Wait(ctx, &result)
	return result, err
}

// WaitAll waits for commands that were sent together, and returns the first error.
func WaitAll(ctx context.Context, replies ...*Reply) error {
	for _, reply := range replies {
		if err := reply.Wait(ctx, nil); err != nil {
			return err
		}
	}
	return nil
}

// Decode reads the browser's JSON, in which a string may hold half a surrogate pair.
func Decode(data []byte, into any) error {
	return jsonv2.Unmarshal(data, into, chromedp.DefaultUnmarshalOptions)
}

// Event is a notification from the browser.
type Event struct {
	Session target.SessionID
	Method  string
	params  jsonv2.Value
}

// On calls handle if the event is of that kind.
func On[E any](event Event, kind cdp.Event[E], handle func(E)) {
	if event.Method != kind.Method {
		return
	}
	var params E
	if len(event.params) == 0 || Decode(event.params, &params) == nil {
		handle(params)
	}
}
