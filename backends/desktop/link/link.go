// Package link tracks whether the connection to a display server still works.
package link

import (
	"context"
	"sync"
	"time"

	"kasmstar/backends/fault"
)

// ReplyTimeout is how long a server may leave a request unanswered before it counts as lost.
const ReplyTimeout = 15 * time.Second

// Link is the state of one connection.
type Link struct {
	server string
	onLost func()
	lost   chan struct{}
	once   sync.Once
	err    error
}

// New returns a working link. server is the subject of its error message. onLost runs once, and should wake whatever waits.
func New(server string, onLost func()) *Link {
	return &Link{server: server, onLost: onLost, lost: make(chan struct{})}
}

// MarkLost ends the link, unless it has ended. how says what the server did, such as "has gone".
func (l *Link) MarkLost(how string) {
	l.once.Do(func() {
		l.err = fault.New(fault.Environment, "%s %s", l.server, how)
		close(l.lost)
		l.onLost()
	})
}

// Lost returns a channel that is closed once the link has ended.
func (l *Link) Lost() <-chan struct{} { return l.lost }

// Err returns why the link has ended, or nil.
func (l *Link) Err() error {
	select {
	case <-l.lost:
		return l.err
	default:
		return nil
	}
}

// Exchange runs some requests and waits for their replies, for no longer than ReplyTimeout.
// If the link has ended, it returns that error in place of the requests' own.
func (l *Link) Exchange(ctx context.Context, requests func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	stall := time.AfterFunc(ReplyTimeout, func() { l.MarkLost("has stopped answering") })
	defer stall.Stop()
	err := requests()
	if lost := l.Err(); lost != nil {
		return lost
	}
	return err
}
