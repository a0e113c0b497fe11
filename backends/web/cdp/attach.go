package cdp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/chromedp/chromedp/remote"

	"kasmstar/backends/fault"
	"kasmstar/backends/web/driver"
)

const maxVersionReplyBytes = 1 << 20

// Attach connects to a running browser at an http:// or ws:// address, or at a bare host:port or port. It also returns where
// the browser listens, without the token that a hosted browser's address carries in its path or query.
func Attach(ctx context.Context, address string, allowRemote bool, client driver.Client) (driver.Browser, string, error) {
	endpoint, err := localEndpoint(address, allowRemote)
	if err != nil {
		return nil, "", err
	}
	public := endpoint.Scheme + "://" + endpoint.Host
	b, err := dial(ctx, endpoint, public, client)
	if err != nil {
		return nil, "", fault.New(fault.Environment, "no browser answers at %s (%w); start one with --remote-debugging-port "+
			"and a --user-data-dir of its own, or leave out --cdp", public, err)
	}
	return b, public, nil
}

// localEndpoint parses an address. It refuses one on another machine unless allowRemote is set.
func localEndpoint(address string, allowRemote bool) (*url.URL, error) {
	endpoint, err := parseEndpoint(address)
	if err == nil && !allowRemote && !isLocal(endpoint.Hostname()) {
		return nil, fault.New(fault.Scenario,
			"the DevTools address %s is not on this machine; set transport.cdp_allow_remote to use it", endpoint.Host)
	}
	return endpoint, err
}

func parseEndpoint(address string) (*url.URL, error) {
	if address != "" && strings.Trim(address, "0123456789") == "" {
		address = "127.0.0.1:" + address
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	endpoint, err := url.Parse(address)
	if err == nil && endpoint.Hostname() != "" {
		switch endpoint.Scheme {
		case "http", "https", "ws", "wss":
			return endpoint, nil
		}
	}
	return nil, fault.New(fault.Scenario, "--cdp takes an address such as http://127.0.0.1:9222 or ws://127.0.0.1:9222/devtools/browser/ID")
}

func isLocal(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// errHostRefused is Chromium's answer to a request whose Host header is neither an IP address nor localhost.
var errHostRefused = errors.New("the browser accepts only an IP address or localhost as its host name")

// hostRefusal is part of the text of that answer.
const hostRefusal = "Host header is specified"

func dial(ctx context.Context, endpoint *url.URL, public string, client driver.Client) (driver.Browser, error) {
	// A hosted browser needs its own name in the Host header, so the header changes only after a refusal.
	connection, err := openSocket(ctx, endpoint, endpoint.Host, public)
	if errors.Is(err, errHostRefused) {
		connection, err = openSocket(ctx, endpoint, "localhost", public)
	}
	if err != nil {
		return nil, err
	}
	return connect(ctx, connection, nil, client)
}

// openSocket connects to an endpoint's DevTools socket, and sends host as the Host header.
func openSocket(ctx context.Context, endpoint *url.URL, host, public string) (*remote.Conn, error) {
	socket := *endpoint
	if strings.HasPrefix(endpoint.Scheme, "http") {
		path, err := socketPath(ctx, endpoint, host)
		if err != nil {
			return nil, err
		}
		// Only the path is taken from the reply. A browser behind a forwarded port
		// reports the wrong host, and a reply must not redirect us to another machine.
		socket.Scheme, socket.Path = strings.Replace(endpoint.Scheme, "http", "ws", 1), path
	}
	connection, err := remote.DialContext(ctx, socket.String(), remote.WithConnHTTPHeader(http.Header{"Host": {host}}))
	switch {
	case err == nil:
		return connection, nil
	case strings.Contains(err.Error(), hostRefusal):
		return nil, errHostRefused
	}
	// The outer errors quote the whole address, which may include a token.
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return nil, errors.New(strings.ReplaceAll(err.Error(), socket.String(), public))
}

func socketPath(ctx context.Context, endpoint *url.URL, host string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint.JoinPath("json", "version").String(), nil)
	if err != nil {
		return "", err
	}
	request.Host = host
	// A bare transport uses no proxy and follows no redirect.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxVersionReplyBytes)) // part of a reply is not valid JSON
	if response.StatusCode == http.StatusInternalServerError && strings.Contains(string(body), hostRefusal) {
		return "", errHostRefused
	}
	var version struct {
		Socket string `json:"webSocketDebuggerUrl"`
	}
	if json.Unmarshal(body, &version) != nil || version.Socket == "" {
		return "", fmt.Errorf("/json/version answered %s, with no DevTools socket", response.Status)
	}
	socket, err := url.Parse(version.Socket)
	if err != nil {
		return "", err
	}
	return socket.Path, nil
}
