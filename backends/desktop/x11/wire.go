package x11

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb"
	"golang.org/x/sys/unix"

	"kasmstar/backends/fault"
)

// Display says which X server to connect to.
type Display struct {
	// Name is as in DISPLAY.
	Name string
	// Authority is the path of the Xauthority file, which need not exist.
	Authority string
}

// ErrRefused is wrapped by the error of a server that is there and will not let us in.
var ErrRefused = errors.New("the X server refused the connection")

// address is a display name, taken apart.
type address struct {
	host           string // "" for this machine's socket
	number, screen int
}

func parseDisplay(name string) (address, error) {
	parts := regexp.MustCompile(`^(?:(?:tcp|inet6?|unix|local)/)?\[?([^/]*?)]?:(\d{1,5})(?:\.(\d{1,2}))?$`).FindStringSubmatch(name)
	if parts == nil {
		return address{}, fault.New(fault.Scenario, "DISPLAY is %q, which is not a display such as :0", name)
	}
	var at address
	if parts[1] != "unix" {
		at.host = parts[1]
	}
	at.number, _ = strconv.Atoi(parts[2])
	at.screen, _ = strconv.Atoi(parts[3])
	return at, nil
}

// Number returns the number of a display on this machine, such as 1 for ":1.0".
func (d Display) Number() (number int, local bool) {
	at, err := parseDisplay(d.Name)
	return at.number, err == nil && at.host == ""
}

// SocketPath returns where the server of a display on this machine listens.
func SocketPath(number int) string { return "/tmp/.X11-unix/X" + strconv.Itoa(number) }

// ip returns the host as an Xauthority file holds it, if it is given as a number.
func (a address) ip() []byte {
	if ip, err := netip.ParseAddr(a.host); err == nil {
		return ip.AsSlice()
	}
	return []byte("-")
}

func (a address) dial(ctx context.Context) (net.Conn, error) {
	const firstPort = 6000
	var dialer net.Dialer
	if a.host != "" {
		return dialer.DialContext(ctx, "tcp", net.JoinHostPort(a.host, strconv.Itoa(firstPort+a.number)))
	}
	// Apps try the abstract socket first, and we must reach the same server as they.
	if socket, err := dialer.DialContext(ctx, "unix", "@"+SocketPath(a.number)); err == nil {
		return socket, nil
	}
	return dialer.DialContext(ctx, "unix", SocketPath(a.number))
}

// wire is the socket under an xgb connection. It mends two things that xgb has
// no way to ask for: a cookie that is not the environment's, and sending a
// key's press and release in one write, so that no pause of ours repeats it.
type wire struct {
	net.Conn
	greeting []byte
	// inputOpcode marks the requests that wait for the next request of another kind.
	inputOpcode atomic.Uint32
	waiting     []byte
}

func (w *wire) Write(request []byte) (int, error) {
	out := request
	switch {
	case w.greeting != nil:
		out, w.greeting = w.greeting, nil
	case uint32(request[0]) == w.inputOpcode.Load():
		w.waiting = append(w.waiting, request...)
		return len(request), nil
	case len(w.waiting) > 0:
		w.waiting = append(w.waiting, request...)
		out, w.waiting = w.waiting, w.waiting[:0]
	}
	if _, err := w.Conn.Write(out); err != nil {
		return 0, err
	}
	return len(request), nil
}

// greeting is the request that opens a connection, for version 11.0, least significant byte first.
func greeting(cookie []byte) []byte {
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

// open dials the server, and returns the socket with the greeting to send on it.
func (d Display) open(ctx context.Context) (*wire, address, error) {
	at, err := parseDisplay(d.Name)
	if err != nil {
		return nil, at, err
	}
	socket, err := at.dial(ctx)
	if err != nil {
		return nil, at, fmt.Errorf("no X server answers on %s: %w", d.Name, err)
	}
	file, _ := os.ReadFile(d.Authority) // a server may want no cookie
	return &wire{Conn: socket, greeting: greeting(cookieFor(file, at))}, at, nil
}

func (w *wire) handshake(ctx context.Context) (*xgb.Conn, error) {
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

// ServerPID returns the X server's process id, or 0 if it runs where we cannot see it.
func (c *Conn) ServerPID() (pid int) {
	socket, ok := c.wire.Conn.(*net.UnixConn)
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

// prepareXGB fills xgb's process-wide tables before any connection reads them.
// Its extensions' Init functions write to them unlocked, with one server's
// numbers, which would crash a process that has two desktops.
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
