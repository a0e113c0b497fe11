// Package testrail sends the results of stored runs to a TestRail run.
package testrail

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"kasmstar/report"
	"kasmstar/report/web/listen"
)

const (
	maxAttempts      = 5
	maxRetryDelay    = 2 * time.Minute
	requestTimeout   = time.Minute
	maxResponseBytes = 64 << 20
)

// Client talks to one TestRail instance.
type Client struct {
	base, user, key string
	http            *http.Client
	sleep           func(context.Context, time.Duration) error
}

// New returns a client of the instance at an address. The key is an API key, or the user's password.
func New(address, user, key string) (*Client, error) {
	if address == "" || user == "" || key == "" {
		return nil, errors.New("an export to TestRail needs the settings testrail.url, testrail.user and testrail.api_key")
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "https" && (parsed.Scheme != "http" || !listen.IsLocalHost(parsed.Host)) {
		return nil, errors.New("testrail.url must start with https://, since the key goes with every request; http:// is only for loopback")
	}
	base := url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: strings.TrimSuffix(strings.TrimSuffix(parsed.Path, "index.php"), "/")}
	// A redirect would turn a POST into a GET that seems to succeed.
	noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	httpClient := &http.Client{Timeout: requestTimeout, CheckRedirect: noRedirect}
	return &Client{base: base.String(), user: user, key: key, sleep: sleep, http: httpClient}, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// call sends a GET, or a POST if there is a body. It retries after status 429 or 5xx.
func (c *Client) call(ctx context.Context, method string, body []byte) ([]byte, error) {
	for attempt := 1; ; attempt++ {
		status, header, reply, err := c.send(ctx, method, body)
		if err != nil {
			return nil, fmt.Errorf("cannot reach TestRail: %w", err)
		}
		if status == http.StatusOK {
			return reply, nil
		}
		wait := time.Second << (attempt - 1)
		if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil && seconds >= 0 {
			wait = time.Duration(min(seconds, 1e6) * float64(time.Second))
		}
		if status != http.StatusTooManyRequests && status < 500 || attempt == maxAttempts || wait > maxRetryDelay {
			return nil, c.statusError(method, status, reply)
		}
		if err := c.sleep(ctx, wait); err != nil {
			return nil, err
		}
	}
}

func (c *Client) send(ctx context.Context, method string, body []byte) (int, http.Header, []byte, error) {
	verb := http.MethodGet
	if body != nil {
		verb = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, verb, c.base+"/index.php?/api/v2/"+method, bytes.NewReader(body))
	if err != nil {
		return 0, nil, nil, err
	}
	request.SetBasicAuth(c.user, c.key)
	request.Header.Set("Content-Type", "application/json") // TestRail wants it on a GET too
	response, err := c.http.Do(request)
	if err != nil {
		return 0, nil, nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes))
	return response.StatusCode, response.Header, reply, err
}

func (c *Client) statusError(method string, status int, reply []byte) error {
	var decoded struct {
		Error string `json:"error"`
	}
	if json.Unmarshal(reply, &decoded) != nil || decoded.Error == "" {
		decoded.Error = http.StatusText(status)
	}
	advice := ""
	if status == http.StatusUnauthorized {
		advice = " (check testrail.user and testrail.api_key)"
	}
	message := report.Shorten(strings.ReplaceAll(decoded.Error, c.key, "[redacted]"), 500)
	return fmt.Errorf("TestRail answered %s with %d: %s%s", method, status, message, advice)
}

// casesOf returns the ids of the cases that a TestRail run holds.
func (c *Client) casesOf(ctx context.Context, run int) (map[int]bool, error) {
	type test struct {
		CaseID int `json:"case_id"`
	}
	const maxPages = 4000
	cases := map[int]bool{}
	offset := 0
	for range maxPages {
		reply, err := c.call(ctx, fmt.Sprintf("get_tests/%d&offset=%d", run, offset), nil)
		if err != nil {
			return nil, err
		}
		var page struct {
			Tests []test `json:"tests"`
			Links struct {
				Next string `json:"next"`
			} `json:"_links"`
		}
		// Before TestRail 6.7, the reply is the whole list, without pages.
		if json.Unmarshal(reply, &page) != nil {
			_ = json.Unmarshal(reply, &page.Tests) // they stay nil if it is neither
		}
		if page.Tests == nil {
			return nil, errors.New("the answer to get_tests is not TestRail's: check testrail.url")
		}
		for _, t := range page.Tests {
			cases[t.CaseID] = true
		}
		if offset += len(page.Tests); page.Links.Next == "" || len(page.Tests) == 0 {
			return cases, nil
		}
	}
	return nil, fmt.Errorf("TestRail run %d has more than %d pages of tests", run, maxPages)
}
