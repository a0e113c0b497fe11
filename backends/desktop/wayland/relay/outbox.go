package relay

import (
	"net"
	"sync"

	"kasmstar/backends/desktop/wayland/wire"
)

// maxBacklog is how many bytes of events may wait for an app that does not read them. It is then disconnected.
const maxBacklog = 64 << 20

// outbox sends events to an app without waiting for it. A compositor drops an app whose socket is full, which would turn a hang
// into an exit.
type outbox struct {
	conn *net.UnixConn

	mu                 sync.Mutex
	queue              []parcel
	backlog            int
	isSending, isEnded bool
	// held collects the events between hold and release. It is nil at other times.
	held *parcel
}

type parcel struct {
	data  []byte
	files []int
}

func (o *outbox) add(data []byte, files []int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.held != nil {
		o.held.data, o.held.files = append(o.held.data, data...), append(o.held.files, files...)
	} else {
		o.enqueue(data, files)
	}
}

// hold keeps the events from now on until release.
func (o *outbox) hold() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.held = &parcel{}
}

// release sends what edit makes of the events that were held.
func (o *outbox) release(edit func([]byte) []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.enqueue(edit(o.held.data), o.held.files)
	o.held = nil
}

func (o *outbox) enqueue(data []byte, files []int) {
	if o.queue, o.backlog = append(o.queue, parcel{data, files}), o.backlog+len(data); o.backlog > maxBacklog {
		o.conn.Close()
	}
	if !o.isSending {
		o.isSending = true
		go o.send()
	}
}

// end closes the connection once the queue has been sent.
func (o *outbox) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.isEnded = true; !o.isSending && o.held == nil {
		o.conn.Close()
	}
}

func (o *outbox) send() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.queue) > 0 {
		next := o.queue[0]
		o.queue, o.backlog = o.queue[1:], o.backlog-len(next.data)
		o.mu.Unlock()
		_ = wire.Write(o.conn, next.data, next.files) // the reader of requests sees that the connection has ended
		wire.CloseFiles(next.files)
		o.mu.Lock()
	}
	if o.isSending = false; o.isEnded {
		o.conn.Close()
	}
}
