package agent

import (
	"strings"

	"kasmstar/backends/model"
	"kasmstar/report"
)

// estimateTokens approximates a request's size. The server's count is not enough: some
// servers report none, and Ollama silently drops what does not fit.
func estimateTokens(request model.Request) int {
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

// calibrate adjusts the estimate to the server's token count. It only adjusts
// upwards, because a lower count may be of a prompt that the server truncated.
func (h *history) calibrate(request model.Request, counted int) {
	if counted > 0 {
		h.calibration = max(1, float64(counted)/float64(estimateTokens(request)))
	}
}

func (h *history) tokens(current observation) int {
	return int(float64(estimateTokens(h.request(current))) * h.calibration)
}

// runPhase runs one compaction phase and returns an event for it, or nil if it had no effect.
func (h *history) runPhase(name report.Word, current *observation, shorten func()) []report.Compaction {
	event := report.Compaction{Phase: name, TokensBefore: h.tokens(*current), MessagesBefore: len(h.request(*current).Messages)}
	shorten()
	event.TokensAfter, event.MessagesAfter = h.tokens(*current), len(h.request(*current).Messages)
	if event.TokensAfter >= event.TokensBefore && event.MessagesAfter >= event.MessagesBefore {
		return nil
	}
	return []report.Compaction{event}
}

// compact shortens a prompt that is over the budget. It aims well below the budget,
// so that the next turns have room. It trims old results first, then drops old
// turns. The latest turn is never dropped, only trimmed.
func (h *history) compact(current observation) []report.Compaction {
	if h.tokens(current) <= h.budget {
		return nil
	}
	target := h.budget * 3 / 4
	events := h.runPhase("trim-results", &current, func() {
		for i := 0; i < len(h.turns)-1 && h.tokens(current) > target; i++ {
			h.trim(&h.turns[i], 200)
		}
	})
	events = append(events, h.runPhase("drop-turns", &current, func() {
		for len(h.turns) > 1 && h.tokens(current) > target {
			h.dropOldest()
		}
	})...)
	return append(events, h.runPhase("trim-latest", &current, func() {
		for maxLength := 8000; len(h.turns) > 0 && maxLength >= 1000 && h.tokens(current) > h.budget; maxLength /= 2 {
			h.trim(&h.turns[0], maxLength)
		}
	})...)
}

func (h *history) trim(t *turn, maxLength int) {
	t.text = report.Shorten(h.redact(t.text), maxLength)
	for i, result := range t.results {
		t.results[i] = report.Shorten(h.redact(result), maxLength)
	}
}

func (h *history) dropOldest() {
	const maxLines, maxLength = 20, 60
	t := h.turns[0]
	for i, call := range t.calls {
		result, _, _ := strings.Cut(h.redact(t.results[i]), "\n")
		arguments := report.Shorten(h.redact(call.Arguments), maxLength)
		h.droppedCalls = append(h.droppedCalls, call.Name+" "+arguments+": "+report.Shorten(result, maxLength))
	}
	h.turns, h.droppedCalls = h.turns[1:], h.droppedCalls[max(0, len(h.droppedCalls)-maxLines):]
}

// shrinkAfterOverflow shortens a prompt that the server rejected as too large. Each
// attempt removes more. It also lowers the budget, so that later prompts stay smaller.
func (h *history) shrinkAfterOverflow(current *observation, attempt int) []report.Compaction {
	h.budget = min(h.budget, h.tokens(*current)*9/10)
	return h.runPhase("overflow", current, func() {
		if len(h.turns) > 0 {
			last := &h.turns[len(h.turns)-1]
			for i, result := range last.results {
				// Keep the start of the result, which says whether the call worked.
				if start := report.Shorten(h.redact(result), 80); len(start) < len(result) {
					last.results[i] = start + " (the rest is left out, for lack of room)"
				}
			}
		}
		if attempt >= 2 {
			current.elements = firstHalf(current.elements)
		}
		if attempt >= maxRecoveries {
			for len(h.turns) > 0 {
				h.dropOldest()
			}
			current.screen = nil
		}
	})
}

func firstHalf(text string) string {
	lines := strings.Split(text, "\n")
	return strings.Join(lines[:(len(lines)+1)/2], "\n") + "\n# more are left out, for lack of room"
}
