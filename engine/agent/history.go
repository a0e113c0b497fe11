package agent

import (
	"fmt"
	"strings"

	"kasmstar/backends/model"
	"kasmstar/report"
)

// turn is one answer of the model with all that came of it. It is kept or
// dropped whole, so a call is never parted from its result.
type turn struct {
	words   string
	calls   []model.ToolCall
	results []string
	// after is what the model was told when it made no call.
	after string
}

// history is the conversation, from which each request is made afresh.
type history struct {
	system, goal string
	tools        []model.Tool
	asText       bool
	// clean redacts. It comes before any shortening, which could split a secret.
	clean func(string) string

	// remarks are what a person wrote. They are never dropped.
	remarks []string
	// digest has a line for each of the latest calls whose turns were dropped.
	digest []string
	turns  []turn

	budget int
	// calibration is how many of the server's tokens one of the estimate's is.
	calibration float64
}

func (h *history) request(now view) model.Request {
	request := model.Request{Tools: h.tools, Messages: []model.Message{{Role: model.System, Text: h.system}}}
	if h.asText {
		request.Tools, request.Messages[0].Text = nil, h.system+"\n\n"+describeTools(h.tools)
	}
	// Some chat templates want the roles to alternate, so a user's texts are joined.
	tell := func(text string) {
		if last := &request.Messages[len(request.Messages)-1]; last.Role == model.User {
			last.Text += "\n\n" + text
		} else {
			request.Messages = append(request.Messages, model.Message{Role: model.User, Text: text})
		}
	}
	tell(h.goal)
	if len(h.digest) > 0 {
		tell("Your earlier calls, in short:\n" + fenced(strings.Join(h.digest, "\n")))
	}
	for _, t := range h.turns {
		request.Messages = append(request.Messages, t.message(h.asText))
		for i, call := range t.calls {
			if h.asText {
				tell("The result of " + call.Name + ":\n" + fenced(t.results[i]))
			} else {
				request.Messages = append(request.Messages, model.Message{Role: model.ToolRole, CallID: call.ID, Text: t.results[i]})
			}
		}
		if t.after != "" {
			tell(t.after)
		}
	}
	for _, remark := range h.remarks {
		tell("The person who watches this run wrote: " + remark)
	}
	tell(now.String())
	if now.screen != nil {
		request.Messages[len(request.Messages)-1].Images = []model.Image{*now.screen}
	}
	return request
}

func (t turn) message(asText bool) model.Message {
	if !asText {
		return model.Message{Role: model.Assistant, Text: t.words, Calls: t.calls}
	}
	lines := []string{t.words}
	for _, call := range t.calls {
		lines = append(lines, fmt.Sprintf(`<tool_call>{"name": %q, "arguments": %s}</tool_call>`, call.Name, call.Arguments))
	}
	return model.Message{Role: model.Assistant, Text: strings.TrimSpace(strings.Join(lines, "\n"))}
}

func describeTools(tools []model.Tool) string {
	lines := []string{`Call a tool by writing <tool_call>{"name": "NAME", "arguments": {...}}</tool_call>. The tools, with the JSON schemas of their arguments:`}
	for _, tool := range tools {
		lines = append(lines, fmt.Sprintf("%s: %s %s", tool.Name, tool.Description, tool.Schema))
	}
	return strings.Join(lines, "\n")
}

// estimate guesses a request's tokens. Some servers count none, and Ollama
// drops what does not fit without a word, so the guess has to lead.
func estimate(request model.Request) int {
	const bytesPerToken, pixelsPerToken, perMessage = 3.5, 28 * 28, 8
	size, tokens := 0, 0
	for _, tool := range request.Tools {
		size += len(tool.Name) + len(tool.Description) + len(tool.Schema)
	}
	for _, message := range request.Messages {
		size, tokens = size+len(message.Text), tokens+perMessage
		for _, call := range message.Calls {
			size, tokens = size+len(call.Name)+len(call.Arguments), tokens+perMessage
		}
		for _, picture := range message.Images {
			tokens += picture.Size.X * picture.Size.Y / pixelsPerToken
		}
	}
	return tokens + int(float64(size)/bytesPerToken)
}

// calibrate learns from the server's own count. A lower one may be of a prompt
// that the server has cut, so only a higher one is believed.
func (h *history) calibrate(request model.Request, counted int) {
	if counted > 0 {
		h.calibration = max(1, float64(counted)/float64(estimate(request)))
	}
}

func (h *history) tokens(now view) int { return int(float64(estimate(h.request(now))) * h.calibration) }

// phase runs one way of shortening, and describes it if it had any effect.
func (h *history) phase(name report.Word, now *view, shorten func()) []report.Compaction {
	event := report.Compaction{Phase: name, TokensBefore: h.tokens(*now), MessagesBefore: len(h.request(*now).Messages)}
	shorten()
	event.TokensAfter, event.MessagesAfter = h.tokens(*now), len(h.request(*now).Messages)
	if event.TokensAfter >= event.TokensBefore && event.MessagesAfter >= event.MessagesBefore {
		return nil
	}
	return []report.Compaction{event}
}

// compact brings an oversized prompt well under the budget, so that the next
// turns have room: first by trimming old results, then by dropping old turns.
// The latest turn stays.
func (h *history) compact(now view) []report.Compaction {
	if h.tokens(now) <= h.budget {
		return nil
	}
	target := h.budget * 3 / 4
	events := h.phase("trim-results", &now, func() {
		for i := 0; i < len(h.turns)-1 && h.tokens(now) > target; i++ {
			h.trim(&h.turns[i], 200)
		}
	})
	events = append(events, h.phase("drop-turns", &now, func() {
		for len(h.turns) > 1 && h.tokens(now) > target {
			h.dropOldest()
		}
	})...)
	return append(events, h.phase("trim-latest", &now, func() {
		for longest := 8000; len(h.turns) > 0 && longest >= 1000 && h.tokens(now) > h.budget; longest /= 2 {
			h.trim(&h.turns[0], longest)
		}
	})...)
}

func (h *history) trim(t *turn, longest int) {
	t.words = report.Shorten(h.clean(t.words), longest)
	for i, result := range t.results {
		t.results[i] = report.Shorten(h.clean(result), longest)
	}
}

func (h *history) dropOldest() {
	const mostLines, longest = 20, 60
	t := h.turns[0]
	for i, call := range t.calls {
		result, _, _ := strings.Cut(h.clean(t.results[i]), "\n")
		h.digest = append(h.digest, call.Name+" "+report.Shorten(h.clean(call.Arguments), longest)+": "+report.Shorten(result, longest))
	}
	h.turns, h.digest = h.turns[1:], h.digest[max(0, len(h.digest)-mostLines):]
}

// recover cuts down a prompt that the server has refused as too large, harder
// at each try, and keeps later prompts below its size.
func (h *history) recover(now *view, try int) []report.Compaction {
	h.budget = min(h.budget, h.tokens(*now)*9/10)
	return h.phase("overflow", now, func() {
		if len(h.turns) > 0 {
			last := &h.turns[len(h.turns)-1]
			for i, result := range last.results {
				// Its start says whether the call worked.
				if start := report.Shorten(h.clean(result), 80); len(start) < len(result) {
					last.results[i] = start + " (the rest is left out, for lack of room)"
				}
			}
		}
		if try >= 2 {
			now.elements = firstHalf(now.elements)
		}
		if try >= mostRecoveries {
			for len(h.turns) > 0 {
				h.dropOldest()
			}
			now.screen = nil
		}
	})
}

func firstHalf(text string) string {
	lines := strings.Split(text, "\n")
	return strings.Join(lines[:(len(lines)+1)/2], "\n") + "\n# more are left out, for lack of room"
}
