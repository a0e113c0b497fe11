package model

import (
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"kasmstar/backends/model/modeltest"
)

func TestEachFamilysAnswerLandsOnTheSamePixel(t *testing.T) {
	// The target is a quarter of the way across and three quarters down.
	screen, want := screenOf(1120, 560), image.Pt(280, 420)
	for _, c := range []struct{ convention, answer string }{
		{"normalized", "Sure!\n```json\n{\"found\": true, \"x\": 250, \"y\": \"750\", \"note\": {\"x\": 1}}\n```"},
		{"normalized", `<think>maybe {"x": 1, "y": 1}</think>{"x": [250, 750]}`},
		{"pixel", `{"found": true, "x": 280, "y": 420}`},
		{"qwen2-vl", `<|box_start|>(200,700),(300,800)<|box_end|>`},
		{"qwen2.5-vl", `[{"bbox_2d": [270, 410, 290, 430], "label": "it"}]`},
		{"qwen3-vl", `{"point_2d": [250, 750]}`},
		{"ui-tars-1.0", "Thought: it is by (1,2)\nAction: click(start_box='(250,750)')"},
		{"ui-tars-1.5", `click(point='<point>280 420</point>')`},
		{"ui-tars-1.5", `(280,420)`},
		{"holo1", `Click(280, 420)`},
		{"holo3", `{"x": 250, "y": 750}`},
		{"gemini", `[{"box_2d": [700, 200, 800, 300]}]`},
		{"gemini", `{"point": [750, 250]}`},
		{"gemini", `{"found": true, "x": 250, "y": 750}`},
		{"claude", `{"coordinate": [280, 420]}`},
		{"molmo", `<point x="25.0" y="75.0" alt="button 3">it</point>`},
		{"molmo2", `<points coords="1 1 250 750">it</points>`},
		{"molmo2", `Counting the <points alt="button 3" coords="1 1 250 750">it</points> shows a total of 1.`},
	} {
		client, _ := scripted(t, func(s *Settings) { s.Convention = c.convention }, modeltest.Say(c.answer))
		if got, err := client.Locate(t.Context(), screen, "it"); err != nil || !got.Found || got.At != want {
			t.Errorf("%s, %s: got %+v, %v", c.convention, c.answer, got, err)
		}
	}
}

func TestAnswersThatAreNeverClicked(t *testing.T) {
	for answer, note := range map[string]string{
		`{"found": false, "x": 5, "y": 5}`:             "does not see it",
		`{"found": true, "x": 4000, "y": 20}`:          "off the screen",
		`{"found": true, "x": 4, "y": -1}`:             "off the screen",
		`{"found": true, "x": "Inf", "y": 1}`:          "off the screen",
		`{"found": true, "x": 0.5, "y": 0.25}`:         "fractions",
		`{"found": true, "x": null, "y": 3}`:           "no position",
		`{"found": true, "x": 51`:                      "no position",
		`There is nothing near (100, 200), hunter2.`:   "(100, 200), [redacted]",
		`[{"point_2d": [1, 2]}, {"point_2d": [3, 4]}]`: "several",
		``: "no position",

		`<points coords="1 1 250 750 2 050 060">it</points>`: "several",
		`<points coords="1 250 750">it</points>`:             "no position",
		`There are none.`:                                    "does not see it",
	} {
		client, _ := scripted(t, nil, modeltest.Say(answer))
		got, err := client.Locate(t.Context(), screenOf(8, 8), "it")
		if err != nil || got.Found || !strings.Contains(got.Note, note) || got.Absent != (note == "does not see it") {
			t.Errorf("%s: got %+v, %v", answer, got, err)
		}
	}
}

func TestSentSizes(t *testing.T) {
	for name, want := range map[string]string{
		"pixel": "1920x1080", "qwen3-vl": "1920x1080", "qwen2.5-vl": "1920x1080 as 1316x728",
		"claude": "1920x1080 as 1456x819", "openai": "1920x1080 as 1365x768",
	} {
		convention, _ := conventionNamed(name)
		if got := convention.Geometry(image.Pt(1920, 1080)); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		convention := rapid.SampledFrom(Conventions()).Draw(t, "convention")
		screen := image.Rect(0, 0, rapid.IntRange(200, 5000).Draw(t, "w"), rapid.IntRange(200, 5000).Draw(t, "h"))
		sent := convention.SentSize(screen.Size())
		if again := convention.SentSize(sent); again != sent {
			t.Fatalf("the server would resize %v to %v", sent, again)
		}
		at := position{rapid.Float64Range(-10, 5000).Draw(t, "x"), rapid.Float64Range(-10, 5000).Draw(t, "y")}
		if pixel, ok := convention.toPixel(at, sent, screen); ok &&
			(!pixel.In(screen) || !pixel.In(zoomArea(screen, pixel)) || !zoomArea(screen, pixel).In(screen)) {
			t.Fatalf("%v was placed at %v", at, pixel)
		}
	})
}

func TestZoomRefinesThroughAResize(t *testing.T) {
	screen, target := screenOf(1000, 500), image.Pt(950, 60)
	for i := range 25 {
		screen.Set(target.X-2+i%5, target.Y-2+i/5, color.White)
	}
	// This model finds the white spot, but answers 20 pixels too far left in the image that it was sent.
	server := modeltest.Serve(t, func(r modeltest.Request) modeltest.Reply {
		var spot image.Rectangle
		for y := range r.Images[0].Bounds().Dy() {
			for x := range r.Images[0].Bounds().Dx() {
				if red, _, _, _ := r.Images[0].At(x, y).RGBA(); red > 0x8000 {
					spot = spot.Union(image.Rect(x, y, x+1, y+1))
				}
			}
		}
		return modeltest.Say(fmt.Sprintf(`{"bbox_2d": [%d, %d, %d, %d]}`, spot.Min.X-20, spot.Min.Y, spot.Max.X-20, spot.Max.Y))
	})
	client := connect(t, server.URL, func(s *Settings) { s.Convention, s.Zoom = "qwen2.5-vl", true })
	got, err := client.Locate(t.Context(), screen, "the spot")
	if err != nil || !got.At.Sub(target).In(image.Rect(-11, -1, -8, 2)) || len(server.Requests()) != 2 {
		t.Errorf("got %+v, %v; want the error halved to 10 pixels", got, err)
	}
}

func TestJudgementsAndReadings(t *testing.T) {
	for answer, want := range map[string]string{
		`{"holds": false, "reason": "it says hunter2"}`: "{false it says [redacted]} <nil>",
		`Well: {"holds": "yes"}`:                        "{true } <nil>",
		`No.`:                                           "{false } <nil>",
		`{"holds": null}`:                               "neither yes nor no",
		`Yes and no`:                                    "neither yes nor no",
		`{"holds": true} or {"holds": false}`:           "neither yes nor no",
		`<think>{"holds": true}`:                        "neither yes nor no",
	} {
		client, _ := scripted(t, nil, modeltest.Say(answer))
		judgement, err := client.Judge(t.Context(), screenOf(8, 8), "so")
		if got := fmt.Sprint(judgement, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", answer, got, want)
		}
	}
	client, _ := scripted(t, nil, modeltest.Say(`{"rendered": true, "error_dialog": true, "description": "disk full"}`),
		modeltest.Message(`{"content": "", "reasoning": "hm"}`, "length"))
	if got, err := client.Describe(t.Context(), screenOf(8, 8)); err != nil || got != (Reading{true, true, "disk full"}) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := client.Describe(t.Context(), screenOf(8, 8)); err == nil || !strings.Contains(err.Error(), "max_tokens.vision") {
		t.Errorf("thinking that used up the answer gave %v", err)
	}
}

func TestAnUnfinishedOrRefusedAnswerIsNoVerdict(t *testing.T) {
	for want, reply := range map[string]modeltest.Reply{
		"cut off":        modeltest.Message(`{"content": "I could say {\"holds\": true}, but the total"}`, "length"),
		"refuses: No.":   modeltest.Message(`{"content": null, "refusal": "No."}`, "stop"),
		"content filter": modeltest.Message(`{"content": "Yes"}`, "content_filter"),
		"{true } <nil>":  modeltest.Message("{\"content\": \"```json\\n{\\\"holds\\\": true}``` since the\"}", "length"),
	} {
		client, _ := scripted(t, nil, reply)
		judgement, err := client.Judge(t.Context(), screenOf(8, 8), "so")
		if got := fmt.Sprint(judgement, err); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

var clickTool = []Tool{{Name: "click", Description: "Clicks.", Schema: json.RawMessage(
	`{"type":"object","additionalProperties":false,"required":["target"],` +
		`"properties":{"target":{"type":"string","maxLength":9},"count":{"type":"integer"}}}`)}}

func TestCallsWrittenAsText(t *testing.T) {
	const want = `click {"count":2,"target":"7"};`
	for text, want := range map[string]string{
		`I click. <tool_call>{"name": "click", "arguments": {"count":2,"target":"7"}}</tool_call>`:           want,
		`<tool_call>{"name": "click", "arguments": {"count":2,"target":"7"}</tool_call>`:                     want,
		"```json\n{\"tool\": \"click\", \"parameters\": {\"count\":2,\"target\":\"7\"}}\n```":                want,
		`[TOOL_CALLS][{"function": {"name": "click", "arguments": "{\"count\":2,\"target\":\"7\"}"}}]`:       want,
		`[TOOL_CALLS]click[ARGS]{"count":2,"target":"7"}`:                                                    want,
		"Now:\nclick({\"count\":2,\"target\":\"7\"})":                                                        want,
		"<function=click>\n<parameter=target>\n7\n</parameter>\n<parameter=count>2</parameter>\n</function>": want,
		`The form shows {"name": "Ada"}, so I will click (later).`:                                           "",

		`<tool_call>{"name": "click"}</tool_call>` +
			`<tool_call>{"name": "shell_run", "arguments": {"a":1}}</tool_call>`: `click {};shell_run {"a":1};`,
	} {
		calls, _ := Reply{Text: text}.ToolCalls(clickTool)
		var got strings.Builder
		for _, call := range calls {
			fmt.Fprintf(&got, "%s %s;", call.Name, call.Arguments)
		}
		if got.String() != want {
			t.Errorf("%s: got %s", text, got.String())
		}
	}
	for cut, want := range map[bool]string{false: `{"count":35}`, true: `{"count":35`} {
		if calls, _ := (Reply{Truncated: cut, Calls: []ToolCall{{Arguments: `{"count":35`}}}).ToolCalls(nil); calls[0].Arguments != want {
			t.Errorf("cut %v: got %s", cut, calls[0].Arguments)
		}
	}
}

func FuzzAnswers(f *testing.F) {
	f.Add(`{"found": true, "x": 5, "y": 1e999}`)
	f.Add(`<function=click><parameter=target>[</parameter></function> click(start_box='(1,2)')`)
	f.Add(`{"choices":[{"message":{"tool_calls":[{"function":{"arguments":1}}]}}],"error":[{"error":"a"}]}`)
	f.Add(`{"holds": "No."} {"a": {"holds": true}} {"holds": tru`)
	f.Fuzz(func(t *testing.T, text string) {
		lower := strings.ToLower(text)
		if _, holds, _ := objectWithBool(text, "holds"); holds && !strings.Contains(lower, "true") && !strings.Contains(lower, "yes") {
			t.Error("it holds, and nothing says so")
		}
		screen := image.Rect(0, 0, 640, 480)
		if at, err := positionIn(text, false); err == nil {
			if pixel, ok := Conventions()[0].toPixel(at, screen.Size(), screen); ok && !pixel.In(screen) {
				t.Errorf("%v is off the screen", pixel)
			}
		}
		Reply{Text: text}.ToolCalls(clickTool)
		new(exchange).normalize([]byte(text))
		if parseError(400, []byte(text)).Message == "" {
			t.Error("a refusal says nothing")
		}
	})
}
