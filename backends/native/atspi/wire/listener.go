package wire

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"sync"
)

// Signal is a signal from a bus. It is valid only while its handler runs.
type Signal struct {
	Sender, Path, Member, Signature []byte
	Body                            *Reader
}

// Listener receives a bus's signals, on a connection of its own.
type Listener struct {
	socket net.Conn

	mu      sync.Mutex
	conn    *Conn
	waiting map[uint32]chan<- bool // by serial; nil once the connection has ended
}

// Listen makes the calls that subscribe to signals, and then passes each signal to handle.
func Listen(ctx context.Context, address string, requests []Call, handle func(Signal)) (*Listener, error) {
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
	go l.run(handle)
	return l, nil
}

func (l *Listener) run(handle func(Signal)) {
	for {
		m, err := l.conn.read()
		if err != nil {
			break
		}
		switch m.kind {
		case typeSignal:
			handle(Signal{Sender: m.sender, Path: m.path, Member: m.member, Signature: m.signature, Body: &m.body})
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

func (l *Listener) answer(serial uint32, succeeded bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if answered := l.waiting[serial]; answered != nil {
		answered <- succeeded
		delete(l.waiting, serial)
	}
}

// Sync makes a call, and returns a channel that receives whether the call succeeded. The bus delivers a reply after its
// sender's earlier signals, so those have all been handled by then.
func (l *Listener) Sync(call Call) <-chan bool {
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

// Close closes the socket.
func (l *Listener) Close() { l.socket.Close() }
