package agent

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"kasmstar/backends/model"
)

func noRedaction(text string) string { return text }

func TestCompactionKeepsCallsWithResultsAndFitsTheBudget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := &history{
			system: "rules", goal: "the goal", operatorMessages: []string{"a remark"}, redact: noRedaction, calibration: 1,
			budget: rapid.IntRange(2500, 9000).Draw(t, "budget"), asText: rapid.Bool().Draw(t, "as text"),
		}
		current, id := observation{elements: "a\nb"}, 0
		for range rapid.IntRange(1, 25).Draw(t, "turns") {
			next := turn{reminder: "no call"}
			for range rapid.IntRange(0, 3).Draw(t, "calls") {
				id++
				next.calls, next.reminder = append(next.calls, model.ToolCall{ID: fmt.Sprint(id), Name: "read", Arguments: "{}"}), ""
				next.results = append(next.results, strings.Repeat("x", rapid.IntRange(0, 30_000).Draw(t, "length")))
			}
			h.turns = append(h.turns, next)
			budget := h.budget
			if h.compact(current); h.tokens(current) > budget {
				t.Fatalf("%d tokens, over the budget of %d", h.tokens(current), budget)
			}
			if attempt := rapid.IntRange(-5, maxRecoveries).Draw(t, "recovery"); attempt > 0 {
				h.shrinkAfterOverflow(&current, attempt)
				h.budget = budget
			}
			checkConversation(t, h.request(current).Messages)
		}
	})
}

func checkConversation(t *rapid.T, messages []model.Message) {
	var pending []model.ToolCall
	for i, message := range messages[1:] {
		switch {
		case message.Role == model.ToolRole && (len(pending) == 0 || pending[0].ID != message.CallID):
			t.Fatalf("result %s has no call", message.CallID)
		case message.Role == model.ToolRole:
			pending = pending[1:]
		case len(pending) > 0 || message.Role == messages[i].Role:
			t.Fatalf("message %d follows %d unanswered calls, or its own role", i+1, len(pending))
		default:
			pending = message.Calls
		}
	}
	last := messages[len(messages)-1]
	if !strings.HasPrefix(messages[1].Text, "the goal") || last.Role != model.User || !strings.Contains(last.Text, "a remark") {
		t.Fatalf("the goal or the person's remark is lost")
	}
}

func TestTheServersCountCorrectsTheEstimateUpwards(t *testing.T) {
	h := &history{goal: strings.Repeat("界", 700), redact: noRedaction, calibration: 1}
	guess := h.tokens(observation{})
	for counted, want := range map[int]int{2 * guess: 2 * guess, guess / 2: guess} {
		if h.calibrate(h.request(observation{}), counted); h.tokens(observation{}) != want {
			t.Errorf("after a count of %d the estimate is %d, want %d", counted, h.tokens(observation{}), want)
		}
	}
}
