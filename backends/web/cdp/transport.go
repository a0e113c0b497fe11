package cdp

import (
	"context"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"kasmstar/backends/web/wire"
)

// transport adapts one of chromedp's transports. chromedp's own targets are not used: they cannot hold a new tab
// or frame until it is set up, and do not keep events and replies in one order.
type transport struct{ chromedp.Transport }

// JSON-RPC's error codes for a bad request.
const (
	unknownMethod = -32601
	invalidParams = -32602
)

func (t transport) Read() (wire.Message, error) {
	var m cdproto.Message
	err := t.Transport.Read(context.Background(), &m)
	message := wire.Message{ID: m.ID, Session: string(m.SessionID), Method: string(m.Method), Body: m.Result}
	if m.Method != "" {
		message.Body = m.Params
	}
	if e := m.Error; e != nil {
		message.Refusal = &wire.Refusal{Message: e.Message, BadRequest: e.Code == unknownMethod || e.Code == invalidParams}
	}
	return message, err
}

func (t transport) Write(m wire.Message) error {
	return t.Transport.Write(context.Background(), &cdproto.Message{
		ID: m.ID, SessionID: target.SessionID(m.Session), Method: cdproto.MethodType(m.Method), Params: m.Body,
	})
}

// send queues a typed command.
func send[P, R any](s *wire.Session, command cdp.Command[P, R], params P) *wire.Reply {
	return s.Send(command.Method, params)
}

// call sends a typed command and waits for its result.
func call[P, R any](ctx context.Context, s *wire.Session, command cdp.Command[P, R], params P) (R, error) {
	var result R
	err := send(s, command, params).Wait(ctx, &result)
	return result, err
}

// on calls handle if the event is of that kind.
func on[E any](event wire.Message, kind cdp.Event[E], handle func(E)) {
	wire.On(event, kind.Method, handle)
}
