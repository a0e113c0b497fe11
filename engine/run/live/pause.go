package live

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/report"
	liveview "kasmstar/report/web/live"
)

// The kinds of pause.
const (
	pauseAsk      report.Word = "ask"
	pauseEscalate report.Word = "escalate"
)

// pause is a wait for a person.
type pause struct {
	liveview.Pause
	// ctx is that of the call that waits.
	ctx   context.Context
	row   int
	reply []string
	// ended is closed when a person answers or resumes the run.
	ended chan struct{}
}

// rowNumber returns the row that waits, or 0 for a nil pause.
func (p *pause) rowNumber() int {
	if p == nil {
		return 0
	}
	return p.row
}

// noAnswerError explains why nobody answered or resumed the run.
type noAnswerError struct {
	endedBy report.Word
	reason  string
}

func (n *noAnswerError) Error() string { return n.reason }

// openPause returns the wait that can still be answered, or nil. The caller holds the lock.
func (l *liveLink) openPause() *pause {
	if l.pause == nil || l.pause.ctx.Err() != nil {
		return nil
	}
	return l.pause
}

// beginPause shows a question on the live view.
func (l *liveLink) beginPause(c *engine.Call, kind, from report.Word, question string, until time.Time) *pause {
	p := &pause{ctx: c.Context(), row: c.Row.N, ended: make(chan struct{})}
	p.Pause = report.Redact(liveview.Pause{Kind: kind, Question: question}, c.Env().Redactor())
	p.Until = until
	if deadline, ok := c.ScenarioDeadline(); ok && deadline.Before(until) {
		p.Until, p.CutShort = deadline, true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	p.ID, l.pause = len(l.inbox.Requests)+1, p
	l.announce()
	l.inbox.addRequest(kind, report.Message{From: from, Text: question, Row: p.row})
	return p
}

// endPause resumes the run. The caller holds the lock.
func (l *liveLink) endPause() {
	l.inbox.Requests[l.pause.ID-1].Answered = true // at once, for the refusal of a second answer
	close(l.pause.ended)
	l.pause = nil
}

// waitForPerson shows a question on the live view and returns the reply. Its error is a
// *noAnswerError, or the cause of the call's cancellation.
func waitForPerson(c *engine.Call, kind, from report.Word, question string, limit time.Duration) (string, error) {
	l, attached := linkState.Get(c)
	if !attached {
		return "", &noAnswerError{"nobody", "there is no live view (run with --live ADDR)"}
	}
	if !l.conn.Input {
		return "", &noAnswerError{"nobody", "the live view takes no input (set transport.observe_input)"}
	}
	start := time.Now()
	p := l.beginPause(c, kind, from, question, start.Add(limit))

	var err error
	select {
	case <-p.ended:
	case <-c.Context().Done():
		err = context.Cause(c.Context())
	case <-time.After(limit):
		err = &noAnswerError{"timeout", fmt.Sprintf("nobody answered within %s", limit)}
	case <-l.disconnected:
		err = &noAnswerError{"nobody", "the live view has closed"}
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	answered := l.pause != p
	if answered {
		err = context.Cause(c.Context()) // an answer at the last moment still counts
	}
	l.pause = nil
	l.announce()
	reply := strings.Join(p.reply, "\n")
	l.inbox.completeRequest(reply, answered, time.Since(start))
	return reply, err
}

// Ask waits for a person's answer. If there is none, the step or the scenario ends as blocked.
func Ask(c *engine.Call, question string) (string, error) {
	answer, err := waitForPerson(c, pauseAsk, "scenario", question, c.Timeout())
	if noAnswer, ok := errors.AsType[*noAnswerError](err); ok {
		return "", fault.New(fault.Blocked, "%q needs a person, and %w", question, noAnswer)
	}
	return answer, err
}

// Escalate waits up to timing.human for a person to resume the run. It returns what
// they wrote meanwhile, with secrets redacted. Any error ends the run.
func Escalate(c *engine.Call, reason string) (reply string, err error) {
	record := report.Escalation{Reason: reason, Before: presence(c)}
	record.After = record.Before
	c.Record().Event(record) // recorded early, in case the run is killed while it waits

	start := time.Now()
	reply, err = waitForPerson(c, pauseEscalate, "agent", reason, c.Env().Config().Timing.Human)
	record.PausedS, record.After = time.Since(start).Round(time.Millisecond).Seconds(), presence(c)
	noAnswer, unanswered := errors.AsType[*noAnswerError](err)
	switch who, _ := errors.AsType[engine.StoppedBy](err); {
	case unanswered:
		record.EndedBy = noAnswer.endedBy
		err = fault.New(fault.Escalated, "the model asked for a person, and %w: %s", noAnswer, reason)
	case err == nil || who == Operator:
		record.EndedBy = Operator
	}
	c.Record().Event(record)
	if err == nil {
		c.Record().Event(report.Concern{Text: "the agent needed a person's help: " + reason})
	}
	return c.Env().Redactor().Text(reply), err
}

// presence reports whether the current app has a process and a window. It works even after the run has been stopped.
func presence(c *engine.Call) report.Presence {
	app := c.Apps().Current()
	if app == nil || !app.Alive() {
		return report.Presence{}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.Context()), c.Env().Config().Timing.Hang)
	defer cancel()
	windows, err := app.Windows(ctx)
	return report.Presence{ProcessAlive: true, WindowPresent: err == nil && len(windows) > 0}
}
