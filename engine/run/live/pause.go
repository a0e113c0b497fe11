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

// nobody is why no person let the run go on.
type nobody struct {
	endedBy report.Word
	why     string
}

func (n *nobody) Error() string { return n.why }

// endPause lets the run go on. The caller holds the lock.
func (d *desk) endPause() {
	close(d.pause.ended)
	d.pause = nil
}

// await puts a question to the people at the live view, and returns what they said. Its
// error is a *nobody, or whatever ended the call.
func await(c *engine.Call, kind, from report.Word, question string, limit time.Duration) (string, error) {
	d, watched := engine.Existing[*desk](c.Session, deskKey)
	if !watched {
		return "", &nobody{"nobody", "there is no live view (run with --live ADDR)"}
	}
	if !d.line.Input {
		return "", &nobody{"nobody", "the live view takes no input (set transport.observe_input)"}
	}
	began := time.Now()
	p := &pause{kind: kind, row: c.Row.N, ended: make(chan struct{})}
	d.mu.Lock()
	d.pause = p
	d.inbox.addRequest(kind, report.Message{From: from, Text: question, Row: c.Row.N})
	d.mu.Unlock()
	d.line.Announce(&liveview.Pause{Kind: kind, Question: c.Session.Options().Redactor.Text(question), Until: began.Add(limit)})
	defer d.line.Announce(nil)

	var err error
	select {
	case <-p.ended:
	case <-c.Context().Done():
		err = context.Cause(c.Context())
	case <-time.After(limit):
		err = &nobody{"timeout", fmt.Sprintf("nobody answered within %s", limit)}
	case <-d.hungUp:
		err = &nobody{"nobody", "the live view has closed"}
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
	if absent, ok := errors.AsType[*nobody](err); ok {
		return "", fault.New(fault.Blocked, "%q needs a person, and %w", question, absent)
	}
	return answer, err
}

// Escalate waits, for up to timing.human, until a person resumes the run, and
// returns what they said meanwhile, cleared of secrets. Any error ends the run.
func Escalate(c *engine.Call, reason string) (said string, err error) {
	record := report.Escalation{Reason: reason, Before: presence(c.Session)}
	record.After = record.Before
	c.Session.Record(record) // so that a run killed while it waits says why it did

	began := time.Now()
	said, err = await(c, escalating, "agent", reason, c.Config().Timing.Human)
	record.PausedS, record.After = time.Since(began).Round(time.Millisecond).Seconds(), presence(c.Session)
	absent, unanswered := errors.AsType[*nobody](err)
	switch who, _ := errors.AsType[engine.StoppedBy](err); {
	case unanswered:
		record.EndedBy = absent.endedBy
		err = fault.New(fault.Escalated, "the model asked for a person, and %w: %s", absent, reason)
	case err == nil || who == Operator:
		record.EndedBy = Operator
	}
	c.Session.Record(record)
	if err == nil {
		c.Session.Record(report.Concern{Text: "the agent needed a person's help: " + reason})
	}
	return c.Session.Options().Redactor.Text(said), err
}

// presence looks at the current app, even when the run has been stopped.
func presence(s *engine.Session) report.Presence {
	app := s.Current()
	if app == nil || !app.Alive() {
		return report.Presence{}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.Context()), s.Config().Timing.Hang)
	defer cancel()
	windows, err := app.Windows(ctx)
	return report.Presence{ProcessAlive: true, WindowPresent: err == nil && len(windows) > 0}
}
