// Package listen opens every HTTP listener of kasmstar. It binds to loopback by default, and rejects
// cross-origin requests and those without a required token.
package listen

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// DefaultMaxBody is the largest request body, unless a Policy says otherwise.
const DefaultMaxBody = 1 << 20

const (
	loopbackHost    = "127.0.0.1"
	headerTimeout   = 10 * time.Second
	idleTimeout     = 2 * time.Minute
	shutdownTimeout = 2 * time.Second
	maxHeaderBytes  = 64 << 10
)

// Policy says who may reach a listener. The zero Policy is the strictest that needs no token.
type Policy struct {
	// BindHost is the host of an address that gives only a port. Empty is loopback.
	BindHost string
	// Token is required on any address other than loopback.
	Token string
	// TokenOnLoopback requires the token on loopback too.
	TokenOnLoopback bool
	// AnyHost accepts any Host header on loopback, which a reverse proxy may need.
	AnyHost bool
	// MaxBody is the largest request body in bytes. Zero is DefaultMaxBody.
	MaxBody int64
}

// Listener is a bound address with its guards.
type Listener struct {
	socket net.Listener
	guard  guard
}

// Listen binds to an address given as "port", ":port" or "host:port". Port 0 picks a free one.
func Listen(address string, policy Policy) (*Listener, error) {
	bind, err := resolve(address, policy.BindHost)
	if err != nil {
		return nil, err
	}
	local := bind.IP.IsLoopback()
	if policy.Token == "" && !local {
		return nil, fmt.Errorf("%s can be reached from other machines, so it needs a token: "+
			"set transport.token (KASM_RUNTIME_TRANSPORT_TOKEN)", address)
	}
	if policy.Token == "" && policy.TokenOnLoopback {
		return nil, errors.New("transport.observe_token_required is set, and transport.token (KASM_RUNTIME_TRANSPORT_TOKEN) is not")
	}
	socket, err := net.ListenTCP("tcp", bind)
	if err != nil {
		return nil, err
	}
	return &Listener{socket: socket, guard: newGuard(policy, local, socket.Addr().(*net.TCPAddr).Port)}, nil
}

func resolve(address, bindHost string) (*net.TCPAddr, error) {
	hostPort := address
	if !strings.Contains(address, ":") {
		hostPort = ":" + address
	}
	host, port, err := net.SplitHostPort(hostPort)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return nil, fmt.Errorf("%q is not an address to listen on: give a port, or host:port", address)
	}
	if host == "" {
		host = strings.Trim(bindHost, "[]")
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = loopbackHost
	}
	return net.ResolveTCPAddr("tcp", net.JoinHostPort(host, port))
}

// URL returns an address for a browser on this machine, ending in a slash. It never holds the token.
func (l *Listener) URL() string {
	bound := l.socket.Addr().(*net.TCPAddr)
	if bound.IP.IsUnspecified() {
		return "http://" + net.JoinHostPort(loopbackHost, strconv.Itoa(bound.Port)) + "/"
	}
	return "http://" + bound.String() + "/"
}

// NeedsToken reports whether requests must carry the token.
func (l *Listener) NeedsToken() bool { return l.guard.needsToken }

// Serve serves the requests that pass the guard until ctx ends. It then gives requests in progress two
// seconds to finish, closes the listener and returns nil.
func (l *Listener) Serve(ctx context.Context, handler http.Handler) error {
	server := &http.Server{
		Handler:           l.guard.wrap(handler),
		ReadHeaderTimeout: headerTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
	}
	closeUnused := trackUnused(server)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l.socket) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	closeUnused()
	shutdownCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if server.Shutdown(shutdownCtx) != nil {
		_ = server.Close() // closes the requests that outlasted shutdownTimeout
	}
	if err := <-failed; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Close releases a listener that was never served.
func (l *Listener) Close() error { return l.socket.Close() }
