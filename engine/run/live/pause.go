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
	asking     report.Word = "ask"
	escalating report.Word = "escalate"
)

// pause is a wait for a person.
type pause struct {
	kind report.Word
	row  int
	said []string
	// ended is closed when a person lets the run go on.
	ended chan struct{}
}

// noAnswerError is why no person let the run go on.
type noAnswerError struct {
	endedBy report.Word
	why     string
}

func (n *noAnswerError) Error() string { return n.why }

// endPause lets the run go on. The caller holds the lock.
func (d *liveLink) endPause() {
	close(d.pause.ended)
	d.pause = nil
}

// await puts a question to the people at the live view, and returns what they said. Its
// error is a *nobody, or whatever ended the call.
func await(c *engine.Call, kind, from report.Word, question string, limit time.Duration) (string, error) {
	d, watched := linkState.Get(c)
	if !watched {
		return "", &noAnswerError{"nobody", "there is no live view (run with --live ADDR)"}
	}
	if !d.line.Input {
		return "", &noAnswerError{"nobody", "the live view takes no input (set transport.observe_input)"}
	}
	began := time.Now()
	p := &pause{kind: kind, row: c.Row.N, ended: make(chan struct{})}
	d.mu.Lock()
	d.pause = p
	d.inbox.addRequest(kind, report.Message{From: from, Text: question, Row: c.Row.N})
	d.mu.Unlock()
	d.line.Announce(&liveview.Pause{Kind: kind, Question: c.Env().Redactor().Text(question), Until: began.Add(limit)})
	defer d.line.Announce(nil)

	var err error
	select {
	case <-p.ended:
	case <-c.Context().Done():
		err = context.Cause(c.Context())
	case <-time.After(limit):
		err = &noAnswerError{"timeout", fmt.Sprintf("nobody answered within %s", limit)}
	case <-d.hungUp:
		err = &noAnswerError{"nobody", "the live view has closed"}
	}

	d.mu.Lock()
	defer d.mu.Unlock()
	answered := d.pause != p
	if answered {
		err = context.Cause(c.Context()) // an answer at the last moment still counts
	}
	d.pause = nil
	said := strings.Join(p.said, "\n")
	d.inbox.settleRequest(said, answered, time.Since(began))
	return said, err
}

// Ask waits for a person's answer. With none, it blocks the step or the scenario.
func Ask(c *engine.Call, question string) (string, error) {
	answer, err := await(c, asking, "scenario", question, c.Timeout())
	if absent, ok := errors.AsType[*noAnswerError](err); ok {
		return "", fault.New(fault.Blocked, "%q needs a person, and %w", question, absent)
	}
	return answer, err
}

// Escalate waits, for up to timing.human, until a person resumes the run, and
// returns what they said meanwhile, cleared of secrets. Any error ends the run.
func Escalate(c *engine.Call, reason string) (said string, err error) {
	record := report.Escalation{Reason: reason, Before: presence(c)}
	record.After = record.Before
	c.Record().Event(record) // so that a run killed while it waits says why it did

	began := time.Now()
	said, err = await(c, escalating, "agent", reason, c.Env().Config().Timing.Human)
	record.PausedS, record.After = time.Since(began).Round(time.Millisecond).Seconds(), presence(c)
	absent, unanswered := errors.AsType[*noAnswerError](err)
	switch who, _ := errors.AsType[engine.StoppedBy](err); {
	case unanswered:
		record.EndedBy = absent.endedBy
		err = fault.New(fault.Escalated, "the model asked for a person, and %w: %s", absent, reason)
	case err == nil || who == Operator:
		record.EndedBy = Operator
	}
	c.Record().Event(record)
	if err == nil {
		c.Record().Event(report.Concern{Text: "the agent needed a person's help: " + reason})
	}
	return c.Env().Redactor().Text(said), err
}

// presence looks at the current app, even when the run has been stopped.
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
