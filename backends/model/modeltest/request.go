package modeltest

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// Request is a chat completion request that the server received.
type Request struct {
	Header   http.Header
	Query    string
	Body     string
	Fields   map[string]json.RawMessage
	Messages []openai.ChatCompletionMessage
	Tools    []string
	// Text is every message's text, in order.
	Text   string
	Images []image.Image
}

// Asks reports whether the request is the question whose answer has the given key, such as "found", "holds" or "rendered".
func (r Request) Asks(key string) bool {
	return len(r.Messages) == 1 && strings.Contains(r.Text, `{"`+key+`": true`)
}

func parseRequest(r *http.Request, body []byte) (Request, error) {
	request := Request{Header: r.Header, Query: r.URL.RawQuery, Body: string(body)}
	if r.Method != http.MethodPost || r.URL.Path != "/v1/chat/completions" ||
		!strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		return request, fmt.Errorf("%s %s is no chat completion", r.Method, r.URL.Path)
	}
	var chat struct {
		Messages []openai.ChatCompletionMessage
		Tools    []struct {
			Type     string
			Function struct {
				Name       string
				Parameters struct{ Type string }
			}
		}
	}
	if err := errors.Join(json.Unmarshal(body, &request.Fields), json.Unmarshal(body, &chat)); err != nil {
		return request, err
	}
	request.Messages = chat.Messages
	for _, tool := range chat.Tools {
		name := tool.Function.Name
		if tool.Type != "function" || tool.Function.Parameters.Type != "object" ||
			!validName.MatchString(name) || slices.Contains(request.Tools, name) {
			return request, fmt.Errorf("tool %q is badly declared, or declared twice", name)
		}
		request.Tools = append(request.Tools, name)
	}
	switch {
	case len(chat.Messages) == 0 || chat.Messages[len(chat.Messages)-1].Role == openai.ChatMessageRoleAssistant:
		return request, errors.New("there is nothing to answer")
	case request.Fields["tool_choice"] != nil && len(chat.Tools) == 0:
		return request, errors.New("tool_choice without tools")
	}
	return request, errors.Join(request.readContent(), checkToolResults(chat.Messages))
}

var validName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

func (r *Request) readContent() error {
	for i, message := range r.Messages {
		switch {
		case message.Content == "" && len(message.MultiContent) == 0 && len(message.ToolCalls) == 0:
			return fmt.Errorf("message %d is empty", i)
		case message.Role == openai.ChatMessageRoleSystem && i > 0:
			return fmt.Errorf("message %d is a late system message", i)
		case i > 0 && message.Role != openai.ChatMessageRoleTool && message.Role == r.Messages[i-1].Role:
			return fmt.Errorf("message %d does not alternate roles", i)
		}
		r.Text += message.Content + "\n"
		for _, part := range message.MultiContent {
			if part.ImageURL == nil {
				r.Text += part.Text + "\n"
				continue
			}
			encoded, isPNG := strings.CutPrefix(part.ImageURL.URL, "data:image/png;base64,")
			file, _ := base64.StdEncoding.DecodeString(encoded)
			picture, err := png.Decode(bytes.NewReader(file))
			if err != nil || !isPNG || message.Role != openai.ChatMessageRoleUser {
				return fmt.Errorf("message %d holds an image that is unreadable, or is not a user's", i)
			}
			r.Images = append(r.Images, picture)
		}
	}
	return nil
}

// checkToolResults checks that each tool call is followed at once by its result, and that each result has a call.
func checkToolResults(messages []openai.ChatCompletionMessage) error {
	var open []string
	used := map[string]bool{}
	for i, message := range messages {
		if message.Role == openai.ChatMessageRoleTool {
			at := slices.Index(open, message.ToolCallID)
			if at < 0 {
				return fmt.Errorf("message %d is a result with no call", i)
			}
			open = slices.Delete(open, at, at+1)
			continue
		}
		if len(open) > 0 {
			break
		}
		for _, call := range message.ToolCalls {
			var arguments map[string]json.RawMessage
			if call.ID == "" || used[call.ID] || !validName.MatchString(call.Function.Name) ||
				json.Unmarshal([]byte(call.Function.Arguments), &arguments) != nil {
				return fmt.Errorf("message %d holds a call with a bad id, name or arguments: %+v", i, call)
			}
			open, used[call.ID] = append(open, call.ID), true
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("the calls %q have no result", open)
	}
	return nil
}
