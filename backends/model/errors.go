package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Error is a call that the server refused or did not answer.
type Error struct {
	// Status is the HTTP status, or 0 when there was no answer.
	Status  int
	Message string

	code       string // the server's code and type, where it gave them
	final      bool
	retryAfter *time.Duration
}

func (e *Error) Error() string {
	if e.Status == 0 {
		return "the model server: " + e.Message
	}
	text := fmt.Sprintf("the model server answered %d: %s", e.Status, e.Message)
	switch e.Status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return text + " (check model.api_key)"
	case http.StatusNotFound:
		return text + " (check model.name, and that model.endpoint ends in /v1)"
	}
	return text
}

func (e *Error) says(phrases ...string) bool {
	said := strings.ToLower(e.code + " " + e.Message)
	for _, phrase := range phrases {
		if strings.Contains(said, phrase) {
			return true
		}
	}
	return false
}

// Overflowed reports whether a prompt was too large for the model.
func Overflowed(err error) bool {
	e, ok := errors.AsType[*Error](err)
	// A limit on tokens per minute is worded alike.
	return ok && e.Status != http.StatusTooManyRequests && (e.Status == http.StatusRequestEntityTooLarge ||
		e.says("context_length_exceeded", "exceed_context_size", "maximum context length", "maximum model length",
			"available context size", "context window", "prompt is too long", "exceeds the maximum number of tokens"))
}

// Blind reports whether the model refused a call because it takes no images.
func Blind(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.says("image input is not supported", "is not a multimodal model", "does not support image",
		"image_url is only supported", "at most 0 image")
}

// Final reports whether asking again in the same way cannot help.
func Final(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return !ok || !e.passing()
}

// passing reports whether the same request may succeed later.
func (e *Error) passing() bool {
	if e.final || Overflowed(e) || Blind(e) || e.says("insufficient_quota", "failed to parse tool call arguments") {
		return false
	}
	switch e.Status {
	case 0, http.StatusOK, http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return true
	}
	return e.Status >= http.StatusInternalServerError && e.Status != http.StatusNotImplemented
}

// refusal reads an error body: nested as OpenAI's, flat, a bare string, a list
// of one of those, or not JSON at all.
func refusal(status int, body []byte) *Error {
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	var fields struct {
		Error, Code   json.RawMessage
		Message, Type string
	}
	var text string
	switch {
	case json.Unmarshal(body, &text) == nil && text != "":
		return &Error{Status: status, Message: text}
	case json.Unmarshal(body, &fields) == nil && present(fields.Error) && fields.Message == "":
		return refusal(status, fields.Error)
	}
	if code, err := strconv.Atoi(string(fields.Code)); err == nil && status == http.StatusOK && code >= http.StatusBadRequest {
		status = code
	}
	return &Error{Status: status, Message: cmp.Or(fields.Message, string(body), http.StatusText(status)), code: string(fields.Code) + fields.Type}
}

func present(value json.RawMessage) bool { return len(value) > 0 && string(value) != "null" }

// retryAfter reads how long a server asks to be left alone.
func retryAfter(header http.Header) *time.Duration {
	number := func(name string, unit time.Duration) *time.Duration {
		n, err := strconv.ParseFloat(strings.TrimSpace(header.Get(name)), 64)
		if err != nil || n < 0 || math.IsNaN(n) {
			return nil
		}
		return new(time.Duration(min(n*float64(unit), float64(time.Hour))))
	}
	if when, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return new(max(0, time.Until(when)))
	}
	return cmp.Or(number("Retry-After-Ms", time.Millisecond), number("Retry-After", time.Second))
}

// quirks is what a server has been found not to take. Each is learnt from one
// refusal, which does not count as a retry.
type quirks struct {
	completionTokens bool // it wants max_completion_tokens
	noSampling       bool
	noSeed           bool
	noSchema         bool
	bridge           bool // it wants an assistant's turn between a tool's and a user's
	mostImages       int  // 0 for no limit
}

// learn reports whether a refusal taught something that makes it worth asking again.
func (q *quirks) learn(e *Error, request Request) bool {
	if e.Status != http.StatusBadRequest && e.Status != http.StatusUnprocessableEntity || Overflowed(e) {
		return false
	}
	before := *q
	switch {
	case e.says("max_completion_tokens"):
		q.completionTokens = true
	case e.says("temperature", "top_p"):
		q.noSampling = true
	case e.says("seed"):
		q.noSeed = true
	case e.says("after role 'tool'"):
		q.bridge = true
	case e.says("image(s)"):
		if limit := regexp.MustCompile(`(?i)at most (\d+) image`).FindStringSubmatch(e.Message); limit != nil && q.mostImages == 0 {
			q.mostImages, _ = strconv.Atoi(limit[1])
		}
	case request.schema != "" && e.says("response_format", "schema", "grammar", "structured output"):
		q.noSchema = true
	}
	return *q != before
}
