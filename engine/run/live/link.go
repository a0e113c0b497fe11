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

// Operator is who the record says was at the live view.
const Operator = "operator"

const (
	captureTime   = 2 * time.Second
	screenQuality = 75
)

// liveLink is where a session meets the people who watch it.
type liveLink struct {
	session *engine.Session
	line    *liveview.Conn
	stop    context.CancelCauseFunc
	hungUp  chan struct{}
	encoder picture.JPEG

	mu    sync.Mutex
	inbox inbox
	// unread is what people have said that nobody has taken yet.
	unread []string
	// pause is the wait in progress, or nil.
	pause *pause
}

var linkState = engine.State[*liveLink]{Label: "the live view"}

// Attach connects a session to the live view at an address. If it cannot, the run
// goes on unwatched. stop cancels the context that the session was opened with.
func Attach(s *engine.Session, address string, stop context.CancelCauseFunc) {
	_, err := linkState.Open(s, func() (*liveLink, error) {
		line, err := liveview.Connect(address, s.Env().Out())
		if err != nil {
			return nil, err
		}
		d := &liveLink{session: s, line: line, stop: stop, hungUp: make(chan struct{}), inbox: inbox{session: s, dir: "inbox/" + string(line.RunID)}}
		d.encoder.Quality = screenQuality
		if line.Input {
			d.inbox.publish()
		}
		go func() {
			defer close(d.hungUp)
			line.Serve(d.obey)
		}()
		return d, nil
	})
	if err != nil {
		s.Record().Note("the run was not on the live view: " + err.Error())
	}
}

// Close waits for the command in hand, so that nothing is recorded after the ending.
func (d *liveLink) Close() error {
	d.line.Finish()
	<-d.hungUp
	return d.line.Close()
}

func (d *liveLink) obey(command liveview.Command) ([]byte, error) {
	if command.Verb == liveview.Screen {
		return d.screen(), nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	switch command.Verb {
	case liveview.Say:
		return nil, d.hear(command)
	case liveview.Resume:
		if d.pause == nil {
			return nil, errors.New("the scenario is not waiting for anyone")
		}
		d.inbox.addAction(command.Verb)
		d.endPause()
	case liveview.Stop:
		d.inbox.addAction(command.Verb)
		kind := fault.Interrupted
		if d.pause != nil && d.pause.kind == escalating {
			kind = fault.Escalated
		}
		d.stop(fault.New(kind, "%w from the live view", engine.StoppedBy(Operator)))
	}
	return nil, nil
}

func (d *liveLink) hear(command liveview.Command) error {
	message, err := d.inbox.receive(command.Text, command.Uploads, cmp.Or(d.pause, &pause{}).row)
	if err != nil {
		return err
	}
	if d.pause != nil && d.pause.kind == asking {
		d.pause.said = []string{command.Text}
		d.endPause()
		return nil
	}
	lines := []string{command.Text}
	for _, file := range message.Attachments {
		lines = append(lines, fmt.Sprintf("(attached: %s)", file))
	}
	said := strings.Join(lines, "\n")
	if d.pause != nil {
		d.pause.said = append(d.pause.said, said)
	} else {
		d.unread = append(d.unread, said)
	}
	return nil
}

// screen returns a JPEG of the current app's screen, or nil while there is none to be had.
func (d *liveLink) screen() []byte {
	app := d.session.Current()
	if app == nil || !app.Alive() {
		return nil
	}
	ctx, cancel := context.WithTimeout(d.session.Context(), captureTime)
	defer cancel()
	shown, err := d.session.Capture(ctx, app)
	if err != nil {
		return nil
	}
	encoded, _ := d.encoder.Encode(shown) // nil after an error
	return encoded
}

// Unread returns what people have said unasked since the last call, cleared of secrets.
func Unread(s *engine.Session) []string {
	d, ok := linkState.Get(s)
	if !ok {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	said := report.Redact(d.unread, s.Env().Redactor())
	d.unread = nil
	return said
}
