package model

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sashabaranov/go-openai"

	"kasmstar/backends/model/modeltest"
)

var withTools = Request{Messages: hello.Messages, MaxTokens: hello.MaxTokens, Tools: clickTool}

// sentField returns a field of each request that a server received, with "-" where it was left out.
func sentField(server *modeltest.Server, name string) string {
	var values []string
	for _, request := range server.Requests() {
		values = append(values, cmp.Or(strings.Trim(string(request.Fields[name]), `"`), "-"))
	}
	return strings.Join(values, " ")
}

func TestTheEffortThatToolsNeedIsLearnt(t *testing.T) {
	const noTools = "Function tools with reasoning_effort are not supported for this model in /v1/chat/completions."
	for _, c := range []struct {
		configured, accepted, refusal string
		// want is the effort of each request, for two calls with tools and then one without.
		want string
	}{
		{"", `"none"`, noTools, "- none none -"},
		{"high", `"none"`, noTools, "high none none high"},
		{"high", "", noTools, "high none - - high"},
		{"high", "nothing", noTools, "high none - - high"},
		{"hgih", `"none"`, "Invalid value for 'reasoning_effort'", "hgih hgih hgih"},
	} {
		server := modeltest.Serve(t, func(r modeltest.Request) modeltest.Reply {
			if len(r.Tools) > 0 && string(r.Fields["reasoning_effort"]) != c.accepted {
				return modeltest.Refuse(400, c.refusal)
			}
			return modeltest.Say("hi")
		})
		client := connect(t, server.URL, func(s *Settings) { s.ReasoningEffort, s.Retries = c.configured, 0 })
		works := c.refusal == noTools && c.accepted != "nothing"
		for _, request := range []Request{withTools, withTools, hello} {
			if _, err := client.Chat(t.Context(), request); (err == nil) != (works || request.Tools == nil) {
				t.Errorf("%+v: got %v", c, err)
			}
		}
		if got := sentField(server, "reasoning_effort"); got != c.want {
			t.Errorf("%+v: sent %s", c, got)
		}
	}
}

func TestOnlyTheServerRejectsARequest(t *testing.T) {
	for _, name := range []string{openai.GPT6Astra, openai.GPT6Dot1Sol, openai.GPT6Sol, openai.GPT6Luna, openai.GPT3Dot5TurboInstruct} {
		for _, effort := range []string{"", "none", "minimal"} {
			client, server := scripted(t, func(s *Settings) { s.Name, s.ReasoningEffort = name, effort }, modeltest.Say("hi"))
			if _, err := client.Chat(t.Context(), withTools); err != nil || sentField(server, "model") != name {
				t.Errorf("%s with the effort %q: got %v, and sent the name %q", name, effort, err, sentField(server, "model"))
			}
		}
	}
}

func TestARetryDelayInTheBody(t *testing.T) {
	const gemini = `[{"error":{"code":429,"message":"quota",
		"details":[{"violations":[{"quotaId":"RequestsPerMinute"}]},{"retryDelay":"45.8s"}]}}]`
	for body, want := range map[string]time.Duration{
		gemini: 45800 * time.Millisecond,
		`{"error":{"message":"Please retry in 26.5s."}}`:                   26500 * time.Millisecond,
		`{"error":"Please try again in 1m30s."}`:                           90 * time.Second,
		`{"error":{"message":"Try again in 20ms","details":"not a list"}}`: 20 * time.Millisecond,
		`{"error":{"message":"busy","details":[{"retryDelay":"-3s"}]}}`:    0,
	} {
		e := parseError(http.StatusTooManyRequests, []byte(body))
		if got := *cmp.Or(e.retryAfter, new(time.Duration)); got != want || !e.retryable() {
			t.Errorf("%s: got %v from %+v", body, got, e)
		}
	}
	tooLong := strings.Replace(gemini, "45.8s", "600s", 1)
	for name, c := range map[string]struct {
		reply    modeltest.Reply
		requests int
	}{
		"a delay that is too long to wait for": {modeltest.Reply{Status: 429, Body: tooLong}, 1},
		"a header comes first":                 {modeltest.Reply{Status: 429, Body: tooLong, Header: http.Header{"Retry-After": {"0"}}}, 3},
		"a daily quota":                        {modeltest.Reply{Status: 429, Body: strings.Replace(gemini, "PerMinute", "PerDay", 1)}, 1},
	} {
		client, server := scripted(t, nil, c.reply)
		if _, err := client.Chat(t.Context(), hello); err == nil || len(server.Requests()) != c.requests {
			t.Errorf("%s: got %v after %d requests", name, err, len(server.Requests()))
		}
	}
}

func TestEachServersWordsForATextOnlyModel(t *testing.T) {
	for _, reply := range []modeltest.Reply{
		modeltest.Refuse(400, "Multimodal data provided, but model does not support multimodal requests."),
		modeltest.Refuse(500, "this model is missing data required for image input"),
		modeltest.Refuse(404, "No endpoints found that support image input"),
		modeltest.Refuse(400, "messages[1]: unknown variant `image_url`, expected `text`"),
	} {
		client, server := scripted(t, nil, reply)
		_, err := client.Judge(t.Context(), screenOf(4, 4), "it is dark")
		if !RejectsImages(err) || len(server.Requests()) != 1 || !strings.Contains(err.Error(), "a model that accepts images") {
			t.Errorf("got %v after %d requests", err, len(server.Requests()))
		}
	}
}

func TestAModelThatThinksGetsMoreTokens(t *testing.T) {
	for _, c := range []struct {
		needs, allows int
		// partial is the content of an answer that is cut off.
		partial         string
		limits, problem string
	}{
		{100, 9000, `null`, "512 512", ""},
		{900, 9000, `null`, "512 4096 4096", ""},
		{900, 9000, `"{\"holds\": tr"`, "512 4096 4096", ""},
		{5000, 9000, `null`, "512 4096 4096", "cut off at 4096 tokens"},
		{900, 2000, `null`, "512 4096 512", "cut off at 512 tokens"},
	} {
		server := modeltest.Serve(t, func(r modeltest.Request) modeltest.Reply {
			switch limit, _ := strconv.Atoi(string(r.Fields["max_tokens"])); {
			case limit > c.allows:
				return modeltest.Refuse(400, "max_tokens is too large")
			case limit < c.needs:
				return modeltest.Message(`{"content": `+c.partial+`}`, "length")
			}
			return modeltest.Say(`{"holds": true}`)
		})
		client := connect(t, server.URL, nil)
		for range 2 {
			judgement, err := client.Judge(t.Context(), screenOf(4, 4), "it is dark")
			if judgement.Holds != (c.problem == "") || err != nil && !strings.Contains(err.Error(), c.problem) {
				t.Errorf("%+v: got %+v, %v", c, judgement, err)
			}
		}
		if got := sentField(server, "max_tokens"); got != c.limits {
			t.Errorf("%+v: sent the limits %s", c, got)
		}
	}
}
