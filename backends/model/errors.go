package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Error is a call that the server rejected or did not answer.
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
	if RejectsImages(e) {
		return text + " (set model.name to a model that accepts images)"
	}
	switch e.Status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return text + " (check model.api_key)"
	case http.StatusNotFound:
		return text + " (check model.name, and that model.endpoint ends in /v1)"
	}
	return text
}

func (e *Error) mentions(phrases ...string) bool {
	text := strings.ToLower(e.code + " " + e.Message)
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}

// Overflowed reports whether a prompt was too large for the model.
func Overflowed(err error) bool {
	e, ok := errors.AsType[*Error](err)
	// A 429 for a limit on tokens per minute uses the same words.
	return ok && e.Status != http.StatusTooManyRequests && (e.Status == http.StatusRequestEntityTooLarge ||
		e.mentions("context_length_exceeded", "exceed_context_size", "maximum context length", "maximum model length",
			"available context size", "context window", "prompt is too long", "exceeds the maximum number of tokens"))
}

// RejectsImages reports whether the server rejected a call because the model does not accept images.
func RejectsImages(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.mentions("image input is not supported", "is not a multimodal model", "does not support image",
		"image_url is only supported", "at most 0 image", "does not support multimodal", "missing data required for image input",
		"no endpoints found that support image", "unknown variant `image_url`")
}

// isBadRequest reports whether the server rejected a call for its content or its size.
func isBadRequest(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && (e.Status == http.StatusBadRequest || e.Status == http.StatusUnprocessableEntity || Overflowed(e))
}

// Final reports whether retrying the same request cannot help.
func Final(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return !ok || !e.retryable()
}

// retryable reports whether the same request may succeed later.
func (e *Error) retryable() bool {
	if e.final || Overflowed(e) || RejectsImages(e) || e.mentions("insufficient_quota", "failed to parse tool call arguments") {
		return false
	}
	switch e.Status {
	case 0, http.StatusOK, http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return true
	}
	return e.Status >= http.StatusInternalServerError && e.Status != http.StatusNotImplemented
}

// parseError reads an error body. The body may be nested as OpenAI's is, flat, a bare string, a list of one of those,
// or not JSON at all.
func parseError(status int, body []byte) *Error {
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	var fields struct {
		Error, Code, Details json.RawMessage
		Message, Type        string
	}
	var text string
	switch {
	case json.Unmarshal(body, &text) == nil && text != "":
		return &Error{Status: status, Message: text, retryAfter: delayInMessage(text)}
	case json.Unmarshal(body, &fields) == nil && present(fields.Error) && fields.Message == "":
		return parseError(status, fields.Error)
	}
	if code, err := strconv.Atoi(string(fields.Code)); err == nil && status == http.StatusOK && code >= http.StatusBadRequest {
		status = code
	}
	e := &Error{
		Status: status, Message: cmp.Or(fields.Message, string(body), http.StatusText(status)), code: string(fields.Code) + fields.Type,
	}
	e.readDetails(fields.Details)
	e.retryAfter = cmp.Or(e.retryAfter, delayInMessage(e.Message))
	return e
}

func present(value json.RawMessage) bool { return len(value) > 0 && string(value) != "null" }
