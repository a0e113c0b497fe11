package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"kasmstar/backends/model"
	"kasmstar/engine/config"
)

func unchanged(text string) string { return text }

func TestCompactionKeepsCallsWithResultsAndFitsTheBudget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := &history{
			system: "rules", goal: "the goal", remarks: []string{"a remark"}, clean: unchanged, calibration: 1,
			budget: rapid.IntRange(2500, 9000).Draw(t, "budget"), asText: rapid.Bool().Draw(t, "as text"),
		}
		now, id := view{elements: "a\nb"}, 0
		for range rapid.IntRange(1, 25).Draw(t, "turns") {
			next := turn{after: "no call"}
			for range rapid.IntRange(0, 3).Draw(t, "calls") {
				id++
				next.calls, next.after = append(next.calls, model.ToolCall{ID: fmt.Sprint(id), Name: "read", Arguments: "{}"}), ""
				next.results = append(next.results, strings.Repeat("x", rapid.IntRange(0, 30_000).Draw(t, "length")))
			}
			h.turns = append(h.turns, next)
			budget := h.budget
			if h.compact(now); h.tokens(now) > budget {
				t.Fatalf("%d tokens, over the budget of %d", h.tokens(now), budget)
			}
			if try := rapid.IntRange(-5, mostRecoveries).Draw(t, "recovery"); try > 0 {
				h.recover(&now, try)
				h.budget = budget
			}
			checkConversation(t, h.request(now).Messages)
		}
	})
}

func checkConversation(t *rapid.T, messages []model.Message) {
	var open []model.ToolCall
	for i, message := range messages[1:] {
		switch {
		case message.Role == model.ToolRole && (len(open) == 0 || open[0].ID != message.CallID):
			t.Fatalf("result %s has no call", message.CallID)
		case message.Role == model.ToolRole:
			open = open[1:]
		case len(open) > 0 || message.Role == messages[i].Role:
			t.Fatalf("message %d follows %d unanswered calls, or its own role", i+1, len(open))
		default:
			open = message.Calls
		}
	}
	if last := messages[len(messages)-1]; !strings.HasPrefix(messages[1].Text, "the goal") || last.Role != model.User || !strings.Contains(last.Text, "a remark") {
		t.Fatalf("the goal or the person's remark is lost")
	}
}

func TestTheServersCountCorrectsTheEstimateUpwards(t *testing.T) {
	h := &history{goal: strings.Repeat("界", 700), clean: unchanged, calibration: 1}
	guess := h.tokens(view{})
	for counted, want := range map[int]int{2 * guess: 2 * guess, guess / 2: guess} {
		if h.calibrate(h.request(view{}), counted); h.tokens(view{}) != want {
			t.Errorf("after a count of %d the estimate is %d, want %d", counted, h.tokens(view{}), want)
		}
	}
}

func TestShelfSettings(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "long.md"), []byte(strings.Repeat("- old\n", 2000)+"- newest\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, settings := range map[string]config.Context{
		"context.memory_file":   {KnowledgeDir: dir, MemoryFile: "../notes.md"},
		"context.knowledge_dir": {KnowledgeDir: filepath.Join(dir, "missing"), MemoryFile: "memory.md"},
	} {
		if _, err := openKnowledgeDir(settings, unchanged); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want it to name %s", err, want)
		}
	}
	if s, err := openKnowledgeDir(config.Context{KnowledgeDir: dir, MemoryFile: "none"}, unchanged); err != nil || len(s.tools()) != 1 || s.memoryPath() != "" {
		t.Errorf("with no memory: %+v, %v", s, err)
	}
	s, err := openKnowledgeDir(config.Context{KnowledgeDir: dir, MemoryFile: "long.md"}, unchanged)
	if err != nil || len(s.notes) > recalledSize || !strings.HasPrefix(s.notes, "- old\n") || !strings.HasSuffix(s.notes, "- newest\n") {
		t.Errorf("a long memory was not cut to its last whole lines: %v", err)
	}
}
