// Package testrail sends the results of stored runs to a TestRail run.
package testrail

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"kasmstar/report/store"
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
	if address != "" && user != "" && key == "" {
		return nil, errors.New("there is no key for TestRail: set KASM_RUNTIME_TESTRAIL_API_KEY, or the setting testrail.api_key")
	}
	if address == "" || user == "" {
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

// send makes one request: a GET, or a POST if there is a body.
func (c *Client) send(ctx context.Context, method string, body []byte) ([]byte, error) {
	verb := http.MethodGet
	if body != nil {
		verb = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, verb, c.base+"/index.php?/api/v2/"+method, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.SetBasicAuth(c.user, c.key)
	request.Header.Set("Content-Type", "application/json") // TestRail wants it on a GET too
	response, err := c.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("no answer from TestRail: %w", err)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes))
	switch {
	case response.StatusCode != http.StatusOK:
		return nil, c.newStatusError(method, response, reply)
	case err != nil:
		return nil, fmt.Errorf("TestRail's answer was cut off: %w", err)
	}
	return reply, nil
}

// get sends a GET, which is safe to repeat.
func (c *Client) get(ctx context.Context, method string) ([]byte, error) {
	for attempt := 1; ; attempt++ {
		reply, err := c.send(ctx, method, nil)
		if err == nil {
			return reply, nil
		}
		if err := c.pauseToRetry(ctx, err, attempt); err != nil {
			return nil, err
		}
	}
}

// eachListed calls use with each item of a run's list, which the answers to method hold in the field key.
func eachListed[T any](ctx context.Context, c *Client, method string, run int, key string, use func(T)) error {
	const maxPages = 4000
	offset := 0
	for range maxPages {
		reply, err := c.get(ctx, fmt.Sprintf("%s/%d&offset=%d", method, run, offset))
		if err != nil {
			return err
		}
		var fields map[string]json.RawMessage
		var links struct {
			Next string `json:"next"`
		}
		// Before TestRail 6.7, the reply is the whole list, without pages.
		if json.Unmarshal(reply, &fields) == nil {
			_ = json.Unmarshal(fields["_links"], &links) // without links there is no next page
			reply = fields[key]
		}
		var items []T
		if json.Unmarshal(reply, &items) != nil || items == nil {
			return fmt.Errorf("the answer to %s %w", method, errNotTestRail)
		}
		for _, item := range items {
			use(item)
		}
		if offset += len(items); links.Next == "" || len(items) == 0 {
			return nil
		}
	}
	return fmt.Errorf("TestRail run %d has more than %d pages of %s", run, maxPages, key)
}

// testsOf returns the case of each test of a TestRail run, by the test's id.
func (c *Client) testsOf(ctx context.Context, run int) (map[int]int, error) {
	type test struct {
		ID     int `json:"id"`
		CaseID int `json:"case_id"`
	}
	caseOf := map[int]int{}
	return caseOf, eachListed(ctx, c, "get_tests", run, "tests", func(t test) {
		caseOf[cmp.Or(t.ID, -t.CaseID)] = t.CaseID // a test with no id must not replace another
	})
}

// resultsIn returns the results of a TestRail run that kasmstar added.
func (c *Client) resultsIn(ctx context.Context, run int, caseOf map[int]int) (map[store.Delivery]bool, error) {
	type stored struct {
		TestID   int    `json:"test_id"`
		StatusID int    `json:"status_id"`
		Comment  string `json:"comment"`
	}
	found := map[store.Delivery]bool{}
	return found, eachListed(ctx, c, "get_results_for_run", run, "results", func(r stored) {
		found[store.Delivery{Run: runNamedIn(r.Comment), Case: caseOf[r.TestID], Status: r.StatusID}] = true
	})
}

// addResults makes one attempt, because a repeated request would add its results again.
func (c *Client) addResults(ctx context.Context, run int, results []result) error {
	body, err := json.Marshal(map[string][]result{"results": results})
	if err != nil {
		return err
	}
	reply, err := c.send(ctx, fmt.Sprintf("add_results_for_cases/%d", run), body)
	if err != nil {
		return err
	}
	var added []json.RawMessage
	if json.Unmarshal(reply, &added) != nil || len(added) != len(results) {
		return fmt.Errorf("TestRail confirmed %d of %d results", len(added), len(results))
	}
	return nil
}
