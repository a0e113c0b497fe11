//go:build llama

package model

import (
	"strings"
	"testing"
	"time"

	"kasmstar/backends/model/modeltest"
)

func TestLlama(t *testing.T) {
	endpoint := modeltest.Llama{ContextTokens: 2048}.Serve(t)
	screen := screenOf(1920, 1080)

	t.Run("the three questions keep to their schemas", func(t *testing.T) {
		var counted Usage
		client := connect(t, endpoint, func(s *Settings) { s.OnCall = func(_ time.Duration, usage Usage) { counted = usage } })
		if location, err := client.Locate(t.Context(), screen, "a button"); err != nil ||
			!location.Found && !location.Absent && !strings.Contains(location.Note, "off the screen") {
			t.Errorf("got %+v, %v", location, err)
		}
		if _, err := client.Judge(t.Context(), screen, "it is dark"); err != nil {
			t.Error(err)
		}
		if _, err := client.Describe(t.Context(), screen); err != nil {
			t.Error(err)
		}
		if counted.Prompt < 300 || counted.Total != counted.Prompt+counted.Completion {
			t.Errorf("the usage is %+v", counted)
		}
	})

	t.Run("temperature 0 arrives", func(t *testing.T) {
		client := connect(t, endpoint, nil)
		first, err := client.Chat(t.Context(), hello)
		second, _ := client.Chat(t.Context(), hello)
		if err != nil || first.Text == "" || first.Text != second.Text {
			t.Errorf("got %q and %q, %v", first.Text, second.Text, err)
		}
	})

	t.Run("a call, and a history with broken and empty parts", func(t *testing.T) {
		client := connect(t, endpoint, func(s *Settings) { s.ExtraBody = modeltest.ForceToolCall("click", "target") })
		request := Request{Messages: hello.Messages, Tools: clickTool, ToolChoice: "required", MaxTokens: 200}
		reply, err := client.Chat(t.Context(), request)
		if err != nil || len(reply.Calls) != 1 || reply.Calls[0].Name != "click" || !isObject(reply.Calls[0].Arguments) {
			t.Fatalf("got %+v, %v", reply, err)
		}
		request.Messages = []Message{
			hello.Messages[0], {Role: Assistant, Calls: append(reply.Calls, ToolCall{ID: "cut", Name: "click", Arguments: `{"x":352`})},
			{Role: ToolRole, CallID: reply.Calls[0].ID}, {Role: ToolRole, CallID: "cut", Text: "malformed"},
			{Role: User, Text: "now", Images: []Image{NewImage(screen)}},
		}
		if _, err := client.Chat(t.Context(), request); err != nil {
			t.Error(err)
		}
	})

	t.Run("overflow", func(t *testing.T) {
		long := Request{Messages: []Message{{Role: User, Text: strings.Repeat("a", 3000)}}, MaxTokens: 9}
		if _, err := connect(t, endpoint, nil).Chat(t.Context(), long); !Overflowed(err) {
			t.Errorf("got %v", err)
		}
	})

	t.Run("no projector", func(t *testing.T) {
		client := connect(t, modeltest.Llama{ContextTokens: 2048, TextOnly: true}.Serve(t), nil)
		if _, err := client.Judge(t.Context(), screen, "it is dark"); !RejectsImages(err) {
			t.Errorf("got %v", err)
		}
	})
}
