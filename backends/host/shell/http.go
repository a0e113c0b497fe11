package shell

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"kasmstar/backends/fault"
)

// Request is an HTTP request.
type Request struct {
	Method, URL string
	// Query is added to the URL's own.
	Query  url.Values
	Header http.Header
	Body   []byte
	// SkipVerify accepts any certificate.
	SkipVerify bool
	// NoRedirects returns a redirect instead of following it.
	NoRedirects bool
	// HideHost keeps the URL's host and port out of errors.
	HideHost bool
}

// Response is a complete HTTP response.
type Response struct {
	Status int
	// URL is where the response came from, after redirects.
	URL    string
	Header http.Header
	// Cookies holds the cookies that were set for URL, including those set by a redirect.
	Cookies []*http.Cookie
	// Text is the body, in UTF-8 if it declares a character set.
	Text string
}

// Send sends a request once. An unreachable server or a broken connection is a fault.Failed error. No HTTP status is an
// error. If ctx ends, Send returns ctx's error.
func Send(ctx context.Context, request Request) (Response, error) {
	outgoing, err := request.build(ctx)
	if err != nil {
		return Response{}, fault.New(fault.Scenario, "%w", err)
	}
	jar, _ := cookiejar.New(nil) // never fails
	// Each request gets a new transport. The server could close a reused connection just as the request is sent, and Go
	// would then fail the request or send it twice.
	transport := &http.Transport{
		Proxy:                  http.ProxyFromEnvironment,
		ForceAttemptHTTP2:      true,
		MaxResponseHeaderBytes: 1 << 20,
		TLSClientConfig:        &tls.Config{InsecureSkipVerify: request.SkipVerify},
	}
	defer transport.CloseIdleConnections()
	client := http.Client{Transport: transport, Jar: jar}
	if request.NoRedirects {
		client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	response, err := client.Do(outgoing)
	if err != nil {
		return Response{}, request.transportError(ctx, outgoing.URL, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, MaxOutput+1))
	if err != nil {
		return Response{}, request.transportError(ctx, outgoing.URL, err)
	}
	if len(body) > MaxOutput {
		return Response{}, fault.New(fault.Scenario,
			"the response is larger than %s: fetch it into a file with shell.run", mebibytes(MaxOutput))
	}
	return Response{
		Status: response.StatusCode, URL: response.Request.URL.String(), Header: response.Header,
		Cookies: append(jar.Cookies(response.Request.URL), response.Cookies()...),
		Text:    decodeBody(body, response.Header.Get("Content-Type")),
	}, nil
}

func (r Request) build(ctx context.Context) (*http.Request, error) {
	outgoing, err := http.NewRequestWithContext(ctx, r.Method, strings.TrimSpace(r.URL), bytes.NewReader(r.Body))
	if err != nil {
		return nil, malformedURL(r.URL, err)
	}
	address := outgoing.URL
	if address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("want a URL that starts with http:// or https://")
	}
	// Go escapes a path as a browser would, but sends a query as it was typed.
	address.RawQuery = strings.ReplaceAll(address.RawQuery, " ", "%20")
	if len(r.Query) > 0 {
		address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+r.Query.Encode(), "&")
	}
	outgoing.Header.Set("User-Agent", "kasmstar")
	for name, values := range r.Header {
		if name == "" || strings.ContainsFunc(name, notInToken) {
			return nil, fmt.Errorf("%q is not the name of a header", name)
		}
		if strings.ContainsFunc(strings.Join(values, ""), func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }) {
			return nil, fmt.Errorf("the header %s holds a line break or a control character", name)
		}
		outgoing.Header[name] = values
	}
	if host := r.Header.Get("Host"); host != "" {
		outgoing.Host = host
	}
	return outgoing, nil
}

// malformedURL explains a parse error. The parser quotes the part that it refuses, which may be a part of a password.
func malformedURL(address string, err error) error {
	problem := withoutURL(err).Error()
	if first, last := strings.IndexByte(problem, '"'), strings.LastIndexByte(problem, '"'); first < last {
		problem = strings.TrimSpace(problem[:first]) + problem[last+1:]
	}
	if strings.Contains(address, "@") {
		problem += "; give the user and password in auth=, or percent-encode them"
	}
	return errors.New("the URL is malformed: " + problem)
}

func notInToken(r rune) bool {
	return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
}

// withoutURL drops the part of a message that the row's action already shows.
func withoutURL(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}

func (r Request) transportError(ctx context.Context, address *url.URL, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	advice := ""
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		advice = "; to accept this certificate, name it in SSL_CERT_FILE or pass verify = False"
	}
	if r.HideHost {
		return fault.New(fault.Failed, "no complete response from the server: %s%s", withoutHost(err), advice)
	}
	return fault.New(fault.Failed, "no complete response from %s: %w%s", address.Host, withoutURL(err), advice)
}

// withoutHost returns the innermost cause of an error, since the outer ones name the host.
func withoutHost(err error) string {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return lookup.Err
	}
	if address, ok := errors.AsType[*net.AddrError](err); ok {
		return address.Err
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate cannot be verified"
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}

func decodeBody(body []byte, contentType string) string {
	_, parameters, _ := mime.ParseMediaType(contentType)
	if charset, err := htmlindex.Get(parameters["charset"]); err == nil {
		if decoded, err := charset.NewDecoder().Bytes(body); err == nil {
			body = decoded
		}
	}
	return strings.TrimPrefix(string(body), "\ufeff")
}
