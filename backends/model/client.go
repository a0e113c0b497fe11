// Package model talks to a vision model on any OpenAI-compatible server. It hides the differences between servers and
// between model families.
package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"time"

	"kasmstar/backends/fault"
)

// Settings says which model to ask, and how.
type Settings struct {
	Name, Endpoint, APIKey string
	// Convention is the name of one of Conventions.
	Convention string
	Zoom       bool
	Timeout    time.Duration // of one request
	Retries    int

	Temperature     float64
	TopP            *float64
	Seed            *int
	ReasoningEffort string
	// AnswerTokens is the first limit on the answer to a question about the screen.
	AnswerTokens int
	// Schema asks the server to constrain answers to their JSON schema.
	Schema bool
	// ExtraBody is a JSON object whose fields are added to every request.
	ExtraBody string

	// Redact is applied to every text that is sent, and to the server's errors.
	Redact func(string) string
	// OnCall runs after each call. The duration includes retries.
	OnCall func(took time.Duration, usage Usage)
	// OnGiveUp runs once, when the client stops calling the model.
	OnGiveUp func(reason string)
}

// Usage is the server's token counts. Zero means that it did not report one.
type Usage struct{ Prompt, Completion, Total int }

// Client calls one model. It is not safe for concurrent use.
type Client struct {
	settings   Settings
	convention Convention
	base       string
	query      string
	extra      map[string]json.RawMessage
	http       *http.Client
	quirks     quirks
	failures   int
	givenUp    error
	// answerTokens is the token limit of a question about the screen. ask may raise it once.
	answerTokens    int
	triedMoreTokens bool
}

const (
	// maxFailures is how many calls in a row must fail for the client to give up.
	maxFailures = 3
	minBackoff  = 250 * time.Millisecond
	maxBackoff  = 8 * time.Second
	// maxRetryAfter is the longest retry delay that the client waits for.
	maxRetryAfter = 2 * time.Minute
)

// ErrGivenUp is wrapped by the error of every call after the client has given up.
var ErrGivenUp = errors.New("kasmstar stopped calling the model")

// New checks the settings. It does not contact the server.
func New(settings Settings) (*Client, error) {
	convention, err := conventionNamed(settings.Convention)
	if err != nil {
		return nil, err
	}
	address, err := url.Parse(settings.Endpoint)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fault.New(fault.Scenario, "model.endpoint must be an http or https URL, such as http://localhost:8080/v1")
	}
	c := &Client{settings: settings, convention: convention, query: address.RawQuery, answerTokens: settings.AnswerTokens}
	address.RawQuery, address.Fragment = "", ""
	c.base = strings.TrimSuffix(strings.TrimRight(address.String(), "/"), "/chat/completions")
	if settings.ExtraBody != "" {
		if err := json.Unmarshal([]byte(settings.ExtraBody), &c.extra); err != nil {
			return nil, fault.New(fault.Scenario, "model.extra_body must be a JSON object: %v", err)
		}
	}
	// Following a redirect would send screenshots to a server that the user did not configure.
	c.http = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	c.quirks.noSchema = !settings.Schema
	return c, nil
}

// Convention returns how the model's coordinates are read.
func (c *Client) Convention() Convention { return c.convention }

// Chat makes one call, with its retries. Its error is the context's, or an
// *Error, or wraps ErrGivenUp.
func (c *Client) Chat(ctx context.Context, request Request) (Reply, error) {
	if c.givenUp != nil {
		return Reply{}, c.givenUp
	}
	began := time.Now()
	reply, err := c.sendWithRetries(ctx, request)
	c.settings.OnCall(time.Since(began), reply.Usage)
	switch {
	case err == nil:
		c.failures = 0
	case ctx.Err() != nil:
		return Reply{}, ctx.Err()
	case !Overflowed(err) && !RejectsImages(err):
		if c.failures++; c.failures == maxFailures {
			//nolint:errorlint // callers must match ErrGivenUp, and not the last failure
			c.givenUp = fmt.Errorf("%w after %d calls in a row failed: %v", ErrGivenUp, maxFailures, err)
			c.settings.OnGiveUp(c.givenUp.Error())
		}
	}
	return reply, err
}

func (c *Client) sendWithRetries(ctx context.Context, request Request) (Reply, error) {
	backoff := minBackoff
	for retries := 0; ; {
		reply, failure := c.send(ctx, request)
		if failure == nil {
			return reply, nil
		}
		failure.Message = clip(c.settings.Redact(failure.Message))
		if c.quirks.learn(failure, request) {
			continue
		}
		pause := backoff + rand.N(backoff/4)
		if failure.retryAfter != nil {
			pause = *failure.retryAfter
		}
		if !failure.retryable() || retries == c.settings.Retries || pause > maxRetryAfter {
			return Reply{}, failure
		}
		select {
		case <-ctx.Done():
			return Reply{}, ctx.Err()
		case <-time.After(pause):
		}
		retries, backoff = retries+1, min(2*backoff, maxBackoff)
	}
}

// clip shortens a server's text to one line that fits in an error message.
func clip(text string) string {
	const maxLength = 300
	characters := []rune(strings.Join(strings.Fields(text), " "))
	if len(characters) > maxLength {
		return string(characters[:maxLength]) + "..."
	}
	return string(characters)
}
