package bidi

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"

	"github.com/coder/websocket"
	"golang.org/x/sys/unix"

	"kasmstar/backends/web/wire"
)

// maxMessageBytes is well above the largest screenshot, body or state.
const maxMessageBytes = 512 << 20

// The protocol's errors that have a meaning here.
const (
	invalidArgument = "invalid argument"
	noSuchAlert     = "no such alert"
	noSuchFrame     = "no such frame"
	noSuchHistory   = "no such history entry"
	unknownError    = "unknown error"
	unsupported     = "unsupported operation"
)

// transport implements wire.Transport.
type transport struct{ socket *websocket.Conn }

func dial(ctx context.Context, address string) (transport, error) {
	// A bare transport uses no proxy.
	direct := &http.Transport{DialContext: func(ctx context.Context, network, host string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, host)
		if err != nil {
			return nil, err
		}
		return quickAckConn{conn.(*net.TCPConn)}, nil
	}}
	//nolint:bodyclose // the socket owns the body
	socket, _, err := websocket.Dial(ctx, address, &websocket.DialOptions{HTTPClient: &http.Client{Transport: direct}})
	if err == nil {
		socket.SetReadLimit(maxMessageBytes)
	}
	return transport{socket}, err
}

// quickAckConn acknowledges at once. Firefox holds a message back until the last one is acknowledged, which Linux delays by 40 ms.
type quickAckConn struct{ *net.TCPConn }

func (c quickAckConn) Read(into []byte) (int, error) {
	if raw, err := c.SyscallConn(); err == nil {
		// Linux turns the option off again by itself. A failure only costs time.
		_ = raw.Control(func(fd uintptr) { _ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_QUICKACK, 1) })
	}
	return c.TCPConn.Read(into)
}

// envelope is any message of the protocol.
type envelope struct {
	ID      int64     `json:"id,omitzero"`
	Method  string    `json:"method,omitzero"`
	Params  wire.JSON `json:"params,omitzero"`
	Result  wire.JSON `json:"result,omitzero"`
	Error   string    `json:"error,omitzero"`
	Message string    `json:"message,omitzero"`
}

func (t transport) Read() (wire.Message, error) {
	var m envelope
	_, data, err := t.socket.Read(context.Background())
	if err == nil {
		err = wire.Decode(data, &m)
	}
	message := wire.Message{ID: m.ID, Method: m.Method, Body: m.Result}
	if m.Method != "" {
		message.Body = m.Params
	}
	if m.Error != "" {
		isBad := m.Error == invalidArgument || m.Error == "unknown command" || m.Error == "move target out of bounds"
		message.Refusal = &wire.Refusal{Code: m.Error, Message: cmp.Or(m.Message, m.Error), BadRequest: isBad}
	}
	return message, err
}

func (t transport) Write(m wire.Message) error {
	data, err := wire.Encode(envelope{ID: m.ID, Method: m.Method, Params: m.Body})
	if err != nil {
		return err
	}
	return t.socket.Write(context.Background(), websocket.MessageText, data)
}

func (t transport) Close() error { return t.socket.CloseNow() }

// call sends a command and waits for its result.
func call[R any](ctx context.Context, s *wire.Session, method string, params any) (result R, err error) {
	err = s.Send(method, params).Wait(ctx, &result)
	return result, err
}

// isRefusal reports whether the browser answered with one of the protocol's errors.
func isRefusal(err error, code string) bool {
	refusal, refused := errors.AsType[*wire.Refusal](err)
	return refused && refusal.Code == code
}
