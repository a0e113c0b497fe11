package wire

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"sync"
)

// Signal is a signal from a bus. It is valid only during the function that hears it.
type Signal struct {
	Sender, Path, Member, Signature []byte
	Body                            *Reader
}

// Listener hears a bus's signals, on a connection of its own.
type Listener struct {
	socket net.Conn

	mu      sync.Mutex
	conn    *Conn
	waiting map[uint32]chan<- bool // by serial; nil once the connection has ended
}

// Listen makes the calls that ask for signals, and from then on passes each to hear.
func Listen(ctx context.Context, address string, requests []Call, hear func(Signal)) (*Listener, error) {
	var refusal error
	for i := range requests {
		requests[i].Refused = func(name string) { refusal = fmt.Errorf("%s was refused with %s", requests[i].Member, name) }
	}
	conn := ToBus(address)
	if err := conn.Exchange(ctx, requests); err != nil {
		return nil, err
	}
	if refusal != nil || conn.socket == nil {
		conn.Close()
		return nil, cmp.Or(refusal, ctx.Err())
	}
	l := &Listener{socket: conn.socket, conn: conn, waiting: map[uint32]chan<- bool{}}
	go l.run(hear)
	return l, nil
}

func (l *Listener) run(hear func(Signal)) {
	for {
		m, err := l.conn.read()
		if err != nil {
			break
		}
		switch m.kind {
		case typeSignal:
			hear(Signal{Sender: m.sender, Path: m.path, Member: m.member, Signature: m.signature, Body: &m.body})
		case typeReturn, typeError:
			l.answer(m.replySerial, m.kind == typeReturn)
		}
	}
	l.Close()
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, answered := range l.waiting {
		answered <- false
	}
	l.waiting = nil
}

func (l *Listener) answer(serial uint32, returned bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if answered := l.waiting[serial]; answered != nil {
		answered <- returned
		delete(l.waiting, serial)
	}
}

// Behind makes a call, and later says whether it returned. The bus keeps a reply
// behind its sender's earlier signals, so those have all been heard by then.
func (l *Listener) Behind(call Call) <-chan bool {
	answered := make(chan bool, 1)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiting == nil || l.conn.write([]Call{call}) != nil {
		answered <- false
	} else {
		l.waiting[l.conn.serial] = answered
	}
	return answered
}

// Close hangs up.
func (l *Listener) Close() { l.socket.Close() }
