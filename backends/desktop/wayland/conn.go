// Package wayland runs sway as a private headless compositor, and drives it: real input, screenshots, windows and the clipboard.
package wayland

import (
	"cmp"
	"context"
	"image"
	"path/filepath"

	"kasmstar/backends/desktop/link"
	"kasmstar/backends/desktop/wayland/relay"
	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

// Conn is a connection to a private compositor. It is safe for concurrent use.
type Conn struct {
	name string
	pid  int
	size image.Point

	client   *client
	ipc      *ipc
	relay    *relay.Relay
	xwayland xwayland

	link *link.Link

	windows   windowCache
	states    windowStates
	input     inputState
	screen    screenState
	clipboard clipboard
}

var _ ui.Display = (*Conn)(nil)

// sockets holds the paths at which the compositor listens, and the one at which apps are to connect.
type sockets struct{ compositor, ipc, apps string }

// connect makes the pointer and the keyboard before it lets any app in. An app that is older than they are loses its first input.
func (c *Conn) connect(ctx context.Context, at sockets) (err error) {
	c.name, c.link = filepath.Base(at.apps), link.New("the Wayland compositor", c.onLost)
	onEnd := func(reason string) {
		if reason != "" {
			c.link.MarkLost("has refused a request: " + reason)
		}
		c.link.MarkLost("has gone")
	}
	// The sockets are closed by whoever ends the connection, so that a write to a stopped compositor returns.
	if c.client, err = dial(at.compositor, onEnd); err != nil {
		return err
	}
	go c.closeWhenLost(c.client.conn.Close)
	if c.ipc, err = dialIPC(at.ipc, c.windows.invalidate); err != nil {
		return err
	}
	go c.closeWhenLost(c.ipc.close)
	if err := c.roundTrip(ctx); err != nil {
		return err
	}
	seat, err := c.client.bind("wl_seat", 1)
	if err != nil {
		return err
	}
	for _, prepare := range []func(seat uint32) error{c.preparePointer, c.prepareKeyboard, c.prepareClipboard, c.prepareScreen} {
		if err := prepare(seat); err != nil {
			return err
		}
	}
	if err := cmp.Or(c.roundTrip(ctx), c.prepareWindows(ctx)); err != nil {
		return err
	}
	c.relay, err = relay.Listen(at.apps, at.compositor, c.windows.invalidate)
	return err
}

func (c *Conn) closeWhenLost(closeSocket func() error) {
	<-c.link.Lost()
	_ = closeSocket() // nothing more is read from it
}

func (c *Conn) onLost() {
	c.windows.invalidate()
	c.screen.repainted.Fire()
}

// Name implements ui.Display.
func (c *Conn) Name() string { return c.name }

// Platform implements ui.Display.
func (c *Conn) Platform() string { return "wayland" }

// Size implements ui.Display.
func (c *Conn) Size() (width, height int) { return c.size.X, c.size.Y }

// Watcher implements ui.Display. Nobody can give input to a headless compositor.
func (c *Conn) Watcher() ui.InputWatcher { return nil }

// Manager implements ui.WindowManager.
func (c *Conn) Manager(context.Context) (*ui.ManagerInfo, error) {
	return &ui.ManagerInfo{Name: "sway", PID: c.pid}, nil
}

// Lost returns a channel that is closed once the connection has gone.
func (c *Conn) Lost() <-chan struct{} { return c.link.Lost() }

// Check makes a round trip to the compositor, and to Xwayland if an app has used it.
func (c *Conn) Check(ctx context.Context) error {
	if proc.IsStopped(c.pid) {
		return fault.New(fault.Environment, "the Wayland compositor has been stopped by a signal")
	}
	answered := make(chan error, 1)
	go func() { answered <- c.roundTrip(context.WithoutCancel(ctx)) }()
	select {
	case err := <-answered:
		if x := c.xwayland.conn.Load(); err == nil && x != nil {
			return x.CheckServer(ctx)
		}
		return err
	case <-ctx.Done():
		return fault.New(fault.Environment, "the Wayland compositor does not answer: %w", ctx.Err())
	}
}

// Close disconnects kasmstar and the apps. The compositor ends with its desktop, so no key needs to be released.
func (c *Conn) Close() {
	if x := c.xwayland.conn.Load(); x != nil {
		x.Close()
	}
	c.link.MarkLost("was disconnected")
	if c.relay != nil {
		c.relay.Close()
	}
	c.screen.close()
}
