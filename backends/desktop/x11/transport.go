package x11

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb"
	"golang.org/x/sys/unix"
)

// transport is the socket under an xgb connection. It adds two things that xgb lacks. It
// authenticates with a cookie other than the environment's. It also sends a key's press and
// release in one write, so that a pause in this process cannot trigger auto-repeat.
type transport struct {
	net.Conn
	setupRequest []byte
	// inputOpcode is the opcode of the requests that are buffered until the next request of another kind.
	inputOpcode atomic.Uint32
	buffered    []byte
}

func (w *transport) Write(request []byte) (int, error) {
	out := request
	switch {
	case w.setupRequest != nil:
		out, w.setupRequest = w.setupRequest, nil
	case uint32(request[0]) == w.inputOpcode.Load():
		w.buffered = append(w.buffered, request...)
		return len(request), nil
	case len(w.buffered) > 0:
		w.buffered = append(w.buffered, request...)
		out, w.buffered = w.buffered, w.buffered[:0]
	}
	if _, err := w.Conn.Write(out); err != nil {
		return 0, err
	}
	return len(request), nil
}

// setupRequest returns the request that opens a little-endian connection for protocol version 11.0.
func setupRequest(cookie []byte) []byte {
	request := []byte{'l', 0, 11, 0, 0, 0, 0, 0, 0, 0, 0, 0}
	if cookie != nil {
		xgb.Put16(request[6:], uint16(len(cookieProtocol)))
		xgb.Put16(request[8:], uint16(len(cookie)))
		for _, field := range [][]byte{[]byte(cookieProtocol), cookie} {
			request = append(append(request, field...), make([]byte, xgb.Pad(len(field))-len(field))...)
		}
	}
	return request
}

// open dials the server. The transport that it returns holds the setup request, which is not yet sent.
func (d Display) open(ctx context.Context) (*transport, address, error) {
	at, err := parseDisplay(d.Name)
	if err != nil {
		return nil, at, err
	}
	socket, err := at.dial(ctx)
	if err != nil {
		return nil, at, fmt.Errorf("no X server answers on %s: %w", d.Name, err)
	}
	file, _ := os.ReadFile(d.Authority) // a server may want no cookie
	return &transport{Conn: socket, setupRequest: setupRequest(cookieFor(file, at))}, at, nil
}

func (w *transport) handshake(ctx context.Context) (*xgb.Conn, error) {
	prepareXGB()
	defer context.AfterFunc(ctx, func() { _ = w.SetDeadline(time.Now()) })()
	x, err := xgb.NewConnNet(w)
	if err == nil {
		return x, nil
	}
	w.Close()
	if _, broken := errors.AsType[net.Error](err); broken || errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("the X server does not answer: %w", err)
	}
	return nil, fmt.Errorf("%w (%w): set XAUTHORITY to the file that holds its cookie", ErrRefused, err)
}

// ServerPID returns the X server's process ID, or 0 if the server is on another machine or in another PID namespace.
func (c *Conn) ServerPID() (pid int) {
	socket, ok := c.transport.Conn.(*net.UnixConn)
	if !ok {
		return 0
	}
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			if peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED); err == nil {
				pid = int(peer.Pid)
			}
		})
	}
	return pid
}

// prepareXGB fills xgb's process-wide tables before any connection reads them. It replaces
// the extensions' Init functions, which write one server's codes to the tables without a
// lock. That would crash a process that has two desktops.
var prepareXGB = sync.OnceFunc(func() {
	const firstExtensionEvent, firstExtensionError, codes = 64, 128, 256
	xgb.Logger.SetOutput(io.Discard)
	for code := firstExtensionEvent; code < firstExtensionError; code++ {
		xgb.NewEventFuncs[code] = func(packet []byte) xgb.Event { return extensionEvent(packet) }
	}
	for code := firstExtensionError; code < codes; code++ {
		xgb.NewErrorFuncs[code] = func(packet []byte) xgb.Error { return extensionError(packet) }
	}
})

type extensionEvent []byte

func (e extensionEvent) Bytes() []byte  { return e }
func (e extensionEvent) String() string { return fmt.Sprintf("X event %d", e[0]) }

type extensionError []byte

func (e extensionError) SequenceId() uint16 { return xgb.Get16(e[2:]) } //nolint:revive // xgb names it
func (e extensionError) BadId() uint32      { return xgb.Get32(e[4:]) } //nolint:revive // xgb names it
func (e extensionError) Error() string      { return fmt.Sprintf("X error %d", e[1]) }
