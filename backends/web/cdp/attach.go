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
)

const maxVersionReplyBytes = 1 << 20

// Attach connects to a running browser at an http:// or ws:// address, or at a
// bare host:port or port. Closing the Browser leaves it running.
func Attach(ctx context.Context, address string, allowRemote bool) (*Browser, error) {
	endpoint, err := localEndpoint(address, allowRemote)
	if err != nil {
		return nil, err
	}
	// A hosted browser's address carries its token in the path or query.
	public := endpoint.Scheme + "://" + endpoint.Host
	b, err := newBrowser()
	if err != nil {
		return nil, err
	}
	b.endpoint = public
	if err := b.dial(ctx, endpoint); err != nil {
		b.Close()
		return nil, fault.New(fault.Environment, "no browser answers at %s (%w); start one with --remote-debugging-port "+
			"and a --user-data-dir of its own, or leave out --cdp", public, err)
	}
	return b, nil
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

func (b *Browser) dial(ctx context.Context, endpoint *url.URL) error {
	socket := *endpoint
	if strings.HasPrefix(endpoint.Scheme, "http") {
		path, err := socketPath(ctx, endpoint)
		if err != nil {
			return err
		}
		// Only the path is taken from the reply. A browser behind a forwarded port
		// reports the wrong host, and a reply must not redirect us to another machine.
		socket.Scheme, socket.Path = strings.Replace(endpoint.Scheme, "http", "ws", 1), path
	}
	transport, err := remote.DialContext(ctx, socket.String())
	if err != nil {
		// The outer errors quote the whole address, which may include a token.
		for errors.Unwrap(err) != nil {
			err = errors.Unwrap(err)
		}
		return errors.New(strings.ReplaceAll(err.Error(), socket.String(), b.endpoint))
	}
	return b.connect(ctx, transport)
}

func socketPath(ctx context.Context, endpoint *url.URL) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint.JoinPath("json", "version").String(), nil)
	if err != nil {
		return "", err
	}
	// A bare transport uses no proxy and follows no redirect.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var version struct {
		Socket string `json:"webSocketDebuggerUrl"`
	}
	if json.NewDecoder(io.LimitReader(response.Body, maxVersionReplyBytes)).Decode(&version) != nil || version.Socket == "" {
		return "", fmt.Errorf("/json/version gave %s and no DevTools socket", response.Status)
	}
	socket, err := url.Parse(version.Socket)
	if err != nil {
		return "", err
	}
	return socket.Path, nil
}
