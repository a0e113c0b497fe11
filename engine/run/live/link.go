// Package live is a session's side of the live view: the chat, the pauses for
// a person, and their record.
package live

import (
	"cmp"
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
	switch command.Verb {
	case liveview.Say:
		return nil, l.receiveMessage(command)
	case liveview.Resume:
		if l.pause == nil {
			return nil, errors.New("the scenario is not waiting for anyone")
		}
		l.inbox.addAction(command.Verb)
		l.endPause()
	case liveview.Stop:
		l.inbox.addAction(command.Verb)
		kind := fault.Interrupted
		if l.pause != nil && l.pause.kind == pauseEscalate {
			kind = fault.Escalated
		}
		l.stop(fault.New(kind, "%w from the live view", engine.StoppedBy(Operator)))
	}
	return nil, nil
}

func (l *liveLink) receiveMessage(command liveview.Command) error {
	message, err := l.inbox.receive(command.Text, command.Uploads, cmp.Or(l.pause, &pause{}).row)
	if err != nil {
		return err
	}
	if l.pause != nil && l.pause.kind == pauseAsk {
		l.pause.reply = []string{command.Text}
		l.endPause()
		return nil
	}
	lines := []string{command.Text}
	for _, file := range message.Attachments {
		lines = append(lines, fmt.Sprintf("(attached: %s)", file))
	}
	text := strings.Join(lines, "\n")
	if l.pause != nil {
		l.pause.reply = append(l.pause.reply, text)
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
