package agent

import (
	"fmt"
	"strings"

	"kasmstar/backends/model"
	"kasmstar/engine/agent/tools"
)

// act makes a reply's calls in order. After one fails the rest are not made,
// since they were planned for a screen that did not come about.
func (l *loop) act(reply model.Reply) error {
	calls, words := reply.ToolCalls(l.offered)
	l.say("agent", words, 0)
	t := turn{words: words}
	if len(calls) == 0 {
		l.failures++
		l.record.CrashRetries++
		if t.after = "That was no tool call. Call a tool, or finish if you are done."; reply.Truncated {
			t.after = "Your answer was cut off before any tool call. Think less, and call a tool."
		}
		l.say("tool", t.after, 0)
	}
	halted := false
	for _, call := range calls {
		// Servers repeat ids or give none, and Mistral's wants nine letters or digits.
		l.calls++
		call.ID = fmt.Sprintf("call%05d", l.calls)
		text := "Not made: an earlier call of this turn failed or ended it."
		if !halted {
			l.say("agent", call.Name+" "+call.Arguments, l.session.Mark().Rows+1)
			result := l.box.Call(call.Name, []byte(call.Arguments))
			l.say("tool", result.Text, result.Row.N)
			if result.Trouble == tools.Fatal {
				return result.Err
			}
			l.count(result.Trouble)
			text, halted = result.Text, result.Trouble != tools.None || l.outcome != nil || call.Name == "escalate"
			if result.Trouble != tools.None {
				text = "Failed: " + text
			}
		}
		call.Name = lawfulName(call.Name)
		t.calls, t.results = append(t.calls, call), append(t.results, text)
	}
	l.history.turns = append(l.history.turns, t)
	return nil
}

func (l *loop) count(trouble tools.Trouble) {
	switch trouble {
	case tools.None:
		// What failed just before the end stays on the record.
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

// lawfulName makes whatever the model called into a name that servers accept in a history.
func lawfulName(name string) string {
	const longest = 64
	name = strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, name)
	return name[:min(len(name), longest)]
}
