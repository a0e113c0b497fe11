package service

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"kasmstar/engine/config"
)

// connect returns an error unless something accepts connections at the address.
func connect(ctx context.Context, ready config.Ready) error {
	const connectTimeout = 2 * time.Second
	hosts := []string{ready.Host}
	if ready.Host == "" {
		hosts = []string{"::1", "127.0.0.1"} // a server may listen on only one of them
	}
	var err error
	for _, host := range hosts {
		var conn net.Conn
		if conn, err = (&net.Dialer{Timeout: connectTimeout}).DialContext(ctx, "tcp", net.JoinHostPort(host, ready.Port)); err == nil {
			conn.Close()
			return nil
		}
	}
	return err
}

// probe returns why the address is not ready, or nil. A URL is ready with a status below 404, so one that redirects or
// asks for a login counts.
func probe(ctx context.Context, ready config.Ready) error {
	if ready.URL == "" {
		return connect(ctx, ready)
	}
	client := http.Client{
		// It uses no proxy. It takes any certificate, as a test server signs its own and only the status is read.
		Transport:     &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, ready.URL, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", "text/html,*/*") // a development server gives its app only to a client that takes HTML
	response, err := client.Do(request)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return withURL.Err
	} else if err != nil {
		return err
	}
	response.Body.Close()
	if response.StatusCode >= http.StatusNotFound {
		return fmt.Errorf("it answered %s", response.Status)
	}
	return nil
}

// awaitAddress probes until the address is ready. If ctx ends first, it returns what the last whole probe said.
func awaitAddress(ctx context.Context, ready config.Ready) error {
	const firstDelay, maxDelay = 10 * time.Millisecond, 100 * time.Millisecond
	last := errors.New("it gave no answer")
	for delay := firstDelay; ; delay = min(2*delay, maxDelay) {
		err := probe(ctx, ready)
		if err == nil {
			return nil
		}
		if ctx.Err() == nil {
			last = err
		} else if ready.URL != "" && connect(context.WithoutCancel(ctx), ready) == nil && errors.As(last, new(*net.OpError)) {
			return errors.New("it accepts connections, and gave no answer")
		}
		select {
		case <-ctx.Done():
			return last
		case <-time.After(delay):
		}
	}
}
