package wayland

import (
	"context"
	"fmt"
	"net"
	"sync"

	"kasmstar/backends/desktop/wayland/wire"
)

// client is kasmstar's own connection to the compositor.
type client struct {
	conn *net.UnixConn
	// onEnd is called when the connection ends, with what the compositor gave as the reason, or "".
	onEnd func(reason string)

	// writing keeps new IDs in the order in which they are sent, as the protocol demands.
	writing sync.Mutex
	// mu guards these. Handlers run without it, one at a time.
	mu       sync.Mutex
	handlers map[uint32]func(wire.Message)
	lastID   uint32
	freeIDs  []uint32

	registry uint32
	globals  map[string]global
	// files holds the descriptors that have arrived. Only handlers use it.
	files []int
}

type global struct{ name, version uint32 }

func dial(path string, onEnd func(reason string)) (*client, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: path})
	if err != nil {
		return nil, err
	}
	c := &client{conn: conn, onEnd: onEnd, lastID: wire.DisplayID, globals: map[string]global{}}
	c.handlers = map[uint32]func(wire.Message){wire.DisplayID: c.handleDisplay}
	go func() {
		wire.NewReader(conn, c.receive).Run()
		wire.CloseFiles(c.files)
		onEnd("")
	}()
	const getRegistry, announce = 1, 0
	c.registry = c.create(func(id uint32) wire.Message { return wire.New(wire.DisplayID, getRegistry, id) }, func(m wire.Message) {
		if m.Opcode == announce {
			name, kind, version := m.Uint(), m.Text(), m.Uint()
			c.mu.Lock()
			defer c.mu.Unlock()
			c.globals[kind] = global{name, version}
		}
	})
	return c, nil
}

func (c *client) receive(messages []wire.Message, files []int) {
	c.files = append(c.files, files...)
	for _, m := range messages {
		c.mu.Lock()
		handle := c.handlers[m.Object]
		c.mu.Unlock()
		if handle != nil {
			handle(m)
		}
	}
}

func (c *client) handleDisplay(m wire.Message) {
	const failure, deleteID = 0, 1
	switch id := m.Uint(); m.Opcode {
	case failure:
		_ = m.Uint() // its code
		c.onEnd(m.Text())
	case deleteID:
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.handlers, id)
		c.freeIDs = append(c.freeIDs, id)
	}
}

// handle sets the handler of an object that the compositor has made. Nil removes it.
func (c *client) handle(id uint32, handler func(wire.Message)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.handlers[id] = handler; handler == nil {
		delete(c.handlers, id)
	}
}

// create sends a request that makes an object, and returns its ID. handler may be nil.
func (c *client) create(request func(id uint32) wire.Message, handler func(wire.Message), files ...int) (id uint32) {
	c.writing.Lock()
	defer c.writing.Unlock()
	c.mu.Lock()
	if last := len(c.freeIDs) - 1; last >= 0 {
		id, c.freeIDs = c.freeIDs[last], c.freeIDs[:last]
	} else {
		c.lastID++
		id = c.lastID
	}
	c.handlers[id] = handler
	c.mu.Unlock()
	c.write(request(id).AppendTo(nil), files)
	return id
}

// send sends requests. A failure ends the connection, which the next round trip reports.
func (c *client) send(requests ...wire.Message) { c.sendWithFiles(nil, requests...) }

func (c *client) sendWithFiles(files []int, requests ...wire.Message) {
	var data []byte
	for _, m := range requests {
		data = m.AppendTo(data)
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	c.write(data, files)
}

func (c *client) write(data []byte, files []int) {
	if wire.Write(c.conn, data, files) != nil {
		c.onEnd("")
	}
}

// bind makes an object of a global interface.
func (c *client) bind(kind string, version uint32) (uint32, error) {
	c.mu.Lock()
	offered := c.globals[kind]
	c.mu.Unlock()
	if offered.version < version {
		return 0, fmt.Errorf("the compositor lacks version %d of %s", version, kind)
	}
	const bind = 0
	request := func(id uint32) wire.Message {
		return wire.New(c.registry, bind, offered.name).WithText(kind).With(version, id)
	}
	return c.create(request, nil), nil
}

// roundTrip returns once the compositor has handled every request so far, and its events so far have been handled.
func (c *Conn) roundTrip(ctx context.Context) error {
	const syncRequest = 0
	return c.link.Exchange(ctx, func() error {
		done := make(chan struct{})
		request := func(id uint32) wire.Message { return wire.New(wire.DisplayID, syncRequest, id) }
		c.client.create(request, func(wire.Message) { close(done) })
		select {
		case <-done:
		case <-c.link.Lost():
		}
		return nil
	})
}

// flush returns once what the requests so far have caused is in the apps' sockets. The compositor writes to those after it has
// handled a batch of requests, so only the answer to a later batch proves it.
func (c *Conn) flush(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	if err := c.roundTrip(ctx); err != nil {
		return err
	}
	return c.roundTrip(ctx)
}
