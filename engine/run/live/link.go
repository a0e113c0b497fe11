// Package live is a session's side of the live view: the chat, the pauses for
// a person, and their record.
package live

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/report"
	"kasmstar/report/picture"
	liveview "kasmstar/report/web/live"
)

// Operator is the name that the record uses for the person at the live view.
const Operator = "operator"

const (
	captureTimeout = 2 * time.Second
	screenQuality  = 75
)

// liveLink is a session's connection to the live view.
type liveLink struct {
	session      *engine.Session
	conn         *liveview.Conn
	stop         context.CancelCauseFunc
	disconnected chan struct{}
	encoder      picture.JPEG

	mu    sync.Mutex
	inbox inbox
	// unread holds the messages that Unread has not returned yet.
	unread []string
	// pause is the wait in progress, or nil.
	pause *pause
	// stopping is set once a person has stopped the scenario.
	stopping bool
}

var linkState = engine.State[*liveLink]{Label: "the live view"}

// Attach connects a session to the live view at an address. If that fails, the run continues
// without the live view. stop cancels the context that the session was opened with.
func Attach(s *engine.Session, address string, stop context.CancelCauseFunc) {
	_, err := linkState.Open(s, func() (*liveLink, error) {
		conn, err := liveview.Connect(address, s.Env().Out())
		if err != nil {
			return nil, err
		}
		l := &liveLink{
			session: s, conn: conn, stop: stop, disconnected: make(chan struct{}),
			inbox: inbox{session: s, dir: "inbox/" + string(conn.RunID)},
		}
		l.encoder.Quality = screenQuality
		if conn.Input {
			l.inbox.publish()
		}
		if conn.StoppedAll && !s.Env().Scenario().Teardown {
			l.noteStopAll()
		}
		go func() {
			defer close(l.disconnected)
			conn.Serve(l.handleCommand)
		}()
		return l, nil
	})
	if err != nil {
		s.Record().Note("the run was not on the live view: " + err.Error())
	}
}

// Close waits for the command in progress, so that nothing is recorded after the trace's end event.
func (l *liveLink) Close() error {
	l.conn.Finish()
	<-l.disconnected
	return l.conn.Close()
}

func (l *liveLink) handleCommand(command liveview.Command) ([]byte, error) {
	if command.Verb == liveview.Screen {
		return l.screenshot(), nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	p, err := l.pauseFor(command)
	if err != nil {
		return nil, err
	}
	switch command.Verb {
	case liveview.Say:
		err = l.receiveMessage(command, p)
	case liveview.Resume:
		err = l.resume(p)
	case liveview.Stop:
		err = l.stopScenario()
	case liveview.StopAll:
		l.noteStopAll()
	}
	return nil, err
}

// pauseFor returns the wait that a command is meant for, or nil for none. It fails if that wait is over.
// The caller holds the lock until the command has taken effect.
func (l *liveLink) pauseFor(command liveview.Command) (*pause, error) {
	open := l.openPause()
	switch {
	case command.Question == nil || open != nil && open.ID == *command.Question:
		return open, nil
	case *command.Question == 0:
		return nil, nil
	case *command.Question > len(l.inbox.Requests):
		return nil, fmt.Errorf("the scenario has not asked a question %d", *command.Question)
	}
	gone := report.Redact(l.inbox.Requests[*command.Question-1], l.session.Env().Redactor())
	if gone.Answered {
		return nil, fmt.Errorf("%q has already been answered", gone.Question)
	}
	return nil, fmt.Errorf("the scenario no longer waits for an answer to %q", gone.Question)
}

func (l *liveLink) resume(p *pause) error {
	if p == nil {
		return errors.New("the scenario is not waiting for anyone")
	}
	l.inbox.addAction(liveview.Resume, p.rowNumber())
	l.endPause()
	return nil
}

func (l *liveLink) stopScenario() error {
	if l.session.Closing() {
		return liveview.ErrEnded
	}
	if l.stopping {
		return nil
	}
	p, kind := l.openPause(), fault.Interrupted
	if p != nil && p.Kind == pauseEscalate {
		kind = fault.Escalated
	}
	l.inbox.addAction(liveview.Stop, p.rowNumber())
	l.stop(fault.New(kind, "%w from the live view", engine.StoppedBy(Operator)))
	l.stopping = true
	l.announce()
	return nil
}

func (l *liveLink) noteStopAll() {
	l.inbox.addAction(liveview.StopAll, l.openPause().rowNumber())
	l.stopping = l.stopping || !l.session.Env().Scenario().Teardown // a teardown goes on
	l.announce()
}

// announce sends the state to the page. The caller holds the lock, so that the states arrive in order.
func (l *liveLink) announce() {
	state := liveview.State{Stopping: l.stopping}
	if p := l.openPause(); p != nil {
		state.Pause = &p.Pause
	}
	l.conn.Announce(state)
}

// receiveMessage takes a message for the wait p. With a nil p it is a note, which answers nothing.
func (l *liveLink) receiveMessage(command liveview.Command, p *pause) error {
	message, err := l.inbox.receive(command.Text, command.Uploads, p.rowNumber())
	if err != nil {
		return err
	}
	if p != nil && p.Kind == pauseAsk {
		p.reply = []string{command.Text}
		l.endPause()
		return nil
	}
	lines := []string{command.Text}
	for _, file := range message.Attachments {
		lines = append(lines, fmt.Sprintf("(attached: %s)", file))
	}
	text := strings.Join(lines, "\n")
	if p != nil {
		p.reply = append(p.reply, text)
	} else {
		l.unread = append(l.unread, text)
	}
	return nil
}

// screenshot returns a JPEG of the current app's screen, or nil if it cannot be captured.
func (l *liveLink) screenshot() []byte {
	app := l.session.Current()
	if app == nil || !app.Alive() {
		return nil
	}
	ctx, cancel := context.WithTimeout(l.session.Context(), captureTimeout)
	defer cancel()
	screen, err := l.session.Capture(ctx, app)
	if err != nil {
		return nil
	}
	encoded, _ := l.encoder.Encode(screen) // nil after an error
	return encoded
}

// Unread returns the messages sent outside a pause since the last call, with secrets redacted.
func Unread(s *engine.Session) []string {
	l, ok := linkState.Get(s)
	if !ok {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	unread := report.Redact(l.unread, s.Env().Redactor())
	l.unread = nil
	return unread
}
