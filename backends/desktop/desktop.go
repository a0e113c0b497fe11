// Package desktop provides the desktop that native apps run on: a private one,
// or one that is running already.
package desktop

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

// The modes.
const (
	ModeAuto    = "auto"
	ModePrivate = "private"
	ModeAttach  = "attach"
)

// DisplayWayland is the kind of display that is not X11.
const DisplayWayland = "wayland"

// The defaults of Options.
const (
	defaultWidth       = 1600
	defaultHeight      = 1200
	defaultBootTimeout = 30 * time.Second
)

// Options describes the desktop to open. Every field has a default.
type Options struct {
	Mode string
	// Parallel is set when other scenarios run at the same time, so that none may share a desktop.
	Parallel bool
	// Display is DisplayWayland, or anything else for X11.
	Display string
	// These are for a private desktop.
	Width, Height             int
	Xvfb, WindowManager, Sway string
	// FreshHome gives the apps on an attached desktop a new home, like that of a private one.
	FreshHome bool
	// HomeTemplate is a folder that is copied into a new home, or "".
	HomeTemplate string
	// Environ is the caller's environment.
	Environ []string
	// BootTimeout is how long the desktop may take to start.
	BootTimeout time.Duration
}

func (o Options) environ() []string {
	if o.Environ == nil {
		return os.Environ()
	}
	return o.Environ
}

// WouldAttach reports whether Open would attach to a running desktop rather than start one.
func WouldAttach(o Options) bool {
	if o.Mode == ModeAttach || o.Mode == ModePrivate {
		return o.Mode == ModeAttach
	}
	env := o.environ()
	// Under Wayland, X reaches neither the other windows nor the screen.
	return proc.Getenv(env, "DISPLAY") != "" && !isUnderWayland(env) && !o.Parallel && o.Display != DisplayWayland
}

// CheckAttachable returns an error if the apps that the user has started run under Wayland, where none can be reached.
func CheckAttachable(o Options) error {
	if WouldAttach(o) || o.Display != DisplayWayland && !isUnderWayland(o.environ()) {
		return nil
	}
	return fault.New(fault.Scenario, "attach cannot reach an app that was running already: a Wayland session, such as GNOME's or "+
		"KDE's, lets no other program see or drive its windows. Use launch, or attach on an X11 desktop")
}

func isUnderWayland(env []string) bool {
	return proc.Getenv(env, "WAYLAND_DISPLAY") != "" || proc.Getenv(env, "XDG_SESSION_TYPE") == "wayland"
}

// Open attaches to a desktop or starts one, as the options say.
func Open(ctx context.Context, o Options) (*Desktop, error) {
	if WouldAttach(o) {
		return Attach(ctx, o)
	}
	return Start(ctx, o)
}

// Desktop is a display with its buses.
type Desktop struct {
	Display ui.Display

	private bool
	env     []string
	session *dbus.Conn // nil when an attached desktop's session bus was not found
	// sessionBus and accessibilityBus are addresses.
	sessionBus, accessibilityBus string
	notes                        []string

	// Resources that this Desktop created, and that Close removes.
	folder  *folder
	server  displayServer
	bus     *proc.Process
	manager *proc.Process

	lost      chan struct{}
	closeOnce sync.Once
}

// boot runs bringUp within the boot timeout, and cleans up if it fails.
func boot(ctx context.Context, o Options, bringUp func(*Desktop, context.Context, Options) error) (*Desktop, error) {
	o.BootTimeout = cmp.Or(o.BootTimeout, defaultBootTimeout)
	booting, cancel := context.WithTimeoutCause(ctx, o.BootTimeout, fmt.Errorf("it was not ready after %s (timing.boot)", o.BootTimeout))
	defer cancel()
	d := &Desktop{lost: make(chan struct{})}
	if err := bringUp(d, booting, o); err != nil {
		d.Close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	go d.watch()
	return d, nil
}

func (d *Desktop) watch() {
	var busLost, managerLost <-chan struct{}
	if d.session != nil {
		busLost = d.session.Context().Done()
	}
	if d.manager != nil {
		managerLost = d.manager.Done()
	}
	select {
	case <-d.Display.Lost():
	case <-busLost:
	case <-managerLost:
	}
	close(d.lost)
}

// Env returns the environment for a program that is to run on the desktop.
func (d *Desktop) Env() []string { return slices.Clone(d.env) }

// IsPrivate reports whether the desktop was started for this run.
func (d *Desktop) IsPrivate() bool { return d.private }

// SessionBus returns the session bus's address, or "" if only the accessibility bus of an attached desktop was found.
func (d *Desktop) SessionBus() string { return d.sessionBus }

// AccessibilityBus returns the accessibility bus's address, or "" when an attached desktop has none.
func (d *Desktop) AccessibilityBus() string { return d.accessibilityBus }

// Notes lists what an attached desktop lacks, for a person to read.
func (d *Desktop) Notes() []string { return d.notes }

// String describes the desktop: "private desktop :123, 1600x1200".
func (d *Desktop) String() string {
	kind := "attached"
	if d.private {
		kind = "private"
	}
	width, height := d.Display.Size()
	return fmt.Sprintf("%s desktop %s, %dx%d", kind, d.Display.Name(), width, height)
}

// Lost returns a channel that is closed once the display, the session bus or a
// private desktop's window manager has gone.
func (d *Desktop) Lost() <-chan struct{} { return d.lost }

// Check makes a round trip to each part of the desktop. Its error names the one that has died.
func (d *Desktop) Check(ctx context.Context) error {
	if err := d.Display.Check(ctx); err != nil {
		return err
	}
	if d.session != nil {
		if err := d.session.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetId", 0).Err; err != nil {
			return fault.New(fault.Environment, "the session bus has gone or does not answer: %w", err)
		}
	}
	if d.manager != nil && !d.manager.Alive() {
		return fault.New(fault.Environment, "the window manager %s", d.manager.Status())
	}
	return nil
}

// Close ends and removes all that was started, and leaves an attached desktop as it was found.
func (d *Desktop) Close() { d.closeOnce.Do(d.close) }

func (d *Desktop) close() {
	if d.session != nil {
		d.session.Close()
	}
	if d.Display != nil {
		d.Display.Close()
	}
	// On a private desktop the services have nothing to save. On an attached one, they need
	// time to remove their properties from the root window.
	grace := proc.Grace
	if d.private {
		grace = 0
	}
	if services := slices.DeleteFunc([]*proc.Process{d.manager, d.bus}, func(p *proc.Process) bool { return p == nil }); len(services) > 0 {
		proc.EndAll(grace, services...)
	}
	if d.server != nil {
		d.server.Stop()
	}
	if d.folder != nil {
		d.folder.remove()
	}
}
