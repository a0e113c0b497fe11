// Package relay stands between Wayland apps and their compositor, and passes on what they say to each other. From that it learns
// what no compositor tells a third program: where menus are, which window opened which, and when an app has read its input.
package relay

import (
	"net"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"kasmstar/backends/desktop/wayland/wire"
	"kasmstar/backends/ui"
)

// Relay accepts apps on a socket of its own.
type Relay struct {
	listener   *net.UnixListener
	compositor string
	// onChange is called after a window has changed.
	onChange func()

	// requests is read-locked while an app's requests are passed on, so locking it holds them all back.
	requests sync.RWMutex

	// mu guards these, and all that is known about each client.
	mu      sync.Mutex
	clients []*client
	// lastID numbers clients, windows and pings.
	lastID uint32
	// exported holds the surfaces that other clients may name as a parent, by their handles.
	exported map[string]*surface
	// progress fires when a client has answered, drawn or gone.
	progress ui.Signal
}

// Listen starts a relay at a path, to the compositor at another.
func Listen(path, compositor string, onChange func()) (*Relay, error) {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err != nil {
		return nil, err
	}
	r := &Relay{listener: listener, compositor: compositor, onChange: onChange, exported: map[string]*surface{}}
	go func() {
		for {
			app, err := listener.AcceptUnix()
			if err != nil {
				return
			}
			go r.serve(app)
		}
	}()
	return r, nil
}

// Close disconnects every app.
func (r *Relay) Close() {
	r.listener.Close()
	r.mu.Lock()
	clients := slices.Clone(r.clients)
	r.mu.Unlock()
	for _, c := range clients {
		c.app.Close()
		c.compositor.Close()
	}
}

func (r *Relay) nextID() uint32 {
	r.lastID++
	return r.lastID
}

// client is the connection of one app.
type client struct {
	relay           *Relay
	id              uint32
	pid             int
	app, compositor *net.UnixConn
	events          *wire.Reader
	outbox          outbox

	objects map[uint32]object
	windows []*window
	// attaching holds the subsurfaces, such as GTK 3's popovers, that may not have been drawn yet, and when each was made.
	attaching map[*surface]time.Time
	// shell is its xdg_wm_base, or 0. pings holds the serials of the relay's pings that it has not answered.
	shell uint32
	pings map[uint32]bool
	// isGone is set once the connection has ended.
	isGone bool
	// hasChanged and hasProgressed collect the effects of the messages that are being passed on.
	hasChanged, hasProgressed bool
	// passed holds those messages, encoded, and answered the pings that were among them.
	passed   []byte
	answered []uint32
}

func (r *Relay) serve(app *net.UnixConn) {
	defer app.Close()
	compositor, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: r.compositor})
	if err != nil {
		return
	}
	c := &client{relay: r, pid: peerPID(app), app: app, compositor: compositor}
	c.pings, c.attaching = map[uint32]bool{}, map[*surface]time.Time{}
	c.objects, c.outbox.conn = map[uint32]object{wire.DisplayID: display{}}, app
	c.events = wire.NewReader(compositor, c.passEvents)
	r.mu.Lock()
	c.id, r.clients = r.nextID(), append(r.clients, c)
	r.mu.Unlock()

	go func() {
		c.events.Run()
		c.outbox.end() // the last event may say why the compositor has dropped the app
	}()
	wire.NewReader(app, c.passRequests).Run()
	compositor.Close()

	r.mu.Lock()
	c.isGone, r.clients = true, slices.DeleteFunc(r.clients, func(other *client) bool { return other == c })
	r.mu.Unlock()
	r.onChange()
	r.progress.Fire()
}

func peerPID(conn *net.UnixConn) (pid int) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // a window can do without its process
			if peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED); err == nil {
				pid = int(peer.Pid)
			}
		})
	}
	return pid
}

func (c *client) passRequests(messages []wire.Message, files []int) {
	c.relay.requests.RLock()
	defer c.relay.requests.RUnlock()
	c.pass(messages, c.readRequest, func(data []byte) {
		_ = wire.Write(c.compositor, data, files) // the reader of events sees that the connection has ended
		wire.CloseFiles(files)
	})
}

func (c *client) passEvents(messages []wire.Message, files []int) {
	c.pass(messages, c.readEvent, func(data []byte) { c.outbox.add(data, files) })
}

// pass reads messages, writes those that read has kept, and only then wakes whoever waits for them.
func (c *client) pass(messages []wire.Message, read func(wire.Message), write func([]byte)) {
	r := c.relay
	r.mu.Lock()
	for _, m := range messages {
		read(m)
	}
	data, answered, hasChanged, hasProgressed := c.passed, c.answered, c.hasChanged, c.hasProgressed
	c.passed, c.answered, c.hasChanged, c.hasProgressed = nil, nil, false, false
	r.mu.Unlock()
	write(data)
	if hasChanged {
		r.onChange()
	}
	if len(answered) > 0 {
		r.mu.Lock()
		for _, serial := range answered {
			delete(c.pings, serial)
		}
		r.mu.Unlock()
	}
	if hasChanged || hasProgressed || len(answered) > 0 {
		r.progress.Fire()
	}
}

// keep adds a message to those that are passed on.
func (c *client) keep(m wire.Message) { c.passed = m.AppendTo(c.passed) }

func (c *client) readRequest(m wire.Message) {
	if editor, edits := c.objects[m.Object].(requestEditor); edits && editor.editRequest(c, m) {
		return
	}
	c.keep(m)
	if target := c.objects[m.Object]; target != nil {
		target.request(c, m)
	}
}

func (c *client) readEvent(m wire.Message) {
	if editor, edits := c.objects[m.Object].(eventEditor); edits && editor.editEvent(c, m) {
		return
	}
	c.keep(m)
	if source, listens := c.objects[m.Object].(listener); listens {
		source.event(c, m)
	}
}
