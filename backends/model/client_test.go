package model

import (
	"context"
	"errors"
	"image"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sashabaranov/go-openai"

	"kasmstar/backends/fault"
	"kasmstar/backends/model/modeltest"
)

func settingsFor(endpoint string) Settings {
	return Settings{
		Name: "scripted", Endpoint: endpoint, Convention: "normalized", Timeout: time.Minute, Retries: 2, AnswerTokens: 512, Schema: true,
		Redact:   strings.NewReplacer("hunter2", "[redacted]").Replace,
		OnCall:   func(time.Duration, Usage) {},
		OnGiveUp: func(string) {},
	}
}

func connect(t *testing.T, endpoint string, change func(*Settings)) *Client {
	t.Helper()
	settings := settingsFor(endpoint)
	if change != nil {
		change(&settings)
	}
	client, err := New(settings)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func scripted(t *testing.T, change func(*Settings), replies ...modeltest.Reply) (*Client, *modeltest.Server) {
	server := modeltest.Serve(t, modeltest.InTurn(replies...))
	return connect(t, server.URL, change), server
}

func screenOf(width, height int) *image.RGBA { return image.NewRGBA(image.Rect(0, 0, width, height)) }

var hello = Request{Messages: []Message{{Role: User, Text: "hello"}}, MaxTokens: 20}

func TestWhichErrorsAreRetried(t *testing.T) {
	body := func(status int, text string) modeltest.Reply {
		return modeltest.Reply{Status: status, Header: http.Header{"Retry-After": {"0"}}, Body: text}
	}
	for name, c := range map[string]struct {
		reply    modeltest.Reply
		requests int
		says     string
		overflow bool
	}{
		"busy":          {modeltest.Refuse(503, "loading"), 3, "503: loading", false},
		"token rate":    {modeltest.Refuse(429, "over the maximum context length per minute"), 3, "429", false},
		"gateway page":  {body(502, "<html>\nBad   gateway</html>"), 3, "<html> Bad gateway", false},
		"error in 200":  {body(200, `{"error":"upstream died"}`), 3, "upstream died", false},
		"final in 200":  {body(200, `{"error":{"code":402,"message":"no credit"}}`), 1, "402: no credit", false},
		"key":           {modeltest.Refuse(401, "bad key hunter2"), 1, "bad key [redacted] (check model.api_key)", false},
		"quota":         {body(429, `{"error":{"code":"insufficient_quota","message":"pay"}}`), 1, "pay", false},
		"no projector":  {modeltest.Refuse(500, "image input is not supported - hint"), 1, "image input", false},
		"long pause":    {modeltest.Reply{Status: 429, Header: http.Header{"Retry-After": {"600"}}}, 1, "Too Many", false},
		"redirect":      {modeltest.Reply{Status: 307, Header: http.Header{"Location": {"/elsewhere"}}}, 1, "redirect", false},
		"huge":          {body(200, strings.Repeat(" ", maxResponseSize+1)), 1, "8 MiB", false},
		"Gemini's list": {body(400, `[{"error":{"code":400,"message":"bad"}}]`), 1, "400: bad", false},
		"OpenAI":        {body(400, `{"error":{"code":"context_length_exceeded","message":"reworded"}}`), 1, "reworded", true},
		"vLLM":          {body(400, `{"object":"error","message":"longer than the maximum model length"}`), 1, "400: longer", true},
	} {
		client, server := scripted(t, nil, c.reply)
		_, err := client.Chat(t.Context(), hello)
		if err == nil || !strings.Contains(err.Error(), c.says) || len(server.Requests()) != c.requests || Overflowed(err) != c.overflow {
			t.Errorf("%s: %v after %d requests, want %q after %d", name, err, len(server.Requests()), c.says, c.requests)
		}
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	client, _ := scripted(t, nil,
		modeltest.Reply{Status: 429, Header: http.Header{"Retry-After-Ms": {"450"}, "Retry-After": {"9999"}}}, modeltest.Say("hi"))
	began := time.Now()
	if reply, err := client.Chat(t.Context(), hello); err != nil || reply.Text != "hi" || time.Since(began) < 450*time.Millisecond {
		t.Errorf("got %+v, %v after %v", reply, err, time.Since(began))
	}
	date := retryAfter(http.Header{"Retry-After": {time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)}})
	if date == nil || *date < 50*time.Minute || retryAfter(http.Header{"Retry-After": {"NaN"}}) != nil {
		t.Errorf("a date an hour away gave %v", date)
	}
}

func TestGivingUp(t *testing.T) {
	down, up, full := modeltest.Refuse(400, "down"), modeltest.Say("up"), modeltest.Refuse(400, "maximum context length is 9")
	var reasons []string
	client, server := scripted(t, func(s *Settings) { s.OnGiveUp = func(reason string) { reasons = append(reasons, reason) } },
		down, down, up, down, full, down, down, up)
	var err error
	for range 9 {
		_, err = client.Chat(t.Context(), hello)
	}
	if !errors.Is(err, ErrGivenUp) || len(server.Requests()) != 7 || len(reasons) != 1 || !strings.Contains(reasons[0], "down") {
		t.Errorf("got %v after %d requests, and the reasons %q", err, len(server.Requests()), reasons)
	}
}

func TestASilentServer(t *testing.T) {
	client, _ := scripted(t, func(s *Settings) { s.Timeout, s.Retries = 30*time.Millisecond, 0 }, modeltest.Reply{Hang: true})
	if _, err := client.Chat(t.Context(), hello); err == nil || !strings.Contains(err.Error(), "model.timeout") {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for range maxFailures {
		if _, err := client.Chat(ctx, hello); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled call gave %v", err)
		}
	}
}

func TestWhatIsSent(t *testing.T) {
	signed := modeltest.Message(`{"content":[{"type":"thinking"},{"type":"text","text":"<think>hm</think> so"}],"tool_calls":[
		{"id":"a","function":{"name":"fill","arguments":{"value":"hunter2"}},"extra_content":{"google":{"thought_signature":"sig"}}},
		{"id":"b","function":{"name":"click","arguments":"{\"x\":3"}}]}`, "length")
	server := modeltest.Serve(t, modeltest.InTurn(signed))
	client := connect(t, server.URL+"/?api-version=1", func(s *Settings) {
		s.Name, s.APIKey, s.TopP, s.Seed, s.ExtraBody = "o3-local", "sk-1", new(0.5), new(0), `{"top_k": 1}`
	})
	reply, err := client.Chat(t.Context(), hello)
	if err != nil || reply.Text != "so" || !reply.Truncated || reply.Calls[0].Arguments != `{"value":"hunter2"}` ||
		reply.Usage != (Usage{100, 10, 110}) {
		t.Fatalf("got %+v, %v", reply, err)
	}
	history := []Message{
		{Role: User, Text: "use hunter2"}, {Role: Assistant, Calls: reply.Calls},
		{Role: ToolRole, CallID: "a"}, {Role: ToolRole, CallID: "b", Text: "saw hunter2"},
		{Role: User, Text: "hunter2", Images: []Image{NewImage(screenOf(4, 4))}},
	}
	if _, err := client.Chat(t.Context(), Request{Messages: history, MaxTokens: 7}); err != nil {
		t.Fatal(err)
	}
	sent := server.Requests()[1]
	for _, want := range []string{
		`"temperature":0`, `"seed":0`, `"top_p":0.5`, `"top_k":1`, `"max_tokens":7`, `"thought_signature":"sig"`,
	} {
		if !strings.Contains(sent.Body, want) {
			t.Errorf("%s is not in %s", want, sent.Body)
		}
	}
	if strings.Contains(sent.Body, "hunter2") || sent.Header.Get("Authorization") != "Bearer sk-1" || sent.Query != "api-version=1" {
		t.Errorf("sent %s with %v to ?%s", sent.Body, sent.Header, sent.Query)
	}
}

func TestEachServerQuirkIsLearntOnce(t *testing.T) {
	server := modeltest.Serve(t, func(r modeltest.Request) modeltest.Reply {
		last := len(r.Messages) - 1
		switch {
		case r.Fields["max_tokens"] != nil:
			return modeltest.Refuse(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
		case r.Fields["temperature"] != nil:
			return modeltest.Refuse(400, "Unsupported value: 'temperature' does not support 0")
		case r.Fields["response_format"] != nil:
			return modeltest.Refuse(400, "response_format is unavailable")
		case last > 0 && r.Messages[last-1].Role == "tool":
			return modeltest.Refuse(400, "Unexpected role 'user' after role 'tool'")
		case len(r.Images) > 1:
			return modeltest.Refuse(400, "At most 1 image(s) may be provided in one request.")
		}
		return modeltest.Say(`{"holds": true}`)
	})
	client := connect(t, server.URL, func(s *Settings) { s.Retries = 0 })
	if _, err := client.Judge(t.Context(), screenOf(4, 4), "it is dark"); err != nil {
		t.Fatal(err)
	}
	history := Request{MaxTokens: 9, Messages: []Message{
		{Role: User, Text: "go", Images: []Image{NewImage(screenOf(4, 4))}}, {Role: Assistant, Calls: []ToolCall{{ID: "a", Name: "click"}}},
		{Role: ToolRole, CallID: "a"}, {Role: User, Text: "now", Images: []Image{NewImage(screenOf(5, 5))}},
	}}
	for range 2 {
		if _, err := client.Chat(t.Context(), history); err != nil {
			t.Fatal(err)
		}
	}
	if sent := server.Requests(); len(sent) != 8 || sent[7].Images[0].Bounds().Dx() != 5 {
		t.Errorf("%d requests, want 5 refused and 3 answered, with the newest image kept", len(sent))
	}
}

func TestBadSettings(t *testing.T) {
	for want, change := range map[string]func(*Settings){
		`did you mean "qwen3-vl"`: func(s *Settings) { s.Convention = "qwen3vl" },
		"model.endpoint":          func(s *Settings) { s.Endpoint = "localhost:8080" },
		"model.extra_body":        func(s *Settings) { s.ExtraBody = "[1]" },
	} {
		settings := settingsFor("http://localhost/v1")
		change(&settings)
		if _, err := New(settings); !fault.Is(err, fault.Scenario) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// go-openai validates a request by the model's name and omits zero values. Neither may drop a field.
func TestOptionalFieldsAreSentWhateverTheModelIsCalled(t *testing.T) {
	for _, name := range []string{"local", "o1", "o3-mini", "o4-mini", "gpt-5", openai.GPT6Astra, openai.GPT6Sol} {
		client, server := scripted(t, func(s *Settings) { s.Name, s.Convention, s.Seed, s.TopP = name, "holo3", new(0), new(0.5) },
			modeltest.Refuse(400, "use max_completion_tokens"), modeltest.Refuse(400, "seed is unsupported"), modeltest.Say("hi"))
		if _, err := client.Chat(t.Context(), hello); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		const start = `{"chat_template_kwargs":{"enable_thinking":false,"thinking":false},`
		middle := `"messages":[{"role":"user","content":"hello"}],"model":"` + name + `",`
		const end = `"stream":false,"temperature":0,"top_p":0.5}`
		want := []string{
			start + `"max_tokens":20,` + middle + `"seed":0,` + end,
			start + `"max_completion_tokens":20,` + middle + `"seed":0,` + end,
			start + `"max_completion_tokens":20,` + middle + end,
		}
		var got []string
		for _, request := range server.Requests() {
			got = append(got, request.Body)
		}
		if !slices.Equal(got, want) {
			t.Errorf("sent %s\nwant %s", got, want)
		}
	}
}

func TestExtraBodyOverridesOtherFields(t *testing.T) {
	client, server := scripted(t, func(s *Settings) {
		s.Convention, s.Seed, s.ExtraBody = "holo3", new(1), `{"seed": 2, "chat_template_kwargs": {"a": 1}}`
	}, modeltest.Say("hi"))
	if _, err := client.Chat(t.Context(), hello); err != nil {
		t.Fatal(err)
	}
	if sent := server.Requests()[0]; string(sent.Fields["seed"]) != "2" || string(sent.Fields["chat_template_kwargs"]) != `{"a":1}` {
		t.Errorf("sent %s", sent.Body)
	}
}
