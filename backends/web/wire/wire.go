// Package wire carries a browser's commands, replies and events over one connection, and keeps them in one order.
package wire

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/chromedp/cdproto/cdp/jsonv2"
)

// ErrGone is the error of a command whose target or browser has closed.
var ErrGone = errors.New("the command's target has gone")

// JSON is an encoded value.
type JSON = jsonv2.Value

// Message is a command, a reply or an event. A reply has no method.
type Message struct {
	ID      int64
	Session string
	Method  string
	// Body holds the parameters, or a reply's result.
	Body    JSON
	Refusal *Refusal
}

// Transport encodes messages in one protocol. Close ends a Read.
type Transport interface {
	Read() (Message, error)
	Write(Message) error
	Close() error
}

// Refusal is the browser's error reply to a command.
type Refusal struct {
	Method string
	// Code is the protocol's name for the error, if it has one.
	Code    string
	Message string
	// BadRequest is set when the command itself is unknown or malformed.
	BadRequest bool
}

func (r *Refusal) Error() string { return r.Method + ": " + r.Message }

// Conn is a connection to a browser.
type Conn struct {
	transport    Transport
	disconnected chan struct{}
	queued       chan struct{}

	mu      sync.Mutex
	lastID  int64
	queue   []Message
	pending map[int64]*Reply
}

// New returns a connection that is idle until Serve is called.
func New(transport Transport) *Conn {
	return &Conn{transport: transport, disconnected: make(chan struct{}), queued: make(chan struct{}, 1), pending: map[int64]*Reply{}}
}

// Serve reads until the connection ends. It passes each event to handle before it delivers any later reply.
// So handle may send commands, but must not wait for them.
func (c *Conn) Serve(handle func(Message)) {
	go c.writeLoop()
	defer c.transport.Close()
	defer close(c.disconnected)
	for {
		message, err := c.transport.Read()
		if err != nil {
			return
		}
		if message.Method != "" {
			handle(message)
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
			if c.transport.Write(message) != nil {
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
	ID   string
	conn *Conn
	gone chan struct{}
	end  sync.Once
}

// Session returns a new handle on a session. The browser's own session has an empty id.
func (c *Conn) Session(id string) *Session {
	return &Session{ID: id, conn: c, gone: make(chan struct{})}
}

// End fails the session's commands, which a crashed or closed target leaves unanswered.
func (s *Session) End() { s.end.Do(func() { close(s.gone) }) }

// Reply is the answer to a command. It may not have arrived yet.
type Reply struct {
	method  string
	session *Session
	done    chan struct{}
	message Message
	err     error
}

// Send queues a command and returns at once. Commands are sent in order.
func (s *Session) Send(method string, params any) *Reply {
	reply := &Reply{method: method, session: s, done: make(chan struct{})}
	encoded, err := Encode(params)
	if err != nil {
		reply.err = fmt.Errorf("%s: %w", method, err)
		close(reply.done)
		return reply
	}
	c := s.conn
	c.mu.Lock()
	c.lastID++
	c.pending[c.lastID] = reply
	c.queue = append(c.queue, Message{ID: c.lastID, Session: s.ID, Method: method, Body: encoded})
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
	case r.message.Refusal != nil:
		refusal := *r.message.Refusal
		refusal.Method = r.method
		return &refusal
	case result == nil:
		return nil
	default:
		return Decode(r.message.Body, result)
	}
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

// A page's strings may hold half a surrogate pair.
var jsonOptions = jsonv2.JoinOptions(jsonv2.DefaultOptionsV2(), jsonv2.AllowInvalidUTF8(true))

// Decode reads the browser's JSON.
func Decode(data []byte, into any) error { return jsonv2.Unmarshal(data, into, jsonOptions) }

// Encode writes JSON for the browser.
func Encode(value any) (JSON, error) { return jsonv2.Marshal(value, jsonOptions) }

// On calls handle if an event has that method.
func On[E any](event Message, method string, handle func(E)) {
	if event.Method != method {
		return
	}
	var params E
	if len(event.Body) == 0 || Decode(event.Body, &params) == nil {
		handle(params)
	}
}
