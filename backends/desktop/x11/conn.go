// Package x11 drives an X server: real input, screenshots, windows and the clipboard.
package x11

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"kasmstar/backends/desktop/link"
	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

// The extensions, by the names that the server knows.
const (
	extTest   = "XTEST"
	extXKB    = "XKEYBOARD"
	extSHM    = "MIT-SHM"
	extDamage = "DAMAGE"
	extRes    = "X-Resource"
	extRecord = "RECORD"
	extFixes  = "XFIXES"
)

// Conn is a connection to one screen of an X server. It is safe for concurrent use.
type Conn struct {
	display   Display
	transport *transport
	x         *xgb.Conn
	setup     *xproto.SetupInfo
	screen    *xproto.ScreenInfo
	root      xproto.Window
	// helperWindow is never shown. It receives the events that answer this connection's requests.
	helperWindow xproto.Window
	atoms        map[string]xproto.Atom
	atomNames    map[xproto.Atom]string
	extensions   map[string]*xproto.QueryExtensionReply
	// samePIDNamespace is set when the server sees the same process IDs as this process.
	samePIDNamespace bool
	size             atomic.Uint32 // width and height, 16 bits each
	serial           atomic.Uint32

	link *link.Link

	listeners     listeners
	windows       windowCache
	repaints      repaintWatcher
	captureBuffer captureBuffer
	screenCopy    screenCopy
	input         inputState
	clipboard     clipboard
	pressGrab     pressGrab
}

// Connect makes one attempt to connect to a display.
func Connect(ctx context.Context, display Display) (*Conn, error) {
	w, at, err := display.open(ctx)
	if err != nil {
		return nil, err
	}
	x, err := w.handshake(ctx)
	if err != nil {
		return nil, fmt.Errorf("display %s: %w", display.Name, err)
	}
	c := &Conn{display: display, transport: w, x: x, setup: xproto.Setup(x)}
	c.link = link.New("the X server on "+display.Name, c.onLost)
	c.serial.Store(rand.Uint32() >> 1)
	err = c.exchange(ctx, func() error { return c.prepare(at.screen) })
	go c.readEvents()
	if err != nil {
		w.Close()
		return nil, err
	}
	return c, nil
}

func (c *Conn) prepare(screen int) error {
	if screen >= len(c.setup.Roots) {
		return fault.New(fault.Scenario, "display %s has no screen %d", c.display.Name, screen)
	}
	c.screen = &c.setup.Roots[screen]
	c.root = c.screen.Root
	c.setSize(c.screen.WidthInPixels, c.screen.HeightInPixels)
	if err := c.internAtoms(); err != nil {
		return err
	}
	if err := c.findExtensions(); err != nil {
		return err
	}

	id, err := c.x.NewId()
	if err != nil {
		return err
	}
	c.helperWindow = xproto.Window(id)
	xproto.CreateWindow(c.x, 0, c.helperWindow, c.root, 0, 0, 1, 1, 0, xproto.WindowClassInputOnly, 0,
		xproto.CwEventMask, []uint32{clientEvents})
	// Qt's reply to a ping reaches only clients that also select StructureNotify on the root.
	xproto.ChangeWindowAttributes(c.x, c.root, xproto.CwEventMask, []uint32{clientEvents | xproto.EventMaskSubstructureNotify})
	c.samePIDNamespace = c.extensions[extRes] != nil && c.requestPID(c.helperWindow)() == os.Getpid()
	if err := c.readButtonMap(); err != nil {
		return err
	}
	return c.useXKB()
}

func (c *Conn) findExtensions() error {
	asked := map[string]xproto.QueryExtensionCookie{}
	for _, name := range []string{extTest, extXKB, extSHM, extDamage, extRes, extRecord, extFixes} {
		asked[name] = xproto.QueryExtension(c.x, uint16(len(name)), name)
	}
	c.extensions = map[string]*xproto.QueryExtensionReply{}
	for name, cookie := range asked {
		extension, err := cookie.Reply()
		if err != nil {
			return err
		}
		if extension.Present {
			c.extensions[name], c.x.Extensions[name] = extension, extension.MajorOpcode
		}
	}
	for _, needed := range []string{extTest, extXKB} {
		if c.extensions[needed] == nil {
			return fmt.Errorf("the X server on %s lacks the %s extension, which input needs", c.display.Name, needed)
		}
	}
	c.transport.inputOpcode.Store(uint32(c.extensions[extTest].MajorOpcode))
	return nil
}

// exchange is link.Exchange, which ends the link if a request finds the socket closed.
func (c *Conn) exchange(ctx context.Context, requests func() error) error {
	return c.link.Exchange(ctx, func() error {
		err := requests()
		if isDisconnect(err) {
			c.link.MarkLost("has gone")
		}
		return err
	})
}

func (c *Conn) onLost() {
	c.transport.Close()
	c.windows.changed.Fire()
	c.repaints.signal.Fire()
}

// roundTrip returns once the server has handled every request so far.
func (c *Conn) roundTrip() error {
	_, err := xproto.GetInputFocus(c.x).Reply()
	return err
}

var _ ui.Display = (*Conn)(nil)

// Name returns the display's name, as in DISPLAY.
func (c *Conn) Name() string { return c.display.Name }

// Platform implements ui.Display.
func (c *Conn) Platform() string { return "x11" }

// Display returns the display that the connection is to.
func (c *Conn) Display() Display { return c.display }

// Lost returns a channel that is closed once the connection has gone.
func (c *Conn) Lost() <-chan struct{} { return c.link.Lost() }

// Check makes a round trip to the server and to the window manager, and returns an error if one does not answer.
func (c *Conn) Check(ctx context.Context) error {
	if err := c.CheckServer(ctx); err != nil {
		return err
	}
	return c.checkManager(ctx)
}

// CheckServer is Check without the window manager.
func (c *Conn) CheckServer(ctx context.Context) error {
	if proc.IsStopped(c.ServerPID()) {
		return fault.New(fault.Environment, "the X server on %s has been stopped by a signal", c.display.Name)
	}
	answered := make(chan error, 1)
	go func() { answered <- c.exchange(context.WithoutCancel(ctx), c.roundTrip) }()
	select {
	case err := <-answered:
		return err
	case <-ctx.Done():
		return fault.New(fault.Environment, "the X server on %s does not answer: %w", c.display.Name, ctx.Err())
	}
}

// Size returns the screen's size, which a viewer may change at any time.
func (c *Conn) Size() (width, height int) {
	size := c.size.Load()
	return int(size >> 16), int(size & 0xffff)
}

func (c *Conn) setSize(width, height uint16) { c.size.Store(uint32(width)<<16 | uint32(height)) }

func (c *Conn) refreshSize() error {
	geometry, err := xproto.GetGeometry(c.x, xproto.Drawable(c.root)).Reply()
	if err == nil {
		c.setSize(geometry.Width, geometry.Height)
	}
	return err
}

// Close releases any held key or button, restores the keyboard, and disconnects.
func (c *Conn) Close() {
	const timeout = 2 * time.Second
	giveUp := time.AfterFunc(timeout, func() { c.link.MarkLost("has stopped answering") })
	defer giveUp.Stop()
	c.restoreInput()
	c.link.MarkLost("was disconnected")
	c.captureBuffer.close()
}
