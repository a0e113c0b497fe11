package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// Role is who wrote a message.
type Role string

// The roles.
const (
	System    Role = openai.ChatMessageRoleSystem
	User      Role = openai.ChatMessageRoleUser
	Assistant Role = openai.ChatMessageRoleAssistant
	ToolRole  Role = openai.ChatMessageRoleTool
)

// Message is one turn of a conversation.
type Message struct {
	Role Role
	Text string
	// Images belong in a user message, because not every server accepts them elsewhere.
	Images []Image
	Calls  []ToolCall // in an assistant message
	CallID string     // in a tool message: the call that it answers
}

// Image is an image encoded for a request.
type Image struct {
	Size image.Point
	url  string
}

// NewImage encodes an image as PNG, which keeps small text sharp.
func NewImage(picture image.Image) Image {
	var file bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	_ = encoder.Encode(&file, picture) // only an empty image fails, and the server rejects that
	return Image{Size: picture.Bounds().Size(), url: "data:image/png;base64," + base64.StdEncoding.EncodeToString(file.Bytes())}
}

// Tool is a function that the model may call.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
}

// ToolCall is the model's request to call a tool.
type ToolCall struct {
	ID, Name string
	// Arguments is the text that the model wrote, which may not be valid JSON.
	Arguments string
	// signature is Gemini's thought signature, which later requests must send back with the call.
	signature json.RawMessage
}

// Request is one call to the model.
type Request struct {
	Messages []Message
	Tools    []Tool
	// ToolChoice is "auto", "required", or "" for the server's default.
	ToolChoice string
	// MaxTokens limits the answer, and must be at least 1.
	MaxTokens int

	schema string
}

// Reply is the model's turn.
type Reply struct {
	// Text is the answer, with the model's thinking removed.
	Text  string
	Calls []ToolCall
	// Truncated is set when the answer reached its token limit.
	Truncated bool
	Usage     Usage
}

// send makes one request.
func (c *Client) send(parent context.Context, request Request) (Reply, *Error) {
	ctx, cancel := context.WithTimeout(parent, c.settings.Timeout)
	defer cancel()
	wire := &exchange{client: c, request: request}
	config := openai.DefaultConfig(c.settings.APIKey)
	config.BaseURL, config.HTTPClient = c.base, wire
	response, err := openai.NewClientWithConfig(config).CreateChatCompletion(ctx, c.encode(request))
	switch failure, known := errors.AsType[*Error](err); {
	case err != nil && ctx.Err() != nil:
		return Reply{}, &Error{Message: fmt.Sprintf("no answer within %s (model.timeout)", c.settings.Timeout), final: parent.Err() != nil}
	case known:
		return Reply{}, failure
	case err != nil:
		return Reply{}, &Error{Message: err.Error(), final: true}
	}
	choice, usage := response.Choices[0], response.Usage
	if choice.FinishReason == openai.FinishReasonContentFilter {
		return Reply{}, &Error{Message: "its content filter blocked the answer", final: true}
	}
	if refusal := choice.Message.Refusal; refusal != "" {
		choice.Message.Content = "the model refuses: " + refusal // so that a refusal of "No." is not read as an answer
	}
	reply := Reply{
		Text:      withoutThinking(choice.Message.Content),
		Truncated: choice.FinishReason == openai.FinishReasonLength,
		Usage:     Usage{usage.PromptTokens, usage.CompletionTokens, cmp.Or(usage.TotalTokens, usage.PromptTokens+usage.CompletionTokens)},
	}
	for i, call := range choice.Message.ToolCalls {
		reply.Calls = append(reply.Calls, ToolCall{call.ID, call.Function.Name, call.Function.Arguments, wire.signatures[i]})
	}
	return reply, nil
}

func withoutThinking(text string) string {
	if end := strings.LastIndex(text, "</think>"); end >= 0 {
		text = text[end+len("</think>"):]
	}
	text, _, _ = strings.Cut(text, "<think>")
	return strings.TrimSpace(text)
}

// encodeOptions starts a request with the settings that go-openai can send. exchange.addFields adds the rest.
func (c *Client) encodeOptions(request Request) openai.ChatCompletionRequest {
	encoded := openai.ChatCompletionRequest{ReasoningEffort: c.quirks.reasoningEffort(c.settings.ReasoningEffort, request)}
	if c.quirks.completionTokens {
		encoded.MaxCompletionTokens = request.MaxTokens
	} else {
		encoded.MaxTokens = request.MaxTokens //nolint:staticcheck // many servers know only this name
	}
	if !c.quirks.noSeed {
		encoded.Seed = c.settings.Seed
	}
	if c.convention.noThinking {
		// Holo2's chat template reads "thinking", and those that come from Qwen read "enable_thinking".
		encoded.ChatTemplateKwargs = map[string]any{"enable_thinking": false, "thinking": false}
	}
	return encoded
}

func (c *Client) encode(request Request) openai.ChatCompletionRequest {
	encoded := c.encodeOptions(request)
	surplus := 0
	if c.quirks.maxImages > 0 {
		surplus = -c.quirks.maxImages
		for _, message := range request.Messages {
			surplus += len(message.Images)
		}
	}
	for i, message := range request.Messages {
		if c.quirks.assistantAfterTool && message.Role == User && i > 0 && request.Messages[i-1].Role == ToolRole {
			encoded.Messages = append(encoded.Messages, openai.ChatCompletionMessage{Role: string(Assistant), Content: "I will look."})
		}
		dropped := min(max(surplus, 0), len(message.Images))
		message.Images, surplus = message.Images[dropped:], surplus-dropped
		encoded.Messages = append(encoded.Messages, c.encodeMessage(message))
	}
	for _, tool := range request.Tools {
		function := &openai.FunctionDefinition{Name: tool.Name, Description: c.settings.Redact(tool.Description), Parameters: tool.Schema}
		encoded.Tools = append(encoded.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: function})
	}
	if len(request.Tools) > 0 && request.ToolChoice != "" {
		encoded.ToolChoice = request.ToolChoice
	}
	if request.schema != "" && !c.quirks.noSchema {
		encoded.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type: openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{
				Name: "answer", Schema: json.RawMessage(request.schema), Strict: true,
			},
		}
	}
	return encoded
}

func (c *Client) encodeMessage(message Message) openai.ChatCompletionMessage {
	encoded := openai.ChatCompletionMessage{
		Role: string(message.Role), Content: c.settings.Redact(message.Text), ToolCallID: message.CallID,
	}
	// go-openai omits empty content, and servers reject a message that has none.
	if encoded.Content == "" && len(message.Calls) == 0 {
		encoded.Content = "(empty)"
	}
	for _, call := range message.Calls {
		// Broken arguments in the history make llama.cpp fail every later request.
		arguments := c.settings.Redact(call.Arguments)
		if !isObject(arguments) {
			arguments = "{}"
		}
		function := openai.FunctionCall{Name: cmp.Or(c.settings.Redact(call.Name), "unnamed"), Arguments: arguments}
		encoded.ToolCalls = append(encoded.ToolCalls, openai.ToolCall{ID: call.ID, Type: openai.ToolTypeFunction, Function: function})
	}
	if len(message.Images) > 0 {
		for _, picture := range message.Images {
			address := &openai.ChatMessageImageURL{URL: picture.url, Detail: c.convention.detail}
			encoded.MultiContent = append(encoded.MultiContent, openai.ChatMessagePart{
				Type: openai.ChatMessagePartTypeImageURL, ImageURL: address,
			})
		}
		encoded.MultiContent = append(encoded.MultiContent, openai.ChatMessagePart{
			Type: openai.ChatMessagePartTypeText, Text: encoded.Content,
		})
		encoded.Content = ""
	}
	return encoded
}

func isObject(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "{") && json.Valid([]byte(text))
}
