package agent

import (
	"fmt"
	"strings"

	"kasmstar/backends/model"
	"kasmstar/engine/agent/tools"
)

// executeCalls makes a reply's calls in order. After one fails, the rest are skipped,
// because the model planned them for a state that the app did not reach.
func (l *loop) executeCalls(reply model.Reply) error {
	calls, replyText := reply.ToolCalls(l.offered)
	l.recordMessage("agent", replyText, 0)
	t := turn{text: replyText}
	if len(calls) == 0 {
		l.failures++
		l.record.CrashRetries++
		if t.reminder = "That was no tool call. Call a tool, or finish if you are done."; reply.Truncated {
			t.reminder = "Your answer was cut off before any tool call. Think less, and call a tool."
		}
		l.recordMessage("tool", t.reminder, 0)
	}
	halted := false
	for _, call := range calls {
		// Some servers repeat or omit IDs, and Mistral requires exactly nine letters or digits.
		l.callCount++
		call.ID = fmt.Sprintf("call%05d", l.callCount)
		text := "Not made: an earlier call of this turn failed or ended it."
		if !halted {
			l.recordMessage("agent", call.Name+" "+call.Arguments, l.session.Mark().Rows+1)
			result := l.executor.Call(call.Name, []byte(call.Arguments))
			l.recordMessage("tool", result.Text, result.Row.N)
			if result.Status == tools.Fatal {
				return result.Err
			}
			l.countResult(result.Status)
			text, halted = result.Text, result.Status != tools.OK || l.outcome != nil || call.Name == "escalate"
			if result.Status != tools.OK {
				text = "Failed: " + text
			}
		}
		call.Name = sanitizeToolName(call.Name)
		t.calls, t.results = append(t.calls, call), append(t.results, text)
	}
	l.history.turns = append(l.history.turns, t)
	return nil
}

func (l *loop) countResult(status tools.Status) {
	switch status {
	case tools.OK:
		// A successful finish does not reset the count, so the report shows the failures just before it.
		if l.outcome == nil {
			l.failures = 0
		}
		return
	case tools.Malformed, tools.NotOffered:
		l.record.CrashRetries++
	case tools.Unresolved:
		l.record.ResolutionRetries++
	}
	l.failures++
}

// sanitizeToolName turns any name that the model called into one that servers accept in a message history.
func sanitizeToolName(name string) string {
	const maxLength = 64
	name = strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, name)
	return name[:min(len(name), maxLength)]
}
