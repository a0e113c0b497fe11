package model

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// maxResponseSize limits the body of a response.
const maxResponseSize = 8 << 20

// exchange is go-openai's HTTP client for one request. It adds the fields that go-openai cannot send, and normalises
// the replies that it cannot read.
type exchange struct {
	client  *Client
	request Request
	// signatures holds the extra_content of each tool call in the answer.
	signatures []json.RawMessage
}

type object = map[string]json.RawMessage

func raw[T any](value T) json.RawMessage {
	encoded, _ := json.Marshal(value) // plain data, which always encodes
	return encoded
}

// Do implements openai.HTTPDoer. A failure of the network or the server is returned as an *Error.
func (x *exchange) Do(original *http.Request) (*http.Response, error) {
	var body object
	if err := json.NewDecoder(original.Body).Decode(&body); err != nil {
		return nil, err
	}
	x.addFields(body)
	address := *original.URL
	address.RawQuery = x.client.query
	request, err := http.NewRequestWithContext(original.Context(), original.Method, address.String(), bytes.NewReader(raw(body)))
	if err != nil {
		return nil, transportError(err)
	}
	request.Header = original.Header
	response, err := x.client.http.Do(request)
	if err != nil {
		return nil, transportError(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxResponseSize+1))
	switch {
	case err != nil:
		return nil, transportError(err)
	case len(answer) > maxResponseSize:
		return nil, &Error{Status: response.StatusCode, Message: "the answer is larger than 8 MiB", final: true}
	case response.StatusCode/100 == 3:
		return nil, &Error{Status: response.StatusCode, Message: "redirects are not followed; set model.endpoint to the final address"}
	}
	normalized, ok := x.normalize(answer)
	if response.StatusCode != http.StatusOK || !ok {
		failure := parseError(response.StatusCode, answer)
		failure.retryAfter = cmp.Or(retryAfter(response.Header), failure.retryAfter)
		return nil, failure
	}
	return &http.Response{StatusCode: http.StatusOK, Header: response.Header, Body: io.NopCloser(bytes.NewReader(raw(normalized)))}, nil
}

// transportError wraps a network error. It drops the URL, which may hold an API key.
func transportError(err error) *Error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return &Error{Message: err.Error(), final: untrusted || errors.Is(err, http.ErrSchemeMismatch)}
}

// addFields adds the fields that cannot go in go-openai's request. The library must not see the model's name, because
// it rejects some requests by that name before the server can decide. It omits a temperature or top_p of 0. It has no
// field for signatures or for model.extra_body, which comes last so that it can override any other field.
func (x *exchange) addFields(body object) {
	settings, quirks := x.client.settings, x.client.quirks
	body["model"] = raw(settings.Name)
	if !quirks.noSampling {
		body["temperature"] = raw(settings.Temperature)
		if settings.TopP != nil {
			body["top_p"] = raw(settings.TopP)
		}
	}
	x.addSignatures(body)
	maps.Copy(body, x.client.extra)
}

func (x *exchange) addSignatures(body object) {
	signatures := map[string]json.RawMessage{}
	for _, message := range x.request.Messages {
		for _, call := range message.Calls {
			if present(call.signature) {
				signatures[string(raw(call.ID))] = call.signature
			}
		}
	}
	var messages []object
	if len(signatures) == 0 || json.Unmarshal(body["messages"], &messages) != nil {
		return
	}
	for _, message := range messages {
		var calls []object
		if json.Unmarshal(message["tool_calls"], &calls) != nil {
			continue
		}
		for _, call := range calls {
			if signature, ok := signatures[string(call["id"])]; ok {
				call["extra_content"] = signature
			}
		}
		message["tool_calls"] = raw(calls)
	}
	body["messages"] = raw(messages)
}

// lenientResponse is a completion in any of the shapes that servers send.
type lenientResponse struct {
	Choices []struct {
		FinishReason openai.FinishReason `json:"finish_reason"`
		Message      struct {
			Content   json.RawMessage
			Refusal   string
			ToolCalls []struct {
				ID       string
				Function struct {
					Name      string
					Arguments json.RawMessage
				}
				Extra json.RawMessage `json:"extra_content"`
			} `json:"tool_calls"`
		}
	}
	Usage json.RawMessage
}

// normalize converts a response to the shape that go-openai reads. It returns false for a body that holds no
// completion, because some servers send an error with status 200.
func (x *exchange) normalize(body []byte) (normalized openai.ChatCompletionResponse, ok bool) {
	var answer lenientResponse
	if json.Unmarshal(body, &answer) != nil || len(answer.Choices) == 0 {
		return normalized, false
	}
	choice := answer.Choices[0]
	message := openai.ChatCompletionMessage{Content: textOf(choice.Message.Content), Refusal: choice.Message.Refusal}
	for _, call := range choice.Message.ToolCalls {
		function := openai.FunctionCall{Name: call.Function.Name, Arguments: argumentsOf(call.Function.Arguments)}
		message.ToolCalls = append(message.ToolCalls, openai.ToolCall{ID: call.ID, Function: function})
		x.signatures = append(x.signatures, call.Extra)
	}
	normalized.Choices = []openai.ChatCompletionChoice{{Message: message, FinishReason: choice.FinishReason}}
	_ = json.Unmarshal(answer.Usage, &normalized.Usage) // malformed or missing counts stay 0
	return normalized, true
}

// textOf reads content that is a string or a list of parts.
func textOf(content json.RawMessage) string {
	var text string
	if json.Unmarshal(content, &text) == nil {
		return text
	}
	var parts []struct{ Type, Text string }
	_ = json.Unmarshal(content, &parts) // anything else holds no text
	var joined strings.Builder
	for _, part := range parts {
		if part.Type == "text" {
			joined.WriteString(part.Text)
		}
	}
	return joined.String()
}

// argumentsOf reads arguments that are JSON in a string, or the JSON itself.
func argumentsOf(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		text = string(value)
	}
	if strings.TrimSpace(text) == "" {
		return "{}"
	}
	return text
}
