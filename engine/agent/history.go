package agent

import (
	"fmt"
	"strings"

	"kasmstar/backends/model"
)

// turn is one reply of the model and the results of its calls. A turn is kept or
// dropped as a whole, so that a call is never separated from its result.
type turn struct {
	text    string
	calls   []model.ToolCall
	results []string
	// reminder is the message that the model got if it made no call.
	reminder string
}

// history is the conversation. Each request is rebuilt from it.
type history struct {
	system, goal string
	tools        []model.Tool
	asText       bool
	// redact removes secrets. It must run before any shortening, which could split a secret.
	redact func(string) string

	// operatorMessages are the messages from a person at the live view. They are never dropped.
	operatorMessages []string
	// droppedCalls has a one-line summary of each recent call whose turn was dropped.
	droppedCalls []string
	turns        []turn

	budget int
	// calibration is the ratio of the server's token count to the estimate.
	calibration float64
}

func (h *history) request(current observation) model.Request {
	request := model.Request{Tools: h.tools, Messages: []model.Message{{Role: model.System, Text: h.system}}}
	if h.asText {
		request.Tools, request.Messages[0].Text = nil, h.system+"\n\n"+describeTools(h.tools)
	}
	// Some chat templates require alternating roles, so consecutive user messages are joined.
	addUserText := func(text string) {
		if last := &request.Messages[len(request.Messages)-1]; last.Role == model.User {
			last.Text += "\n\n" + text
		} else {
			request.Messages = append(request.Messages, model.Message{Role: model.User, Text: text})
		}
	}
	addUserText(h.goal)
	if len(h.droppedCalls) > 0 {
		addUserText("Your earlier calls, in short:\n" + fenceData(strings.Join(h.droppedCalls, "\n")))
	}
	for _, t := range h.turns {
		request.Messages = append(request.Messages, t.message(h.asText))
		for i, call := range t.calls {
			if h.asText {
				addUserText("The result of " + call.Name + ":\n" + fenceData(t.results[i]))
			} else {
				request.Messages = append(request.Messages, model.Message{Role: model.ToolRole, CallID: call.ID, Text: t.results[i]})
			}
		}
		if t.reminder != "" {
			addUserText(t.reminder)
		}
	}
	for _, message := range h.operatorMessages {
		addUserText("The person who watches this run wrote: " + message)
	}
	addUserText(current.String())
	if current.screen != nil {
		request.Messages[len(request.Messages)-1].Images = []model.Image{*current.screen}
	}
	return request
}

func (t turn) message(asText bool) model.Message {
	if !asText {
		return model.Message{Role: model.Assistant, Text: t.text, Calls: t.calls}
	}
	lines := []string{t.text}
	for _, call := range t.calls {
		lines = append(lines, fmt.Sprintf(`<tool_call>{"name": %q, "arguments": %s}</tool_call>`, call.Name, call.Arguments))
	}
	return model.Message{Role: model.Assistant, Text: strings.TrimSpace(strings.Join(lines, "\n"))}
}

func describeTools(tools []model.Tool) string {
	lines := []string{`Call a tool by writing <tool_call>{"name": "NAME", "arguments": {...}}</tool_call>. ` +
		`The tools, with the JSON schemas of their arguments:`}
	for _, tool := range tools {
		lines = append(lines, fmt.Sprintf("%s: %s %s", tool.Name, tool.Description, tool.Schema))
	}
	return strings.Join(lines, "\n")
}
